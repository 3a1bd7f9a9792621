"""A static nonlinearity, after the kernel or before it. Without a kernel the two are one."""

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.models.trace.parameters import CURVE, CURVE_TERMS, VALUE, Coefficient, TraceModel
from fdtlearn.models.trace.term import ModelledTrace, Standing, Term
from fdtlearn.traces import Array, Flags

_KNOT_QUANTILES = (0.0, 0.08, 0.3, 0.5, 0.7, 0.92)
_ROWS = range(CURVE, CURVE + CURVE_TERMS)


def spline_for(shown: Array) -> Array:
    """Each row is a knot, then the line taken off its term so that gain stays the mean slope."""
    values = np.interp(np.linspace(0, len(shown) - 1, 201), np.arange(len(shown)), np.sort(shown))
    knots = np.quantile(values, _KNOT_QUANTILES)
    tilts, intercepts = np.polyfit(values, np.maximum(values[:, None] - knots, 0) ** 2, 1)
    return np.column_stack([knots, intercepts, tilts])


@compiled
def _bend(rows: Array, live: Flags, own: Array, spline: Array) -> None:
    """A quadratic spline."""
    value = rows[VALUE]
    bent, slope = value.copy(), np.ones(len(value))
    for term in range(len(spline)):
        knot, intercept, tilt = spline[term, 0], spline[term, 1], spline[term, 2]
        basis, weight = rows[CURVE + term], own[CURVE + term]
        for i in range(len(value)):
            past = max(value[i] - knot, 0.0)
            basis[i] = past * past - intercept - tilt * value[i]
            bent[i] += weight * basis[i]
            slope[i] += weight * (2 * past - tilt)
    for row in range(len(live)):
        if live[row]:
            signal = rows[row]
            for i in range(len(value)):
                signal[i] = bent[i] if row == VALUE else signal[i] * slope[i]
    live[CURVE : CURVE + len(spline)] = True


def _effect(signal: ModelledTrace, own: Array) -> None:
    _bend(signal.rows, signal.live, own, signal.spline)


def _propose(fit: Standing, name: str) -> list[TraceModel]:
    terms = fit.model.terms
    if FIRST.name in terms:
        return []
    added = [] if LAST.name in terms else [Coefficient(row, fit.shared) for row in _ROWS]
    return [fit.model.adding(name, added)]


_EXAMPLE = dict(zip(_ROWS, (0.05, 0.0, -0.1, 0.0, -0.05, 0.1), strict=True))
LAST = Term("curve", "curve", _propose, _effect, _EXAMPLE, is_nearly_linear=True)
FIRST = Term(
    "curve-first", "curve", _propose, _effect, _EXAMPLE, replaces=LAST.name, builds_on=("kernel",)
)
