"""The likelihood of reports of an estimate.

The estimate moves by equation 4.3 and slips, and each report adds noise that does not stay. A
Kalman filter gives the misses. Variants of the model share the noise out between the two, and say
whether the estimate moved on while the slider was left alone.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.special import logsumexp

from fdtlearn.compiled import compiled
from fdtlearn.estimate.models.parameters import Flags, Indices
from fdtlearn.estimate.steps.cleaning import Reports
from fdtlearn.estimate.steps.evidence import Answers
from fdtlearn.estimate.steps.gains import LOG_KAPPA_RANGE, gain_of
from fdtlearn.estimate.steps.likelihood import Curve, log_mean, trace, weigh_variants
from fdtlearn.traces import Array

_SLIP_RATIOS = np.array([0, 0.05, 0.1, 0.17, 0.27, 0.4, 0.6, 0.85, 1.2, 1.6, 2.2, 3, 5, 1e3])
_SLIP_SHARES = _SLIP_RATIOS**2 / (1 + _SLIP_RATIOS**2)
_LOG_ORDERS = (math.log(0.55), math.log(6))
_FLOORS = (0.15, 0.3, 0.5, 0.7)  # As shares of the typical gain
_NONLINEAR = 1.05  # An m nearer to 1 leaves the curve of κ as it is.
_OWN_NOISE = 0.1  # The chance that a condition shares out its noise unlike the others
_LEAST_NOISE = 0.01  # Of a typical error, so that a subject without noise has a smooth likelihood


@compiled
def _misses(
    outcomes: Array,
    reports: Array,
    skipped: Flags,
    starts: Indices,
    model: tuple[float, float, float, float],
    out: Array,
) -> tuple[float, float, int]:
    """Σ miss²/variance, Σ log variance and their count. Errors are in units of the error scale.

    `model` is log κ, m, the floor and the slips' share. `out` gets each miss and its variance.
    """
    log_kappa, order, floor, slip = model
    gain, power = 2 / (1 + math.sqrt(1 + 4 * math.exp(-2 * log_kappa))), 2 * order - 2
    above_floor = 1 - floor * gain
    bend = ((1 - gain) / above_floor) ** -power - 1
    squares, logs, product, count, noise = 0.0, 0.0, 1.0, 0, 1 - slip + 1e-9
    for run in range(len(starts) - 1):
        x, doubt = math.nan, noise
        for i in range(starts[run], starts[run + 1]):
            if math.isnan(x):
                x, doubt = reports[i], noise
            elif not math.isnan(reports[i]):
                miss, variance = reports[i] - x, doubt + noise
                out[0, i], out[1, i] = miss, variance
                squares, product, count = (
                    squares + miss**2 / variance,
                    product * variance,
                    count + 1,
                )
                if not 1e-100 < product < 1e100:
                    logs, product = logs + math.log(product), 1.0
                x, doubt = x + miss * doubt / variance, doubt * noise / variance
            if skipped[i]:
                continue
            error, left, carry = outcomes[i] - x, 1 - gain, 1 - gain
            if math.isnan(error):
                doubt += slip
                continue
            if abs(power) > 1e-9:
                base = max(1 + bend * (abs(error) + 1e-9) ** power, 1e-9)
                left = above_floor * base ** (-1 / power)
                carry = min(left / base, 1.0)
            x, doubt = outcomes[i] - left * error, carry**2 * doubt + slip
    return squares, logs + math.log(product), count


@compiled
def _log_likelihood(
    data: tuple[Array, Array, Flags, Indices], model: tuple[float, float, float, float], out: Array
) -> float:
    squares, logs, count = _misses(data[0], data[1], data[2], data[3], model, out)
    return -(count * math.log(squares / max(count, 1) + _LEAST_NOISE**2) + logs) / 2


@compiled
def _table(data: tuple[Array, Array, Flags, Indices], log_kappas: Array, order: float) -> Array:
    logs, out = np.empty((len(_SLIP_SHARES), len(log_kappas))), np.empty((2, len(data[0])))
    for row, slip in enumerate(_SLIP_SHARES):
        for column, log_kappa in enumerate(log_kappas):
            logs[row, column] = _log_likelihood(data, (log_kappa, order, 0.0, slip), out)
    return logs


@compiled
def _at_best_gain(
    data: tuple[Array, Array, Flags, Indices], near: float, order: float, floor: float, slip: float
) -> float:
    """The log likelihood at the best log κ within 1.5 of `near`, by golden sections."""
    out, golden = np.empty((2, len(data[0]))), (math.sqrt(5) - 1) / 2
    kept, other = near - 1.5, near + 1.5
    inner = kept + golden * (other - kept)
    best = _log_likelihood(data, (inner, order, floor, slip), out)
    for _ in range(14):
        probe = kept + golden * (inner - kept)
        value = _log_likelihood(data, (probe, order, floor, slip), out)
        if value > best:
            other, inner, best = inner, probe, value
        else:
            kept, other = other, probe
    return best


@dataclass(frozen=True, eq=False)
class _Fit:
    """One condition at its best variant and gain."""

    reports: Reports
    skips: bool = False
    slip: float = 1.0
    log_kappa: float = 0.0

    @cached_property
    def data(self) -> tuple[Array, Array, Flags, Indices]:
        each = self.reports
        skipped, scale = np.roll(each.left_alone, -1) & self.skips, each.error_scale
        return each.outcomes / scale, each.reports / scale, skipped, each.starts

    def misses(self, order: float, nudge: float = 0.0) -> Array:
        """Each scored step's miss, and its variance up to a common factor."""
        out = np.full((2, len(self.reports.outcomes)), np.nan)
        _misses(*self.data, (self.log_kappa + nudge, order, 0.0, self.slip), out)
        return out[:, np.isfinite(out[0])]

    def variance(self, order: float) -> float:
        miss, variance = self.misses(order)
        return float(np.sum(miss**2 / variance)) / max(len(miss), 1) + _LEAST_NOISE**2


