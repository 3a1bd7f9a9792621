"""The plain read-out: a delay and a gain."""

import math

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.models.trace.parameters import DELAY, GAIN, VALUE
from fdtlearn.traces import Array, Flags, Indices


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
def delay_and_scale(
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
    spare = np.empty(rows.shape[1])
    for row in range(len(live)):
        if live[row]:
            signal = rows[row]
            for i in range(len(spare)):
                spare[i] = signal[i]
            _resample(spare, starts, whole, taps, signal)
