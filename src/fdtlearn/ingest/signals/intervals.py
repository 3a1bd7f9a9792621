"""A stimulus that is logged as the times at which it went on and off."""

from dataclasses import replace

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.ingest.formats.tree import Source
from fdtlearn.ingest.signals.reading import read_event_times
from fdtlearn.ingest.signals.series import RowLabels, Series, read_series, time_unit_of
from fdtlearn.ingest.study.schema import RecordingKeys
from fdtlearn.ingest.text.numbers import parse_number
from fdtlearn.ingest.text.values import SECONDS
from fdtlearn.traces import Array


def read_intervals(source: Source, given: RecordingKeys, selection: RowLabels) -> list[Series]:
    """Each trial as a list of changes. It is 0 between intervals, and for a pause about them."""
    unclocked = given.model_copy(update={"stimulus_time": None, "stimulus_rate": 1.0})

    def read(address: str | None) -> list[Series]:
        return read_series(source, str(address), unclocked, "stimulus", selection, read_event_times)

    ons, offs, names = (
        read(given.stimulus),
        read(given.stimulus_off),
        given.stimulus_values or ["1"],
    )
    try:
        listed = [np.array([parse_number(name) for name in names])] * len(ons)
    except ValueError:
        listed = [each.values for name in names for each in read(name)]
    if not len(ons) == len(offs) == len(listed):
        raise InputError(
            "`stimulus`, `stimulus_off` and `stimulus_values` must have as many trials each. The "
            "last is one column, or a list of numbers."
        )
    unit = SECONDS[time_unit_of(given, "stimulus", ons[0].signal, ons[0].name)]
    seconds = 1 / given.stimulus_rate if given.stimulus_rate else unit
    return [_changes(*each, seconds) for each in zip(ons, offs, listed, strict=True)]


def _changes(on: Series, off: Series, values: Array, seconds: float) -> Series:
    if len(off.values) != len(on.values) or len(values) not in (1, len(on.values)):
        raise InputError(
            f"{on.name} has {len(on.values)} intervals, but `stimulus_off` has {len(off.values)} "
            f"and `stimulus_values` {len(values)}. Give one of each for every interval."
        )
    rows = np.flatnonzero(np.isfinite(on.values) | np.isfinite(off.values))
    rows = rows[np.argsort(on.values[rows], kind="stable")]
    times = np.column_stack([on.values, off.values])[rows].ravel() * seconds
    values = np.broadcast_to(values, on.values.shape)[rows]
    wrong = ~(np.diff(times, append=np.inf).reshape(-1, 2) >= 0).all(axis=1) | np.isnan(values)
    if wrong.any() or not len(rows):
        place = on.locate(int(rows[wrong.argmax()])) if len(rows) else on.name
        raise InputError(
            f"{place}: an interval needs a value, and must end after it starts and before the "
            "next one does. Correct it, or remove the row."
        )
    gaps = np.diff(times)[1::2]
    pause = float(np.median(gaps)) if gaps.any() else 2 * float(np.ptp(times))
    first = max(times[0] - pause, min(times[0], 0))
    levels = np.r_[0, np.column_stack([values, 0 * values]).ravel(), 0]
    times = np.r_[first, times, times[-1] + pause]
    lasts = np.diff(times, append=np.inf) > 0
    return replace(on, values=levels[lasts], times=times[lasts], rate=None, rows=None)
