"""Test a design for real: simulate subjects of each class, and put them through the estimator."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.estimating import estimate_alone
from fdtlearn.experiments.planning.design import PlannedDesign, declared
from fdtlearn.experiments.planning.power import Runner, binomial_error, draw_groups
from fdtlearn.experiments.simulate.subjects import simulate_subject, slowness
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


def group_plan(outcomes: pd.DataFrame, goal: float, seed: int) -> pd.DataFrame:
    """For each class, the fewest subjects whose pooled verdict is right with the chance `goal`.

    `group_chance` is that of a group as large as any class needs. The harder mechanism counts.
    Subjects are costly here, so unlike in `power` each class has its own size, and one that
    fails is given up early.
    """
    rng = generator_for(seed, "groups")
    pools = {key: _pool(subjects) for key, subjects in outcomes.groupby(["true_nu", "mechanism"])}
    by_class = {nu: [p for (own, _), p in pools.items() if own == nu] for nu in EXPONENTS}
    draws = min(len(outcomes) // len(EXPONENTS), _MOST_GROUPS)

    def is_enough(nu: int, size: int) -> bool:
        # Aiming half a standard error above the goal keeps a lucky draw from setting the size.
        allowed = draws * (1 - goal) - math.sqrt(draws * goal * (1 - goal)) / 2
        failures = (accumulate(_failures(pool, nu, size, draws, rng)) for pool in by_class[nu])
        return all(count <= max(allowed, 0) for each in failures for count in each)

    sizes = [next((n for n in _GROUP_SIZES if is_enough(nu, n)), None) for nu in EXPONENTS]
    size = max(filter(None, sizes), default=0) if all(sizes) else _GROUP_SIZES[-1]
    right = np.array(
        [
            draws - max(sum(_failures(pool, nu, size, draws, rng)) for pool in by_class[nu])
            for nu in EXPONENTS
        ]
    )
    shares = {"group_chance": right / draws, "group_error": binomial_error(right, draws)}
    return pd.DataFrame({"group_size": sizes} | shares)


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
    targets = _targets(design, seed)
    subject = simulate_subject(name, learner, targets, rig.rate_readout, delay=rig.delay, seed=seed)
    if waveform := rig.played(seed):
        subject = waveform.recorded(subject)
    pairs = zip(subject.conditions, design.drives, strict=True)
    conditions = tuple(replace(condition, declared=declared(drive)) for condition, drive in pairs)
    found = estimate_alone(replace(subject, conditions=conditions), Settings())
    verdict = {"nu": found.nu, "verdict": found.verdict, "reason": found.reason}
    truth = {"true_nu": nu, "mechanism": learner.mechanism}
    return verdict | truth | {"estimate": _changed(found, curves={})}


def _pool(subjects: pd.DataFrame) -> list[Judgement]:
    """Groups are drawn from these few again and again, so their own chance error is taken out."""
    found, truth = list(subjects["estimate"]), 1 / subjects["true_nu"].iloc[0]
    group = judge_together(found).evidence.fitted
    miss = group.inverse_nu.value - truth
    if not abs(miss) < 1.3 * group.inverse_nu.margin:
        return found  # That is no chance, and real groups would show it too.
    shift = 2 * group.order.value * miss  # 1/ν = (1 − B/2)/m
    return [
        _changed(each, profile=replace(its, slopes=[slope + shift for slope in its.slopes]))
        if (its := each.evidence.profile)
        else each
        for each in found
    ]


def judge_together(subjects: Iterable[Judgement]) -> Judgement:
    """As a group, in which one that is drawn twice counts as two."""
    named = [_changed(each, labels=Labels(str(number))) for number, each in enumerate(subjects)]
    return judge(pool_traces([each.evidence for each in named]), named)


def _changed(subject: Judgement, **changes: Any) -> Judgement:
    return replace(subject, evidence=replace(subject.evidence, **changes))


def _failures(
    pool: Sequence[Judgement], nu: int, size: int, draws: int, rng: np.random.Generator
) -> Iterator[int]:
    for drawn in draw_groups(pool, size, draws, rng, replace=True):
        yield judge_together(drawn).verdict != class_of(nu)
