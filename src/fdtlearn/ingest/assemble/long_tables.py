"""Arrays of one length are the columns of one table, wherever in their file they lie."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.ingest.formats.addresses import Leaf, neighbour
from fdtlearn.ingest.formats.tree import Signal, Source, cells_of
from fdtlearn.ingest.signals.reading import find_trials, read_labels
from fdtlearn.ingest.study.schema import RecordingKeys
from fdtlearn.ingest.text.names import word

# The keys that name a signal, and whose file holds it.
ADDRESSES = {
    **dict.fromkeys(("stimulus", "other_stimulus", "stimulus_off", "stimulus_time"), "stimulus"),
    **{key: key for key in ("observed", "waveform")},
    **dict.fromkeys(("response", "response_time", "side", "reward", "forced"), "response"),
}


def share_labels(given: RecordingKeys, sources: Mapping[str, Source]) -> None:
    """Put each column of labels beside every named signal that has as many values."""
    are_events = given.response_type in ("spike_times", "stays")
    names = [
        getattr(given, f"{each}_column") for each in ("subject", "group", "condition", "trial")
    ]
    with suppress(InputError):  # Such faults are named where the signals are looked up.
        for name in filter(None, names[: 2 if given.trials else None]):
            response = find_trials(sources["response"], str(given.response), are_events)
            if len(response) != 1:
                return
            labels = (
                neighbour(response[0], name) or find_trials(sources["response"], name)[0]
            ).signal
            for key, role in ADDRESSES.items():
                if (address := getattr(given, key)) and (role == "response" or not are_events):
                    leaf = find_trials(sources[role], address, are_events and key == "response")[0]
                    if not neighbour(leaf, name) and prod(leaf.signal.shape) == prod(labels.shape):
                        leaf.neighbours[name] = labels


def keep_rows(source: Source, keep: Mapping[str, Sequence[str]]) -> None:
    """In every struct, struct array or group that has one of the columns that `keep` names."""
    found, seen = source.memo.setdefault("kept", set()), set()

    def is_kept(node: Any) -> Any:
        rows: Any = np.True_
        for name, wanted in keep.items() if isinstance(node, dict) else ():
            if column := neighbour(Leaf(node, "", node), name):
                labels = map(word, read_labels(source, column).ravel())
                rows = rows & np.isin(list(labels), list(map(word, wanted)))
                found.add(name)
        return rows

    def kept(node: Any, rows: Any = np.True_) -> Any:
        if isinstance(node, Signal) and rows.size > 1 and rows.size in node.shape:
            axis = node.shape.index(rows.size)
            load = lambda: node.read().compress(rows, axis)  # noqa: E731
            return replace(node, load=load, index=(), scale=None)
        if isinstance(node, np.ndarray):
            cells: Any = node.ravel(order="F")
            cells = cells[rows] if rows.size == cells.size > 1 else cells
            cells = [kept(cell) for cell in cells if is_kept(cell).any()]
            return cells_of(cells, node.shape if len(cells) == node.size else (-1,), "F")
        if isinstance(node, dict) and id(node) not in seen:
            seen.add(id(node))
            rows = is_kept(node)
            node.update({name: kept(each, rows) for name, each in node.items()})
        return node

    kept(source.root)
