"""Read a signal as one vector per trial, each with whatever its file or row says of its clock."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.ingest.formats.addresses import Leaf, find, neighbour
from fdtlearn.ingest.formats.tables import reading
from fdtlearn.ingest.formats.tree import Signal, Source
from fdtlearn.ingest.study.schema import RecordingKeys, Role
from fdtlearn.ingest.text.names import label
from fdtlearn.ingest.text.values import SECONDS, TimeUnit, time_unit_named
from fdtlearn.traces import Array

CLOCK_NAMES = ("time", "t", "times", "timestamp", "timestamps")

Selection = tuple[tuple[str, str], ...]  # label columns, and the value to take in each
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

    def locate(self, sample: int) -> str:
        place = f"sample {sample + 1}" if self.rows is None else f"row {self.rows[sample]}"
        return f"{self.name}, {place}"


@contextmanager
def _reading(source: Source, leaf: Leaf) -> Iterator[None]:
    try:
        with reading(source.path, source.kind):
            yield
    except InputError as fault:
        if str(source.path) in str(fault):
            raise
        raise InputError(f"`{leaf.name}` in {source.path}: {fault}") from None


def read_numbers(source: Source, leaf: Leaf) -> Array:
    """As float64, in which no integer type can wrap round."""
    with _reading(source, leaf):
        values = leaf.signal.read()
        if values.dtype.kind == "m":
            return values / np.timedelta64(1, "s")
        if values.dtype.kind not in "biuf":
            raise InputError(
                f"it holds {str(values.flat[0])[:40] if values.size else ''!r}, not real numbers. "
                "Name a numeric signal or, for labels of choices, give `response_type: choices`."
            )
        return values.astype(float, copy=False)


def read_event_times(source: Source, leaf: Leaf) -> Array:
    """Single precision may round a time to just before its bin, so it takes half a tick more."""
    with _reading(source, leaf):
        values = leaf.signal.read()
    if values.dtype == np.float32:
        return values.astype(float) + np.abs(np.spacing(values)) / 2 * (values != 0)
    return values if values.dtype == float else read_numbers(source, leaf)


def read_labels(source: Source, leaf: Leaf) -> np.ndarray:
    with _reading(source, leaf):
        if leaf.signal.column:
            return leaf.signal.column("labels").to_numpy(object)
        values = leaf.signal.read()
        codes, cells = pd.factorize(values.ravel())
        return np.array([*map(label, cells.tolist()), ""], object)[codes].reshape(values.shape)


def label_groups(source: Source, leaf: Leaf, columns: tuple[str, ...]) -> dict[tuple, np.ndarray]:
    """The positions of each combination of labels in the columns that lie beside a signal."""
    key = (id(leaf.neighbours), columns)
    if key not in source.memo:
        found = [column for name in columns if (column := neighbour(leaf, name))]
        labels = [read_labels(source, column).ravel() for column in found]
        for column, values in zip(found, labels, strict=True):
            if len(values) != len(labels[0]) or (values == "").any():
                raise InputError(
                    f"`{column.name}` in {source.path} does not give every row a label. Repeat "
                    "the label on every row."
                )
        groups = pd.DataFrame(dict(enumerate(labels))).groupby(list(range(len(labels)))).indices
        source.memo[key] = {k if isinstance(k, tuple) else (k,): at for k, at in groups.items()}
    return source.memo[key]


def time_unit_of(given: RecordingKeys, role: Role, signal: Signal, place: str) -> TimeUnit:
    """The row's unit, or else the one in a header such as `time (ms)`."""
    unit = getattr(given, f"{role}_time_unit") or given.time_unit
    if unit := unit or time_unit_named(signal.unit or "s"):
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
        if signal.times:
            return Clock([Leaf(signal.times, f"{leaf.name} timestamps", {})])
        if signal.rate:
            return Clock([], rate=signal.rate, start=signal.start)
        if kind == "stays":
            return Clock([])
        name, rate = given.time, given.rate
    if rate:
        return Clock([], rate=rate)
    if name:
        vectors = find(source, name)
    else:
        vectors = [found for guess in CLOCK_NAMES if (found := neighbour(leaf, guess))][:1]
    if vectors:
        place = f"`{vectors[0].name}` in {source.path}"
        return Clock(vectors, time_unit_of(given, role, vectors[0].signal, place))
    counts_steps = (getattr(given, f"{role}_time_unit") or given.time_unit) == "step"
    return Clock([], rate=1.0 if counts_steps else None)


