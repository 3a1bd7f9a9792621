"""Take out of a response what its fast response to a waveform explains.

Each trial is cut in stretches, and the fast response that corrects the even ones is fitted to
the odd ones, and the other way round.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
from scipy.ndimage import uniform_filter1d

from fdtlearn.errors import InputError
from fdtlearn.ingest.signals.tracks import Timed
from fdtlearn.traces import Array, FastSummary

_SHORTEST_FRAME = 0.002  # Seconds. A finer waveform is averaged.
_STRETCH = 20.0  # Seconds
_SLOW, _FAST = 1.0, 0.2  # Seconds over which the slow rate is level, and the fast one correlated
_LEAST_SHARE = 0.02  # Of the noise: less is not worth a correction.


@dataclass(frozen=True, eq=False)
class Played:
    """One trial's waveform over its spread, and the response, with a row for each step."""

    waveform: Array
    response: Array
    stimulus: Array
    step: float


def require_same_span(waveform: Timed, stimulus: Timed, has_own_clock: bool) -> None:
    """A waveform with its own time stamps may run on beyond the stimulus."""
    (first, last), (start, end) = ((each.times[0], each.end) for each in (waveform, stimulus))
    if not np.isfinite(end):
        return
    slack = 1.5 * max(waveform.step, stimulus.step)
    is_short = first > start + slack or last < end - slack
    if is_short or (not has_own_clock and last > end + slack):
        raise InputError(
            f"the waveform {waveform.name} has {len(waveform.values):,} samples at "
            f"{1 / waveform.step:g} Hz, and runs from {first:g} to {last:g} s, but the stimulus "
            f"runs from {start:g} to {end:g} s. Its length or its rate is wrong: a "
            f"`waveform_rate` of {len(waveform.values) / (end - start):g} would match."
        )


