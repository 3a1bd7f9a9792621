"""Mask the samples of a response that are not the subject's estimate, and count them by cause."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from fdtlearn.ingest.signals.tracks import Timed
from fdtlearn.ingest.study.schema import Treatment
from fdtlearn.stats import strays
from fdtlearn.traces import Array

Mask = NDArray[np.bool_]

LEAST_LIKELIHOOD = 0.6  # DeepLabCut's own cut-off for drawing a point


class Stray(NamedTuple):
    """Values of one signal that are not data, and their times."""

    signal: str
    values: Array
    times: Array


def mask(values: Array, where: Mask, cause: str, counts: Counter[str]) -> Array:
    """Each sample counts under the first cause that drops it."""
    if dropped := int(np.count_nonzero(where & ~np.isnan(values))):
        counts[cause] += dropped
        return np.where(where, np.nan, values)
    return values


def clean(track: Timed, lost: Mask, options: Treatment, counts: Counter[str]) -> Array:
    """The values without lost signal, blinks and saccades, judged at the recorded rate."""

    def widened(where: Mask, margin: float) -> Mask:
        reach = min(round(margin / track.step), len(where))
        return maximum_filter1d(where, 2 * reach + 1) if reach and where.any() else where

    raw = track.values
    if not len(raw):
        return raw
    values = np.where(np.isinf(raw), np.nan, raw) if np.isinf(raw).any() else raw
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


def strays_in(track: Timed, name: str, options: Treatment, found: list[Stray]) -> Mask:
    """Of a trace, which are added to those `found`. Steps are judged later, a subject at a time."""
    values, is_response = track.values, name == "response"
    if options.has_answers and track.step == 1 and not options.step:
        return np.zeros(len(values), bool)
    if is_response and (ends := options.valid_range):  # The user has named those outside it.
        is_named = ((values < ends[0]) | (values > ends[1])) & ~np.isin(values, strays.CODES)
        values = np.where(is_named, np.nan, values)
    # A stimulus may rest far from where it moves, and an angle jumps.
    where = np.isin(values, strays.far_values(values, are_codes_only=not is_response))
    if track.step and not options.wrap_at:
        rest = np.where(where, np.nan, values)
        where |= np.isin(values, list(strays.common_values(rest, is_brief=not is_response)))
        where |= strays.lone_values(np.where(where, np.nan, values))
    found += [Stray(name, values[where], track.times[where])] * bool(where.any())
    return where


def within(times: Array, intervals: Iterable[Iterable[float]], width: float = 0.0) -> Mask:
    """Which of the sorted times lie in an interval; with `width`, which bins touch one."""
    ends = np.reshape(np.asarray(intervals, float), (-1, 2))
    slack = 1e-6 * (width or (times[-1] - times[0]) / len(times) if len(times) else 0)
    first = np.searchsorted(times, ends[:, 0] - width + (slack if width else -slack))
    last = np.searchsorted(times, ends[:, 1] - slack)
    entered, left = (np.bincount(each, minlength=len(times) + 1) for each in (first, last))
    return np.cumsum(entered - left)[:-1] > 0