def read_series(
    source: Source,
    address: str,
    given: RecordingKeys,
    role: Role,
    selection: Selection = (),
    read: Read = read_numbers,
    length_hint: int | None = None,
) -> list[Series]:
    """`length_hint` is a likely number of samples, which can tell a matrix's time axis."""
    leaves = find(source, address)
    clocks = [find_clock(source, leaf, given, role) for leaf in leaves[:1]]
    if not clocks:
        raise InputError(f"`{address}` in {source.path} is an empty cell array. Name another.")
    if read is not read_event_times and _one_value_each(source, leaves):
        # A struct array with one choice or sample in each element is a single trial.
        return [_joined(source, address, leaves, given, role, read)]
    series = []
    for number, leaf in enumerate(leaves):
        clock = clocks[0]
        if number and not (given.time or getattr(given, f"{role}_time")):
            clock = find_clock(source, leaf, given, role)
        if len(clock.vectors) not in (0, 1, len(leaves)):
            raise InputError(
                f"`{address}` in {source.path} has {len(leaves)} trials, but there are "
                f"{len(clock.vectors)} time vectors. Give one for all trials, or one each."
            )
        vector = clock.vectors[number % len(clock.vectors)] if clock.vectors else None
        name = f"`{leaf.name}` in {source.path}"
        values, rows, at = np.atleast_1d(read(source, leaf).squeeze()), None, None
        times = None if vector is None else read_numbers(source, vector).squeeze()
        if leaf.signal.column:
            rows = leaf.signal.column("labels" if read is read_labels else "numbers").index
        if present := tuple(pair for pair in selection if neighbour(leaf, pair[0])):
            columns, labels = zip(*present, strict=True)
            groups = label_groups(source, leaf, columns)
            if values.ndim > 1 or len(values) != sum(map(len, groups.values())):
                if role == "response":
                    raise InputError(f"{name} is not as long as `{columns[0]}`, which labels it.")
            else:
                at = groups.get(labels, np.zeros(0, int))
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
            series.append(
                Series(
                    f"trial {trial + 1} of {name}" if len(trials) > 1 else name,
                    leaf.signal,
                    trace,
                    None if stamps is None else stamps * SECONDS[clock.unit],
                    clock.rate,
                    clock.start,
                    rows,
                )
            )
    return series


def _one_value_each(source: Source, leaves: list[Leaf]) -> bool:
    with _reading(source, leaves[0]):
        return len(leaves) > 1 and all(math.prod(leaf.signal.shape) <= 1 for leaf in leaves)


def _joined(
    source: Source, address: str, leaves: list[Leaf], given: RecordingKeys, role: Role, read: Read
) -> Series:
    def join(parts: list[Leaf], read: Read) -> np.ndarray:
        absent = np.array([""], object) if read is read_labels else np.array([np.nan])
        values = [read(source, part).ravel() for part in parts]
        return np.concatenate([value if value.size else absent for value in values])

    clock = find_clock(source, leaves[0], given, role)
    vectors = clock.vectors
    if len(vectors) == 1 and vectors[0].neighbours is leaves[0].neighbours:
        vectors = [find_clock(source, leaf, given, role).vectors[0] for leaf in leaves]
    name, values = f"`{address}` in {source.path}", join(leaves, read)
    times = join(vectors, read_numbers) * SECONDS[clock.unit] if vectors else None
    if times is not None and len(times) != len(values):
        raise InputError(f"{name} has {len(values)} samples, but {len(times)} times.")
    return Series(name, leaves[0].signal, values, times, clock.rate)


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
    if rows <= columns or rows >= 10 * columns:
        return values if rows <= columns else values.T
    raise InputError(
        f"{name} is {size}, and either axis could be time. Give `time_axis: last` if each row is "
        "a trial, or `time_axis: first` if each column is."
    )
