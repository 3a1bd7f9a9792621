"""Put a stimulus and a response, each on its own clock, on one even grid."""

import math
import os
import resource
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.ingest.cautions import Cautions, ReadingCaution
from fdtlearn.ingest.formats.tree import MAX_SAMPLES
from fdtlearn.ingest.signals import tracks
from fdtlearn.ingest.signals.cleaning import LEAST_LIKELIHOOD, Stray, clean, mask, strays_in, within
from fdtlearn.ingest.signals.run import Run
from fdtlearn.ingest.signals.spikes import bin_counts, bin_spikes
from fdtlearn.ingest.signals.stimulus import smooth_angles, transform
from fdtlearn.ingest.signals.tracks import DECIMATION, Timed
from fdtlearn.ingest.signals.waveform import Played, over_its_spread
from fdtlearn.ingest.study.schema import ResponseType, Treatment
from fdtlearn.ingest.text.values import in_seconds
from fdtlearn.traces import Array

_BYTES_PER_SAMPLE = 500
_UNLIKELY = "low likelihood"
_OnGrid = tuple[Array, Array | None, Cautions, list[Stray]]  # The stimulus, then what was shown


@dataclass(frozen=True, eq=False)
class RecordedStimulus:
    """As recorded. It remembers its values on each grid, for the subjects that share it."""

    track: Timed
    observed: Timed | None = None
    waveform: Timed | None = None
    memo: dict[tuple, _OnGrid] = field(default_factory=dict)

    def on_grid(self, start: float, step: float, count: int, options: Treatment) -> _OnGrid:
        key = (start, step, count, options.envelope, options.stimulus_transform, options.wrap_at)
        if key not in self.memo:
            found: list[Stray] = []

            def prepared(track: Timed, name: str) -> Timed:
                # Only the window is transformed, since a rig may rest at zero between trials.
                slack = min(track.step, step) / 2 or 1e-6 * step
                first = max(int(np.searchsorted(track.times, start + slack)) - 1, 0)
                part = track.between(track.times[first], start + count * step - slack)
                values = np.where(strays_in(part, name, options, found), np.nan, part.values)
                return transform(replace(part, values=values), options)

            track = prepared(self.track, "stimulus")
            shown = self.observed and prepared(self.observed, "observed")
            self.memo[key] = (
                tracks.stimulus_values(track, start, step, count),
                None if shown is None else tracks.stimulus_values(shown, start, step, count),
                track.cautions,
                found,
            )
        return self.memo[key]


@dataclass(frozen=True, eq=False)
class Response:
    """For spike times, `track.times` are the spikes. `gaps` are intervals that are invalid.

    `beside` holds the `reward`, and what `Run.beside` does.
    """

    track: Timed
    type: ResponseType = "trace"
    gaps: Array | None = None
    beside: Mapping[str, Timed] = field(default_factory=dict)

    @property
    def span(self) -> tuple[float, float]:
        times = self.track.times
        if self.type == "spike_times":
            return -np.inf, np.inf
        return times[0], times[-1] + self.track.step


def align(
    stimulus: RecordedStimulus,
    response: Response,
    options: Treatment,
    window: tuple[float | None, float | None],
    onset: float = 0.0,
) -> Run:
    """`window` is on the response's clock, and `onset` is when the stimulus's clock reads 0."""
    clock = response.track if response.track.step else stimulus.track
    origin = 0.0 if clock.step == 1 or not len(clock.times) else float(clock.times[0])
    options = _in_seconds(options, clock.step or 1.0, origin)
    first, last, onset = (in_seconds(each, clock.step or 1.0, origin) for each in (*window, onset))
    window = first, last
    step = _choose_step(stimulus.track, response, options)
    start, count, cautions = _choose_grid(stimulus.track, response, step, window, onset)
    target, observed, noted, strays = stimulus.on_grid(
        round(start - onset, 12), step, count, options
    )
    strays = list(strays)
    values, masked = _response_values(response, start, step, count, options, strays)
    cautions |= noted | response.track.cautions
    beside = {k: tracks.nearest_values(t, start, step, count) for k, t in response.beside.items()}
    reward = beside.pop("reward", None)
    if masked[_UNLIKELY]:
        cautions[ReadingCaution.LOW_LIKELIHOOD] = (
            f"Samples whose `likelihood` is under {LEAST_LIKELIHOOD} were masked, as a tracker's "
            "guesses. If that column means something else, rename it."
        )
    run = Run(response.track.name, step, target, values, observed, masked, cautions, reward, start)
    run.keys, run.beside, run.strays = options, beside, strays
    if stimulus.waveform and response.type not in ("choices", "stays"):
        waveform = over_its_spread(stimulus.waveform, start - onset, step, target)
        fine = _in_frames(response, values, start, step, waveform.shape[1])
        run.played = Played(waveform, fine, target, step)
    times = response.track.times
    if response.track.step and window == (None, None):
        slack = min(response.track.step, step) / 2
        inside = np.diff(np.searchsorted(times, [start - slack, start + count * step - slack]))
        run.omitted["samples beyond the stimulus"] = len(times) - int(inside[0])
        run.omitted += response.track.omitted
    return run


