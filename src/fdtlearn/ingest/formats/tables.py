"""Open a table in any of its formats."""

from collections.abc import Collection, Iterator
from pathlib import Path

import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.ingest.formats.excel import open_excel
from fdtlearn.ingest.formats.table import ROWS_PER_PIECE, Positions, Table, empty, numbered, reading
from fdtlearn.ingest.formats.text import open_text
from fdtlearn.ingest.text.names import plain, split_unit

TEXT = (".csv", ".tsv", ".txt", ".tab", ".dat", ".gz")
EXCEL = (".xlsx", ".xlsm")
PARQUET = (".parquet", ".pq")
TABLE_SUFFIXES = TEXT + EXCEL + PARQUET


def open_table(
    path: Path,
    expected: Collection[str] = (),
    encoding: str = "utf-8-sig",
    decimal: str | None = None,
    of_numbers: bool = True,
) -> Table:
    """Open a table whose header holds some of the `expected` names, below any title.

    In a table `of_numbers`, rows of words above the first number are no data.
    """
    suffix = path.suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise InputError(
            f"{path} is not a table: expected a name ending in {', '.join(TABLE_SUFFIXES)}. Save "
            "it as one of these, or for recordings in other formats run `fdtlearn init FOLDER`."
        )
    if not path.stat().st_size:
        raise empty(path)
    with reading(path, "a table"):
        if suffix in PARQUET:
            return _open_parquet(path)
        names = {plain(split_unit(name)[0]) for name in expected}
        if suffix in EXCEL:
            return open_excel(path, names, decimal, of_numbers)
        return open_text(path, names, encoding, decimal, of_numbers)


def _open_parquet(path: Path) -> Table:
    import pyarrow.parquet as parquet

    headers = parquet.read_schema(path).names

    def pieces(text: Positions, numbers: Positions) -> Iterator[pd.DataFrame]:
        used, row = sorted({*text, *numbers}), 1
        with reading(path, "Parquet"), parquet.ParquetFile(path, pre_buffer=False) as file:
            columns = [headers[n] for n in used]
            for batch in file.iter_batches(ROWS_PER_PIECE, columns=columns, use_threads=False):
                piece = batch.to_pandas(ignore_metadata=True, strings_to_categorical=True)
                yield numbered(piece[columns].set_axis(used, axis=1), row)
                row += len(piece)

    return Table(str(path), headers, pieces)
