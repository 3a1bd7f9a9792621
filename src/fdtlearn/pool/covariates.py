"""Who differs: each covariate's slope on each thing that was measured of a group's subjects."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fdtlearn.fit.evidence import Labels
from fdtlearn.pool.comparison import FittedParameter
from fdtlearn.pool.contrasts import condition_pairs, in_condition
from fdtlearn.pool.group import Group
from fdtlearn.pool.meta_analysis import Line, per_subject, regress
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array

Scale = Callable[[Array], Array]


class _Quantity(NamedTuple):
    """`subjects` are on the scale where errors are Gaussian, from which `scale` leads back."""

    name: str
    subjects: Mapping[Labels, Measured]
    scale: Scale


class Slope(NamedTuple):
    covariate: str
    quantity: str
    slope: Measured
    n_subjects: int
    n_missing: int


def slopes_of(group: Group, learners: Mapping[str, Sequence[FittedParameter]]) -> Iterator[Slope]:
    names = dict.fromkeys(name for each in group.members for name in each.covariates)
    quantities = [q for q in _quantities(group, learners) if q.subjects] if names else []
    for name in names:
        values = {each.labels: each.covariates.get(name, math.nan) for each in group.members}
        for quantity in quantities:
            known = {k: m for k, m in quantity.subjects.items() if math.isfinite(values[k])}
            line = regress(known, values)
            slope = line.slope.times(_steepness(quantity, line)) if line else Measured()
            yield Slope(name, quantity.name, slope, len(known), len(quantity.subjects) - len(known))


def _steepness(quantity: _Quantity, line: Line) -> float:
    """The scale's mean slope over the subjects. That of ν has none, so it is the typical one's."""
    reach = 1e-6 + math.sqrt(3) * line.spread * (quantity.name != "nu")
    below, above = quantity.scale(line.mean.value + np.array([-reach, reach]))
    return float(above - below) / (2 * reach)


def _quantities(
    group: Group, learners: Mapping[str, Sequence[FittedParameter]]
) -> Iterator[_Quantity]:
    members, in_steps = group.members, group.evidence.in_steps
    rate, scale = ("gain", _gain) if in_steps else ("learning_rate", np.exp)
    yield _Quantity("nu", per_subject(members, "inverse_nu"), np.reciprocal)
    yield _Quantity(rate, per_subject(members, "log_rate"), scale)
    for a, b in condition_pairs(group):
        first, second = (_in_own_units(in_condition(members, n, "log_rate"), scale) for n in (a, b))
        changes = {
            labels: first[labels].change_to(end)
            for labels, end in second.items()
            if labels in first
        }
        yield _Quantity(f"{rate}: {b} - {a}", changes, np.asarray)
    for learner, parameters in learners.items():
        for each in parameters:
            yield _Quantity(f"{learner}: {each.name}", each.own, each.scale)


def _gain(log_rate: Array) -> Array:
    return -np.expm1(-np.exp(np.minimum(log_rate, 50)))


def _in_own_units(logs: dict[Labels, Measured], scale: Scale) -> dict[Labels, Measured]:
    """Errors are carried over at the typical value, so that no subject's luck sets its weight."""
    typical, found = float(np.median([each.value for each in logs.values()] or [0])), {}
    for labels, log in logs.items():
        value, low, high = scale(np.array([log.value, typical - log.error, typical + log.error]))
        found[labels] = Measured(value, (high - low) / 2)
    return found