def _in_frames(response: Response, values: Array, start: float, step: float, frames: int) -> Array:
    """The response in each frame of each step, as finely as it was recorded."""
    frame, count = step / frames, len(values) * frames
    if response.type == "spike_times":
        fine = bin_spikes(response.track.times, start, frame, count).reshape(-1, frames)
    elif frames > 1 and response.track.step < 1.001 * frame:
        part = response.track.between(start - frame / 2, start + (count - 0.5) * frame)
        fine = _resampled(part, response.type, start, frame, count).reshape(-1, frames)
    else:
        fine = np.repeat(values[:, None], frames, axis=1)
    fine[np.isnan(values)] = np.nan
    return fine


def _in_seconds(options: Treatment, step: float, origin: float) -> Treatment:
    """With the times that were given in samples converted."""
    lengths = ("step", "margin", "speed_margin", "envelope")
    update = {key: in_seconds(getattr(options, key), step) for key in lengths}
    update["exclude"] = [
        [in_seconds(end, step, origin) for end in ends] for ends in options.exclude
    ]
    return options.model_copy(update=update)


@cache
def _most_samples() -> int:
    """In one trial: the stated limit, or fewer where memory would not hold their fit."""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    allowed = resource.getrlimit(resource.RLIMIT_AS)[0]
    return min(MAX_SAMPLES, (memory if allowed < 0 else min(memory, allowed)) // _BYTES_PER_SAMPLE)


def _choose_step(stimulus: Timed, response: Response, options: Treatment) -> float:
    own = response.track.step
    if options.step is None:
        if not (stimulus.step or own):
            raise InputError(
                "neither signal has a sampling rate. Give `step`, the bin width."
                if response.type in ("spike_times", "stays")
                else "a trial has only one row. If each row is one step of a task, give its "
                "counter as `time`, and remove `trial_column`."
            )
        return own if own > stimulus.step / 1.001 else stimulus.step
    if options.step < own / 1.001 and response.type != "choices":
        raise InputError(
            f"`step` is {options.step:g} s, but {response.track.name} has a sample only every "
            f"{own:g} s. Give a step at least that long, or leave it out."
        )
    return options.step


def _choose_grid(
    stimulus: Timed,
    response: Response,
    step: float,
    window: tuple[float | None, float | None],
    onset: float,
) -> tuple[float, int, Cautions]:
    track, (began, ended) = response.track, response.span
    shown = stimulus.times[0] + onset, stimulus.end + onset
    asked = -np.inf if window[0] is None else window[0], np.inf if window[1] is None else window[1]
    low, high = max(shown[0], began, asked[0]), min(shown[1], ended, asked[1])
    if high == np.inf:
        raise InputError("a stimulus that lists changes has no end. Give `stop`.")
    spans = f"{stimulus.name} runs from {shown[0]:g} to {shown[1]:g} s"
    if response.type != "spike_times":
        spans += f", and {track.name} from {began:g} to {ended:g} s"
    # The grid starts on a sample of whichever signal it does not average.
    finest = min(filter(None, (stimulus.step, track.step)), default=1e-6 * step)
    if track.step and step < DECIMATION * track.step:
        start = _first_sample(track, low)
    else:
        start = _first_sample(stimulus, low - onset) + onset if stimulus.step else low
    size = (high + finest / 2 - start) / step
    if size > _most_samples():
        raise InputError(
            f"{spans}, which at a step of {step:g} s is {size:.3g} samples, and the limit is "
            f"{_most_samples():,}. Look for a stray time stamp, or give a longer `step`."
        )
    if size < 2:
        wanted = "" if window == (None, None) else f" from {asked[0]:g} to {asked[1]:g} s"
        raise InputError(
            f"{spans}, so they share under two steps of {step:g} s{wanted}. Check `time_unit`, "
            "`step`, `start` and `stop`, and give `stimulus_onset` if the clocks differ."
        )
    cautions = {}
    expected = min(shown[1], asked[1]) - max(shown[0], asked[0])
    if None not in window:
        expected = asked[1] - asked[0]
    if np.isfinite(expected) and high - low < 0.9 * expected - 2 * step:
        cautions[ReadingCaution.PARTIAL_OVERLAP] = (
            f"Stimulus and response cover only {(high - low) / expected:.0%} of a recording "
            "together, and the rest was left out. Check their rates and `stimulus_onset`, or give "
            "the window in `start` and `stop`."
        )
    ratio = (ended - began) / (shown[1] - shown[0]) if np.isfinite(shown[1]) else np.inf
    if window == (None, None) and not onset and (500 < ratio < 2000 or 0 < ratio < 1 / 500):
        raise InputError(
            f"{spans}. If one clock is in ms, say so in `stimulus_time_unit` or "
            "`response_time_unit`; if both are right, give the window in `start` and `stop`."
        )
    return float(start), math.floor(size), cautions


def _first_sample(track: Timed, moment: float) -> float:
    """The time of the sample nearest to a moment, or the moment itself in a gap."""
    at = min(int(np.searchsorted(track.times, moment - track.step / 2)), len(track.times) - 1)
    return float(track.times[at]) if abs(track.times[at] - moment) <= track.step else moment


def _response_values(
    response: Response,
    start: float,
    step: float,
    count: int,
    options: Treatment,
    strays: list[Stray],
) -> tuple[Array, Counter[str]]:
    """The response on the grid, and how many of its steps were dropped for each cause."""
    track, masked = response.track, Counter[str]()
    invalid = {"excluded": options.exclude, "not observed": response.gaps}
    intervals = {cause: ends for cause, ends in invalid.items() if ends is not None and len(ends)}
    if not track.step:
        if response.type == "spike_times":
            values, shift = bin_spikes(track.times, start, step, count), 0.0
        else:
            values, shift = tracks.held_means(track, start - step / 2, step, count), step / 2
        for cause, ends in intervals.items():
            touched = within(start - shift + step * np.arange(count), ends, step)
            values = mask(values, touched, cause, masked)
    else:
        slack = min(track.step, step) / 2
        part = track.between(start - slack, start + count * step - slack)
        for cause, ends in intervals.items():
            part = replace(part, values=mask(part.values, within(part.times, ends), cause, masked))
        if response.type in ("trace", "estimate"):
            # In a task in steps, a likelihood is the task's own.
            if (scores := response.beside.get("likelihood")) and not (
                options.has_answers and step == 1
            ):
                low = np.interp(part.times, scores.times, scores.values) < LEAST_LIKELIHOOD
                if 0 <= np.nanmin(scores.values) <= np.nanmax(scores.values) <= 1:
                    part = replace(part, values=mask(part.values, low, _UNLIKELY, masked))
            lost = strays_in(part, "response", options, strays)
            part = smooth_angles(replace(part, values=clean(part, lost, options, masked)), options)
        values = _resampled(part, response.type, start, step, count)
        masked = Counter({c: math.ceil(round(n * track.step / step, 2)) for c, n in masked.items()})
    masked["gap"] = int(np.isnan(values).sum()) - masked.total()
    return values, +masked


def _resampled(track: Timed, type: ResponseType, start: float, step: float, count: int) -> Array:
    if type == "spike_counts":
        return bin_counts(track, start, step, count)
    if type == "choices":
        # Plain bins, so that each choice counts once, however unevenly they come.
        known = np.isfinite(track.values)
        bins = np.floor((track.times[known] - start) / step + 0.5 + 1e-6).astype(np.intp)
        made, first = (np.bincount(bins, w, count)[:count] for w in (None, track.values[known]))
        return np.divide(first, made, out=np.full(count, np.nan), where=made > 0)
    if step < DECIMATION * track.step:
        return tracks.nearest_values(track, start, step, count)
    return tracks.smoothed_values(track, start, step, count)
