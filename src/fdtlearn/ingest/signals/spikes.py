"""Spikes as rates. Each spike counts in one bin only, since any smoothing would pose as lag."""

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.ingest.signals.series import Series
from fdtlearn.ingest.signals.tracks import Timed
from fdtlearn.traces import Array


def _slack(start: float, step: float, count: int) -> float:
    """In bins: a time that rounding left just short of an edge belongs after it."""
    return 1e-6 + 4 * float(np.spacing(abs(start) + count * step)) / step


def bin_spikes(times: Array, start: float, step: float, count: int) -> Array:
    """The rate in each bin [start + i·step, start + (i + 1)·step), from sorted `times`."""
    origin = start - step * _slack(start, step, count)
    first, last = np.searchsorted(times, [origin, origin + count * step])
    times = times[first:last]
    if len(times) > 8 * count:
        return np.diff(np.searchsorted(times, origin + step * np.arange(count + 1))) / step
    bins = ((times - origin) / step).astype(np.intp)
    return np.bincount(bins, minlength=count)[:count] / step


def bin_counts(track: Timed, start: float, step: float, count: int) -> Array:
    """The rate from counts per sample, each of which goes whole to the bin that it starts in."""
    known = np.isfinite(track.values)
    bins = np.floor((track.times[known] - start) / step + _slack(start, step, count) + 1e-3)
    inside = (bins >= 0) & (bins < count)
    bins = bins[inside].astype(np.intp)
    spikes = np.bincount(bins, track.values[known][inside], count)
    exposure = np.bincount(bins, minlength=count) * track.step
    return np.divide(spikes, exposure, out=np.full(count, np.nan), where=exposure > 0)


def spike_train(series: Series, seconds: float) -> Array:
    """Sorted times in seconds, without the NaN or zeros that pad an array to its length."""
    times = series.values[~np.isnan(series.values)]
    if np.isinf(times).any():
        raise InputError(f"{series.name} holds an infinite spike time. Remove it.")
    if len(times) > 20 and times.max() == 1 and np.isin(times, (0, 1)).all():
        raise InputError(
            f"{series.name} holds only 0 and 1, so these are not spike times. Give "
            "`response_type: spike_counts`."
        )
    if len(times) > 1 and times[-1] == 0 and times[-2] >= 0:
        times = np.trim_zeros(times, "b")
    falls = np.flatnonzero(np.diff(times) < 0)
    if len(falls):
        # Shuffled times fall at every other spike; trials laid end to end fall seldom, and far.
        drops = times[falls] - times[falls + 1]
        span = np.ptp(times)
        reaches = np.ptp(times[: falls[0] + 1]) + np.ptp(times[falls[0] + 1 :]) > 1.2 * span
        if len(falls) < 0.25 * len(times) and np.median(drops) > span / 2 and reaches:
            at = int(np.flatnonzero(~np.isnan(series.values))[falls[0] + 1])
            raise InputError(
                f"{series.locate(at)}: spike times go back from {times[falls[0]]:g} to "
                f"{times[falls[0] + 1]:g}, as if several trials or units were joined. Name the "
                "column that tells them apart in `trial_column` or `subject_column`, or sort them."
            )
        times = np.sort(times)
    return times * seconds


def require_counts(series: Series) -> None:
    values = series.values
    if len(wrong := np.flatnonzero((values < 0) | (np.floor(values) < values))):
        raise InputError(
            f"{series.locate(int(wrong[0]))}: {values[wrong[0]]:g} is not a count of spikes. For "
            "times give `response_type: spike_times`, and for a rate `response_type: trace`."
        )


def refuse_wrong_unit(
    trains: list[Array], name: str, first: float, last: float, is_standard: bool = False
) -> None:
    """Compare spike times, whose unit was assumed, with the span of their stimulus.

    Where the format sets the unit, spikes long after the stimulus are only a longer session.
    """
    times, span = np.concatenate(trains), last - first
    if not len(times) or not np.isfinite(span):
        return
    latest = times.max()
    spans = f"{name} has spikes up to {latest:g} s, but the stimulus ends at {last:g} s."
    is_suspect = not is_standard or 500 < latest / last < 2000 or 5e5 < latest / last < 2e6
    if is_suspect and latest - last > 10 * span and np.mean(times > last) > 0.5:
        fitting = [u for u, size in (("ms", 1e-3), ("us", 1e-6)) if latest * size < last + 2 * span]
        raise InputError(
            f"{spans} If they are in {(fitting or ['ms'])[0]}, give `response_time_unit: "
            f"{(fitting or ['ms'])[0]}`; if they count samples, give `response_rate`; if they are "
            "in seconds, give `response_time_unit: s`, and `stimulus_onset` if the clocks differ."
        )
    if len(times) >= 10 and times.min() >= 0 and latest < last / 300:
        raise InputError(
            f"{spans} Their units seem to differ: give `response_time_unit` and "
            "`stimulus_time_unit`, each as s, ms or us."
        )
