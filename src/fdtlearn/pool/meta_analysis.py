"""The mean of a quantity over subjects, with an interval from the variation between them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtrc

from fdtlearn.fit.evidence import Estimate, Labels
from fdtlearn.models.trace.parameters import Indices
from fdtlearn.stats.measured import UNKNOWN, Measured
from fdtlearn.traces import Array


@dataclass(frozen=True)
class Combined:
    """`spread` is the sd between subjects beyond their errors; `p_alike` tests it against zero."""

    mean: Measured = UNKNOWN
    spread: float = math.nan
    p_alike: float = math.nan


def combine(values: Array, errors: Array) -> Combined:
    """Random effects: the wider of DerSimonian-Laird and Paule-Mandel with Hartung-Knapp."""
    if len(values) < 2:
        return Combined(Measured(values[0], errors[0])) if len(values) else Combined()
    unit, freedom = float(np.median(errors)) or 1.0, len(values) - 1
    values, variances = values / unit, (errors / unit) ** 2 + 1e-12

    def weighted(between: float) -> tuple[float, float, float]:
        """The mean, Cochran's Q and the total weight, at this variance between subjects."""
        weights = 1 / (variances + between)
        mean = float(np.average(values, weights=weights))
        return mean, float(weights @ (values - mean) ** 2), float(weights.sum())

    _, misfit, total = weighted(0.0)
    by_moments = max((misfit - freedom) / (total - np.sum(variances**-2.0) / total), 0.0)
    between = 0.0
    if misfit > freedom:
        between = brentq(lambda each: weighted(each)[1] - freedom, 0, 2 * values.var(ddof=1))
    mean, scatter, weight = weighted(between)
    intervals = (
        Measured(unit * mean, unit / math.sqrt(weighted(by_moments)[2])),
        Measured(unit * mean, unit * math.sqrt(scatter / freedom / weight), freedom),
    )
    return Combined(
        max(intervals, key=lambda each: each.margin),
        spread=unit * math.sqrt(between),
        p_alike=float(chdtrc(freedom, misfit)),
    )


def combine_by_animal(subjects: Mapping[Labels, Measured]) -> Combined:
    """Cells of one animal count as one unit.

    A single animal leaves only its cells to vary. The spread is always that between subjects.
    """
    values = np.array([each.value for each in subjects.values()])
    errors = np.array([each.error for each in subjects.values()])
    cells = combine(values, errors)
    names, units = np.unique([labels.unit for labels in subjects], return_inverse=True)
    if not 1 < len(names) < len(subjects):
        return cells
    weights = 1 / (errors**2 + cells.spread**2)
    totals = np.bincount(units, weights).astype(float)
    between = combine(np.bincount(units, weights * values) / totals, totals**-0.5)
    return Combined(between.mean, cells.spread, cells.p_alike)


def per_subject(subjects: Iterable[Estimate], quantity: str) -> dict[Labels, Measured]:
    """The quantity in each subject where it means something."""
    found = {each.labels: each.sound(quantity).normal for each in subjects}
    return {labels: measured for labels, measured in found.items() if measured.is_known}


def count_units(subjects: Iterable[Estimate]) -> int:
    return len({each.labels.unit for each in subjects})


def independent_units(subjects: Sequence[Estimate]) -> tuple[list[str], Indices]:
    """Their names, and each subject's number among them. A single animal leaves its cells."""
    names = [each.labels.unit for each in subjects]
    if len(set(names)) == 1:
        names = [each.labels.subject for each in subjects]
    distinct, numbers = np.unique(names, return_inverse=True)
    return distinct.tolist(), numbers
