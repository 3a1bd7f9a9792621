"""Read a row's stimulus and response from their files, and pair them trial by trial."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.ingest.assemble.library import Sources
from fdtlearn.ingest.cautions import ReadingCaution
from fdtlearn.ingest.formats.addresses import find, neighbour
from fdtlearn.ingest.formats.tree import Signal, Source
from fdtlearn.ingest.signals import choices, spikes
from fdtlearn.ingest.signals.alignment import RecordedStimulus, Response
from fdtlearn.ingest.signals.intervals import read_intervals
from fdtlearn.ingest.signals.reading import (
    find_trials,
    read_choices,
    read_event_times,
    read_labels,
    read_numbers,
)
from fdtlearn.ingest.signals.series import RowLabels, Series, read_series, time_unit_of
from fdtlearn.ingest.signals.stimulus import reward_fraction
from fdtlearn.ingest.signals.tracks import Timed, track_of
from fdtlearn.ingest.signals.waveform import require_same_span
from fdtlearn.ingest.study.schema import RecordingKeys, ResponseType, Role, StudyFile
from fdtlearn.ingest.text.names import as_numbers
from fdtlearn.ingest.text.values import SECONDS
from fdtlearn.traces import Array

_READERS = {"spike_times": read_event_times, "choices": read_choices}
_CLOCK_KEYS = ("time", "rate", "time_unit")
_STIMULUS_KEYS = (
    *("stimulus", "other_stimulus", "observed", "observed_file", "stimulus_type", "time_axis"),
    *("waveform", "waveform_file", "stimulus_off", "stimulus_values"),
    *(role + key for role in ("", "stimulus_", "waveform_") for key in _CLOCK_KEYS),
)


def read_pairs(
    given: RecordingKeys, sources: Sources, selection: RowLabels, study: StudyFile
) -> list[tuple[RecordedStimulus, Response]]:
    source = sources["stimulus"]
    first = next(iter(find_trials(source, str(given.stimulus))), None)
    own = tuple(pair for pair in selection if first and neighbour(first, pair[0]))
    key = (own, *(str(getattr(given, name)) for name in _STIMULUS_KEYS))
    if key not in source.memo:
        if given.stimulus_type == "intervals":
            shown = read_intervals(source, given, own)
        else:
            shown = read_series(source, str(given.stimulus), given, "stimulus", own)
        played = []
        if given.waveform:
            played = read_series(sources["waveform"], given.waveform, given, "waveform", own)
        # One spread may serve the waveforms of several trials.
        source.memo[key] = shown * len(played) if played and len(shown) == 1 else shown, played
    shown, played = source.memo[key]

    leaves = find(sources["response"], str(given.response))
    is_unit = bool(leaves) and leaves[0].signal.is_spike_times
    kind: ResponseType = given.response_type or ("spike_times" if is_unit else "trace")
    read = _READERS.get(kind, read_numbers)
    hint = None if kind == "spike_times" else len(shown[0].values)
    address = str(given.response)
    recorded = read_series(sources["response"], address, given, "response", selection, read, hint)
    if len(shown) not in (1, len(recorded)):
        raise InputError(
            f"`{given.stimulus}` has {len(shown)} trials, but `{given.response}` has "
            f"{len(recorded)}. Give one stimulus for all trials or one each, or check `time_axis`."
        )
    if kind in ("spike_times", "stays"):
        shown = [_with_clock(series, None, "stimulus") for series in shown]
    else:
        recorded = [_paired(s, r, given) for s, r in zip(cycle(shown), recorded)]
        recorded = [_with_clock(r, s, "response") for s, r in zip(cycle(shown), recorded)]
    if not all(series.has_clock for series in shown):
        clocked = [_with_clock(s, r, "stimulus") for s, r in zip(shown, recorded, strict=False)]
        stimuli = _stimuli(clocked, played, given, sources, own)
    else:
        stimuli = source.once((key, "tracks"), lambda: _stimuli(shown, played, given, sources, own))

    if len(shown) == len(recorded) == 1 and _share_rows(shown[0], recorded[0], sources):
        recorded = [replace(recorded[0], beside=shown[0].values)]
    responses = list(_responses(recorded, kind, given, sources["response"], selection, study))
    is_assumed = not (given.response_time_unit or given.response_rate)
    if kind == "spike_times" and is_assumed and given.stimulus_onset is None and not given.sync:
        span = min(s.track.times[0] for s in stimuli), max(s.track.end for s in stimuli)
        name = f"`{given.response}` in {sources['response'].path}"
        spikes.refuse_wrong_unit([each.track.times for each in responses], name, *span, is_unit)
    return list(zip(cycle(stimuli), responses))


def _paired(stimulus: Series, response: Series, given: RecordingKeys) -> Series:
    """Where only their places pair steps, one too many anywhere shifts all that follow."""
    counts = len(response.values), len(stimulus.values)
    is_placed = given.stop is not None or given.stimulus_onset is not None or given.trials
    are_steps = all(each.times is None and each.rate == 1 for each in (stimulus, response))
    if not are_steps or counts[0] == counts[1] or is_placed:
        return response
    finding = f"{response.name} has {counts[0]} steps, but {stimulus.name} has {counts[1]}"
    if abs(counts[0] - counts[1]) > 1:
        raise InputError(
            f"{finding}, and no clock pairs them. Give each a counter in `response_time` and "
            f"`stimulus_time`, or `stop: {min(counts)}` if those left over are at the end."
        )
    caution = f"{finding}. They were paired from the first, and the last left out."
    cautions = response.signal.cautions | {ReadingCaution.LENGTHS_DIFFER: caution}
    return replace(response, signal=replace(response.signal, cautions=cautions))


def _share_rows(stimulus: Series, response: Series, sources: Sources) -> bool:
    """Then the rows are judged together, as those of a tidy table are."""
    if stimulus.times is None or response.times is None:
        return False
    is_one_file = sources["stimulus"] is sources["response"]
    return is_one_file and np.array_equal(stimulus.times, response.times, equal_nan=True)


def _with_clock(series: Series, partner: Series | None, role: Role) -> Series:
    """A signal without a clock shares that of the other, if they are equally long."""
    if series.has_clock:
        return series
    if partner and partner.has_clock and len(partner.values) == len(series.values):
        return replace(series, times=partner.times, rate=partner.rate, start=partner.start)
    prefix = f"{role}_" if partner and partner.has_clock else ""
    raise InputError(
        f"{series.name} has no clock. Give its sampling rate in `{prefix}rate`, or name its time "
        f"vector in `{prefix}time`, or give `time_unit: step` if each sample is one step of a task."
    )


def _stimuli(
    shown: list[Series],
    fast: list[Series],
    given: RecordingKeys,
    sources: Sources,
    selection: RowLabels,
) -> list[RecordedStimulus]:
    def beside(key: str) -> Sequence[Series | None]:
        """On the stimulus's clock, unless it has one of its own."""
        if not (address := getattr(given, key)):
            return [None] * len(shown)
        length, source = len(shown[0].values), sources.get(key, sources["stimulus"])
        leaf, clock = find_trials(source, address)[0], given.stimulus_time or given.time
        is_apart = source is not sources["stimulus"]
        keys = {"time": clock if is_apart and clock and neighbour(leaf, clock) else None}
        own_keys = given.model_copy(update=keys | {"stimulus_time": None})
        found = read_series(source, address, own_keys, "stimulus", selection, length_hint=length)
        has_clock = (
            leaf.signal.rate or leaf.signal.times or (is_apart and found[0].times is not None)
        )
        if key == "observed" and has_clock and len(found) == len(shown):
            return found
        if [len(each.values) for each in found] != [len(each.values) for each in shown]:
            raise InputError(
                f"`{address}` in {source.path} must have the shape of `{given.stimulus}`, since "
                f"`{key}` shares the stimulus's clock."
            )
        return [
            replace(clocked, values=own.values) for clocked, own in zip(shown, found, strict=True)
        ]

    def track(series: Series, values: Array) -> Timed:
        lists_changes = series.signal.continuity == "step" and series.times is not None
        if given.stimulus_type != "trace" or lists_changes:
            return replace(track_of(series, values, is_events=True), step=0.0)
        return track_of(series, values, is_events=given.response_type == "choices")

    stimuli, waveforms = [], _waveforms(fast, shown, given)
    for series, other, seen, played in zip(
        shown, beside("other_stimulus"), beside("observed"), waveforms, strict=True
    ):
        values = series.values
        if other is not None:
            values = reward_fraction(values, other.values, series.name)
        observed = None if seen is None else track(seen, seen.values)
        target, waveform = track(series, values), None
        if played:
            waveform = track_of(played, played.values)
            has_own_clock = bool(played.signal.rate or played.signal.times)
            require_same_span(waveform, target, has_own_clock and not given.waveform_rate)
        stimuli.append(RecordedStimulus(target, observed, waveform))
    return stimuli


