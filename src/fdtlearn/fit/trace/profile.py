"""What one trace says of m and β together, in the form that its group can add up.

A weak subject's likelihood is far from Gaussian in m, and its error depends on its estimate, so
an average of such estimates is biased. The likelihoods themselves are not.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline

from fdtlearn.fit.law.rate_law import RateLaw
from fdtlearn.fit.trace.least_squares import TrajectoryFit, minimise
from fdtlearn.models.trace.parameters import LOG_RATE, ORDER, Coefficient, TraceModel
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array

ROUGH = 0.03  # An error of 1/ν from which a Gaussian will not do
LOG_ORDERS = np.linspace(math.log(0.55), math.log(6), 1200)
_NODES = np.linspace(LOG_ORDERS[0], LOG_ORDERS[-1], 9)
_HOPELESS = 40.0  # χ² beyond the best, from which no further m is fitted


@dataclass(frozen=True)
class Profile:
    """At each of `log_orders`: χ², and the slope B of the rates with its log precision.

    The subject's own gain, baselines, rate and delay are refitted at each. `law_error` is the
    error of 1/ν that comes from the drives, and that others who saw them share.
    """

    log_orders: list[float]
    losses: list[float]
    slopes: list[float]
    log_precisions: list[float]
    smoothness: float
    law_error: float

    @cached_property
    def sums(self) -> Array:
        """On LOG_ORDERS, the coefficients of χ² = [0] − 2·[1]·B + [2]·B², which add."""
        rows = np.array([self.losses, self.slopes, self.log_precisions])
        inside = np.clip(LOG_ORDERS, self.log_orders[0], self.log_orders[-1])
        spline = CubicSpline(self.log_orders, rows, axis=1)
        (loss, slope, log_precision), beyond = spline(inside), LOG_ORDERS - inside
        by_loss, by_slope, _ = spline(inside, 1) * beyond
        loss = loss + np.abs(by_loss) + np.maximum(spline(inside, 2)[0], 0) * beyond**2 / 2
        slope, precision = slope + by_slope, np.exp(log_precision)
        return np.array([loss + precision * slope**2, precision * slope, precision])


def profile_of(fit: TrajectoryFit, law: RateLaw, reported: Measured) -> Profile:
    """It is scaled to the `reported` 1/ν's error, wherever that allows for more than the noise."""
    on_line = replace(law, allow_scatter=False)
    shared = replace(on_line, count_noise=False).inverse_nu().error
    if (error := on_line.inverse_nu().error) > ROUGH:
        rows = _refitted(fit, on_line)
        inflation = (reported.error / error) ** 2 * law.noise_inflation
    else:
        rows, inflation = _gaussian(law), (reported.error / law.inverse_nu().error) ** 2
    rows = rows[np.argsort(rows[:, 0])]
    losses, precisions = (rows[:, 1] - rows[:, 1].min()) / inflation, rows[:, 3] / inflation
    columns = rows[:, 0], losses, rows[:, 2], np.log(precisions)
    log_orders, loss, slopes, log_precisions = (each.tolist() for each in columns)
    return Profile(log_orders, loss, slopes, log_precisions, law.motion.smoothness, shared)


def _gaussian(law: RateLaw) -> Array:
    """Rows of log m, χ², B and its precision, from the errors of m, B and 1/ν."""
    order, slope = law.order, law.slope
    spread = max(order.error / order.value, LOG_ORDERS[1] - LOG_ORDERS[0])
    pull = float(np.clip(law.correlation_of_order_and_slope, -0.999, 0.999))
    precision = 1 / (slope.error**2 * (1 - pull**2) + 1e-8)
    centre = math.log(max(order.value, 0.1))
    z = np.array([-1, 0, 1])
    slopes = slope.value + z * pull * slope.error
    return np.column_stack([centre + z * spread, z**2, slopes, np.full(3, precision)])


def _refitted(fit: TrajectoryFit, law: RateLaw) -> Array:
    """The same rows, from fits that hold the rates to their line. Each starts from the last."""
    first = int(np.abs(_NODES - math.log(max(law.order.value, 0.1))).argmin())
    rows, fits = [], {first: _at_order(fit, law, _NODES[first])}
    for way in (1, -1):
        for node in range(first + way, len(_NODES) if way > 0 else -1, way):
            last = fits[node - way]
            if abs(node - first) > 2 and last.loss > min(f.loss for f in fits.values()) + _HOPELESS:
                break
            fits[node] = _at_order(last, law, _NODES[node])
    for node, each in fits.items():
        curvature, gradient = each.normal_equations(each.model)
        free = ~each.pinned
        free[0] = True
        covariance = np.linalg.inv(curvature[np.ix_(free, free)])
        step = covariance @ gradient[free]
        rows.append((_NODES[node], each.loss, each.values[0] + step[0], 1 / covariance[0, 0]))
    return np.array(rows)


def _at_order(near: TrajectoryFit, law: RateLaw, log_order: float) -> TrajectoryFit:
    """Its first parameter is B."""
    order, design = math.exp(log_order), law.design[:-1]
    columns = np.column_stack([design[:, 2], design[:, 1], design[:, 3:]])
    # Each rate is stated at its own size of error, and log k at an error of one.
    sizes = np.log([record.error_scale for record in near.recording.records])
    offsets = (2 * order - 2) * (sizes - sizes.mean())
    roots = np.sqrt(near.information(LOG_RATE) + 1)
    wanted = near.local[:, LOG_RATE] - offsets
    starts = np.linalg.lstsq(columns * roots[:, None], wanted * roots, rcond=None)[0]
    others = near.fitted_model.parameters
    parameters = (
        *(
            Coefficient(LOG_RATE, each, start, start - 6, start + 6)
            for each, start in zip(columns.T, starts, strict=True)
        ),
        Coefficient(LOG_RATE, offsets, 1.0, 1.0, 1.0),
        Coefficient(ORDER, np.ones(len(sizes)), order, order, order),
        *(each for each in others if each.row not in (LOG_RATE, ORDER)),
    )
    model = TraceModel(parameters, near.model.terms)
    return minimise(near.starting(model), iterations=8, tolerance=0.3, trusted=2.0)
