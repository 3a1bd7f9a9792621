"""A quantity's mean over subjects, or its line on a covariate, from the variation between them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from fdtlearn.fit.evidence import Evidence, Labels
from fdtlearn.stats.measured import UNKNOWN, Measured
from fdtlearn.stats.meta_regression import MetaRegression, meta_regression
from fdtlearn.traces import Array, Indices

_LEAST_FREEDOM = 2  # for a line


@dataclass(frozen=True)
class Combined:
    """`spread` is the sd between subjects beyond their errors; `p_alike` tests it against zero."""

    mean: Measured = UNKNOWN
    spread: float = math.nan
    p_alike: float = math.nan


@dataclass(frozen=True)
class Line:
    """`mean` is at the covariate's mean, and `spread` is the sd of the subjects' true values."""

    mean: Measured
    slope: Measured
    spread: float


def combine(values: Array, errors: Array) -> Combined:
    """Random effects: the wider of DerSimonian-Laird and Paule-Mandel with Hartung-Knapp."""
    if len(values) < 2:
        return Combined(Measured(values[0], errors[0])) if len(values) else Combined()
    floored = np.hypot(errors, 1e-6 * (np.median(errors) or 1.0))
    alike, mean = MetaRegression(values, floored, np.ones((len(values), 1))), np.ones(1)
    fit = alike.by_paule_mandel()
    by_residuals = fit.measure(mean)
    by_moments = Measured(by_residuals.value, alike.by_moments().gaussian(mean).error)
    return Combined(
        max(by_moments, by_residuals, key=lambda each: each.margin),
        spread=math.sqrt(fit.between),
        p_alike=float(chdtrc(alike.freedom, alike.misfit)),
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


def regress(
    subjects: Mapping[Labels, Measured], covariate: Mapping[Labels, float] | None = None
) -> Line | None:
    """None if the subjects are too few, or share one value. An animal's cells count as one unit."""
    columns = [] if covariate is None else [np.array([covariate[labels] for labels in subjects])]
    if len(subjects) - 1 - len(columns) < _LEAST_FREEDOM or not all(map(np.ptp, columns)):
        return None
    design = np.column_stack([np.ones(len(subjects)), *(each - each.mean() for each in columns)])
    values, errors = np.array([(each.value, each.error) for each in subjects.values()]).T
    units = np.unique([labels.unit for labels in subjects], return_inverse=True)[1]
    fit = meta_regression(values, errors, design, units)
    mean, *slope = map(fit.measure, np.eye(design.shape[1]))
    return Line(mean, (*slope, UNKNOWN)[0], math.sqrt(fit.between + np.var(values - fit.residuals)))


def per_subject(subjects: Iterable[Evidence], quantity: str) -> dict[Labels, Measured]:
    """The quantity in each subject where it means something."""
    found = {each.labels: each.sound(quantity).normal for each in subjects}
    return {labels: measured for labels, measured in found.items() if measured.is_known}


def independent_units(subjects: Sequence[Evidence]) -> tuple[list[str], Indices]:
    """Their names, and each subject's number among them. A single animal leaves its cells."""
    names = [each.labels.unit for each in subjects]
    if len(set(names)) == 1:
        names = [each.labels.subject for each in subjects]
    distinct, numbers = np.unique(names, return_inverse=True)
    return distinct.tolist(), numbers
