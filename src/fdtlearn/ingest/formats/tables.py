"""Open a table in any of its formats."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.ingest.formats.excel import open_excel
from fdtlearn.ingest.formats.records import JSON, is_json, open_json
from fdtlearn.ingest.formats.sidecars import bids_sidecar
from fdtlearn.ingest.formats.table import (
    ROWS_PER_PIECE,
    Positions,
    Table,
    TableHints,
    empty,
    numbered,
    reading,
)
from fdtlearn.ingest.formats.text import open_text
from fdtlearn.ingest.text.names import name_in

TEXT = (".csv", ".tsv", ".txt", ".tab", ".dat", ".gz")
EXCEL = (".xlsx", ".xlsm")
PARQUET = (".parquet", ".pq", ".pqt")
TABLE_SUFFIXES = TEXT + EXCEL + PARQUET


def open_table(path: Path, how: TableHints, of_numbers: bool = True) -> Table:
    """In a table `of_numbers`, rows of words above the first number are no data."""
    suffix = path.suffix.lower()
    if suffix not in TABLE_SUFFIXES + JSON:
        raise InputError(
            f"{path} is not a table: expected a name ending in {', '.join(TABLE_SUFFIXES + JSON)}. "
            "Save it as one of these, or for other formats run `fdtlearn init FOLDER`."
        )
    if not path.stat().st_size:
        raise empty(path)
    names = {name_in(name) for name in (*how.expected, *how.keep)}
    with reading(path, "a table"):
        if suffix in PARQUET:
            table = _open_parquet(path)
        elif suffix in EXCEL:
            table = open_excel(path, names, how.decimal, of_numbers)
        elif is_json(path):
            table = replace(open_json(path, how.encoding, names), decimal=how.decimal or ".")
        else:
            table = open_text(path, names, how.encoding, how.decimal, of_numbers)
    columns = bids_sidecar(path).columns
    if len(columns) == len(table.headers) and all(map(str.isdigit, table.headers)):
        table = replace(table, headers=columns)
    return table.keeping(how.keep)


def _open_parquet(path: Path) -> Table:
    import pyarrow.parquet as parquet

    schema = parquet.read_schema(path)
    # pandas keeps an index that counts evenly in the metadata alone.
    indexes = (schema.pandas_metadata or {}).get("index_columns", ())
    counted = {each["name"]: each for each in indexes if isinstance(each, dict) and each["name"]}
    headers = [*schema.names, *(name for name in counted if name not in schema.names)]
    listed = [at for at, kind in enumerate(schema.types) if "list<" in str(kind)]

    def pieces(text: Positions, numbers: Positions) -> Iterator[pd.DataFrame]:
        used, row = sorted({*text, *numbers}), 1
        with reading(path, "Parquet"), parquet.ParquetFile(path, pre_buffer=False) as file:
            columns = [headers[n] for n in used]
            stored = [name for name in columns if name in schema.names] or schema.names[:1]
            for batch in file.iter_batches(ROWS_PER_PIECE, columns=stored, use_threads=False):
                piece = batch.to_pandas(ignore_metadata=True, strings_to_categorical=True)
                for name in set(columns) - set(stored):
                    places = row - 1 + piece.index
                    piece[name] = counted[name]["start"] + counted[name]["step"] * places
                yield numbered(piece[columns].set_axis(used, axis=1), row)
                row += len(piece)

    return Table(str(path), headers, pieces, listed=listed)