def _waveforms(
    found: list[Series], shown: list[Series], given: RecordingKeys
) -> list[Series | None]:
    if not found:
        return [None] * len(shown)
    if len(found) not in (1, len(shown)):
        raise InputError(
            f"`{given.waveform}` has {len(found)} trials, but `{given.stimulus}` has {len(shown)}. "
            "Give one waveform for all trials or one each, or check `time_axis`."
        )
    return [_with_clock(played, each, "waveform") for played, each in zip(cycle(found), shown)]


def _responses(
    recorded: list[Series],
    kind: ResponseType,
    given: RecordingKeys,
    source: Source,
    selection: RowLabels,
    study: StudyFile,
) -> Iterator[Response]:
    def seconds(series: Series) -> float:
        if given.response_rate:
            return 1 / given.response_rate  # the times count samples
        if series.signal.is_spike_times or series.signal.times:
            return SECONDS[given.response_time_unit or "s"]
        return SECONDS[time_unit_of(given, "response", series.signal, series.name)]

    sides = []
    if given.side:
        sides = read_series(source, given.side, given, "response", selection, read_labels)
        if len(sides) != len(recorded):
            raise InputError(f"`{given.side}` must have as many trials as `{given.response}`.")
    addresses = {f"regressor {name}": name for name in study.regressor_columns}
    addresses |= {key: getattr(given, key) for key in ("reward", "forced") if kind == "choices"}
    addresses |= {f"learner {name}": name for name in study.step_columns}
    leaf = find_trials(source, str(given.response), kind == "spike_times")[0]
    scores = re.sub(r"(?<![^\W_])[xyz]$", "likelihood", str(given.response), flags=re.IGNORECASE)
    for name in (
        (scores, "likelihood") if kind in ("trace", "estimate") and leaf.signal.column else ()
    ):
        if "likelihood" in name and neighbour(leaf, name):
            addresses.setdefault("likelihood", name)
    beside = {}
    for key, address in filter(all, addresses.items()):
        coded = {"forced": choices.are_forced, "learner": as_numbers}.get(key.split()[0])
        read = read_labels if coded else read_numbers
        found = [s.values for s in read_series(source, address, given, "response", selection, read)]
        if list(map(len, found)) != [len(each.values) for each in recorded]:
            raise InputError(f"`{address}` must have the shape of `{given.response}`.")
        beside[key] = list(map(coded, found)) if coded else found
    for number, series in enumerate(recorded):
        if kind == "spike_times":
            times = spikes.spike_train(series, seconds(series))
            track = Timed(series.name, times, np.zeros(0), 0.0)
        elif kind == "stays":
            chosen = choices.choices_in(sides[number], given.options) if sides else None
            track = choices.stay_track(series, chosen, seconds(series))
        elif kind == "choices":
            track = track_of(series, choices.choices_in(series, given.options), is_events=True)
        else:
            if kind == "spike_counts":
                spikes.require_counts(series)
            track = track_of(series, series.values)
        own = {key: track_of(series, each[number], is_events=True) for key, each in beside.items()}
        yield Response(track, kind, _invalid_times(series.signal), own)


def _invalid_times(signal: Signal) -> Array | None:
    if signal.spans is None:
        return signal.gaps
    spans = signal.spans[np.argsort(signal.spans[:, 0])]
    outside = np.c_[np.r_[-np.inf, np.maximum.accumulate(spans[:, 1])], np.r_[spans[:, 0], np.inf]]
    outside = outside[outside[:, 0] < outside[:, 1]]
    return outside if signal.gaps is None else np.vstack([outside, signal.gaps])