def over_its_spread(waveform: Timed, start: float, step: float, stimulus: Array) -> Array:
    """The waveform on a trial's steps, in units of the spread that the stimulus gives it."""
    frames = max(math.floor(step / max(waveform.step, _SHORTEST_FRAME) + 1e-6), 1)
    values = _on_frames(waveform, start, step / frames, len(stimulus) * frames).reshape(-1, frames)
    values = values - np.median(values.ravel()[:: 1 + values.size // 5000]) * _is_off_centre(values)
    return values / _spread(np.einsum("ij,ij->i", values, values) / frames, stimulus)[:, None]


def _is_off_centre(values: Array) -> bool:
    above, below = np.count_nonzero(values > 0), np.count_nonzero(values < 0)
    return bool(abs(above - below) > 0.2 * values.size)


def _on_frames(track: Timed, start: float, frame: float, count: int) -> Array:
    first = int(np.searchsorted(track.times, start - track.step / 2))
    times, values = track.times[first : first + count], track.values[first : first + count]
    if len(times) == count and abs(times[-1] - start - (count - 1) * frame) < frame / 2:
        return np.where(np.isfinite(values), values, 0.0)
    part = track.between(start - track.step, start + count * frame + track.step)
    areas = np.append(0, np.cumsum(np.where(np.isfinite(part.values), part.values, 0.0)))
    edges = start + frame * np.arange(count + 1)
    return np.diff(np.interp(edges, np.append(part.times, part.end), areas)) * track.step / frame


def _spread(power: Array, stimulus: Array) -> Array:
    """The power of the waveform follows the stimulus or its log, whichever was given."""
    known = np.isfinite(stimulus) & (power > 0)
    if known.sum() < 3:
        return np.ones(len(power))
    level = np.where(known, stimulus, stimulus[known].mean())
    fits = []
    for scale in (level, *([np.log(level)] if level.min() > 0 else [])):
        x, y = scale - scale[known].mean(), np.log(power[known])
        slope = x[known] @ y / (x[known] @ x[known]) if np.ptp(x) > 1e-9 else 0.0
        fits.append((np.var(y - slope * x[known]), np.exp(slope * x)))
    shape = min(fits, key=lambda fit: fit[0])[1]
    return np.sqrt(shape * np.mean(power[known] / shape[known]))


def without_fast_response(
    trials: Sequence[Played], responses: Sequence[Array]
) -> tuple[list[Array], FastSummary]:
    """`responses` have one value for each step. They come back unchanged if little is explained."""
    from fdtlearn.fit.trace.fast_response import (
        Frames,
        fit_fast_response,
        linear_slow_rate,
        refined,
    )

    frame = trials[0].step / trials[0].waveform.shape[1]
    if any(abs(each.step / each.waveform.shape[1] / frame - 1) > 0.02 for each in trials):
        raise InputError(
            "one subject's waveforms differ in rate. Give them one rate and one `step`."
        )
    # A trace that goes below zero has no rate to multiply, so it is measured from its lowest.
    floor = min(float(np.nanmin(each, initial=0.0)) for each in responses)
    cuts = [_cuts(each) for each in trials]

    def folds(slows: Sequence[Array] = ()) -> list[list[Frames]]:
        both: list[list[Frames]] = [[], []]
        for trial, edges, slow in zip_longest(trials, cuts, slows):
            for number, rows in enumerate(edges):
                waveform, response = trial.waveform[rows], trial.response[rows].ravel()
                rate = None if slow is None else slow[rows].clip(0).repeat(waveform.shape[1])
                own = Frames(waveform.ravel(), response - floor if floor else response, rate)
                both[number % 2].append(own)
        return both

    def rates(models: Sequence[Any]) -> Iterator[tuple[Array, Array]]:
        for trial, edges, response in zip(trials, cuts, responses, strict=True):
            fast, frames = np.ones(len(response)), trial.waveform.shape[1]
            for number, rows in enumerate(edges):
                model = models[1 - number % 2]
                lead = min(rows.start, len(model.filter) // frames + 1)
                factors = model.predict(trial.waveform[rows.start - lead : rows.stop].ravel())
                fast[rows] = factors.reshape(-1, frames)[lead:] @ np.full(frames, 1 / frames)
            yield fast, linear_slow_rate(trial.stimulus, response - floor, fast, trial.step)

    models = [fit_fast_response(fold, frame) for fold in folds()]
    is_frozen = len({(each.waveform[:100] > 0).tobytes() for each in trials}) < len(trials)
    slows = [slow for _, slow in rates(models)] if is_frozen else []
    if slows and all(each.any() for each in slows):
        models = list(map(refined, models, folds(slows)))
    corrected, noise = [], np.zeros(2)
    for trial, response, (fast, slow) in zip(trials, responses, rates(models), strict=True):
        # What the slow rate is guessed wrongly leaves noise, which a frozen waveform would repeat.
        corrected.append(floor + slow + less_fast(response - floor - slow * fast, fast, trial.step))
        noise += [_slow_noise(each, trial.step) for each in (response, corrected[-1])]
    removed = float(1 - noise[1] / noise[0]) if noise[0] else 0.0
    summary = FastSummary(
        (frame * np.arange(len(models[0].filter))).tolist(),
        np.mean([model.filter for model in models], axis=0).tolist(),
        models[0].outputs.tolist(),
        np.mean([model.factors for model in models], axis=0).tolist(),
        removed if removed >= _LEAST_SHARE else 0.0,
    )
    return (corrected if summary.removed else list(responses)), summary


def less_fast(response: Array, fast: Array, step: float) -> Array:
    """response − slow × (fast − 1), where slow is the ratio of the response to `fast` nearby.

    The nearest samples are left out of that ratio. With them, it would go with `fast`, and the
    correction would smooth the slow response, which biases ν.
    """
    known = np.isfinite(response)
    pair = np.array([np.where(known, response, 0.0), fast * known])
    inner = 2 * round(_FAST / step / 2) + 1
    widths = max(2 * round(_SLOW / step / 2) + 1, inner + 6), inner
    wide, near = (width * uniform_filter1d(pair, width, mode="constant") for width in widths)
    total, expected = wide - near
    return response - total / np.maximum(expected, 1e-3) * (fast - 1)


def _cuts(trial: Played) -> list[slice]:
    count = len(trial.waveform)
    stretches = 2 * max(round(count * trial.step / _STRETCH / 2), 1)
    edges = np.linspace(0, count, stretches + 1).astype(int).tolist()
    return list(map(slice, edges[:-1], edges[1:]))


def _slow_noise(response: Array, step: float) -> float:
    """The squared differences of neighbouring means over the filter's memory."""
    width = max(round(_FAST / step), 1)
    means = response[: len(response) // width * width].reshape(-1, width).mean(axis=1)
    return float(np.nansum(np.diff(means) ** 2))