def fit_reports(conditions: Sequence[Reports]) -> Answers:
    fits, tables = _fit_gains(conditions, 1.0)
    tracking = sum(
        float(logsumexp(log_mean(nodes, logs)) - logsumexp(logs[:, 0])) for nodes, logs in tables
    )
    order, curve = 1.0, _order_curve(fits)
    at_one = np.interp(0, curve.nodes, curve.logs)
    if at_one < -4.5 and abs(curve.peak) > math.log(_NONLINEAR):
        fits, tables = _fit_gains(conditions, math.exp(curve.peak))
        curve = _order_curve(fits)
        order = math.exp(curve.peak)
    by_gain = _trust(fits, order, lambda fit, nudge: fit.misses(order, nudge))
    by_order = _trust(fits, order, lambda fit, nudge: fit.misses(order + nudge))
    return Answers(
        [Curve.through(nodes, by_gain * logsumexp(logs, axis=0)) for nodes, logs in tables],
        [each.error_scale for each in conditions],
        by_gain * tracking,
        _manner(fits, order),
        Curve(curve.nodes, [by_order * each for each in curve.logs]),
        by_order * _floor_evidence(fits, curve.peak),
    )


def _fit_gains(
    conditions: Sequence[Reports], order: float
) -> tuple[list[_Fit], list[tuple[Array, Array]]]:
    ways = (False, True) if any(each.left_alone.any() for each in conditions) else (False,)

    def logs_at(fits: list[_Fit], log_kappas: Array) -> Array:
        return np.vstack([_table(fit.data, log_kappas, order) for fit in fits])

    traced = [
        trace(partial(logs_at, [_Fit(each, skips) for skips in ways]), LOG_KAPPA_RANGE, 29)
        for each in conditions
    ]
    tables = [
        (nodes, logs)
        for (nodes, _), logs in zip(traced, weigh_variants(traced, _OWN_NOISE), strict=True)
    ]
    fits = []
    for each, (nodes, logs) in zip(conditions, tables, strict=True):
        variant, node = np.unravel_index(logs.argmax(), logs.shape)
        way, share = divmod(int(variant), len(_SLIP_SHARES))
        fits.append(_Fit(each, ways[way], _SLIP_SHARES[share], float(nodes[node])))
    return fits, tables


def _profile(fits: Sequence[_Fit], floor: float, log_orders: Array) -> Array:
    return np.array(
        [
            [
                sum(_at_best_gain(f.data, f.log_kappa, order, floor, f.slip) for f in fits)
                for order in np.exp(log_orders)
            ]
        ]
    )


def _order_curve(fits: Sequence[_Fit]) -> Curve:
    nodes, logs = trace(partial(_profile, fits, 0.0), _LOG_ORDERS, 15)
    return Curve.through(nodes, logs[0])


def _floor_evidence(fits: Sequence[_Fit], log_order: float) -> float:
    """A floor takes over the small errors, so the m above it is larger."""
    orders = log_order + np.array([0, 0.1, 0.25, 0.5, 0.9])
    with_floor = max(_profile(fits, floor, orders).max() for floor in _FLOORS)
    return float(2 * (with_floor - _profile(fits, 0.0, orders[:1]).max()))


def _trust(fits: Sequence[_Fit], order: float, misses: Callable[[_Fit, float], Array]) -> float:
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


def _manner(fits: Sequence[_Fit], order: float) -> dict[str, float]:
    variances = np.array([fit.variance(order) * fit.reports.error_scale**2 for fit in fits])
    slips = np.array([fit.slip for fit in fits])
    return {
        "gain": float(gain_of(np.median([fit.log_kappa for fit in fits]))),
        "slip": math.sqrt(np.mean(variances * slips)),
        "noise": math.sqrt(np.mean(variances * (1 - slips))),
        "left_alone": float(np.concatenate([fit.reports.left_alone for fit in fits]).mean()),
        "skips": float(np.mean([fit.skips for fit in fits])),
    }
