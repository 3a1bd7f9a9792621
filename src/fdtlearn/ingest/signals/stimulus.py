"""From the recorded stimulus to the quantity that is tracked: a spread, a log or a fraction."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import uniform_filter1d

from fdtlearn.errors import InputError
from fdtlearn.ingest.cautions import ReadingCaution
from fdtlearn.ingest.signals.tracks import Timed
from fdtlearn.ingest.study.schema import Treatment
from fdtlearn.traces import Array

_FEWEST_IN_ENVELOPE = 5


def transform(track: Timed, options: Treatment) -> Timed:
    track = smooth_angles(track, options)
    if options.envelope:
        track = _envelope(track, options.envelope)
    if options.stimulus_transform == "log":
        if len(wrong := np.flatnonzero(track.values <= 0)):
            raise InputError(
                f"{track.name} is {track.values[wrong[0]]:g} at time {track.times[wrong[0]]:g}, "
                "which has no log. Give the commanded spread as `stimulus`, or for a raw waveform "
                "add `envelope`, or leave out the blank stretch with `start` and `stop`."
            )
        track = replace(track, values=np.log(track.values))
    return track


def unwrapped(angles: Array, turn: float) -> Array:
    values, known = angles.copy(), np.isfinite(angles)
    values[known] = np.unwrap(angles[known], period=turn)
    return values


def smooth_angles(track: Timed, options: Treatment) -> Timed:
    """Samples may be averaged, which a wrap would spoil. Steps keep their codes for a miss."""
    if not options.wrap_at or (track.step == 1 and not options.step):
        return track
    return replace(track, values=unwrapped(track.values, options.wrap_at))


def _envelope(track: Timed, window: float) -> Timed:
    """The standard deviation in a window that is centred, so that it neither leads nor lags."""
    samples = window / track.step if track.step else 0
    if not _FEWEST_IN_ENVELOPE <= round(samples, 6) <= len(track.values):
        raise InputError(
            f"`envelope` is {window:g} s, which is {samples:.3g} of the {len(track.values)} "
            f"samples of {track.name}. Give a window, in seconds, of at least "
            f"{_FEWEST_IN_ENVELOPE} samples and well under the stimulus's length."
        )
    known = np.isfinite(track.values)
    centred = np.where(known, track.values - track.values[known].sum() / max(known.sum(), 1), 0)
    width = 2 * int(round(samples, 6) / 2) + 1
    cover, mean, power = (
        uniform_filter1d(values, width, mode="constant")
        for values in (known.astype(float), centred, centred**2)
    )
    cover = np.where(cover > 0.4, cover, np.nan)
    variance = power / cover - (mean / cover) ** 2
    is_moving = variance > 1e-12 * np.mean(centred**2)
    caution = (
        f"The spread was taken from the stimulus's envelope over {window:g} s, which is noisy and "
        "smoothed and makes ν read too high. Give the commanded spread as `stimulus` if you can."
    )
    spread = np.sqrt(np.where(is_moving, variance, np.nan))
    return replace(
        track, values=spread, cautions=track.cautions | {ReadingCaution.ENVELOPE: caution}
    )


def reward_fraction(first: Array, second: Array, name: str) -> Array:
    """The share of the programmed reward that goes to the first of two options."""
    if first.shape != second.shape:
        raise InputError(
            f"{name} has {len(first)} samples, but `other_stimulus` has {len(second)}. Give both "
            "reward rates on one clock."
        )
    if (first < 0).any() or (second < 0).any():
        raise InputError(f"{name} or `other_stimulus` is negative, which no reward rate can be.")
    total = first + second
    if np.mean(total == 0) > 0.2 and np.mean(np.diff(total == 0)) > 0.05:
        raise InputError(
            f"{name} and `other_stimulus` are often both zero, so they look like the rewards "
            "obtained. Those depend on the choices: give the programmed reward rates instead."
        )
    return first / np.where(total > 0, total, np.nan)
