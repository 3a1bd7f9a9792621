"""The files that the task's page saves, one for each person, as rows of a tidy table."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.files import PLAN_FILE, read_json

FORMAT, FORMAT_VERSION = "fdtlearn-task", 1
FOLDER = "responses"
MAX_BYTES = 2**28
CURSOR_RATE = 60  # Positions of the target in a second, whatever the screen's own rate
_DROPPED = (
    1.6  # A frame that stays this many times as long as usual stands for one that was dropped.
)
_BEFORE, _AFTER = 0.3, 1.5  # Seconds about an interruption in which a hand is not following

Log = dict[str, Any]


def plan_id(folder: Path) -> str:
    return hashlib.sha256(json.dumps(read_json(folder / PLAN_FILE)).encode()).hexdigest()[:12]


def log_files(folder: Path) -> list[Path]:
    """In a plan's folder, under any name, since browsers and JATOS choose their own."""

    def is_log(path: Path) -> bool:
        with path.open("rb") as file:
            return f'"{FORMAT}"'.encode() in file.read(200)

    found = (*folder.glob("[!.]*"), *folder.glob(f"{FOLDER}/**/[!.]*"))
    is_plan = (folder / PLAN_FILE).is_file()
    return sorted(p for p in found if is_plan and p.suffix in (".json", ".txt") and is_log(p))


def read_logs(files: Sequence[Path], folder: Path) -> Iterator[tuple[Path, pd.DataFrame]]:
    """Each person's rows, one person at a time."""
    owners: dict[str, Path] = {}
    for path in files:
        try:
            for log in _logs_in(path, plan_id(folder)):
                if (name := log["subject"].casefold()) in owners:
                    raise InputError(
                        f"{path} is a second log of `{log['subject']}`, after {owners[name].name}. "
                        "Keep one, and move the other out of the folder."
                    )
                owners[name] = path
                if parts := [part for trial in log["trials"] for part in _rows(trial, log["task"])]:
                    yield path, pd.concat(parts).assign(subject=log["subject"])
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(
                f"{path} is cut short or was edited. Save or export it again."
            ) from None


def _logs_in(path: Path, plan: str) -> list[Log]:
    """JATOS exports a line for each result, and a reload starts a further, longer one."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES >> 20} MB. Export fewer results at a time.")
    longest: dict[str, Log] = {}
    for line in sorted(filter(bytes.strip, path.read_bytes().splitlines()), key=len):
        log = json.loads(line)
        if log["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path} is from a later fdtlearn. Upgrade fdtlearn to open it.")
        if log["plan"] != plan:
            raise InputError(f"{path} is from another plan. Move it to that plan's folder.")
        longest[log["session"]] = log
    return [log for log in longest.values() if log["trials"]]


def _rows(trial: Log, task: str) -> Iterator[pd.DataFrame]:
    labels = {"condition": trial["condition"], "order": trial["order"]}
    if task != "cursor":
        names = ("stimulus", "response", "reward" if task == "bandit" else "observed")
        steps = pd.DataFrame({name: trial[name] for name in names}, dtype=float)
        if task == "estimate":  # Until it is first moved, the slider is where the page put it.
            steps.loc[~np.logical_or.accumulate(np.array(trial["touched"], bool)), "response"] = (
                np.nan
            )
        yield from [steps.assign(time=steps.index, trial=trial["order"], **labels)] * (
            len(steps) > 1
        )
    elif len(frames := np.array(trial["time"], float) / 1000) > 3 * CURSOR_RATE:
        times = np.arange(int(frames[-1] * CURSOR_RATE)) / CURSOR_RATE
        # The page shows each position for half a step either side of its time.
        shown, is_valid = _on_screen(frames, times + 0.48 / CURSOR_RATE, trial["events"])
        for axis in "xy":
            target, cursor = (np.array(trial[f"{n}_{axis}"], float) for n in ("target", "cursor"))
            columns = {
                "stimulus": target[shown],
                "response": np.where(is_valid, cursor[shown], np.nan),
            }
            yield pd.DataFrame(
                columns | labels | {"time": times, "trial": f"{trial['order']}{axis}"}
            )


def _on_screen(frames: np.ndarray, times: np.ndarray, events: list[Log]) -> tuple[Any, Any]:
    """The frame that was on the screen at each time, and whether the hand was following then."""
    shown = (np.searchsorted(frames, times, side="right") - 1).clip(0)
    lengths = np.diff(frames, append=frames[-1])
    is_valid = lengths[shown] < _DROPPED * max(np.median(lengths), 1 / CURSOR_RATE)
    for event in (each for each in events if each["kind"] != "dropped frames"):
        end = np.inf if event["end"] is None else event["end"] / 1000 + _AFTER
        is_valid &= (times < event["start"] / 1000 - _BEFORE) | (times > end)
    return shown, is_valid
