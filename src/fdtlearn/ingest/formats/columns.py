"""Text, Excel and Parquet files: each column is a signal."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.ingest.formats.tables import open_table
from fdtlearn.ingest.formats.tree import MAX_SAMPLES, Signal, Unreadable
from fdtlearn.ingest.text.names import label, split_unit
from fdtlearn.ingest.text.numbers import to_numbers, to_seconds


class Columns(dict[str, Any]):
    """Signals by name. Any column can also be had by its number, from 1."""

    numbered: dict[str, Signal]

    def __missing__(self, number: str) -> Signal:
        return self.numbered[number]


def read(
    path: Path, expected: tuple[str, ...], encoding: str, decimal: str | None
) -> dict[str, Any]:
    table = open_table(path, expected, encoding, decimal)
    every = range(len(table.headers))

    def gather(parts: Iterator[pd.DataFrame]) -> pd.DataFrame:
        pieces: list[pd.DataFrame] = []
        for piece in parts:
            pieces.append(piece)
            if sum(map(len, pieces)) > MAX_SAMPLES:
                raise InputError(f"{path} has over {MAX_SAMPLES:,} rows. Save it in parts.")
        return pd.concat(pieces) if pieces else pd.DataFrame(columns=every)

    @cache
    def frame() -> pd.DataFrame:
        """All columns in one pass, since a wide table's may each be a subject."""
        whole = gather(table.data((), every))
        filled = np.flatnonzero((whole.notna() & whole.ne("")).any(axis=1))
        # Rows of missing values within the data are samples, on which a rate's clock counts.
        end = filled[-1] + 1 if len(filled) else 0
        table.omitted["rows without values"] = len(whole) - end
        return whole.iloc[:end]

    @cache
    def column(at: int, form: str) -> pd.Series:
        rows = frame().index
        if form == "cells":
            return frame()[at]
        if form == "labels":
            # Read again as text, so that `001` and `1` stay apart.
            codes, cells = pd.factorize(gather(table.pieces([at], ()))[at].loc[rows])
            return pd.Series(np.array([*map(label, cells), ""], object)[codes], rows, object)
        is_clock = re.search(r"time|stamp|date|clock|^t\b", table.headers[at], re.IGNORECASE)
        values = (to_seconds if is_clock else to_numbers)(
            frame()[at], table.source, table.headers[at], table.decimal
        )
        return pd.Series(values, rows)

    def signal(at: int) -> Signal:
        return Signal(
            lambda: column(at, "numbers").to_numpy(),
            unit=split_unit(table.headers[at])[1],
            column=partial(column, at),
            omitted=table.omitted,
            cautions=table.cautions,
        )

    counts = Counter(table.headers)
    twice = Unreadable("names more than one column. Give its number, counting from 1.")
    signals = list(map(signal, every))
    named = zip(table.headers, signals, strict=True)
    columns = Columns({name: each if counts[name] == 1 else twice for name, each in named if name})
    columns.numbered = {str(at + 1): each for at, each in enumerate(signals)}
    return columns
