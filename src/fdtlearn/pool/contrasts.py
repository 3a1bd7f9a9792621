"""Differences between groups, and between the conditions of a group."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import ndtri

from fdtlearn.fit.evidence import Evidence, Labels, Pooling
from fdtlearn.fit.trace.mean_response import QUANTITIES
from fdtlearn.fit.usable import Valid
from fdtlearn.pool.group import Group
from fdtlearn.pool.meta_analysis import combine_by_animal, per_subject
from fdtlearn.pool.raw_answers import ordinary_corrections
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array

# With more groups or conditions than this, each is compared with the first alone.
MOST_GROUPS = 12
MOST_CONDITIONS = 8
_NEARLY_ALL = 0.9  # A fit of everyone is paired if this share of them is on both sides.
_SCORES = ndtri((np.arange(200) + 0.5) / 200)
_LARGEST = 1e100
_OWN_UNITS: dict[str, Callable[[Array], Array]] = {
    "inverse_nu": lambda inverse: 1 / np.maximum(inverse, 1 / _LARGEST),
    "gain": lambda log_rate: -np.expm1(-np.exp(np.minimum(log_rate, 50))),
    "log_rate": lambda log: np.exp(np.minimum(log, 200)),
    "log_error": lambda log: np.exp(np.minimum(log, 200)),
}


@dataclass(frozen=True)
class Difference:
    """`change` is `end` − `start`, on the scale where errors are Gaussian.

    `pairs` counts the subjects on both sides, and `is_paired` says that it rests on them.
    """

    start: Measured
    end: Measured
    change: Measured
    pairs: int = 0
    is_paired: bool = False


@dataclass(frozen=True)
class Contrast:
    a: str
    b: str
    quantity: str
    difference: Difference

    @property
    def in_own_units(self) -> tuple[float, float, float]:
        """b − a, then its interval: the quantiles over the joint error of a and the change."""
        found = self.difference
        start, end, change = found.start.normal, found.end.normal, found.change.normal
        if self.quantity not in _OWN_UNITS:
            return change.value, change.low, change.high
        own = _OWN_UNITS[self.quantity]
        value = float(np.diff(own(np.array([start.value, start.value + change.value])))[0])
        if not change.is_known:
            return value, math.nan, math.nan
        shared = (end.error**2 - start.error**2 - change.error**2) / (2 * change.error)
        # Three errors that were pooled apart do not say how the change goes with its start.
        if found.is_paired or not abs(shared) <= start.error * (1 + 1e-9):
            shared = 0.0
        alone = math.sqrt(max(start.error**2 - shared**2, 0))
        first = start.value + np.add.outer(shared * _SCORES, alone * _SCORES)
        moved = own(first + change.value + change.error * _SCORES[:, None]) - own(first)
        value, low, high = (
            math.copysign(math.inf, each) if abs(each) > _LARGEST / 2 else float(each)
            for each in (value, *np.quantile(moved, [0.025, 0.975], method="hazen"))
        )
        return value, low, high


def between_groups(groups: Sequence[Group]) -> Iterator[Contrast]:
    few = len(groups) <= MOST_GROUPS
    animals = {each.labels.unit for group in groups for each in group.members}
    for a, b in combinations(groups, 2) if few else ((groups[0], other) for other in groups[1:]):
        in_steps = a.evidence.in_steps and b.evidence.in_steps
        found = {q: _difference(a, b, q) for q in QUANTITIES if q != "delay" or not in_steps}
        if in_steps:
            found["gain"] = found["log_rate"]
            if all(sides := [ordinary_corrections(each.members) for each in (a, b)]):
                found["corrected"] = _between(*sides)
        for quantity, each in found.items():
            if _rests_on_one(a, b, len(animals) > 1):
                each = replace(each, change=Measured(each.change.value))
            yield Contrast(a.name, b.name, quantity, each)


def _rests_on_one(a: Group, b: Group, has_animals: bool) -> bool:
    """One subject or animal shows no scatter, so it can be set only against itself."""
    sides = [
        {each.labels.unit if has_animals else each.labels.subject for each in group.members}
        for group in (a, b)
    ]
    return min(map(len, sides)) < 2 and sides[0] != sides[1]


def condition_pairs(group: Group) -> list[tuple[str, str]]:
    sources = [group.evidence] if group.evidence.conditions else group.members
    names = list(dict.fromkeys(c.name for each in sources for c in each.conditions if c.stimulus))
    few = len(names) <= MOST_CONDITIONS
    return list(combinations(names, 2)) if few else [(names[0], other) for other in names[1:]]


def between_conditions(group: Group) -> Iterator[Contrast]:
    pooling = group.evidence.pooling
    rates = {each.name: each.log_rate for each in group.evidence.conditions}
    for a, b in condition_pairs(group):
        found = {
            quantity: _paired(*(in_condition(group.members, name, quantity) for name in (a, b)))
            for quantity in ("log_rate", "log_error")
        }
        if pooling and pooling.met:
            start, end, both = rates[a], rates[b], _overlap(pooling.met[a], pooling.met[b])
            found["log_rate"] = Difference(start, end, start.change_to(end), *both)
        if group.evidence.in_steps:
            found["gain"] = found["log_rate"]
        for quantity, difference in found.items():
            if difference.change.is_known:
                yield Contrast(a, b, quantity, difference)


def in_condition(subjects: Sequence[Evidence], name: str, quantity: str) -> dict[Labels, Measured]:
    return {
        subject.labels: measured.normal
        for subject in subjects
        for condition in subject.conditions
        if condition.name == name and subject.reaches(Valid.RATE)
        if (measured := getattr(condition, quantity)).is_known
    }


def _overlap(first: Sequence[str], second: Sequence[str]) -> tuple[int, bool]:
    pairs = len(set(first) & set(second))
    return pairs, pairs >= _NEARLY_ALL * max(len(first), len(second), 1)


def _paired(first: Mapping[Labels, Measured], second: Mapping[Labels, Measured]) -> Difference:
    """Over the subjects that are on both sides."""
    others = {labels.subject: each for labels, each in second.items()}
    starts = {labels: each for labels, each in first.items() if labels.subject in others}
    ends = {labels: others[labels.subject] for labels in starts}
    changes = {labels: starts[labels].change_to(ends[labels]) for labels in starts}
    start, end, change = (combine_by_animal(each).mean for each in (starts, ends, changes))
    return Difference(start, end, change, len(starts), True)


def _between(first: Mapping[Labels, Measured], second: Mapping[Labels, Measured]) -> Difference:
    """Paired, if most subjects are on both sides."""
    if (paired := _paired(first, second)).pairs >= max(len(first), len(second), 1) / 2:
        return paired
    start, end = (combine_by_animal(each).mean for each in (first, second))
    return Difference(start, end, start.change_to(end, paired=False), paired.pairs)


def _difference(a: Group, b: Group, quantity: str) -> Difference:
    start, end = a.evidence.sound(quantity), b.evidence.sound(quantity)
    change = start.change_to(end, paired=False)
    ours, theirs = (side.evidence.pooling or Pooling() for side in (a, b))
    if quantity in ours.shared and quantity in theirs.shared:
        both = _overlap(ours.pooled, theirs.pooled)
        if both[0] and change.is_known:
            change = ours.shared[quantity].change_to(theirs.shared[quantity])
        return Difference(start, end, change, *both)
    paired = _between(per_subject(a.members, quantity), per_subject(b.members, quantity))
    if paired.is_paired and change.is_known and quantity not in ours.shared | theirs.shared:
        return paired
    return Difference(start, end, change, paired.pairs)
