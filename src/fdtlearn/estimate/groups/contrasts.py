"""Differences between groups, and between the conditions of a group."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from fdtlearn.estimate.groups.group import Group
from fdtlearn.estimate.groups.mean_response import QUANTITIES
from fdtlearn.estimate.groups.meta_analysis import combine_by_animal, per_subject
from fdtlearn.estimate.measured import Measured, gain_per_step, reciprocal
from fdtlearn.estimate.subjects.estimate import Estimate
from fdtlearn.estimate.verdict.table import Stands

# With more groups or conditions than this, each is compared with the first alone.
MOST_GROUPS = 12
MOST_CONDITIONS = 8


@dataclass(frozen=True)
class Contrast:
    """`change` is b − a, and `middle` their midpoint, on the scale where errors are Gaussian."""

    a: str
    b: str
    quantity: str
    middle: float
    change: Measured
    is_paired: bool

    @property
    def in_own_units(self) -> tuple[float, float, float]:
        """The difference, then its interval."""
        ends = (self.change.value, self.change.low, self.change.high)
        difference, *interval = (_in_own_units(self.quantity, self.middle, end) for end in ends)
        low, high = sorted(interval)
        return difference, low, high


def contrasts(groups: Sequence[Group]) -> Iterator[Contrast]:
    few = len(groups) <= MOST_GROUPS
    for a, b in combinations(groups, 2) if few else ((groups[0], other) for other in groups[1:]):
        names = a.estimate.labels.group, b.estimate.labels.group
        in_steps = a.estimate.fitted.in_steps and b.estimate.fitted.in_steps
        for quantity in QUANTITIES:
            if quantity != "delay" or not in_steps:
                yield Contrast(names[0], names[1], quantity, *_change(a, b, quantity))
        if in_steps:
            yield Contrast(names[0], names[1], "gain", *_change(a, b, "log_rate"))


def condition_contrasts(group: Group) -> Iterator[Contrast]:
    """Between the conditions of a group, paired within its subjects."""
    sources = [group.estimate] if group.estimate.conditions else group.members
    names = list(dict.fromkeys(c.name for each in sources for c in each.conditions if c.stimulus))
    few = len(names) <= MOST_CONDITIONS
    for a, b in combinations(names, 2) if few else ((names[0], other) for other in names[1:]):
        if group.rates:
            start, end = group.rates[a], group.rates[b]
            rate = (start.measured.value + end.measured.value) / 2, start.change_to(end)
        else:
            rate = _within_subjects(group.members, a, b, "log_rate")
        found = {"log_rate": rate, "log_error": _within_subjects(group.members, a, b, "log_error")}
        if group.estimate.fitted.in_steps:
            found["gain"] = rate
        for quantity, (middle, change) in found.items():
            if change.is_known:
                yield Contrast(a, b, quantity, middle, change, True)


def _within_subjects(
    subjects: Sequence[Estimate], a: str, b: str, quantity: str
) -> tuple[float, Measured]:
    middles, changes = [], {}
    for subject in subjects:
        own = {each.name: getattr(each, quantity) for each in subject.conditions}
        start, end = own.get(a, Measured()), own.get(b, Measured())
        if subject.judgement.stands >= Stands.RATE and start.is_known and end.is_known:
            middles.append((start.value + end.value) / 2)
            changes[subject.labels] = _independent_change(start, end).normal
    return float(np.median(middles)) if middles else math.nan, combine_by_animal(changes).mean


def _change(a: Group, b: Group, quantity: str) -> tuple[float, Measured, bool]:
    if a.shared and b.shared:
        return _shared_change(a, b, quantity)
    first = per_subject(a.members, quantity)
    second = {labels.subject: each for labels, each in per_subject(b.members, quantity).items()}
    shared = {labels: each for labels, each in first.items() if labels.subject in second}
    is_paired = len(shared) > 0 and len(shared) >= max(len(first), len(second)) / 2
    if is_paired and not (a.shared or b.shared):
        changes = {
            labels: _independent_change(start, second[labels.subject])
            for labels, start in shared.items()
        }
        change = combine_by_animal(changes).mean
        return combine_by_animal(shared).mean.value + change.value / 2, change, True
    start, end = _mean(a, quantity), _mean(b, quantity)
    return (start.value + end.value) / 2, _independent_change(start, end), False


def _mean(group: Group, quantity: str) -> Measured:
    if not group.shared:
        return combine_by_animal(per_subject(group.members, quantity)).mean
    is_sound = quantity in group.shared and not math.isnan(group.estimate.sound(quantity).value)
    return group.shared[quantity].measured if is_sound else Measured()


def _independent_change(start: Measured, end: Measured) -> Measured:
    return replace(end.widened_by(start), value=end.value - start.value)


def _shared_change(a: Group, b: Group, quantity: str) -> tuple[float, Measured, bool]:
    start, end = _mean(a, quantity), _mean(b, quantity)
    change = _independent_change(start, end)
    is_paired = bool({s.labels.subject for s in a.pooled} & {s.labels.subject for s in b.pooled})
    if is_paired and change.is_known:
        change = a.shared[quantity].change_to(b.shared[quantity])
    return (start.value + end.value) / 2, change, is_paired


def _in_own_units(quantity: str, middle: float, change: float) -> float:
    """b − a for two groups that lie `change` apart about `middle`. It keeps the change's zero."""
    first, second = middle - change / 2, middle + change / 2
    if quantity == "inverse_nu":
        return reciprocal(second) - reciprocal(first)
    if quantity == "gain":
        return gain_per_step(second) - gain_per_step(first)
    if quantity.startswith("log_"):
        with np.errstate(over="ignore"):
            return float(np.exp(second) - np.exp(first))
    return change
