"""Test a design for real: simulate subjects of each class, and put them through the estimator."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.estimate.exponent.classes import UNDETERMINED, band_of
from fdtlearn.estimate.groups.meta_analysis import combine_by_animal, per_subject
from fdtlearn.estimate.groups.pooling import meta_analysis
from fdtlearn.estimate.subjects.estimate import Labels
from fdtlearn.estimate.subjects.estimating import estimate_subject
from fdtlearn.planning.design import Design, declared
from fdtlearn.settings import Settings
from fdtlearn.simulate.subjects import simulate_subject, slowness
from fdtlearn.traces import generator_for

EXPONENTS = (1, 2, 3)
# The sd of log response time between subjects, since the lab's figure is a rough one.
SPREAD = 0.2
_GROUP_SIZES = (2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 32, 40, 50, 64, 80, 100)
_MOST_GROUPS = 100
_SETTINGS = Settings.model_validate({})

# Like `map`, with a label for a progress bar in front.
Runner = Callable[[str, Callable[[Any], Any], Sequence[Any]], Iterable[Any]]

_targets = lru_cache(maxsize=1)(Design.targets)


def run_serially(label: str, work: Callable[[Any], Any], items: Sequence[Any]) -> Iterable[Any]:
    return map(work, items)


def class_of(nu: float) -> str:
    return band_of(nu) or "other"


def simulate_outcomes(
    design: Design, per_class: int, seed: int, run: Runner = run_serially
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
        # Adding two successes and two failures keeps the error above 0 when all are right.
        shrunk = (right + 2) / (count + 4)
        rows.append(
            {
                "nu": nu,
                "simulations": count,
                "chance": right / count,
                "error": np.sqrt(shrunk * (1 - shrunk) / (count + 4)),
                "wrong": (count - right - declined.sum()) / count,
                "obstacle": next(iter(subjects.loc[declined, "reason"].mode()), ""),
                "mechanism": subjects["mechanism"].iloc[0] if nu > 1 else "",
            }
        )
    return pd.DataFrame(rows)


def subjects_for_group(outcomes: pd.DataFrame, goal: float, seed: int) -> list[int | None]:
    """For each class, the fewest subjects whose pooled verdict is right with the chance `goal`."""
    rng = generator_for(seed, "groups")
    return [_group_size(subjects, goal, rng) for _, subjects in _hardest(outcomes)]


def _hardest(outcomes: pd.DataFrame) -> Iterator[tuple[Any, pd.DataFrame]]:
    """Each class's subjects of the mechanism that is named less often.

    A lab's subjects have one mechanism, so an average over both would be a promise to nobody.
    """
    for nu, subjects in outcomes.groupby("true_nu"):
        is_right = subjects["verdict"] == class_of(subjects["true_nu"].iloc[0])
        harder = is_right.groupby(subjects["mechanism"]).mean().idxmin()
        yield nu, subjects if nu == 1 else subjects[subjects["mechanism"] == harder]


def _outcome(design: Design, seed: int, which: tuple[int, int]) -> dict[str, Any]:
    (nu, number), rig = which, design.rig
    name = f"check-{design.minutes:.6g}-{nu}-{number}"
    learner = rig.learner(nu, "context" if number % 2 else "error", slowness(name, SPREAD, seed))
    targets = _targets(design, seed)
    subject = simulate_subject(name, learner, targets, rig.readout, delay=rig.delay, seed=seed)
    pairs = zip(subject.conditions, design.drives, strict=True)
    conditions = tuple(replace(condition, declared=declared(drive)) for condition, drive in pairs)
    found = estimate_subject(replace(subject, conditions=conditions), _SETTINGS)[0]
    verdict = {"nu": found.nu, "verdict": found.verdict, "reason": found.reason}
    truth = {"true_nu": nu, "mechanism": learner.mechanism}
    return verdict | truth | {"estimate": replace(found, curves={})}


def _group_size(subjects: pd.DataFrame, goal: float, rng: np.random.Generator) -> int | None:
    """Draw groups from the simulated subjects, as many as there are subjects, and pool each."""
    right, draws = class_of(subjects["true_nu"].iloc[0]), min(len(subjects), _MOST_GROUPS)

    def is_wrong(size: int) -> bool:
        drawn = subjects.sample(size, replace=True, random_state=rng)
        named = [replace(each, labels=Labels(str(n))) for n, each in enumerate(drawn["estimate"])]
        combined = combine_by_animal(per_subject(named, "inverse_nu"))
        return meta_analysis(named, combined).estimate.verdict != right

    for size in _GROUP_SIZES:
        failures = accumulate(int(is_wrong(size)) for _ in range(draws))
        if all((draws - count) / draws >= goal for count in failures):
            return size
    return None
