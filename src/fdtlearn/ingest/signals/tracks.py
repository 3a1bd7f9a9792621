"""A signal on its own clock, and its values on another, with no shift in time."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.ingest.cautions import Cautions, ReadingCaution
from fdtlearn.ingest.formats.table import NOT_KEPT
from fdtlearn.ingest.signals import clock
from fdtlearn.ingest.signals.series import Series
from fdtlearn.traces import Array

DECIMATION = 1.5  # a step this many times the track's own is reached by averaging

_RESTART = "If these are separate runs, name the column that tells them apart in `trial_column`."


@dataclass(frozen=True, eq=False)
class Timed:
    """`times` rise, in seconds, usually `step` apart. A value holds until the next time.

    With `step` 0 the track lists changes, and its last value holds for ever.
    """

    name: str
    times: Array
    values: Array
    step: float
    cautions: Cautions = field(default_factory=dict)
    omitted: Counter[str] = field(default_factory=Counter)

    @property
    def end(self) -> float:
        return float(self.times[-1] + self.step) if self.step else np.inf

    def between(self, start: float, stop: float) -> "Timed":
        first, last = np.searchsorted(self.times, [start, stop])
        return replace(self, times=self.times[first:last], values=self.values[first:last])


def even_track(name: str, values: Array, start: float, step: float) -> Timed:
    return Timed(name, start + step * np.arange(len(values)), values, step)


def track_of(series: Series, values: Array, is_events: bool = False) -> Timed:
    """Put a series in order of time. Events, such as choices, may come at any intervals."""
    if len(values) < (1 if is_events else 2):
        raise InputError(f"{series.name} has under two samples. Check its name and labels.")
    name, cautions, times = series.name, series.signal.cautions, series.times
    if times is None:
        assert series.rate
        if series.rows is not None and NOT_KEPT not in series.signal.omitted:
            cautions = cautions | clock.skipped_rows(series.rows)
        track = even_track(name, values, series.start, clock.tidy_step(1 / series.rate))
        return replace(track, cautions=cautions)
    if series.counts_steps and (counted := clock.counted_grid(times, values[None])):
        take = counted.take
        return Timed(name, times[take], values[take], 1.0, cautions, counted.omitted(len(times)))
    if is_events:
        is_row = np.isfinite(times) | ~np.isnan(values)
        if (gaps := np.diff(times[is_row])).min(initial=1) > 0 and np.isfinite(times[is_row]).all():
            step = clock.tidy_step(np.median(gaps)) if len(gaps) else 0
            omitted = Counter({clock.OFF_THE_CLOCK: int((~is_row).sum())})
            return Timed(name, times[is_row], values[is_row], step, cautions, omitted)
    signals = values[None] if series.beside is None else np.stack([series.beside, values])
    grid = clock.find_grid(times, signals, series.locate, _RESTART)
    if not grid.step > 0:
        raise InputError(f"{name} has under two samples. Check its time vector.")
    take = grid.take[np.r_[True, np.diff(grid.take) != 0]]
    are_coarse = ReadingCaution.REPEATED_STAMPS in grid.cautions
    stamps = grid.start + grid.step * grid.slots if are_coarse else times[take]
    omitted = grid.omitted(len(times))
    return Timed(name, stamps, values[take], grid.step, cautions | grid.cautions, omitted)


def _positions(times: Array, start: float, step: float) -> Array:
    """In steps from the start, rounded so that repeats of one stimulus come out equal."""
    return np.round((times - start) / step, 6)


def nearest_values(track: Timed, start: float, step: float, count: int) -> Array:
    """The nearest sample to each point, since interpolating would smooth. NaN in gaps."""
    if not len(track.times):
        return np.full(count, np.nan)
    at, points = _positions(track.times, start, step), np.arange(count)
    nearest = np.searchsorted((at[1:] + at[:-1]) / 2, points)
    is_close = np.abs(at[nearest] - points) <= 0.9 * track.step / step
    return np.where(is_close, track.values[nearest], np.nan)


def smoothed_values(track: Timed, start: float, step: float, count: int) -> Array:
    """Decimate with a triangular window, centred on each point so that it adds no lag.

    The window has double nulls at the frequencies that would alias to zero, and no negative
    lobes, so it can be renormalised round gaps. A point needs half of its weight.
    """
    known = np.isfinite(track.values)
    at, values = _positions(track.times[known], start, step), track.values[known]
    inside = (at > -1) & (at < count)
    at, values = at[inside] + 1, values[inside]
    left = at.astype(np.intp)
    totals, weights = np.zeros(count + 2), np.zeros(count + 2)
    for slot, weight in ((left, 1 - (at - left)), (left + 1, at - left)):
        totals += np.bincount(slot, weight * values, count + 2)
        weights += np.bincount(slot, weight, count + 2)
    enough = weights >= 0.5 * step / track.step
    return np.divide(totals, weights, out=np.full(count + 2, np.nan), where=enough)[1:-1]


def held_means(track: Timed, start: float, step: float, count: int) -> Array:
    """The mean of a held signal from each point to the next. NaN where under half is known."""
    first = max(int(np.searchsorted(track.times, start + 1e-6 * step, side="right")) - 1, 0)
    last = int(np.searchsorted(track.times, start + count * step))
    at, values = _positions(track.times[first:last], start, step), track.values[first:last]
    if not len(at):
        return np.full(count, np.nan)
    lengths = np.diff(at, append=max(count, at[-1]))
    if track.step:
        usual = round(track.step / step, 6)
        lengths = np.where(lengths > 1.9 * usual, usual, lengths)
    known = np.isfinite(values)
    level = values[known][0] if known.any() else 0.0  # sums of differences lose fewer digits
    edges = np.arange(count + 1)
    owner = np.clip(np.searchsorted(at, edges, side="right") - 1, 0, None)
    into = np.clip(edges - at[owner], 0, lengths[owner])

    def per_bin(heights: Array) -> Array:
        return np.diff(np.r_[0, np.cumsum(heights * lengths)][owner] + heights[owner] * into)

    cover = per_bin(known.astype(float))
    means = level + per_bin(np.where(known, values - level, 0)) / np.maximum(cover, 1e-9)
    # A bin within one held value is exactly that value, so that steps stay flat.
    within = np.searchsorted(at, edges[1:], side="left") - 1 <= owner[:-1]
    return np.where(cover >= 0.5, np.where(within, values[owner[:-1]], means), np.nan)


def stimulus_values(track: Timed, start: float, step: float, count: int) -> Array:
    """What drove the learner from each point to the next."""
    if track.step and 1 / DECIMATION < step / track.step < DECIMATION:
        part = track.between(start - 2 * step, start + (count + 1) * step)
        return nearest_values(part, start, step, count)
    return held_means(track, start, step, count)
