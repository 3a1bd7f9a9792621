"""Find a signal's trials, and read them as numbers, labels, choices or the times of events."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.ingest.formats.addresses import Leaf, find, neighbour
from fdtlearn.ingest.formats.table import reading
from fdtlearn.ingest.formats.tree import Signal, Source, held
from fdtlearn.ingest.text.names import coded_labels, label
from fdtlearn.traces import Array

_FEWEST_LETTERS = 16


def find_trials(source: Source, address: str, are_events: bool = False) -> list[Leaf]:
    """Elements with one value each are the samples of one trial, and others a trial each.

    So a struct array is the table that it stands for. A field with one value in every element
    lies beside them as one vector, so it can label them.
    """
    if (key := ("trials", address, are_events)) not in source.memo:
        with reading(source.path, source.kind):
            source.memo[key] = _as_table(find(source, address), address, are_events)
    return list(source.memo[key])


def _as_table(leaves: list[Leaf], address: str, are_events: bool) -> list[Leaf]:
    if len(leaves) < 2:
        return leaves
    beside, fields = leaves[0].neighbours, {}
    if beside is not leaves[1].neighbours:
        every = {name: [leaf.neighbours.get(name) for leaf in leaves] for name in beside}
        fields = {name: _joined(nodes) for name, nodes in every.items() if _are_single(nodes)}
    signals = [leaf.signal for leaf in leaves]
    if not are_events and _are_single(signals):
        return [Leaf(_joined(signals), address, beside | fields)]
    return [replace(e, neighbours=e.neighbours | fields) for e in leaves] if fields else leaves


def _are_single(nodes: Sequence[Any]) -> bool:
    return all(
        node is None or (isinstance(node, Signal) and math.prod(node.shape) <= 1) for node in nodes
    )


def _joined(signals: Sequence[Any]) -> Signal:
    return Signal(cache(partial(_values, signals)))


def _values(signals: Sequence[Signal | None]) -> np.ndarray:
    def first(signal: Signal) -> Any:
        try:
            return next(iter(signal.read().flat), None)
        except InputError:  # It is text.
            return signal.column("labels").iloc[0] if signal.column else None

    cells = [each and first(each) for each in signals]
    if any(isinstance(cell, str) for cell in cells):
        return np.array([label(c.item() if isinstance(c, np.generic) else c) for c in cells])
    return np.array(cells, float)


@contextmanager
def reading_leaf(source: Source, leaf: Leaf) -> Iterator[None]:
    try:
        with reading(source.path, source.kind):
            yield
    except InputError as fault:
        if str(source.path) in str(fault):
            raise
        raise InputError(f"`{leaf.name}` in {source.path}: {fault}") from None


def read_numbers(source: Source, leaf: Leaf) -> Array:
    """As float64, in which no integer type can wrap round."""
    with reading_leaf(source, leaf):
        values = leaf.signal.read()
        if values.dtype.kind == "m":
            return values / np.timedelta64(1, "s")
        if values.dtype.kind not in "biuf":
            raise InputError(
                f"it holds {str(values.flat[0])[:40] if values.size else ''!r}, not real numbers. "
                "Name a numeric signal or, for labels of choices, give `response_type: choices`."
            )
        return values.astype(float, copy=False)


def read_choices(source: Source, leaf: Leaf) -> np.ndarray:
    """A MATLAB char vector such as 'LRRL' has a choice in each letter."""
    labels = read_labels(source, leaf)
    if leaf.signal.unit == "text" and labels.size == 1 and len(labels.item()) >= _FEWEST_LETTERS:
        return np.array(list(labels.item()), object)
    return labels


def read_event_times(source: Source, leaf: Leaf) -> Array:
    """Single precision may round a time to just before its bin, so it takes half a tick more."""
    with reading_leaf(source, leaf):
        signal = leaf.signal
        if signal.times:  # The stamps are the events, but for those at which an interval ends.
            stamps = signal.times.read()
            events = stamps[signal.read() > 0] if signal.continuity == "intervals" else stamps
            leaf = replace(leaf, signal=held(events))
        values = leaf.signal.read()
    if values.dtype == np.float32:
        return values.astype(float) + np.abs(np.spacing(values)) / 2 * (values != 0)
    return values if values.dtype == float else read_numbers(source, leaf)


def read_labels(source: Source, leaf: Leaf) -> np.ndarray:
    codes, labels = _coded(source, leaf)
    return labels[codes]


def _coded(source: Source, leaf: Leaf) -> tuple[np.ndarray, np.ndarray]:
    """Each value's place among the distinct labels, which are in order and begin with none."""
    with reading_leaf(source, leaf):
        column = leaf.signal.column
        values = column("labels").to_numpy(object) if column else leaf.signal.read()
        codes, labels = coded_labels(values.ravel())
        if not column and (names := leaf.signal.names):
            labels = [each and names.get(int(each), each) for each in labels]
        distinct, places = np.unique(np.array(labels, object), return_inverse=True)
        places = places.astype(np.min_scalar_type(len(distinct)))  # Narrow, to be sorted by radix
        return places[codes].reshape(values.shape), distinct


def label_groups(source: Source, leaf: Leaf, columns: tuple[str, ...]) -> tuple[dict, int]:
    """The positions of each combination of labels in the columns beside a signal, of how many."""
    found = [column for name in columns if (column := neighbour(leaf, name))]
    if (key := tuple(column.signal for column in found)) not in source.memo:
        codes, labels = zip(*(_coded(source, column) for column in found), strict=True)
        # Rows such as instructions have neither a label nor a value.
        needs_label: Any = True
        if leaf.signal.column:
            needs_label = leaf.signal.column("cells").notna().to_numpy()
        for column, own in zip(found, codes, strict=True):
            if own.size != codes[0].size or ((own.ravel() == 0) & needs_label).any():
                raise InputError(
                    f"`{column.name}` in {source.path} does not give every row a label. Repeat "
                    "the label on every row."
                )
        combined = codes[0].ravel()
        for own, names in zip(codes[1:], labels[1:], strict=True):
            combined = combined.astype(int) * len(names) + own.ravel()
        order, counts = combined.argsort(kind="stable"), np.unique(combined, return_counts=True)[1]
        groups = {
            tuple(names[own.flat[at[0]]] for names, own in zip(labels, codes, strict=True)): at
            for at in np.split(order, counts.cumsum())[:-1]
        }
        source.memo[key] = {each: at for each, at in groups.items() if all(each)}, len(order)
    return source.memo[key]
