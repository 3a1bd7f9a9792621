"""One column order and one set of types for each result table, however it was made."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.files import read_tsv
from fdtlearn.pipeline.tables import TABLES
from fdtlearn.pipeline.tables.table import Row

ROWS_AT_ONCE = 2**16


def typed(name: str, table: pd.DataFrame | None = None) -> pd.DataFrame:
    """The table with all its columns, which fills in those that an earlier version lacked."""
    if table is None or (not len(table) and set(table) <= TABLES[name].columns.keys()):
        return _empty(name).copy()
    return _with_columns(TABLES[name].columns, table.reset_index(drop=True))


@cache
def _empty(name: str) -> pd.DataFrame:
    """Most of a study's tables are empty, and typing their columns each time is slow."""
    return _with_columns(TABLES[name].columns, pd.DataFrame())


def _with_columns(kinds: Mapping[str, Any], table: pd.DataFrame) -> pd.DataFrame:
    table = table.reindex(columns=[*kinds, *(column for column in table if column not in kinds)])
    return pd.DataFrame({key: _typed(kinds.get(str(key)), each) for key, each in table.items()})


def from_rows(name: str, rows: Iterable[Row]) -> pd.DataFrame:
    return typed(name, pd.DataFrame(list(rows), columns=list(TABLES[name].columns)))


def read_table(path: Path) -> pd.DataFrame:
    return typed(path.stem, read_tsv(path, frozenset(TABLES[path.stem].text)))


def stacked(name: str, parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    filled = [part for part in parts if len(part)]
    return typed(name, pd.concat(filled) if filled else None)


def joined(parts: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Into frames of at least ROWS_AT_ONCE, since each call costs more than a subject's rows."""
    waiting, rows = [], 0
    for part in parts:
        waiting.append(part)
        if (rows := rows + len(part)) >= ROWS_AT_ONCE:
            yield pd.concat(waiting)
            waiting, rows = [], 0
    if waiting:
        yield pd.concat(waiting)


def curve_table(name: str, fits: Iterable[Any]) -> pd.DataFrame:
    """Of `Evidence`. Joined as arrays, since a frame for each part would cost more than a fit."""
    parts = [
        {"subject": each.labels.subject, "group": each.labels.group} | part
        for each in fits
        for part in each.curves.get(name, ())
    ]
    if not parts:
        return typed(name)
    counts = [max(map(np.size, part.values())) for part in parts]

    def column_of(column: str) -> Any:
        values = [part[column] for part in parts]
        return repeated(values, counts) if isinstance(values[0], str) else np.concatenate(values)

    return typed(name, pd.DataFrame({column: column_of(column) for column in parts[0]}))


def repeated(labels: Sequence[Any], counts: Any) -> Any:
    """A column of text. Converting each row's label would take longer than some fits."""
    return pd.Index(labels, dtype=str).array.repeat(counts)


def _typed(kind: str | None, column: pd.Series) -> pd.Series:
    if column.dtype == float and kind not in ("text", "flag", "count"):
        return column
    if kind == "text" or (len(column) and pd.api.types.infer_dtype(column) == "string"):
        return (column.astype(object).fillna("") if column.hasnans else column).astype(str)
    if kind == "flag" or pd.api.types.is_bool_dtype(column):
        return column.astype("boolean" if column.isna().any() else bool)
    if kind == "count" and column.notna().all():
        return column.astype("int64")
    return column.astype("float64")
