"""Test a design for real: simulate subjects of each class, and put them through the estimator."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import accumulate, cycle, islice
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.estimating import estimate_alone
from fdtlearn.experiments.planning.design import PlannedDesign
from fdtlearn.experiments.planning.power import Runner, binomial_error, draw_groups
from fdtlearn.experiments.simulate.subjects import slowness
from fdtlearn.fit.evidence import Labels
from fdtlearn.fit.law.classes import UNDETERMINED, band_of
from fdtlearn.pool.traces import pool_traces
from fdtlearn.settings import Settings
from fdtlearn.traces import generator_for
from fdtlearn.verdict.check import Judgement
from fdtlearn.verdict.judgement import judge

EXPONENTS = (1, 2, 3)
# The sd of log response time between subjects, since the lab's figure is a rough one.
SPREAD = 0.2
_GROUP_SIZES = (2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 32, 40, 50, 64, 80, 100)
_MOST_GROUPS = 100
_LEAST_BIAS = 0.3  # The share of the simulated subjects' mean miss that is taken to be no chance

_targets = lru_cache(maxsize=1)(PlannedDesign.targets)


def class_of(nu: float) -> str:
    return band_of(nu) or "other"


def simulate_outcomes(
    design: PlannedDesign, per_class: int, seed: int, run: Runner
) -> pd.DataFrame:
    """A row for each simulated subject, with its true ν and mechanism, and what was found."""
    subjects = [(nu, number) for number in range(per_class) for nu in EXPONENTS]
    label = f"Simulating {len(subjects)} recordings of {design.minutes:,.0f} minutes"
    return pd.DataFrame(run(label, partial(_outcome, design, seed), subjects))


def chances(outcomes: pd.DataFrame) -> pd.DataFrame:
    """For each class, the shares of right and wrong verdicts, and the commonest reason for none."""
    rows = []
    for nu, subjects in _hardest(outcomes):
        count, declined = len(subjects), subjects["verdict"] == UNDETERMINED
        right = int((subjects["verdict"] == class_of(subjects["true_nu"].iloc[0])).sum())
        rows.append(
            {
                "nu": nu,
                "simulations": count,
                "chance": right / count,
                "error": binomial_error(right, count),
                "wrong": (count - right - declined.sum()) / count,
                "obstacle": next(iter(subjects.loc[declined, "reason"].mode()), ""),
                "mechanism": subjects["mechanism"].iloc[0] if nu > 1 else "",
            }
        )
    return pd.DataFrame(rows)


def group_plan(outcomes: pd.DataFrame, goal: float, seed: int, run: Runner) -> pd.DataFrame:
    """For each class, the fewest subjects whose pooled verdict is right with the chance `goal`.

    `group_chance` is that of a group as large as any class needs. The harder mechanism counts.
    Subjects are costly here, so unlike in `power` each class has its own size, and one that
    fails is given up early.
    """
    pools = {key: _pool(subjects) for key, subjects in outcomes.groupby(["true_nu", "mechanism"])}
    draws = min(len(outcomes) // len(EXPONENTS), _MOST_GROUPS)
    least = partial(_least_size, pools, draws, goal, seed)
    least_sizes = dict(zip(pools, run("Sizing a group", least, list(pools)), strict=True))
    by_class = [[size for (own, _), size in least_sizes.items() if own == nu] for nu in EXPONENTS]
    sizes = [max(each) if all(each) else None for each in by_class]
    size = max(filter(None, sizes), default=0) if all(sizes) else _GROUP_SIZES[-1]
    # That size was the first to be lucky, so it must hold on new draws, in every class.
    for tried in (each for each in _GROUP_SIZES if each >= size):
        count = partial(_count_failures, pools, draws, seed, tried)
        failures = pd.Series(run(f"Pooling groups of {tried}", count, list(pools)))
        right = draws - failures.groupby(np.array([nu for nu, _ in pools])).max().to_numpy()
        if right.min() >= goal * draws:
            sizes = [tried if own == size else own for own in sizes]
            break
    else:
        sizes = [
            own if count >= goal * draws else None for own, count in zip(sizes, right, strict=True)
        ]
    shares = {"group_chance": right / draws, "group_error": binomial_error(right, draws)}
    return pd.DataFrame({"group_size": sizes} | shares)


def _least_size(pools: dict, draws: int, goal: float, seed: int, kind: tuple) -> int | None:
    # Aiming half a standard error above the goal keeps a lucky draw from setting the size.
    allowed = max(draws * (1 - goal) - math.sqrt(draws * goal * (1 - goal)) / 2, 0)
    rng = generator_for(seed, "groups", *map(str, kind))
    for size in _GROUP_SIZES:
        failures = accumulate(_failures(pools[kind], kind[0], size, draws, rng))
        if all(count <= allowed for count in failures):
            return size
    return None


def _count_failures(pools: dict, draws: int, seed: int, size: int, kind: tuple) -> int:
    rng = generator_for(seed, "groups", *map(str, kind), str(size))
    return sum(_failures(pools[kind], kind[0], size, draws, rng))


def _hardest(outcomes: pd.DataFrame) -> Iterator[tuple[Any, pd.DataFrame]]:
    """Each class's subjects of the mechanism that is named less often.

    A lab's subjects have one mechanism, so an average over both would be a promise to nobody.
    """
    for nu, subjects in outcomes.groupby("true_nu"):
        is_right = subjects["verdict"] == class_of(subjects["true_nu"].iloc[0])
        harder = is_right.groupby(subjects["mechanism"]).mean().idxmin()
        yield nu, subjects if nu == 1 else subjects[subjects["mechanism"] == harder]


def _outcome(design: PlannedDesign, seed: int, which: tuple[int, int]) -> dict[str, Any]:
    (nu, number), rig = which, design.rig
    name = f"check-{design.minutes:.6g}-{nu}-{number}"
    learner = rig.learner(nu, "context" if number % 2 else "error", slowness(name, SPREAD, seed))
    subject = design.recorded(name, rig.adapted(learner), _targets(design, seed), seed)
    found = estimate_alone(subject, Settings())
    verdict = {"nu": found.nu, "verdict": found.verdict, "reason": found.reason}
    truth = {"true_nu": nu, "mechanism": learner.mechanism}
    return verdict | truth | {"estimate": _changed(found, curves={})}


def _pool(subjects: pd.DataFrame) -> list[list[Judgement]]:
    """Groups are drawn from these few again and again, so they would all share their chance error.

    It cannot be told from a bias, so there is a version of them for each of three likely biases.
    """
    found, truth = list(subjects["estimate"]), 1 / subjects["true_nu"].iloc[0]
    group = judge_together(found).evidence.fitted
    miss, error = group.inverse_nu.value - truth, group.inverse_nu.error
    if not group.inverse_nu.is_known:
        return [found]
    real = max(miss**2 / (miss**2 + error**2), _LEAST_BIAS)
    biases = real * miss + error * math.sqrt(1.5 * real) * np.array([-1, 0, 1])

    def moved(each: Judgement, by: float) -> Judgement:
        its, shift = each.evidence.profile, -2 * group.order.value * by  # 1/ν = (1 − B/2)/m
        return _changed(each, profile=its and replace(its, slopes=[e + shift for e in its.slopes]))

    return [[moved(each, bias - miss) for each in found] for bias in biases]


def judge_together(subjects: Iterable[Judgement]) -> Judgement:
    """As a group, in which one that is drawn twice counts as two."""
    named = [_changed(each, labels=Labels(str(number))) for number, each in enumerate(subjects)]
    return judge(pool_traces([each.evidence for each in named]), named)


def _changed(subject: Judgement, **changes: Any) -> Judgement:
    return replace(subject, evidence=replace(subject.evidence, **changes))


def _failures(
    pools: Sequence[list[Judgement]], nu: int, size: int, draws: int, rng: np.random.Generator
) -> Iterator[int]:
    for pool in islice(cycle(pools), draws):
        (drawn,) = draw_groups(pool, size, 1, rng, replace=True)
        yield judge_together(drawn).verdict != class_of(nu)
