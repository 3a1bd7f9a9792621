"""Differences between groups in ν, learning rate and delay."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from fdtlearn.estimate.groups.group import Group
from fdtlearn.estimate.groups.mean_response import QUANTITIES
from fdtlearn.estimate.groups.meta_analysis import combine_by_animal, per_subject
from fdtlearn.estimate.measured import Measured, reciprocal

# With more groups than this, each is compared with the first alone.
MOST_GROUPS = 12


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
        for quantity in QUANTITIES:
            yield Contrast(names[0], names[1], quantity, *_change(a, b, quantity))


def _change(a: Group, b: Group, quantity: str) -> tuple[float, Measured, bool]:
    if a.resampled and b.resampled:
        return _resampled_change(a, b, quantity)
    first = per_subject(a.members, quantity)
    second = {labels.subject: each for labels, each in per_subject(b.members, quantity).items()}
    shared = {labels: each for labels, each in first.items() if labels.subject in second}
    is_paired = len(shared) > 0 and len(shared) >= max(len(first), len(second)) / 2
    if is_paired and not (a.resampled or b.resampled):
        changes = {
            labels: _independent_change(start, second[labels.subject])
            for labels, start in shared.items()
        }
        change = combine_by_animal(changes).mean
        return combine_by_animal(shared).mean.value + change.value / 2, change, True
    start, end = _mean(a, quantity), _mean(b, quantity)
    return (start.value + end.value) / 2, _independent_change(start, end), False


def _mean(group: Group, quantity: str) -> Measured:
    if not group.resampled:
        return combine_by_animal(per_subject(group.members, quantity)).mean
    is_sound = not math.isnan(group.estimate.sound(quantity).value)
    return group.resampled[quantity].measured if is_sound else Measured()


def _independent_change(start: Measured, end: Measured) -> Measured:
    return replace(end.widened_by(start), value=end.value - start.value)


def _resampled_change(a: Group, b: Group, quantity: str) -> tuple[float, Measured, bool]:
    start, end = _mean(a, quantity), _mean(b, quantity)
    change = _independent_change(start, end)
    is_paired = bool({s.labels.subject for s in a.pooled} & {s.labels.subject for s in b.pooled})
    if is_paired:
        shared = np.cov(a.resampled[quantity].draws, b.resampled[quantity].draws)[0, 1]
        error = math.sqrt(max(change.error**2 - 2 * shared, 0))
        change = replace(change, error=error, freedom=min(start.freedom, end.freedom))
    return (start.value + end.value) / 2, change, is_paired


def _in_own_units(quantity: str, middle: float, change: float) -> float:
    """b − a for two groups that lie `change` apart about `middle`. It keeps the change's zero."""
    first, second = middle - change / 2, middle + change / 2
    if quantity == "inverse_nu":
        return reciprocal(second) - reciprocal(first)
    if quantity == "log_rate":
        with np.errstate(over="ignore"):
            return float(np.exp(second) - np.exp(first))
    return change
