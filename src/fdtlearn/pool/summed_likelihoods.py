"""A group's m, β and ν from the sum of its subjects' likelihoods.

Each likelihood is tempered by the variation between subjects, as a random-effects weight is. The
error is the wider of the sum's own and a jackknife over animals. Cost grows with their number.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fdtlearn import tuned
from fdtlearn.fit.evidence import Evidence
from fdtlearn.fit.trace.profile import LOG_ORDERS
from fdtlearn.pool.meta_analysis import Combined, combine, independent_units
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array

_ORDERS = np.exp(LOG_ORDERS)
_DIFFER = 0.01  # Weights that follow a chance variation would bring back the bias.


@dataclass(frozen=True, eq=False)
class PooledLaw:
    """`variation` is that of the subjects' 1/ν, and `bias` what more subjects would not remove."""

    inverse_nu: Measured
    order: Measured
    beta: Measured
    variation: Combined
    bias: float


def pool_evidence(subjects: Sequence[Evidence]) -> PooledLaw:
    """All of `subjects` have a profile, and there are at least two."""
    profiles = [each.profile for each in subjects if each.profile]
    smoothness = float(np.median([each.smoothness for each in profiles]))
    sums = np.array([each.sums for each in profiles])
    own_errors = moments(sums, smoothness)[1]
    stimulus = subjects[0].conditions[0].stimulus
    beta_per_slope = 0.5 if stimulus and stimulus.drive_name == "diffusion" else 1
    variations = [
        _variation([each.fitted.inverse_nu for each in subjects]),
        _variation([each.fitted.order for each in subjects]),
        _variation([each.fitted.beta.times(1 / beta_per_slope) for each in subjects]),
    ]
    spreads = np.array([each.spread if each.p_alike < _DIFFER else 0 for each in variations])
    # Subjects who share a ν may differ in m and β, so the largest variation sets the weight.
    excess = np.max((spreads[:, None] / own_errors) ** 2, axis=0)
    sums = sums / (1 + excess)[:, None, None]
    names, units = independent_units(subjects)
    by_unit = np.zeros((len(names), *sums.shape[1:]))
    np.add.at(by_unit, units, sums)
    total = by_unit.sum(axis=0)
    values, errors = (each[:, 0] for each in moments(total[None], smoothness))
    draws = moments(total - by_unit, smoothness)[0]
    jackknives = [Measured.jackknife(*each, names) for each in zip(values, draws, strict=True)]
    inverse_nu, order, slope = (
        max(replace(each, error=error, freedom=math.inf), each, key=lambda one: one.margin)
        for each, error in zip(jackknives, errors, strict=True)
    )
    variances = np.median(own_errors, axis=1) ** 2
    bias = tuned.FITTING_BIAS * float(variances[0]) * (1 + 3 * abs(inverse_nu.value - 0.5))
    law_error = float(np.median([each.law_error for each in profiles]))
    inverse_nu = inverse_nu.widened_by("fitting bias", bias).widened_by("rate law", law_error)
    return PooledLaw(
        inverse_nu,
        order.widened_by("fitting bias", tuned.FITTING_BIAS * variances[1] / order.value),
        slope.widened_by("fitting bias", tuned.FITTING_BIAS * variances[2] / 2).times(
            beta_per_slope
        ),
        replace(variations[0], mean=inverse_nu),
        bias,
    )


def _variation(measured: Sequence[Measured]) -> Combined:
    known = [each.normal for each in measured if each.is_known]
    return combine(
        np.array([each.value for each in known]), np.array([each.error for each in known])
    )


def moments(sums: Array, smoothness: float) -> tuple[Array, Array]:
    """The means and sds of 1/ν, m and B (rows) under each of `sums` (columns), flat in log m."""
    constant, shift, precision = np.moveaxis(sums, 1, 0)
    slope = shift / precision
    loss = constant - shift * slope
    weights = np.exp((loss.min(axis=1, keepdims=True) - loss) / 2)
    weights /= weights.sum(axis=1, keepdims=True)
    below = np.maximum(_ORDERS + (0.5 - smoothness) * slope, 0.1)
    inverse_nu = (1 - smoothness * slope) / below
    by_slope = (smoothness + inverse_nu * (0.5 - smoothness)) / below
    means, errors = [], []
    for values, variance in (
        (inverse_nu, by_slope**2 / precision),
        (_ORDERS, (_ORDERS * (LOG_ORDERS[1] - LOG_ORDERS[0])) ** 2 / 12),
        (slope, 1 / precision),
    ):
        means.append(np.sum(weights * values, axis=1))
        errors.append(
            np.sum(weights * ((values - means[-1][:, None]) ** 2 + variance), axis=1) ** 0.5
        )
    return np.array(means), np.array(errors)
