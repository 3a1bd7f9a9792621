"""Read a signal as one vector per trial, each with whatever its file or row says of its clock."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.ingest.cautions import overruled
from fdtlearn.ingest.formats.addresses import Leaf, neighbour
from fdtlearn.ingest.formats.tree import Signal, Source
from fdtlearn.ingest.signals.reading import (
    find_trials,
    label_groups,
    read_choices,
    read_event_times,
    read_labels,
    read_numbers,
)
from fdtlearn.ingest.study.schema import RecordingKeys, Role
from fdtlearn.ingest.text.numbers import holds_clock_times
from fdtlearn.ingest.text.values import SECONDS, TimeUnit, time_unit_named
from fdtlearn.traces import Array

CLOCK_NAMES = ("time", "t", "times", "timestamp", "timestamps")


RowLabels = tuple[tuple[str, str], ...]  # label columns, and the value to take in each
Read = Callable[[Source, Leaf], np.ndarray]


@dataclass(frozen=True)
class Clock:
    """A time vector (one for all trials, or one each) in `unit`, or a rate; or neither."""

    vectors: list[Leaf]
    unit: TimeUnit = "s"
    rate: float | None = None
    start: float = 0.0


@dataclass(frozen=True, eq=False)
class Series:
    """One trial of one signal, in the file's order. `times` are in seconds, if known."""

    name: str
    signal: Signal
    values: np.ndarray
    times: Array | None = None
    rate: float | None = None
    start: float = 0.0
    rows: np.ndarray | None = None
    beside: Array | None = None  # The stimulus, where it has the same rows
    counts_steps: bool = False

    @property
    def has_clock(self) -> bool:
        return self.times is not None or bool(self.rate)

    def locate(self, sample: int) -> str:
        place = f"sample {sample + 1}" if self.rows is None else f"row {self.rows[sample]}"
        return f"{self.name}, {place}"


def time_unit_of(given: RecordingKeys, role: Role, signal: Signal, place: str) -> TimeUnit:
    """The row's unit, or else the one in a header such as `time (ms)`."""
    if unit := given.time_unit_for(role) or time_unit_named(signal.unit or "s"):
        return unit
    raise InputError(
        f"the unit of {place} is `{signal.unit}`, not one of s, ms, us or step. Convert the times, "
        f"or give `{role}_time_unit`."
    )


def find_clock(source: Source, leaf: Leaf, given: RecordingKeys, role: Role) -> Clock:
    """The first that applies: the role's own keys, the file's clock, the shared keys, a guess."""
    signal, kind = leaf.signal, given.response_type if role == "response" else None
    name, rate = getattr(given, f"{role}_time"), getattr(given, f"{role}_rate")
    if kind == "spike_times" or signal.is_spike_times:
        return Clock([])
    if not (name or rate):
        own_unit = getattr(given, f"{role}_time_unit")
        if signal.times:
            return Clock([Leaf(signal.times, f"{leaf.name} timestamps", {})], own_unit or "s")
        if signal.rate and own_unit in ("ms", "us"):
            raise InputError(
                f"`{leaf.name}` in {source.path} has a rate and no times, so `{role}_time_unit` "
                f"cannot apply. Remove it, or correct the rate with `{role}_rate`."
            )
        if signal.rate:
            return Clock([], rate=signal.rate, start=signal.start)
        if kind == "stays":
            return Clock([])
        name, rate = given.time, given.rate
    if rate:
        return Clock([], rate=rate, start=signal.start)
    if name:
        vectors = find_trials(source, name)
    else:
        vectors = [found for guess in CLOCK_NAMES if (found := neighbour(leaf, guess))][:1]
    if vectors:
        place = f"`{vectors[0].name}` in {source.path}"
        return Clock(vectors, time_unit_of(given, role, vectors[0].signal, place))
    return Clock([], rate=1.0 if given.time_unit_for(role) == "step" else None)


