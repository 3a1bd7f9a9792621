"""List the signals in a folder's files, under the names by which a study would ask for them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.ingest.formats import READERS, open_source
from fdtlearn.ingest.formats.addresses import Leaf
from fdtlearn.ingest.formats.sidecars import bids_sidecar
from fdtlearn.ingest.formats.table import reading
from fdtlearn.ingest.formats.tables import TABLE_SUFFIXES
from fdtlearn.ingest.formats.tree import Signal, Source, Unreadable
from fdtlearn.ingest.signals.reading import read_labels, read_numbers
from fdtlearn.labels import natural
from fdtlearn.traces import Array

MAX_FILES = 2000
_COMPARED, MOST_BLOCKS = 500, 8
_LOOK_AT = 5_000_000  # values; a larger signal is listed by its shape alone


@dataclass(frozen=True)
class Found:
    """`holds` is what the values look like: numbers, flags, rising, labels, scalar or nothing.

    Numbers that never change are `constant`, and those that change a few times are `blocks`.
    """

    address: str
    description: str
    holds: str = "nothing"
    has_clock: bool = False
    value: Any = None
    start: Array | None = None  # The first values of a vector, to compare with others
    size: int = 0


@dataclass(frozen=True)
class Surveyed:
    """`name` is the file's path from the folder, and `fault` why it could not be read."""

    name: str
    signals: list[Found] = field(default_factory=list)
    fault: str = ""

    @property
    def addresses(self) -> list[str]:
        return [signal.address for signal in self.signals]

    @property
    def is_table(self) -> bool:
        return Path(self.name).suffix.lower() in TABLE_SUFFIXES


def survey(folder: Path) -> list[Surveyed]:
    paths: list[Path] = []
    for parent, folders, names in os.walk(folder):
        is_results = "provenance.json" in names
        folders[:] = [] if is_results else [name for name in folders if name[0] != "."]
        paths += [
            Path(parent, name)
            for name in names
            if Path(name).suffix.lower() in READERS and name[0] not in ".~" and not is_results
        ]
        if len(paths) > MAX_FILES:
            raise InputError(f"{folder} has over {MAX_FILES} data files. Name a folder within it.")
    if not paths:
        raise InputError(f"{folder} has no data files, whose names end in {', '.join(READERS)}.")
    files = []
    for path in sorted(paths, key=lambda path: natural(str(path))):
        name = path.relative_to(folder).as_posix()
        try:
            with open_source(path) as source, reading(path, source.kind):
                signals = list(_signals(source, source.root, ""))
            if bids_sidecar(path).rate:
                signals = [replace(each, has_clock=True) for each in signals]
            files.append(Surveyed(name, signals))
        except (InputError, OSError) as fault:
            files.append(Surveyed(name, fault=str(fault)))
    return files


def _signals(source: Source, node: Any, address: str, repeats: str = "") -> Iterator[Found]:
    if isinstance(node, Unreadable):
        yield Found(address, node.why)
    elif isinstance(node, Signal):
        yield _describe(source, Leaf(node, address, {}), repeats)
    elif isinstance(node, np.ndarray):
        if node.size:
            what = "sweeps" if source.kind == "Axon ABF" else "cells"
            yield from _signals(source, node.flat[0], address, f"{node.size} {what}; the first: ")
    elif node and all(getattr(child, "is_spike_times", False) for child in node.values()):
        ids = ", ".join(list(node)[:6]) + ", …" * (len(node) > 6)
        yield Found(f"{address}/*", f"spike times of {len(node)} units: {ids}", "units", True)
    else:
        ends = [key.rsplit("/", 1)[-1] for key in node]
        for end, (key, child) in zip(ends, node.items(), strict=True):
            name = end if source.kind == "NWB" and ends.count(end) == 1 else key
            joint = "/" if source.kind == "NWB" else "."
            yield from _signals(source, child, joint.join(filter(None, (address, name))), repeats)


def _describe(source: Source, leaf: Leaf, repeats: str) -> Found:
    signal = leaf.signal
    holds, details = "numbers", []
    value: Any = None
    start = None
    try:
        if signal.column or np.prod(signal.shape, dtype=float) <= _LOOK_AT:
            values = read_numbers(source, leaf).squeeze()
            known = values[np.isfinite(values)]
            if values.size <= 1 or not known.size:
                value = float(known[0]) if known.size else None
                holds = "rising" if repeats else "scalar"
                return Found(leaf.name, f"{repeats}{value or 'empty'}", holds, value=value)
            details = [f"{known.min():.4g} to {known.max():.4g} {signal.unit}".strip()]
            moves = np.diff(known)
            start = values[:_COMPARED].astype(float) if values.ndim == 1 else None
            if not moves.any():
                holds, value = "constant", float(known[0])
            elif np.isin(known, (0, 1)).all():
                holds = "flags"
            elif np.mean(moves >= 0) > 0.9 and np.mean(moves > 0) > 0.3:
                holds = "rising"
            elif np.count_nonzero(moves) < min(
                2 * len(np.unique(known)), MOST_BLOCKS, len(known) / 20
            ):
                holds = "blocks"
        shape = signal.shape
    except InputError:
        try:
            labels = read_labels(source, leaf)
        except InputError as fault:
            return Found(leaf.name, str(fault))
        shape, value = labels.shape, sorted(set(labels.ravel()) - {""})
        holds, details = "labels", [f"text: {', '.join(value[:4])[:60]}{', …' * (len(value) > 4)}"]
    size = " × ".join(str(length) for length in shape if length != 1) or "1"
    details += [f"{signal.rate:.6g} Hz"] if signal.rate else ["time stamps"] if signal.times else []
    description = repeats + ", ".join([f"{size} values", *details])
    has_clock = bool(signal.rate or signal.times)
    return Found(leaf.name, description, holds, has_clock, value, start, int(np.prod(shape)))
