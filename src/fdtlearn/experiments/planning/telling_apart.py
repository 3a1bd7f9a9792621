"""The chance that a group tells two learners apart, and that chance for a task in steps."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.experiments.planning.step_plans import GROUP_SIZES
from fdtlearn.experiments.planning.verification import Runner, binomial_error
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.fit.steps.learner_fit import LearnerFit
from fdtlearn.fit.steps.learners import Circumstance, fit_in_turn, scored_session
from fdtlearn.models.answers.model import model_of
from fdtlearn.models.learners.learner_model import GUESSING
from fdtlearn.pool.comparison import Comparison
from fdtlearn.traces import generator_for

_POOL = 4  # Groups are drawn from this many times their size.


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
    models = [model_of(task.rule_named(name), task.answers) for name in pair]
    if models[0].learner is models[1].learner:
        raise InputError("--tell-apart takes two different learners.")
    pools: dict[str, list[dict[str, LearnerFit]]] = {name: [] for name in pair}

    def pool(name: str, count: int) -> list[dict[str, LearnerFit]]:
        if wanted := range(len(pools[name]), _POOL * max(count, 25)):
            label = f"Simulating {len(wanted)} of `{name}`"
            pools[name] += run(label, partial(_fits, task, pair, name, seed), wanted)
        return pools[name]

    def named(fits: list[dict[str, LearnerFit]]) -> tuple[str, ...]:
        best = Comparison("", [""] * len(fits), models, fits, seed).best
        return tuple(pair[n] for n in best.learners) if best else ()

    return chances_apart(pair, [size] if size else GROUP_SIZES, goal, groups, seed, pool, named)


def chances_apart(
    pair: tuple[str, str],
    sizes: Sequence[int],
    goal: float,
    groups: int,
    seed: int,
    pool: Callable[[str, int], Sequence[Any]],
    named: Callable[[list[Any]], tuple[str, ...]],
) -> pd.DataFrame:
    """Groups of each size are drawn from each learner's `pool`, and `named` gives their best."""
    rows: list[dict] = []
    for count in sizes:
        for name in pair:
            own, rng = pool(name, count), generator_for(seed, name, str(count))
            draws = (rng.choice(len(own), count, replace=False) for _ in range(groups))
            found = [named([own[n] for n in draw]) for draw in draws]
            right, wrong = found.count((name,)), sum(bool(f) and name not in f for f in found)
            shares = {
                "chance": right / groups,
                "error": binomial_error(
                    right * min(len(own), groups) // groups, min(len(own), groups)
                ),
                "wrong": wrong / groups,
            }
            rows.append({"subjects": count, "learner": name, "simulations": groups} | shares)
        if np.min([row["chance"] for row in rows[-2:]]) >= goal:
            break
    return pd.DataFrame(rows)


def _fits(
    task: StepTask, pair: tuple[str, str], name: str, seed: int, number: int
) -> dict[str, LearnerFit]:
    subject = task.answer(task.draw(f"check-{name}-{number}", number, seed), name, seed)
    session = scored_session(subject, Circumstance(task.settings, True, True))
    return fit_in_turn([*map(task.rule_named, pair), GUESSING], task.answers, session)
