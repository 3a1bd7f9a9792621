"""NWB files through pynwb: every TimeSeries, the Units, events, and tables of intervals."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pynwb
from hdmf.common import DynamicTable, VectorIndex

from fdtlearn.ingest.cautions import ReadingCaution
from fdtlearn.ingest.formats.tree import Signal, Unreadable, cells_of, held
from fdtlearn.ingest.text.names import listing
from fdtlearn.traces import Array

_FOLDERS = ("acquisition", "stimulus", "stimulus_template", "processing", "analysis", "events")
_FEWEST_FRAMES = 100


def read(path: Path, stack: ExitStack) -> dict[str, Any]:
    file = stack.enter_context(pynwb.NWBHDF5IO(path, "r")).read()
    gaps = None
    if (invalid := file.invalid_times) is not None:
        gaps = np.column_stack([invalid["start_time"][:], invalid["stop_time"][:]])
    root: dict[str, Any] = {}
    for folder in _FOLDERS:
        for container in getattr(file, folder, {}).values():
            root.update(_contents(container, folder, gaps))
    if file.units is not None and "spike_times" in file.units.colnames:
        root["units"] = _units(file.units, gaps)
    for name, table in file.intervals.items():
        root[name] = _table(table)
    return root


def _contents(container: Any, folder: str, gaps: Array | None) -> Iterator[tuple[str, Any]]:
    name = f"{folder}/{container.name}"
    if isinstance(container, pynwb.TimeSeries):
        yield name, _series(container, gaps)
    elif isinstance(container, pynwb.misc.Units) and "spike_times" in container.colnames:
        yield name, _units(container, gaps)
    elif isinstance(container, DynamicTable):
        yield name, _table(container)
    elif (stamps := getattr(container, "timestamps", None)) is not None:  # An extension's events
        yield name, held(stamps, is_spike_times=True, gaps=gaps)
    else:
        for child in container.children:
            yield from _contents(child, name, gaps)


def _table(table: Any) -> dict[str, Any]:
    """A column with a list in each row, such as each trial's licks, is a cell array."""

    def column(name: str) -> Any:
        if not isinstance(values := table[name], VectorIndex):
            return held(values.data)
        ends = pairwise([0, *values.data[:].tolist()])
        return cells_of(held(values.target.data, index=(slice(*each),)) for each in ends)

    return {"id": held(table.id.data)} | {name: column(name) for name in table.colnames}


def _series(series: Any, gaps: Array | None) -> Signal | Unreadable:
    rows, columns = (*series.data.shape, 1, 1)[:2]
    stamps = None if series.timestamps is None else len(series.timestamps)
    is_wide = stamps is None and series.data.ndim == 2 and columns > rows
    if (is_wide and rows < _FEWEST_FRAMES) or (stamps == columns != rows and series.data.ndim == 2):
        return Unreadable(
            f"is {rows} × {columns}, so it seems transposed: in NWB, time is the first axis. "
            "Write it again with a row for each time."
        )

    def scale(values: Array, index: tuple[Any, ...]) -> Array:
        per_channel = getattr(series, "channel_conversion", None)
        if per_channel is not None:
            values = values * np.asarray(per_channel)[index[1:2]]
        return values * series.conversion + series.offset

    warning = (
        f"`{series.name}` is {rows} × {columns}, and was read as {rows} frames, since in NWB time "
        "is the first axis. If it is transposed, write it again."
    )
    are_intervals = isinstance(series, pynwb.misc.IntervalSeries)
    is_scaled = np.dtype(series.data.dtype).kind in "biuf"
    return held(
        series.data,
        unit=series.unit or "",
        scale=scale if is_scaled else None,
        times=None if series.timestamps is None else held(series.timestamps),
        rate=float(series.rate) if series.rate else None,
        start=float(series.starting_time or 0),
        has_channels=True,
        continuity="intervals" if are_intervals else series.continuity or "",
        cautions={ReadingCaution.WIDE_SERIES: warning} if is_wide and columns > 10 * rows else {},
        gaps=gaps,
    )


def _units(units: Any, gaps: Array | None) -> dict[str, Signal] | Unreadable:
    """Each unit's spikes are read on their own, so that a file may hold any number."""
    ids, counts = np.unique(units.id[:], return_counts=True)
    if (counts > 1).any():
        return Unreadable(
            f"gives the ids {listing(map(str, ids[counts > 1]))} to several units each, so they "
            "cannot be told apart. Write the file again with an id for each unit."
        )
    spikes = units["spike_times"]
    ends = np.r_[0, spikes.data[:]].astype(int)
    spans = units["obs_intervals"] if "obs_intervals" in units.colnames else None
    return {
        str(unit): held(
            spikes.target.data,
            index=(slice(ends[row], ends[row + 1]),),
            is_spike_times=True,
            spans=None if spans is None else np.reshape(spans[row], (-1, 2)),
            gaps=gaps,
        )
        for row, unit in enumerate(units.id[:])
    }
