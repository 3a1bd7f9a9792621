"""The likelihood of reports of an estimate.

The estimate moves by equation 4.3 and slips, and each report adds noise that does not stay. A
Kalman filter gives the misses. Variants of the model share the noise out between the two, and say
whether the estimate moved on while the slider was left alone. Reports may be biased, as in
response_bias.py.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fdtlearn.fit.steps.cleaning import Reports
from fdtlearn.fit.steps.evidence import LikelihoodFit
from fdtlearn.fit.steps.halves import report_halves
from fdtlearn.fit.steps.report_filter import (
    LOG_ORDERS,
    SLIP_SHARES,
    ConditionFit,
    ResponseBias,
    at_best_gain,
    likelihood_table,
)
from fdtlearn.fit.steps.response_bias import best_bias, fit_biases
from fdtlearn.models.kernels import LOG_KAPPA_RANGE
from fdtlearn.stats.likelihood import Curve, log_mean, log_sum, trace, weigh_variants
from fdtlearn.traces import Array

_FLOORS = (0.15, 0.3, 0.5, 0.7)  # As shares of the typical gain
_NONLINEAR = 1.05  # An m nearer to 1 leaves the curve of κ as it is.
_OWN_NOISE = 0.1  # The chance that a condition shares out its noise unlike the others


def fit_reports(conditions: Sequence[Reports]) -> LikelihoodFit:
    fits, tables = _fit_gains(conditions, 1.0, ResponseBias())
    tracking = sum(
        float(log_sum(log_mean(nodes, logs)) - log_sum(logs[:, 0])) for nodes, logs in tables
    )
    biases = fit_biases(fits)
    if best_bias(biases).kind != "none":
        # A bias that is left out passes for slips, so it is found again at the noise that is left.
        biases = fit_biases(_fit_gains(conditions, 1.0, best_bias(biases))[0])
        fits, tables = _fit_gains(conditions, 1.0, best_bias(biases))
    order, curve = 1.0, _order_curve(fits)
    at_one = np.interp(0, curve.nodes, curve.logs)
    if at_one < -4.5 and abs(curve.peak) > math.log(_NONLINEAR):
        fits, tables = _fit_gains(conditions, math.exp(curve.peak), best_bias(biases))
        curve = _order_curve(fits)
        order = math.exp(curve.peak)
    by_gain = _information_share(fits, order, lambda fit, nudge: fit.misses(order, nudge))
    by_order = _information_share(fits, order, lambda fit, nudge: fit.misses(order + nudge))
    return LikelihoodFit(
        [Curve.through(nodes, by_gain * log_sum(logs, axis=0)) for nodes, logs in tables],
        [each.error_scale for each in conditions],
        list(map(report_halves, conditions)),
        by_gain * tracking,
        Curve(curve.nodes, [by_order * each for each in curve.logs]),
        by_order * _floor_evidence(fits, curve.peak),
        {kind: replace(each, cost=by_gain * each.cost) for kind, each in biases.items()},
        float(np.concatenate([each.left_alone for each in conditions]).mean()),
    )


def _fit_gains(
    conditions: Sequence[Reports], order: float, bias: ResponseBias
) -> tuple[list[ConditionFit], list[tuple[Array, Array]]]:
    ways = (False, True) if any(each.left_alone.any() for each in conditions) else (False,)

    def logs_at(fits: list[ConditionFit], log_kappas: Array) -> Array:
        return np.vstack([likelihood_table(fit.data, log_kappas, order) for fit in fits])

    traced = [
        trace(
            partial(logs_at, [ConditionFit(each, bias, skips) for skips in ways]),
            LOG_KAPPA_RANGE,
            29,
        )
        for each in conditions
    ]
    tables = [
        (nodes, logs)
        for (nodes, _), logs in zip(traced, weigh_variants(traced, _OWN_NOISE), strict=True)
    ]
    fits = []
    for each, (nodes, logs) in zip(conditions, tables, strict=True):
        variant, node = np.unravel_index(logs.argmax(), logs.shape)
        way, share = divmod(int(variant), len(SLIP_SHARES))
        fits.append(ConditionFit(each, bias, ways[way], SLIP_SHARES[share], float(nodes[node])))
    return fits, tables


def _profile(fits: Sequence[ConditionFit], floor: float, log_orders: Array) -> Array:
    orders = np.exp(log_orders)
    return np.sum(
        [[at_best_gain(f.data, f.log_kappa, orders, floor, f.slip)] for f in fits], axis=0
    )


def _order_curve(fits: Sequence[ConditionFit]) -> Curve:
    nodes, logs = trace(partial(_profile, fits, 0.0), LOG_ORDERS, 15)
    return Curve.through(nodes, logs[0])


def _floor_evidence(fits: Sequence[ConditionFit], log_order: float) -> float:
    """A floor takes over the small errors, so the m above it is larger."""
    orders = log_order + np.array([0, 0.1, 0.25, 0.5, 0.9])
    with_floor = max(_profile(fits, floor, orders).max() for floor in _FLOORS)
    return float(2 * (with_floor - _profile(fits, 0.0, orders[:1]).max()))


def _information_share(
    fits: Sequence[ConditionFit], order: float, misses: Callable[[ConditionFit, float], Array]
) -> float:
    """The factor on a log likelihood that makes its curvature match the scatter of its scores.

    People err more on large moves, which a likelihood with one variance would not know.
    """
    expected = scattered = 0.0
    for fit in fits:
        (miss, variance), (nudged, _) = misses(fit, 0.0), misses(fit, 1e-3)
        information = (nudged - miss) ** 2 / variance / fit.variance(order)
        expected += information.sum()
        scattered += information @ (miss**2 / variance) / fit.variance(order)
    return float(min(1.0, expected / scattered)) if scattered > 0 else 1.0
