"""Plan a task in steps: the subjects that name a class or a learner, and a stimulus for each."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.estimating import estimate_alone
from fdtlearn.experiments.planning.plan_folder import write_plan_file
from fdtlearn.experiments.planning.power import Runner, Truth, binomial_error, describe_power, power
from fdtlearn.experiments.planning.verification import EXPONENTS, class_of
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.experiments.simulate.studies import write_table_study
from fdtlearn.files import PLAN_FILE, read_json
from fdtlearn.fit.design.cells import settle_cells
from fdtlearn.fit.evidence import Labels
from fdtlearn.fit.law.classes import UNDETERMINED
from fdtlearn.fit.steps.learner_fit import LearnerFit
from fdtlearn.fit.steps.learners import SubjectDesign, fit_in_turn
from fdtlearn.models.answers.model import model_of
from fdtlearn.pool.group import group_of
from fdtlearn.pool.step_learners import HierarchicalFit
from fdtlearn.pool.steps import pool_steps
from fdtlearn.settings import Settings
from fdtlearn.traces import Subject
from fdtlearn.verdict.check import Judgement
from fdtlearn.verdict.judgement import judge

_GROUP_SIZES = (4, 8, 12, 16, 24, 32, 48, 64, 96, 128)


def group_chances(
    task: StepTask, goal: float, groups: int, seed: int, size: int | None, run: Runner
) -> pd.DataFrame:
    """Each class's share of right and of wrong verdicts, at each size until all reach `goal`."""
    truths = [
        Truth(
            class_of(nu),
            partial(_subject, task, seed, nu),
            {"nu": nu, "class": class_of(nu)},
            ("groups", str(nu)),
        )
        for nu in EXPONENTS
    ]
    chances = power(truths, _verdict, [size] if size else _GROUP_SIZES, goal, groups, seed, run)
    return chances.assign(error=binomial_error(chances["chance"] * groups, groups))


def _subject(task: StepTask, seed: int, nu: int, number: int) -> Judgement:
    subject = task.answer(task.draw(f"check-{nu}-{number}", number, seed), nu, seed)
    return estimate_alone(subject, Settings())


def _verdict(subjects: list[Judgement]) -> tuple[str, ...]:
    """Each subject's own gains are found and judged once, and not in every group that draws it."""
    members = [each.evidence for each in subjects]
    with np.errstate(all="ignore"):
        group = group_of(pool_steps(members, settle_cells(members)), members)
        verdict = judge(group.evidence, subjects).verdict
    return () if verdict == UNDETERMINED else (verdict,)


def learner_chances(
    task: StepTask,
    pair: tuple[str, str],
    goal: float,
    groups: int,
    seed: int,
    size: int | None,
    run: Runner,
) -> pd.DataFrame:
    """Each learner's chance to be named alone, at each size until both reach `goal`."""
    if len({task.learner_named(name).name for name in pair}) < 2:
        raise InputError("--tell-apart takes two different learners.")
    truths = [Truth.of_learner(name, partial(_fits, task, pair, seed)) for name in pair]
    sizes = [size] if size else _GROUP_SIZES
    return power(truths, partial(_best, task, pair, seed), sizes, goal, groups, seed, run)


def _best(
    task: StepTask, pair: tuple[str, str], seed: int, fits: list[dict[str, LearnerFit]]
) -> tuple[str, ...]:
    models = {each.name: model_of(each, task.answers) for each in map(task.learner_named, pair)}
    everyone = np.ones(len(fits), bool)
    fitted = HierarchicalFit("", [Labels()] * len(fits), models, fits, everyone, seed)
    best = fitted.ranking(list(models)).best
    return tuple(pair[n] for n in best.learners) if best else ()


def _fits(
    task: StepTask, pair: tuple[str, str], seed: int, name: str, number: int
) -> dict[str, LearnerFit]:
    subject = task.answer(task.draw(f"check-{name}-{number}", number, seed), name, seed)
    design = SubjectDesign(task.settings, True, True)
    return fit_in_turn(list(map(task.learner_named, pair)), subject, design)


def describe_step_plan(task: StepTask, chances: pd.DataFrame, goal: float) -> str:
    lines = [f"{task.blocks} blocks of {task.steps} steps, with a fresh stimulus for each subject:"]
    for block, drive in enumerate(task.drives):
        chance, length = task.schedules[block]
        how = f"a random walk with steps of sd {drive**0.5:.2g}, in sds of the outcomes"
        if task.name != "estimate":
            how = f"the better option pays {chance:.0%}, and changes about every {length} steps"
        lines.append(f"  block{block + 1}: {how}")
    return "\n".join(lines + describe_power(chances, goal, "subject", "--steps or --subjects"))


def write_step_plan(folder: Path, task: StepTask, size: int, seed: int) -> None:
    paid = ", and in `reward` whether it paid" * (task.name == "bandit")
    comment = (
        "`fdtlearn task` makes a page of this plan. Or else:\n"
        "Run each subject's blocks by their `order`. Put each answer in `response`, in the row of\n"
        f"the outcome that follows it{paid}. Delete the subjects that were not recorded."
    )
    write_table_study(planned_subjects(task, size, seed), folder, comment)
    write_plan_file(folder, seed, {"task": asdict(task), "subjects": size})


def planned_subjects(task: StepTask, size: int, seed: int) -> list[Subject]:
    return [task.draw(f"s{number + 1:02}", number, seed) for number in range(size)]


def read_step_plan(folder: Path) -> tuple[StepTask, list[Subject]] | None:
    """None unless the folder holds the plan of a task in steps."""
    try:
        stored = read_json(folder / PLAN_FILE)
    except (OSError, ValueError):
        return None
    if not isinstance(stored, dict) or "task" not in stored:
        return None
    try:
        task = StepTask(**stored["task"])
        return task, planned_subjects(task, stored["subjects"], stored["seed"])
    except (KeyError, TypeError):
        raise InputError(
            f"{folder / PLAN_FILE} is not as `fdtlearn plan` wrote it. Plan again."
        ) from None
