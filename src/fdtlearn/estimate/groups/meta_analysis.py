"""The mean of a quantity over subjects, with an interval from the variation between them."""

import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from fdtlearn.estimate.measured import UNKNOWN, Measured
from fdtlearn.estimate.subjects.estimate import Estimate, Labels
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
    from statsmodels.stats.meta_analysis import combine_effects

    # Paule-Mandel's tolerance is absolute, so the errors are made of order one.
    unit = float(np.median(errors)) or 1.0
    values, variances = values / unit, (errors / unit) ** 2 + 1e-12
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # It warns about figures that are not used here.
        default = combine_effects(values, variances, method_re="dl")
        iterated = combine_effects(values, variances, method_re="pm")
    weights = 1 / (variances + max(default.tau2, 0))
    mean = unit * float(iterated.mean_effect_re)
    intervals = (
        Measured(mean, unit / math.sqrt(weights.sum())),
        Measured(mean, unit * float(iterated.sd_eff_w_re_hksj), len(values) - 1),
    )
    return Combined(
        max(intervals, key=lambda each: each.margin),
        spread=unit * math.sqrt(max(iterated.tau2, 0)),
        p_alike=float(chdtrc(len(values) - 1, default.q)),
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
