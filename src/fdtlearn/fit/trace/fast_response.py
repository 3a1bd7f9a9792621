"""A cell's fast response to a waveform: a linear filter and a nonlinearity (Chichilnisky 2001).

The waveform is divided by its spread, so the fast response has the same mean at every σ, and
cannot take up the slow response to σ.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_toeplitz, toeplitz
from scipy.ndimage import gaussian_filter1d

from fdtlearn.compiled import compiled
from fdtlearn.traces import Array

MEMORY = 0.2  # Of the filter, in seconds
_LEVELS = 48  # Of the nonlinearity, over ±_REACH sds of the filter's output
_REACH = 3.5
_RIDGE = 0.01  # Of the waveform's variance, for frequencies that it lacks
_DIM = 0.1  # Of the mean rate: below this, a frame counts for no more
_LONGEST_MEAN = 4.0  # Seconds
_FEWEST_STEPS = 300  # For a trial to fit a slow rate of its own
_ENOUGH_FRAMES = 60_000  # To know the waveform's own correlations


@dataclass(frozen=True, eq=False)
class Frames:
    """A stretch of the waveform over its spread, and the response in each of its frames.

    The response is not negative, and NaN where it is unknown. `slow` is the rate that the fast
    response multiplies, once that is known.
    """

    waveform: Array
    response: Array
    slow: Array | None = None


@dataclass(frozen=True, eq=False)
class FastResponse:
    """`filter` has a tap for each frame of lag, and its output an sd of 1.

    `factors` multiply the slow rate at each of `outputs`, and have a mean of 1.
    """

    filter: Array
    outputs: Array
    factors: Array
    correlations: Array  # The waveform's own, at each lag

    def predict(self, waveform: Array) -> Array:
        return _through_table(_filtered(waveform, self.filter), self.factors)


def fit_fast_response(stretches: Sequence[Frames], frame: float) -> FastResponse:
    """`frame` is the time between frames, in seconds."""
    taps = max(math.ceil(MEMORY / frame), 2)
    count, total, played = np.sum([_totals(each.waveform, each.response) for each in stretches], 0)
    cross, own, seen = np.full(taps, -played * total / max(count, 1)), np.zeros(taps), 0
    for each in stretches:
        cross += _triggered(each.waveform, each.response, taps)
        if seen < _ENOUGH_FRAMES:
            start = each.waveform[: _ENOUGH_FRAMES - seen]
            own, seen = own + _triggered(start, start, taps), seen + len(start)
    own /= max(seen, 1)
    # Past the last lag that stands clear of chance, correlations would only add noise.
    is_clear = np.abs(own) > 4 * own[0] / math.sqrt(seen + 1)
    own[1 + np.flatnonzero(is_clear).max(initial=0) :] = 0
    own[0] += _RIDGE * own[0] + 1e-12
    return _with_nonlinearity(solve_toeplitz(own, cross), own, stretches)


def refined(model: FastResponse, stretches: Sequence[Frames]) -> FastResponse:
    """By a step of Fisher scoring. A triggered average errs by the luck of the waveform itself.

    Every cell that hears a frozen one shares that error, whereas this is left only its own noise.
    """
    slopes = np.gradient(gaussian_filter1d(model.factors, 1.0), model.outputs)
    worth, cross, information = slopes / (model.factors + _DIM), np.zeros(len(model.filter)), 1e-300
    for each in stretches:
        assert each.slow is not None
        outputs = _filtered(each.waveform, model.filter)
        weights = _through_table(outputs, worth) * np.isfinite(each.response)
        misses = each.response - each.slow * _through_table(outputs, model.factors)
        cross += _triggered(each.waveform, weights * misses, len(cross))
        information += float(weights @ (each.slow * _through_table(outputs, slopes)))
    step = solve_toeplitz(model.correlations, cross) / information
    return _with_nonlinearity(model.filter + step, model.correlations, stretches)


def _with_nonlinearity(weights: Array, own: Array, stretches: Sequence[Frames]) -> FastResponse:
    weights = weights / math.sqrt(max(weights @ toeplitz(own) @ weights, 1e-300))
    sums = np.zeros((2, _LEVELS))
    for each in stretches:
        exposure = np.ones(len(each.response)) if each.slow is None else each.slow
        _add_by_level(_filtered(each.waveform, weights), each.response, exposure, sums)
    # A level that was seldom reached leans towards the nearest that were.
    blur = np.exp(-toeplitz(np.arange(_LEVELS)))
    nearby = (blur @ sums[1]) / (blur @ sums[0] + 1e-300)
    few = 100 * sums[0].sum() / sum(len(each.response) for each in stretches) + 1e-300
    means = (sums[1] + few * nearby) / (sums[0] + few)
    # Against a known slow rate they have their scale, which a mean over few frames would spoil.
    is_scaled = stretches[0].slow is not None
    factors = means / (is_scaled or means @ sums[0] / max(sums[0].sum(), 1) + 1e-300)
    return FastResponse(weights, np.linspace(-_REACH, _REACH, _LEVELS), factors, own)


@compiled
def _totals(waveform: Array, response: Array) -> tuple[float, float, float]:
    count, responses, waveforms = 0.0, 0.0, 0.0
    for i in range(len(response)):
        if not math.isnan(response[i]):
            count += 1
            responses += response[i]
            waveforms += waveform[i]
    return count, responses, waveforms


@compiled
def _triggered(waveform: Array, response: Array, taps: int) -> Array:
    """Σ response[i] × waveform[i − lag]. Most frames have no spike, and are skipped."""
    backwards = np.zeros(taps)
    for i in range(taps - 1, len(response)):
        if response[i] != 0 and not math.isnan(response[i]):
            weight, past = response[i], waveform[i - taps + 1 : i + 1]
            for k in range(taps):
                backwards[k] += weight * past[k]
    return backwards[::-1].copy()


@compiled
def _filtered(waveform: Array, weights: Array) -> np.ndarray:
    """In single precision and in blocks that stay in the cache."""
    taps, out = len(weights), np.zeros(len(waveform), np.float32)
    padded = np.zeros(len(waveform) + taps, np.float32)
    padded[taps:] = waveform
    for start in range(0, len(out), 2048):
        block = out[start : start + 2048]
        for lag in range(taps):
            weight, past = np.float32(weights[lag]), padded[start + taps - lag :]
            for i in range(len(block)):
                block[i] += weight * past[i]
    return out


@compiled
def _place(output: float) -> float:
    return min(max((output + _REACH) * ((_LEVELS - 1) / (2 * _REACH)), 0.0), _LEVELS - 1.001)


@compiled
def _add_by_level(outputs: Array, response: Array, exposure: Array, sums: Array) -> None:
    for i in range(len(outputs)):
        if not math.isnan(response[i]):
            level = int(_place(outputs[i]) + 0.5)
            sums[0, level] += exposure[i]
            sums[1, level] += response[i]


@compiled
def _through_table(outputs: Array, factors: Array) -> Array:
    out = np.empty(len(outputs))
    for i in range(len(outputs)):
        place = _place(outputs[i])
        below = int(place)
        out[i] = factors[below] + (place - below) * (factors[below + 1] - factors[below])
    return out


def linear_slow_rate(stimulus: Array, response: Array, fast: Array, step: float) -> Array:
    """The mixture of the stimulus's running means that, times `fast`, fits the response best."""
    known = np.isfinite(response + stimulus)
    if known.sum() < _FEWEST_STEPS:
        return np.zeros(len(response))
    gains = -np.expm1(-step / np.geomspace(step, max(_LONGEST_MEAN, 30 * step), 6))
    means = _running_means(np.where(np.isfinite(stimulus), stimulus, stimulus[known].mean()), gains)
    weighted = means * (fast * known)
    curvature, overlap = weighted @ means.T, means @ np.where(known, response, 0.0)
    return np.linalg.lstsq(curvature, overlap, rcond=1e-10)[0] @ means


@compiled
def _running_means(values: Array, gains: Array) -> Array:
    """A row of ones, then a row for each gain."""
    means, centre = np.ones((len(gains) + 1, len(values))), values.mean()
    for row in range(len(gains)):
        mean = values[0]
        for i in range(len(values)):
            means[row + 1, i] = mean - centre
            mean += gains[row] * (values[i] - mean)
    return means
