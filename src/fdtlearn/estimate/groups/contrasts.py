"""Differences between groups in ν, learning rate and delay."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from fdtlearn.estimate.groups.meta_analysis import combine_by_animal
from fdtlearn.estimate.groups.pooling import Group, has_meaning, per_subject
from fdtlearn.estimate.measured import Measured, reciprocal
from fdtlearn.estimate.subjects.rows import Row
from fdtlearn.estimate.verdict.judgement import log_columns

QUANTITIES = ("nu", "learning_rate", "delay")
# With more groups than this, each is compared with the first alone.
MOST_GROUPS = 12


def contrast_rows(groups: Sequence[Group]) -> Iterator[Row]:
    few = len(groups) <= MOST_GROUPS
    for a, b in combinations(groups, 2) if few else ((groups[0], other) for other in groups[1:]):
        labels = {"group_a": a.estimate.row["group"], "group_b": b.estimate.row["group"]}
        for quantity in QUANTITIES:
            middle, change, paired = _change(a, b, quantity)
            ends = (change.value, change.low, change.high)
            difference, *interval = (_in_own_units(quantity, middle, end) for end in ends)
            low, high = sorted(interval)
            row = {"difference": difference, "low": low, "high": high, "paired": paired}
            ratio = log_columns("ratio", change) if quantity == "learning_rate" else {}
            yield labels | {"quantity": quantity} | row | ratio


def _change(a: Group, b: Group, quantity: str) -> tuple[float, Measured, bool]:
    """The midpoint of the two groups and b − a, on the Gaussian scale; and whether it is paired."""
    if a.resampled and b.resampled:
        return _resampled_change(a, b, quantity)
    first, second = (per_subject(group.subjects, quantity) for group in (a, b))
    shared = first.index.intersection(second.index)
    is_paired = len(shared) > 0 and len(shared) >= max(len(first), len(second)) / 2
    if is_paired and not (a.resampled or b.resampled):
        first, second = first.loc[shared], second.loc[shared]
        changes = first.assign(
            value=second["value"] - first["value"], error=np.hypot(first["error"], second["error"])
        )
        change = combine_by_animal(changes).mean
        return combine_by_animal(first).mean.value + change.value / 2, change, True
    start, end = _mean(a, quantity), _mean(b, quantity)
    return (start.value + end.value) / 2, _independent_change(start, end), False


def _mean(group: Group, quantity: str) -> Measured:
    if not group.resampled:
        return combine_by_animal(per_subject(group.subjects, quantity)).mean
    is_sound = has_meaning(group.estimate.reason, quantity)
    return group.resampled[quantity].measured if is_sound else Measured()


def _independent_change(start: Measured, end: Measured) -> Measured:
    return replace(end.widened_by(start), value=end.value - start.value)


def _resampled_change(a: Group, b: Group, quantity: str) -> tuple[float, Measured, bool]:
    start, end = _mean(a, quantity), _mean(b, quantity)
    change = _independent_change(start, end)
    is_paired = len(a.subjects.index.intersection(b.subjects.index)) > 0
    if is_paired:
        shared = np.cov(a.resampled[quantity].draws, b.resampled[quantity].draws)[0, 1]
        error = math.sqrt(max(change.error**2 - 2 * shared, 0))
        change = replace(change, error=error, freedom=min(start.freedom, end.freedom))
    return (start.value + end.value) / 2, change, is_paired


def _in_own_units(quantity: str, middle: float, change: float) -> float:
    """b − a for two groups that lie `change` apart about `middle`. It keeps the change's zero."""
    first, second = middle - change / 2, middle + change / 2
    if quantity == "nu":
        return reciprocal(second) - reciprocal(first)
    if quantity == "learning_rate":
        with np.errstate(over="ignore"):
            return float(np.exp(second) - np.exp(first))
    return change
