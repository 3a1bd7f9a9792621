"""Whether a subject's reports are biased towards a fixed point, or towards the last report.

In one condition, anchoring and a leak are the same filter with different gains. They part
only where the gain differs between conditions, so a tie goes to the leak, whose gain is nearer
to the raw one.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.fit.steps.evidence import BiasFit, BiasKind
from fdtlearn.fit.steps.report_filter import (
    BIAS_KINDS,
    LOG_ORDERS,
    ConditionFit,
    ResponseBias,
    biased_data,
    scaled_innovations,
)
from fdtlearn.stats.linear import solve_symmetric
from fdtlearn.traces import Array, Flags, Indices
from fdtlearn.tuned import BIAS_PRICES

# The values that are fitted are each condition's log κ, and then these. The shift is at the centre.
_LOG_ORDER, _KEPT, _SHIFT = -3, -2, -1
_LEAST_KEPT, _MOST_KEPT = 0.5, 1.3
_NUDGE = 1e-4
_MOST_STEP = 0.5


def fit_biases(fits: Sequence[ConditionFit]) -> dict[BiasKind, BiasFit]:
    """Each kind by Gauss-Newton from `fits`, with the gains and m free too."""
    found, own, joined = {}, fits[0].bias, _joined(fits)
    centre, unit = joined.centre, joined.unit
    for kind in BIAS_KINDS:
        start = np.array([*(fit.log_kappa for fit in fits), 0.0, 1.0, 0.0])
        if kind == own.kind:
            start[[_KEPT, _SHIFT]] = own.kept, (own.shift - (1 - own.kept) * centre) / unit
        most_kept = 1.0 if kind == "inertia" else _MOST_KEPT
        values, loss, curvature = _minimise(joined, BIAS_KINDS.index(kind), most_kept, start)
        # What is left of each gain's information once the bias is unknown too
        information_share = (
            np.diag(np.linalg.inv(curvature[:_KEPT, :_KEPT]))
            / np.diag(np.linalg.inv(curvature))[:_KEPT]
        )
        *gains, kept, shift = values.tolist()
        shift = (1 - kept) * centre + shift * unit
        found[kind] = BiasFit(
            kept, shift, loss + BIAS_PRICES[kind], gains, information_share.tolist()
        )
    return found


def best_bias(biases: Mapping[BiasKind, BiasFit]) -> ResponseBias:
    kind = min(biases, key=lambda name: biases[name].cost)
    return ResponseBias(kind, biases[kind].kept, biases[kind].shift)


class _Joined(NamedTuple):
    """The conditions end to end. `firsts` are the places in `starts` at which each begins."""

    outcomes: Array
    reports: Array
    skipped: Flags
    starts: Indices
    firsts: Indices
    scales: Array
    slips: Array
    centre: float
    unit: float


def _joined(fits: Sequence[ConditionFit]) -> _Joined:
    outcomes, reports, skipped, starts, *_ = zip(*(fit.plain for fit in fits), strict=True)
    scales = np.array([fit.reports.error_scale for fit in fits])
    return _Joined(
        np.concatenate(outcomes),
        np.concatenate(reports),
        np.concatenate(skipped),
        np.cumsum(np.concatenate([[0], *map(np.diff, starts)])),
        np.cumsum([0, *(len(each) - 1 for each in starts)]),
        scales,
        np.array([fit.slip for fit in fits]),
        float(np.nanmean(np.concatenate([fit.reports.outcomes for fit in fits]))),
        float(scales.mean()),
    )


@compiled
def _misses(joined: _Joined, kind: int, values: Array, n: int) -> tuple[Array, int, float]:
    """Of condition n, with their count and variance."""
    starts, kept = joined.starts[joined.firsts[n] : joined.firsts[n + 1] + 1], values[_KEPT]
    own = slice(starts[0], starts[-1])
    plain = (
        joined.outcomes[own],
        joined.reports[own],
        joined.skipped[own],
        starts - starts[0],
        1.0,
        0.0,
    )
    shift = ((1 - kept) * joined.centre + values[_SHIFT] * joined.unit) / joined.scales[n]
    data = biased_data(plain, kind, kept, shift)
    misses, count = scaled_innovations(
        data, (values[n], math.exp(values[_LOG_ORDER]), 0.0, joined.slips[n])
    )
    return misses, count, _dot(misses, misses) / max(count, 1) + 1e-4


@compiled
def _dot(one: Array, other: Array) -> float:
    total = 0.0
    for i in range(len(one)):
        total += one[i] * other[i]
    return total


@compiled
def _loss(joined: _Joined, kind: int, values: Array) -> float:
    loss = 0.0
    for n in range(len(joined.scales)):
        _, count, variance = _misses(joined, kind, values, n)
        loss += count * math.log(variance)
    return loss


@compiled
def _linearised(joined: _Joined, kind: int, values: Array) -> tuple[Array, Array]:
    curvature, gradient = np.eye(len(values)), np.zeros(len(values))
    for n in range(len(joined.scales)):
        free = (n, _LOG_ORDER, _KEPT, _SHIFT)
        misses, _, variance = _misses(joined, kind, values, n)
        slopes = np.empty((4 if kind else 2, len(misses)))
        for a in range(len(slopes)):
            nudged = values.copy()
            nudged[free[a]] += _NUDGE
            for i, miss in enumerate(_misses(joined, kind, nudged, n)[0]):
                slopes[a, i] = (miss - misses[i]) / _NUDGE
        for a in range(len(slopes)):
            gradient[free[a]] -= _dot(slopes[a], misses) / variance
            for b in range(len(slopes)):
                curvature[free[a], free[b]] += _dot(slopes[a], slopes[b]) / variance
    return curvature, gradient


@compiled
def _minimise(
    joined: _Joined, kind: int, most_kept: float, values: Array
) -> tuple[Array, float, Array]:
    loss = _loss(joined, kind, values)
    for _ in range(8):
        curvature, gradient = _linearised(joined, kind, values)
        step, before = solve_symmetric(curvature, gradient), loss
        if not _dot(step, gradient) > 0.3:
            break
        for length in (1.0, 0.3):
            tried = values + length * min(1.0, _MOST_STEP / np.abs(step).max()) * step
            tried[_LOG_ORDER] = min(max(tried[_LOG_ORDER], LOG_ORDERS[0]), LOG_ORDERS[1])
            tried[_KEPT] = min(max(tried[_KEPT], _LEAST_KEPT), most_kept)
            lower = _loss(joined, kind, tried)
            if lower < loss:
                values, loss = tried, lower
                break
        if loss == before:
            break
    return values, loss, curvature
