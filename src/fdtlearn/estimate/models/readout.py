"""From the learner's estimate to the recorded response, carrying derivatives along.

One condition's parameters are a vector, indexed by the constants below. `predict` returns a
matrix with the response's derivative by each parameter in that parameter's row.
"""

import math

import numpy as np
from numpy.typing import NDArray

from fdtlearn.compiled import compiled
from fdtlearn.estimate.models.dynamics import Indices, follow, low_pass, second_order
from fdtlearn.traces import Array

Flags = NDArray[np.bool_]

KNOT_QUANTILES = (0.0, 0.08, 0.3, 0.5, 0.7, 0.92)
DRIFT_TERMS = 4

# Row 0 is the prediction itself. Rows stand in the order in which the signal meets them.
VALUE, LOG_RATE, ORDER, OFFSET, ADAPTATION, LOG_ADAPTATION_TIME, LAG, INERTIA, CURVE = range(9)
DELAY = CURVE + len(KNOT_QUANTILES)
GAIN = DELAY + 1
BASELINE = GAIN + 1
ROWS = BASELINE + DRIFT_TERMS


@compiled
def _difference(signal: Array, starts: Indices, factor: float, out: Array) -> None:
    for i in range(1, len(out)):
        out[i] = factor * (signal[i] - signal[i - 1])
    for start in starts[:-1]:
        out[start] = 0.0


@compiled
def _smooth(
    rows: Array, live: Flags, starts: Indices, lag: float, inertia: float, step: float
) -> None:
    lag, inertia = lag / step, inertia / step**2
    for row in range(DELAY):
        if live[row]:
            second_order(rows[row], starts, lag, inertia)
    _difference(rows[VALUE], starts, -1 / step, rows[LAG])
    second_order(rows[LAG], starts, lag, inertia)
    _difference(rows[LAG], starts, 1 / step, rows[INERTIA])
    live[LAG] = True


@compiled
def _adapt(rows: Array, live: Flags, starts: Indices, strength: float, lag: float) -> None:
    for row in range(ADAPTATION):
        if live[row]:
            signal, slow = rows[row], rows[row].copy()
            low_pass(slow, starts, lag)
            for i in range(len(slow)):
                signal[i] -= strength * slow[i]
            if row == VALUE:
                for i in range(len(slow)):
                    rows[ADAPTATION, i] = -slow[i]
                _difference(slow, starts, strength * lag, rows[LOG_ADAPTATION_TIME])
                low_pass(rows[LOG_ADAPTATION_TIME], starts, lag)
    live[ADAPTATION] = live[LOG_ADAPTATION_TIME] = True


@compiled
def _bend(rows: Array, live: Flags, weights: Array, spline: Array) -> None:
    """A quadratic spline. Each row of `spline` is a knot, then the line taken off its term."""
    value = rows[VALUE]
    bent, slope = value.copy(), np.ones(len(value))
    for term in range(len(spline)):
        knot, intercept, tilt = spline[term, 0], spline[term, 1], spline[term, 2]
        basis, weight = rows[CURVE + term], weights[term]
        for i in range(len(value)):
            past = max(value[i] - knot, 0.0)
            basis[i] = past * past - intercept - tilt * value[i]
            bent[i] += weight * basis[i]
            slope[i] += weight * (2 * past - tilt)
    for row in range(CURVE):
        if live[row]:
            signal = rows[row]
            for i in range(len(value)):
                signal[i] = bent[i] if row == VALUE else signal[i] * slope[i]
    live[CURVE:DELAY] = True


@compiled
def _resample(signal: Array, starts: Indices, whole: int, taps: Array, out: Array) -> None:
    """out[i] = Σ taps[k] · signal[i − whole + 1 − k], each run held beyond its ends."""
    for run in range(len(starts) - 1):
        part, target = signal[starts[run] : starts[run + 1]], out[starts[run] : starts[run + 1]]
        count = len(part)
        first = min(max(whole + 2, 0), count)
        last = max(min(count + whole - 1, count), first)
        if last > first:
            inner, source = target[first:last], part[first - whole - 2 :]
            a, b, c, d = taps[0], taps[1], taps[2], taps[3]
            for i in range(len(inner)):
                inner[i] = a * source[i + 3] + b * source[i + 2] + c * source[i + 1] + d * source[i]
        for edge in range(first + count - last):
            i = edge if edge < first else last + edge - first
            target[i] = 0.0
            for k in range(4):
                target[i] += taps[k] * part[min(max(i - whole + 1 - k, 0), count - 1)]


# Catmull-Rom weights as polynomials in the fraction of a sample. Unlike linear interpolation,
# they leave no kink in the loss at whole delays, and barely smooth the signal between them.
_CUBIC = np.array([[0, -1, 2, -1], [2, 0, -5, 3], [0, 1, 4, -3], [0, 0, -1, 1]]) / 2


@compiled
def _delay(
    rows: Array, live: Flags, starts: Indices, samples: float, gain: float, step: float
) -> None:
    whole = math.floor(samples)
    part = samples - whole
    taps, slopes = np.empty(4), np.empty(4)
    for k in range(4):
        a, b, c, d = _CUBIC[k, 0], _CUBIC[k, 1], _CUBIC[k, 2], _CUBIC[k, 3]
        taps[k] = a + part * (b + part * (c + part * d))
        slopes[k] = (b + part * (2 * c + part * 3 * d)) * gain / step
    _resample(rows[VALUE], starts, whole, slopes, rows[DELAY])
    _resample(rows[VALUE], starts, whole, taps, rows[GAIN])
    for k in range(4):
        taps[k] *= gain
    for row in range(DELAY):
        if live[row]:
            _resample(rows[row].copy(), starts, whole, taps, rows[row])


@compiled
def predict(
    parameters: Array,
    free: Flags,
    shown: Array,
    starts: Indices,
    step: float,
    error_scale: float,
    drift: Array,
    spline: Array,
    curve_first: bool,
) -> Array:
    """The predicted response and its derivatives. Only the rows marked `free` are meaningful."""
    rows = np.empty((ROWS, len(shown)))
    rate = math.exp(parameters[LOG_RATE]) * step
    follow(shown, starts, rate, parameters[ORDER], error_scale, parameters[OFFSET], rows)
    live = free.copy()
    live[VALUE], live[ADAPTATION:] = True, False
    if free[ADAPTATION]:
        lag = math.exp(parameters[LOG_ADAPTATION_TIME]) / step
        _adapt(rows, live, starts, parameters[ADAPTATION], lag)
    if free[CURVE] and curve_first:
        _bend(rows, live, parameters[CURVE:DELAY], spline)
    if free[LAG]:
        _smooth(rows, live, starts, parameters[LAG], parameters[INERTIA], step)
        live[INERTIA] = free[INERTIA]
    if free[CURVE] and not curve_first:
        _bend(rows, live, parameters[CURVE:DELAY], spline)
    _delay(rows, live, starts, parameters[DELAY] / step, parameters[GAIN], step)
    value = rows[VALUE]
    for term in range(len(drift)):
        basis, target, weight = drift[term], rows[BASELINE + term], parameters[BASELINE + term]
        for i in range(len(value)):
            target[i] = basis[i]
            value[i] += weight * basis[i]
    return rows
