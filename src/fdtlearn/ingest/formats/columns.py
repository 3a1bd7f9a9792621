"""Text, Excel and Parquet files: each column is a signal."""

import re
from collections import Counter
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


def read(
    path: Path, expected: tuple[str, ...], encoding: str, decimal: str | None
) -> dict[str, Any]:
    table = open_table(path, expected, encoding, decimal)
    every = range(len(table.headers))

    def gather(text: Any, numbers: Any) -> pd.DataFrame:
        pieces: list[pd.DataFrame] = []
        for piece in table.pieces(text, numbers):
            pieces.append(piece)
            if sum(map(len, pieces)) > MAX_SAMPLES:
                raise InputError(f"{path} has over {MAX_SAMPLES:,} rows. Save it in parts.")
        return pd.concat(pieces) if pieces else pd.DataFrame(columns=[*text, *numbers])

    @cache
    def frame() -> pd.DataFrame:
        """All columns in one pass, since a wide table's may each be a subject."""
        whole = gather((), every)
        kept = np.zeros(len(whole), bool)
        for at in every:
            cells = whole[at]
            filled = cells.notna()
            if not pd.api.types.is_numeric_dtype(cells):
                filled &= ~cells.isin(["", table.headers[at]])
            kept |= filled.to_numpy()
        if len(every) == 1 and kept.any():
            # In a lone column, an empty row within the data is a missing sample.
            kept[np.flatnonzero(kept)[0] : np.flatnonzero(kept)[-1]] = True
        return whole[kept]

    @cache
    def column(at: int, form: str) -> pd.Series:
        rows = frame().index
        if form == "labels":
            # Read again as text, so that `001` and `1` stay apart.
            codes, cells = pd.factorize(gather([at], ())[at].loc[rows])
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
        )

    counts = Counter(table.headers)
    twice = Unreadable("names more than one column. Rename or remove one.")
    return {
        header: signal(at) if counts[header] == 1 else twice
        for at, header in enumerate(table.headers)
        if header
    }
