"""A line through subjects' values, each with its own error: a random-effects meta-regression.

The variance between subjects is Paule and Mandel's, and the intervals are Knapp and Hartung's.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from fdtlearn.fit.evidence import Labels
from fdtlearn.stats.measured import UNKNOWN, Measured

_LEAST_FREEDOM = 2


@dataclass(frozen=True)
class Line:
    """`mean` is at the covariate's mean, and `spread` is the sd of the subjects' true values."""

    mean: Measured
    slope: Measured
    spread: float


def regress(
    subjects: Mapping[Labels, Measured], covariate: Mapping[Labels, float] | None = None
) -> Line | None:
    """None if the subjects are too few, or share one value. An animal's cells count as one unit."""
    from statsmodels.regression.linear_model import WLS  # It takes a second to load.

    columns = [np.ones(len(subjects))]
    if covariate is not None:
        columns.append(np.array([covariate[labels] for labels in subjects]))
    freedom = len(subjects) - len(columns)
    if freedom < _LEAST_FREEDOM or not all(map(np.ptp, columns[1:])):
        return None
    design = np.column_stack([columns[0], *(each - each.mean() for each in columns[1:])])
    values, errors = np.array([(each.value, each.error) for each in subjects.values()]).T

    def excess(between: float) -> float:
        return float(WLS(values, design, 1 / (errors**2 + between)).fit().ssr) - freedom

    most = 2 * np.sum((values - np.median(values)) ** 2) / freedom
    between = brentq(excess, 0, most, rtol=1e-4) if excess(0) > 0 else 0.0
    model = WLS(values, design, 1 / (errors**2 + between))
    names, units = np.unique([labels.unit for labels in subjects], return_inverse=True)
    fit = model.fit()
    if len(columns) < len(names) < len(subjects):
        fit, freedom = (
            model.fit(cov_type="cluster", cov_kwds={"groups": units}),
            len(names) - len(columns),
        )
    mean, *slope = (Measured(*each, freedom) for each in zip(fit.params, fit.bse, strict=True))
    return Line(mean, (*slope, UNKNOWN)[0], float(np.sqrt(between + fit.fittedvalues.var())))
