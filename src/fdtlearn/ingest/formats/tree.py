"""What every reader returns: nested names whose leaves are signals, read only when asked for."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.ingest.cautions import Cautions
from fdtlearn.traces import Array

MAX_SAMPLES = 50_000_000


@dataclass(frozen=True, eq=False)
class Signal:
    """An array in a file. `load` returns anything with a `shape` that can be indexed.

    `times`, or `rate` and `start`, are the file's own clock, in seconds. `spans` and `gaps`
    (intervals × 2) say when the signal was observed, and when it is invalid. `column` gives a
    table's cells as `numbers` or as `labels`, indexed by their row numbers.
    """

    load: Callable[[], Any]
    index: tuple[Any, ...] = ()
    unit: str = ""
    scale: Callable[[Array, tuple[Any, ...]], Array] | None = None
    times: "Signal | None" = None
    rate: float | None = None
    start: float = 0.0
    has_channels: bool = False
    has_trials_in_rows: bool = False
    is_spike_times: bool = False
    spans: Array | None = None
    gaps: Array | None = None
    column: Callable[[str], Any] | None = None
    names: dict[int, str] | None = None  # What the numbers of an enumeration stand for
    # NWB's continuity, which is `step` if values hold until the next; or `intervals`
    continuity: str = ""
    # Of the table that a column lies in
    omitted: Counter[str] = field(default_factory=Counter)
    cautions: Cautions = field(default_factory=dict)

    @property
    def shape(self) -> tuple[int, ...]:
        whole = self.column("cells") if self.column else self.load()
        return np.broadcast_to(False, whole.shape)[self.index].shape

    def select(self, index: tuple[Any, ...]) -> "Signal":
        """Part of the array. Its own clock goes with it."""
        part = replace(self, index=index, column=None, has_trials_in_rows=False)
        if self.index:
            part = replace(self, load=self.read, index=index, scale=None)
        if not (index and isinstance(index[0], slice)):
            return part
        skipped = (index[0].start or 0) / self.rate if self.rate else 0.0
        return replace(
            part, start=self.start + skipped, times=self.times and self.times.select(index[:1])
        )

    def read(self) -> np.ndarray:
        if (size := math.prod(self.shape)) > MAX_SAMPLES:
            raise InputError(
                f"it holds {size:,} values, and the limit is {MAX_SAMPLES:,}. Pick one channel "
                "with an index, or save it in parts or at a lower rate."
            )
        values = np.asarray(self.load()[self.index])
        return self.scale(values.astype(float), self.index) if self.scale else values


@dataclass(frozen=True)
class Unreadable:
    """Something that a file holds but cannot give. `why` completes "`name` …" with a remedy."""

    why: str


@dataclass(frozen=True)
class Source:
    """An open file. A node of `root` is a dict, an object array of nodes, or one of the above.

    `memo` keeps what was worked out from the file for as long as it is open.
    """

    path: Path
    kind: str
    root: dict[str, Any]
    memo: dict[Any, Any] = field(default_factory=dict)

    def once(self, key: Any, make: Callable[[], Any]) -> Any:
        if key not in self.memo:
            self.memo[key] = make()
        return self.memo[key]


def held(values: Any, **fields: Any) -> Signal:
    return Signal(lambda: values, **fields)


def cells_of(nodes: Iterable[Any], shape: tuple[int, ...] = (-1,), order: Any = "C") -> np.ndarray:
    return np.fromiter(nodes, object).reshape(shape, order=order)
