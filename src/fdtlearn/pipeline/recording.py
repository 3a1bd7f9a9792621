"""Signals in memory, presented to ingest as a file's would be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.ingest.formats.tree import Signal, Source, cells_of, held
from fdtlearn.ingest.study.conflicts import row_faults
from fdtlearn.ingest.study.schema import RecordingKeys, StudyFile
from fdtlearn.ingest.study.sheet import SheetRow, recording_keys
from fdtlearn.ingest.text.faults import Faults
from fdtlearn.ingest.text.values import SECONDS, time_unit_named

_SIGNALS = """stimulus response observed reward forced waveform other_stimulus time stimulus_time
    response_time waveform_time""".split()


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    """What `recording` returns. `keys` are those of a sample sheet, and name the `signals`."""

    signals: dict[str, Any]
    keys: dict[str, Any]

    def __repr__(self) -> str:
        labels = {key: value for key, value in self.keys.items() if key not in self.signals}
        return f"Recording of {', '.join(self.signals)}, with {labels}"

    def as_row(self, number: int, options: StudyFile, faults: Faults) -> SheetRow:
        place = f"recording {number}"
        keys = recording_keys(self.keys, options, place, faults)
        for fault in row_faults(keys, options):
            faults.add(place, fault)
        files = dict.fromkeys(("stimulus", "response"), Path(place))
        return SheetRow(place, keys, files, held=Source(Path(place), "data", dict(self.signals)))


def recording(
    stimulus: Any = None,
    response: Any = None,
    *,
    spike_times: Any = None,
    rate: Any = None,
    subject: Any = None,
    condition: Any = None,
    columns: Mapping[str, Any] | None = None,
    **keys: Any,
) -> Recording:
    """One trial from objects in memory. Give a list of them to `analyse`.

    Parameters
    ----------
    stimulus, response
        An array, a pandas Series, a pynapple Tsd, or a neo signal. Each keeps its own clock and
        unit. A Series's clock is its index, unless that only numbers its rows.
    spike_times
        In place of `response`: an array in seconds, a pynapple Ts or a neo SpikeTrain. A dict of
        them, or a TsGroup, is a subject for each unit. A list of them is repeats of the stimulus.
    rate
        The samples in a second, of whatever has no clock of its own.
    subject, condition
        Labels, as in a sample sheet.
    columns
        Further values by name, for `regressors`, `covariates` and your own learners.
    **keys
        Any other key of a sample sheet, such as `group`, `step` or `response_type`. One that would
        name a signal, such as `observed`, `reward` or `time`, takes the object itself.
    """
    if (response is None) == (spike_times is None):
        raise InputError("Give a recording either `response` or `spike_times`.")
    are_spikes, labels = spike_times is not None, {"subject": subject, "condition": condition}
    keys |= labels | {"stimulus": stimulus, "response": spike_times if are_spikes else response}
    keys |= {"rate": rate, **({"response_type": "spike_times"} if are_spikes else {})}
    keys = {key: value for key, value in keys.items() if value is not None}
    unit = time_unit_named(str(keys.get("time_unit")))
    objects = {key: keys[key] for key in _SIGNALS if key in keys}
    signals = {
        key: _node(each, key, unit and SECONDS[unit], are_spikes and key == "response")
        for key, each in {**(columns or {}), **objects}.items()
    }
    keys = {key: key if key in objects else _plain(key, value) for key, value in keys.items()}
    if isinstance(signals["response"], dict):
        keys["response"] = "response/*"
    if unit != "step" and all(getattr(signals[key], "times", None) for key in objects):
        keys.pop("time_unit", None)  # It has been applied to each index.
    faults = Faults()
    faults.validate(RecordingKeys, keys, "The recording")
    faults.raise_any()
    return Recording(signals, keys)


def _plain(key: str, value: Any) -> Any:
    """A label as text, and a quantity in seconds or hertz."""
    if hasattr(value, "simplified"):
        return float(value.simplified)
    return (
        str(value)
        if key in ("subject", "group", "condition", "trial", "animal", "order")
        else value
    )


def _node(value: Any, name: str, seconds: float | None, are_spikes: bool) -> Any:
    """By what an object has, since neither pynapple nor neo is imported for this."""
    if isinstance(value, Mapping):
        return {str(key): _node(value[key], name, seconds, are_spikes) for key in value}
    if isinstance(value, pd.DataFrame) or (hasattr(value, "columns") and hasattr(value, "t")):
        frame = value if isinstance(value, pd.DataFrame) else value.as_dataframe()
        parts = {str(key): _node(each, name, seconds, are_spikes) for key, each in frame.items()}
        return parts if len(parts) > 1 else parts.popitem()[1]
    if isinstance(value, Sequence) and len(value) and np.ndim(value[0]):
        return cells_of(_node(each, name, seconds, are_spikes) for each in value)
    if hasattr(value, "time_support"):
        # One interval is only the span of the samples, unless the user has set it.
        spans = value.time_support.values if len(value.time_support) > 1 else None
        if are_spikes or not hasattr(value, "d"):
            return held(np.asarray(value.t), is_spike_times=True, spans=spans)
        return held(np.asarray(value.d), times=held(np.asarray(value.t)), spans=spans)
    if hasattr(value, "rescale"):
        return _from_neo(value, are_spikes or name.endswith("time"))
    times = _index_times(value.index, seconds) if isinstance(value, pd.Series) else None
    values = np.asarray(value)
    if values.dtype == object and isinstance(value, pd.Series) and value.dtype.kind in "biuf":
        values = value.to_numpy(float, na_value=np.nan)
    if values.dtype.kind in "US" and not values.ndim:
        raise InputError(f"`{name}` is the text {value!r}. Give the values themselves.")
    return held(np.atleast_1d(values), times=None if are_spikes else times)


def _from_neo(value: Any, are_times: bool) -> Signal:
    def in_seconds(times: Any) -> np.ndarray:
        return np.asarray(times.rescale("s").magnitude, float)

    if are_times:
        ends = [in_seconds(getattr(value, n)) for n in ("t_start", "t_stop") if hasattr(value, n)]
        return held(
            in_seconds(value), is_spike_times=True, spans=np.array([ends]) if ends else None
        )
    clock: dict[str, Any] = {}
    if hasattr(value, "sampling_rate"):
        clock = {
            "rate": float(value.sampling_rate.simplified),
            "start": float(in_seconds(value.t_start)),
        }
    elif hasattr(value, "times"):
        clock = {"times": held(in_seconds(value.times))}
    unit = str(value.dimensionality).replace("dimensionless", "")
    return held(np.asarray(value.magnitude), unit=unit, has_channels=True, **clock)


def _index_times(index: pd.Index, seconds: float | None) -> Signal | None:
    if isinstance(index, pd.DatetimeIndex):
        index = index - pd.Timestamp("2000", tz=index.tz)
    if isinstance(index, pd.TimedeltaIndex):
        return held(index.total_seconds().to_numpy())
    is_clock = index.dtype.kind == "f" or (index.dtype.kind in "iu" and seconds and seconds < 1)
    return held(index.to_numpy(float) * (seconds or 1)) if is_clock else None
