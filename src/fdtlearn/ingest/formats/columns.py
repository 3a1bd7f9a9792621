"""Tables, and the lists and records of JSON: each column is a signal."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.ingest.formats.records import are_records, is_json, load, records_table, results_table
from fdtlearn.ingest.formats.table import Table, TableHints, frame_table, lists_in
from fdtlearn.ingest.formats.tables import open_table
from fdtlearn.ingest.formats.tree import MAX_SAMPLES, Signal, Unreadable, cells_of, held
from fdtlearn.ingest.text.names import coded_labels, split_unit
from fdtlearn.ingest.text.numbers import to_numbers, to_seconds


class Columns(dict[str, Any]):
    """Signals by name. Any column can also be had by its number, from 1."""

    numbered: dict[str, Signal]

    def __missing__(self, number: str) -> Signal:
        return self.numbered[number]


def read(path: Path, how: TableHints) -> dict[str, Any]:
    """A JSON file that is one plain list calls it `data`."""
    if not is_json(path):
        return _columns(open_table(path, how), how)
    values = load(path, how.encoding)
    if table := results_table(values, str(path)):
        return _columns(table.keeping(how.keep), how)
    root = _node(values[0] if len(values) == 1 else values, str(path), how)
    return root if isinstance(root, dict) else {"data": root}


def _node(value: Any, source: str, how: TableHints, in_rows: bool = False) -> Any:
    """Of a JSON value. `in_rows` says that its items are a table's cells."""
    if isinstance(value, dict):
        return {key: _node(each, source, how) for key, each in value.items()}
    if are_records(value):
        return _columns(records_table(value, source).keeping(how.keep), how)
    items = value if isinstance(value, list) else [value]
    kinds = set(map(type, items))
    if str in kinds and not kinds & {list, dict}:
        table = frame_table(pd.DataFrame({"list": items}, dtype=object), source, 1)
        return _columns(table, how)["list"]
    try:
        return held(np.array(items, float), has_trials_in_rows=in_rows)
    except (ValueError, TypeError):
        return cells_of(_node([] if each is None else each, source, how) for each in items)


def _columns(table: Table, how: TableHints) -> dict[str, Any]:
    every = range(len(table.headers))
    too_long = InputError(f"{table.source} has over {MAX_SAMPLES:,} rows. Save it in parts.")
    if table.likely_rows > 2 * MAX_SAMPLES:
        raise too_long

    def gather(parts: Iterator[pd.DataFrame]) -> pd.DataFrame:
        pieces: list[pd.DataFrame] = []
        for piece in parts:
            pieces.append(piece)
            if sum(map(len, pieces)) > MAX_SAMPLES:
                raise too_long
        return pd.concat(pieces) if pieces else pd.DataFrame(columns=every)

    @cache
    def frame() -> pd.DataFrame:
        """All columns in one pass, since a wide table's may each be a subject."""
        whole = gather(table.data((), every))
        is_empty = whole.drop(columns=list(table.listed)).eq("")
        blank = whole.isna() | is_empty.reindex(columns=every, fill_value=False)
        filled = np.flatnonzero(~blank.all(axis=1))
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
            codes, labels = coded_labels(gather(table.pieces([at], ()))[at].loc[rows])
            return pd.Series(np.array(labels, object)[codes], rows, object)
        is_clock = re.search(r"time|stamp|date|clock|^t\b", table.headers[at], re.IGNORECASE)
        convert = to_seconds if is_clock else to_numbers
        return pd.Series(convert(frame()[at], table.source, table.headers[at], table.decimal), rows)

    def signal(at: int) -> Any:
        # Only a table that has lists is read before one of its columns is asked for.
        if at in table.listed and (lists := lists_in(frame()[at])):
            return _node(lists, table.source, how, in_rows=True)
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