def read_series(
    source: Source,
    address: str,
    given: RecordingKeys,
    role: Role,
    selection: RowLabels = (),
    read: Read = read_numbers,
    length_hint: int | None = None,
) -> list[Series]:
    """`length_hint` is a likely number of samples, which can tell a matrix's time axis."""

    def loaded(leaf: Leaf, how: Read) -> np.ndarray:
        """A vector of which each subject takes a part is read for the first of them only."""
        load = partial(how, source, leaf)
        return (source.once((leaf.signal, how), load) if selection else load()).squeeze()

    if not (leaves := find_trials(source, address, read is read_event_times)):
        raise InputError(f"`{address}` in {source.path} is an empty cell array. Name another.")
    first = find_clock(source, leaves[0], given, role)
    series: list[Series] = []
    # Labels that are not for samples: their column, their count, and those chosen
    of_trials: tuple[str, int, Any] | None = None
    for number, leaf in enumerate(leaves):
        clock = first
        if number and not (given.time or getattr(given, f"{role}_time")):
            clock = find_clock(source, leaf, given, role)
        if len(clock.vectors) not in (0, 1, len(leaves)):
            raise InputError(
                f"`{address}` in {source.path} has {len(leaves)} trials, but there are "
                f"{len(clock.vectors)} time vectors. Give one for all trials, or one each."
            )
        vector = clock.vectors[number % len(clock.vectors)] if clock.vectors else None
        name = f"`{leaf.name}` in {source.path}"
        values, rows, at = np.atleast_1d(loaded(leaf, read)), None, None
        times = loaded(vector, read_numbers) if vector else None
        if vector and vector.signal.column and holds_clock_times(vector.signal.column("cells")):
            clock = replace(clock, unit="s")
        if leaf.signal.column:
            form = "labels" if read in (read_labels, read_choices) else "numbers"
            rows = leaf.signal.column(form).index
        if present := tuple(pair for pair in selection if neighbour(leaf, pair[0])):
            columns, labels = zip(*present, strict=True)
            groups, labelled = label_groups(source, leaf, columns)
            at = groups.get(labels, np.zeros(0, int))
            if values.ndim > 1 or len(values) != labelled:
                at, of_trials = None, (columns[0], labelled, at)
        hint = length_hint if times is None or times.ndim != 1 else len(times)
        trials = _trials(values, leaf.signal, given, name, hint)
        clock_rows: Any = [None]
        if times is not None:
            clock_rows = _trials(np.atleast_1d(times), leaf.signal, given, name, trials.shape[1])
            if clock_rows.shape[1] != trials.shape[1] or len(clock_rows) not in (1, len(trials)):
                raise InputError(
                    f"{name} has {trials.shape[1]} samples, but its time vector "
                    f"`{vector and vector.name}` has {clock_rows.shape[1]}. Name the right one in "
                    f"`{role}_time`, or give `{role}_rate`."
                )
        for trial, trace in enumerate(trials):
            stamps = clock_rows[trial % len(clock_rows)]
            if at is not None:
                trace, stamps, rows = (x if x is None else x[at] for x in (trace, stamps, rows))
            own = f"trial {trial + 1} of {name}" if len(trials) > 1 else name
            seconds = None if stamps is None else stamps * SECONDS[clock.unit]
            each = Series(own, leaf.signal, trace, seconds, clock.rate, clock.start, rows)
            if (leaf.signal.rate or leaf.signal.times) and each.has_clock:
                each = _noting_own_clock(each, role, source)
            series.append(replace(each, counts_steps=True) if given.counts_steps else each)
    if of_trials and of_trials[1] == len(series):
        series = [series[trial] for trial in of_trials[2]]
    elif of_trials and role == "response":
        raise InputError(
            f"`{address}` in {source.path} is not as long as `{of_trials[0]}`, which labels it. "
            "Give a label for each sample, or one for each trial."
        )
    # A row of instructions has no list, and an element may have no sample with these labels.
    return [each for each in series if len(each.values) or read is read_event_times] or series


def rate_of(times: Array | None) -> float | None:
    gap = float(np.median(np.diff(times[:1000]))) if times is not None and len(times) > 1 else 0
    return 1 / gap if gap > 0 else None


def _noting_own_clock(series: Series, role: Role, source: Source) -> Series:
    signal, used = series.signal, series.rate or rate_of(series.times)
    own = signal.rate or rate_of(signal.times.read().ravel() if signal.times else None)
    noted = overruled(f"{role}_rate", used, own, source.path.name) if used else {}
    return replace(series, signal=replace(signal, cautions=signal.cautions | noted))


def _trials(
    values: np.ndarray, signal: Signal, given: RecordingKeys, name: str, length: int | None
) -> np.ndarray:
    """A vector or matrix as trials × time."""
    if values.ndim == 1 or not values.size:
        return values.reshape(1, -1)
    size = " × ".join(map(str, values.shape))
    if signal.has_channels:
        raise InputError(
            f"{name} is {size}: time × channels. Pick a channel, as in `NAME[:,0]`, or take each "
            "as a subject with `NAME[:,*]`."
        )
    if values.ndim > 2:
        raise InputError(
            f"{name} is {size}, but expected a vector or trials × time. Index the other axes, as "
            "in `NAME(2,:,:)`, or take each as a subject with `NAME(*,:,:)`."
        )
    rows, columns = values.shape
    if given.time_axis:
        return values.T if given.time_axis == "first" else values
    if length in (rows, columns):
        return values if length == columns else values.T
    if rows <= columns or signal.has_trials_in_rows:
        return values
    if rows >= 10 * columns:
        return values.T
    raise InputError(
        f"{name} is {size}, and either axis could be time. Give `time_axis: last` if each row is "
        "a trial, or `time_axis: first` if each column is."
    )
