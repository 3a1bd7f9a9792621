"""Write task.html: the script, the style and every subject's stimuli, in one file."""

import re
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader

from fdtlearn.errors import InputError
from fdtlearn.experiments.planning.cursor_plans import CursorTask, condition_name
from fdtlearn.experiments.planning.step_plans import read_step_plan
from fdtlearn.files import PLAN_FILE, read_json, write_text
from fdtlearn.ingest.assemble.opening import open_study
from fdtlearn.ingest.assemble.subjects import listed_subjects
from fdtlearn.task_logs import CURSOR_RATE, FORMAT, FORMAT_VERSION, plan_id
from fdtlearn.traces import Subject, generator_for

PAGE = "task.html"
# Each after those that it uses
_SCRIPTS = ("screen", "session", "saving", "frames", "cursor", "slider", "options", "steps", "main")
_PRACTICE_STEPS, _PRACTICE_SECONDS = 8, 10
_INSTRUCTIONS = {
    "cursor": "A disc wanders about the screen. Follow it with your mouse or your finger, and stay "
    "as near to its centre as you can.\n\nIt moves at random, so there is nothing to predict.",
    "estimate": "Dots land near a hidden point, which drifts. Before each dot, put the slider "
    "where you think it will land.\n\nDrag the slider or use ← and →, then press Enter. The "
    "nearer you are, the more you score.",
    "choices": "One of two shapes comes next. One is more likely, and which it is changes now and "
    "then.\n\nGuess each time: tap a shape, or press ← or →. A right guess scores a point.",
    "bandit": "Two shapes each pay a point, some of the time. One pays more often, and which it is "
    "changes now and then.\n\nTap a shape, or press ← or →. Collect as many points as you can.",
}

Block = dict[str, Any]


def write_page(folder: Path, instructions: str = "", completion: str = "") -> Path:
    if completion and not re.fullmatch(r"https?://\S+", completion):
        raise InputError(f"--completion-url must start with https://, but is {completion[:60]!r}.")
    design = _design(folder)
    text = instructions.strip() or _INSTRUCTIONS[design["task"]]
    design |= {"format": FORMAT, "format_version": FORMAT_VERSION, "plan": plan_id(folder)}
    design |= {"instructions": re.split(r"\n\s*\n", text), "completion": completion}
    own = files("fdtlearn.task")
    # A page that is opened from a file may not import modules, so they are joined.
    script = "".join((own / "script" / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    script = re.sub(r"(?m)^import [^;]*;\n|^export ", "", script)
    pages = Environment(loader=PackageLoader("fdtlearn.task", "."), autoescape=True)
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    write_text(pages.get_template("page.html").render(design=design, script=script), folder / PAGE)
    return folder / PAGE


def _design(folder: Path) -> dict[str, Any]:
    if not (folder / PLAN_FILE).is_file():
        raise InputError(f"{folder} has no {PLAN_FILE}. Give the --out folder of `fdtlearn plan`.")
    if planned := read_step_plan(folder):
        task, seed = planned[0], read_json(folder / PLAN_FILE)["seed"]
        sheet = {each.name: _blocks(each, seed) for each in listed_subjects(open_study(folder))}
        first = _blocks(task.draw("practice", 0, seed), seed)[0]
        practice = {k: v[:_PRACTICE_STEPS] if isinstance(v, list) else v for k, v in first.items()}
        return {"task": task.name, "sheet": sheet, "practice": practice}
    try:
        stored = read_json(folder / PLAN_FILE)
        cursor, seed = CursorTask(**stored["cursor"]), stored["seed"]
        names = [f"s{number + 1:02}" for number in range(stored["subjects"])]
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"{folder} is no plan for people. Make one with `fdtlearn plan --task cursor`, or with "
            "--task estimate, choices or bandit."
        ) from None
    sheet = {name: _walks(cursor, name, number, seed) for number, name in enumerate(names)}
    practice = _walks(CursorTask(1, _PRACTICE_SECONDS), "practice", 2, seed)[0]
    return {"task": "cursor", "sheet": sheet, "practice": practice, "rate": CURSOR_RATE}


def _walks(task: CursorTask, name: str, number: int, seed: int) -> list[Block]:
    """As moves in hundredths, which take half the room of positions."""
    moves = ((n, np.diff(np.rint(100 * xy), prepend=0)) for n, xy in task.draw(name, number, seed))
    return [{"condition": condition_name(n), "moves": xy.astype(int).tolist()} for n, xy in moves]


def _blocks(subject: Subject, seed: int) -> list[Block]:
    """In a bandit, the outcome is the option that pays."""
    rng, blocks = generator_for(seed, subject.name, "payouts"), []
    trials = [(each.name, trial) for each in subject.conditions for trial in each.trials]
    reach = 1.15 * max(float(np.abs(trial.shown).max()) for _, trial in trials)
    for name, trial in sorted(trials, key=lambda pair: pair[1].order or 0):
        pays = 1.0 * (rng.random(len(trial.stimulus)) < trial.stimulus)
        outcomes = pays if trial.observed is None else trial.observed
        lists = {"stimulus": trial.stimulus.tolist(), "outcomes": outcomes.tolist()}
        blocks.append({"condition": name, "reach": int(np.ceil(reach))} | lists)
    return blocks
