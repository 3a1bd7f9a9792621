"""Mask the samples of a response that are not the subject's estimate, and count them by cause."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from fdtlearn.ingest.signals.tracks import Timed
from fdtlearn.ingest.study.schema import Treatment
from fdtlearn.traces import Array

Mask = NDArray[np.bool_]

_EYELINK_LOST = 1e8
_CODES = (-32768, -32767, 32767, 65535, -999, -9999, -99999, 999, 9999, 99999, _EYELINK_LOST)
_APART, _FAR = 1, 100  # times the range of all other values: for a code, and for any value


def mask(values: Array, where: Mask, cause: str, counts: Counter[str]) -> Array:
    """Each sample counts under the first cause that drops it."""
    if dropped := int(np.count_nonzero(where & ~np.isnan(values))):
        counts[cause] += dropped
        return np.where(where, np.nan, values)
    return values


def clean(track: Timed, options: Treatment, counts: Counter[str]) -> Array:
    """The values without lost signal, blinks and saccades, judged at the recorded rate."""

    def widened(where: Mask, margin: float) -> Mask:
        reach = min(round(margin / track.step), len(where))
        return maximum_filter1d(where, 2 * reach + 1) if reach and where.any() else where

    raw = track.values
    if not len(raw):
        return raw
    values = np.where(np.isinf(raw), np.nan, raw) if np.isinf(raw).any() else raw
    lost = _lost(values)
    values = mask(values, widened(lost, options.margin), "lost signal", counts)
    if options.valid_range:
        outside = (raw < options.valid_range[0]) | (raw > options.valid_range[1])
        values = mask(values, widened(outside, options.margin), "outside valid range", counts)
    if options.speed_limit:
        jumps = np.abs(np.diff(values)) > options.speed_limit * np.diff(track.times)
        fast = np.r_[jumps, False] | np.r_[False, jumps]
        values = mask(values, widened(fast, options.speed_margin), "above speed limit", counts)
    return values


def fill_gaps(values: Array) -> Array:
    """Straight lines across whatever is not finite; there must be one finite value."""
    known = np.isfinite(values)
    if known.all():
        return values
    index = np.arange(len(values))
    return np.where(known, values, np.interp(index, index[known], values[known]))


def missing_codes(values: Array) -> Mask:
    """The numbers that rigs write for "no value", where they stand far from all the others."""
    codes = np.isin(values, _CODES)
    rest = values[~codes & np.isfinite(values)] if codes.any() else values[:0]
    if not len(rest) or not (reach := _APART * np.ptp(rest)):
        return values == _EYELINK_LOST
    return codes & ((values > rest.max() + reach) | (values < rest.min() - reach))


def _lost(values: Array) -> Mask:
    """A tracker that loses its target writes a code, or else one absurd value."""
    lost = missing_codes(values) | (values == _EYELINK_LOST)
    known = values[~lost & ~np.isnan(values)]
    if len(known) < 10:
        return lost
    low, high = known.min(), known.max()
    if low < _EYELINK_LOST < high:
        lost[:] = False
    rest = known[(known > low) & (known < high)]
    # Counts and choices have few values, of which the largest may well stand apart.
    if len(np.unique(rest[:: 1 + len(rest) // 1000])) < 8:
        return lost
    reach = _FAR * np.ptp(rest)
    lost |= (values == high) & (high - rest.max() > reach)
    return lost | ((values == low) & (rest.min() - low > reach))


def within(times: Array, intervals: Iterable[Iterable[float]], width: float = 0.0) -> Mask:
    """Which of the sorted times lie in an interval; with `width`, which bins touch one."""
    ends = np.reshape(np.asarray(intervals, float), (-1, 2))
    slack = 1e-6 * (width or (times[-1] - times[0]) / len(times) if len(times) else 0)
    first = np.searchsorted(times, ends[:, 0] - width + (slack if width else -slack))
    last = np.searchsorted(times, ends[:, 1] - slack)
    entered, left = (np.bincount(each, minlength=len(times) + 1) for each in (first, last))
    return np.cumsum(entered - left)[:-1] > 0
