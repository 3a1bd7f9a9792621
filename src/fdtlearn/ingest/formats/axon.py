"""Axon ABF files through neo: each channel is a signal, and each sweep a trial."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from neo.rawio import AxonRawIO

from fdtlearn.ingest.formats.tree import Signal, cells_of, held

_GAP_FREE, _EPISODIC = 3, 5


def read(path: Path, stack: ExitStack) -> dict[str, Any]:
    # The reader is named, since neo's own choice of reader would open pickles too.
    file = AxonRawIO(str(path))
    file.parse_header()
    root: dict[str, Any] = {}
    for number, channel in enumerate(file.header["signal_channels"]):
        sweeps: list[Signal] = [
            held(
                _Sweep(file, segment, number),
                index=part,
                unit=str(channel["units"]),
                rate=float(channel["sampling_rate"]),
                # A sweep starts its stimulus again, but a gap-free recording only pauses.
                start=file.segment_t_start(0, segment) * (_mode(file) == _GAP_FREE),
            )
            for segment, part in _sweeps(file)
        ]
        name = str(channel["name"]).strip()
        root[name if name and name not in root else f"channel {number}"] = cells_of(sweeps)
    return root


def _mode(file: AxonRawIO) -> int | None:
    info = file._axon_info  # neo documents this as the way to the header
    return info.get("protocol", info).get("nOperationMode")


def _sweeps(file: AxonRawIO) -> list[tuple[int, tuple[slice, ...]]]:
    """Each sweep's segment, and its part of that. Old files leave their sweeps end to end."""
    count, size = int(file._axon_info["lActualEpisodes"]), file.get_signal_size(0, 0, 0)
    if file.segment_count(0) > 1 or _mode(file) != _EPISODIC or count < 2 or size % count:
        return [(segment, ()) for segment in range(file.segment_count(0))]
    return [(0, (slice(start, start + size // count),)) for start in range(0, size, size // count)]


class _Sweep:
    def __init__(self, file: AxonRawIO, sweep: int, channel: int) -> None:
        self.file, self.sweep, self.channel = file, sweep, channel
        self.shape = (file.get_signal_size(0, sweep, 0),)

    def __getitem__(self, index: tuple[Any, ...]) -> np.ndarray:
        where = {"stream_index": 0, "channel_indexes": [self.channel]}
        raw = self.file.get_analogsignal_chunk(0, self.sweep, **where)
        return self.file.rescale_signal_raw_to_float(raw, "float64", **where)[:, 0][index]
