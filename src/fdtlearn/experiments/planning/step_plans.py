"""Plan a task in steps: how many subjects name each class, and a fresh stimulus for each."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from fdtlearn import __version__
from fdtlearn.errors import InputError
from fdtlearn.experiments.planning.plan_folder import FORMAT_VERSION, PLAN_FILE
from fdtlearn.experiments.planning.verification import (
    EXPONENTS,
    Runner,
    binomial_error,
    class_of,
    run_serially,
)
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.experiments.simulate.studies import write_table_study
from fdtlearn.files import read_json, write_json
from fdtlearn.fit.evidence import Estimate
from fdtlearn.fit.law.classes import UNDETERMINED
from fdtlearn.fit.trace.subject import estimate_subject
from fdtlearn.pool.study import estimate_groups
from fdtlearn.settings import Settings
from fdtlearn.traces import Subject, generator_for

GROUP_SIZES = (4, 8, 12, 16, 24, 32, 48, 64, 96, 128)
_POOL = 4  # Groups are drawn from this many times their size, so that they seldom overlap.
_SETTINGS = Settings.model_validate({})


def group_chances(
    task: StepTask,
    goal: float,
    groups: int,
    seed: int,
    size: int | None,
    run: Runner = run_serially,
) -> pd.DataFrame:
    """Each class's share of right and of wrong verdicts, at each size until all reach `goal`."""
    pools: dict[int, list[Estimate]] = {nu: [] for nu in EXPONENTS}
    rows: list[dict] = []
    for count in [size] if size else GROUP_SIZES:
        wanted = [
            (nu, n) for nu, pool in pools.items() for n in range(len(pool), _POOL * max(count, 25))
        ]
        found = (
            run(f"Simulating {len(wanted)} subjects", partial(_subject, task, seed), wanted)
            if wanted
            else []
        )
        for (nu, _), estimate in zip(wanted, found, strict=True):
            pools[nu].append(estimate)
        for nu, pool in pools.items():
            rng = generator_for(seed, "groups", str(nu), str(count))
            drawn = [
                [pool[n] for n in rng.choice(len(pool), count, replace=False)]
                for _ in range(groups)
            ]
            verdicts = np.array(list(run(f"Pooling groups of {count}, ν = {nu}", _verdict, drawn)))
            right, declined = np.mean(verdicts == class_of(nu)), np.mean(verdicts == UNDETERMINED)
            labels = {"subjects": count, "nu": nu, "class": class_of(nu), "simulations": groups}
            error = binomial_error(right * groups, groups)
            rows.append(
                labels | {"chance": right, "error": error, "wrong": max(1 - right - declined, 0)}
            )
        if min(row["chance"] for row in rows[-len(pools) :]) >= goal:
            break
    return pd.DataFrame(rows)


def _subject(task: StepTask, seed: int, which: tuple[int, int]) -> Estimate:
    nu, number = which
    subject = task.answer(task.draw(f"check-{nu}-{number}", number, seed), nu, seed)
    return replace(estimate_subject(subject, _SETTINGS)[0], curves={})


def _verdict(members: list[Estimate]) -> str:
    return estimate_groups(members, lambda _: (), _SETTINGS)[0].estimate.verdict


def describe_step_plan(task: StepTask, chances: pd.DataFrame, goal: float) -> str:
    last = chances[chances["subjects"] == chances["subjects"].max()]
    lines = [f"{task.blocks} blocks of {task.steps} steps, with a fresh stimulus for each subject:"]
    for block, drive in enumerate(task.drives):
        chance, length = task.schedules[block]
        how = f"a random walk with steps of sd {drive**0.5:.2g}, in sds of the outcomes"
        if task.name != "estimate":
            how = f"the better option pays {chance:.0%}, and changes about every {length} steps"
        lines.append(f"  block{block + 1}: {how}")
    aim = "learner" if "learner" in last else "class"
    lines.append(f"\nWith {last['subjects'].iloc[0]} subjects, the chance of the right {aim} is:")
    lines += [
        f"  {row['chance']:.0%} (± {row['error']:.0%}) if "
        + (f"it is {row['learner']}" if aim == "learner" else f"ν = {row['nu']}")
        + f", and {row['wrong']:.0%} wrong"
        for row in last.to_dict("records")
    ]
    if last["chance"].min() < goal:
        lines.append(
            f"That misses the goal of {goal:.0%}. Plan again with more --steps or --subjects."
        )
    return "\n".join(lines)


def write_step_plan(folder: Path, task: StepTask, size: int, seed: int) -> None:
    paid = ", and in `reward` whether it paid" * (task.name == "bandit")
    comment = (
        "Run each subject's blocks by their `order`. Put each answer in `response`, in the row of\n"
        f"the outcome that follows it{paid}. Delete the subjects that were not recorded."
    )
    write_table_study(planned_subjects(task, size, seed), folder, comment)
    header = {"format_version": FORMAT_VERSION, "fdtlearn": __version__, "seed": seed}
    write_json(header | {"task": asdict(task), "subjects": size}, folder / PLAN_FILE)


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
