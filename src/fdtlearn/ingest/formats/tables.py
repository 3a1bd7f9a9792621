"""Tables in text, Excel and Parquet files: find the header, then read the rows in pieces."""

import csv
import itertools
import re
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.ingest.text.names import label, listing, plain, split_unit
from fdtlearn.ingest.text.numbers import MISSING, decimal_mark, parse_number
from fdtlearn.ingest.text.values import time_unit_named

TEXT = (".csv", ".tsv", ".txt", ".tab", ".dat")
EXCEL = (".xlsx", ".xlsm")
PARQUET = (".parquet", ".pq")
TABLE_SUFFIXES = TEXT + EXCEL + PARQUET
LABELS = ("subject", "group", "condition", "trial", "animal")
ROWS_PER_PIECE = 200_000
_SAMPLE_LINES = 1000
_LONGEST_LINE = 2**24
_SPACES = r"\s+"

Positions = Collection[int]


@dataclass(frozen=True)
class Table:
    """`pieces(text, numbers)` yields those columns, keyed by position and indexed by row number.

    Rows are numbered as an editor or spreadsheet shows them.
    """

    source: str
    headers: list[str]
    pieces: Callable[[Positions, Positions], Iterator[pd.DataFrame]]
    decimal: str = "."


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever a format's library raises on a bad file into one clear error."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except (InputError, MemoryError):
        raise
    except UnicodeError as fault:
        raise InputError(
            f"{path} is not text in the expected encoding ({fault}). Save it as UTF-8, or name "
            "its encoding in study.yaml, such as `encoding: cp1252` or `encoding: utf-16`."
        ) from None
    except Exception as fault:
        cause = " ".join(str(fault).split())[:200] or type(fault).__name__
        raise InputError(
            f"{path} cannot be read as {kind}: {cause}. Check that it is complete and has the "
            "right ending, or save it again."
        ) from fault


def open_table(
    path: Path,
    expected: Collection[str] = (),
    encoding: str = "utf-8-sig",
    decimal: str | None = None,
) -> Table:
    """Open a table whose header holds some of the `expected` names, below any title."""
    suffix = path.suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise InputError(
            f"{path} is not a table: expected a name ending in {', '.join(TABLE_SUFFIXES)}. Save "
            "it as one of these, or for recordings in other formats run `fdtlearn init FOLDER`."
        )
    if not path.stat().st_size:
        raise _empty(path)
    with reading(path, "a table"):
        if suffix in PARQUET:
            return _open_parquet(path)
        names = {plain(split_unit(name)[0]) for name in expected}
        if suffix in EXCEL:
            return _open_excel(path, names, decimal)
        return _open_text(path, names, encoding, decimal)


def frame_table(frame: pd.DataFrame, source: str, first_row: int = 0, decimal: str = ".") -> Table:
    def pieces(text: Positions, numbers: Positions) -> Iterator[pd.DataFrame]:
        used = sorted({*text, *numbers})
        for start in range(0, len(frame), ROWS_PER_PIECE):
            piece = frame.iloc[start : start + ROWS_PER_PIECE, used].set_axis(used, axis=1)
            yield _numbered(piece, first_row + start)

    return Table(source, [label(str(name)) for name in frame.columns], pieces, decimal)


def _empty(path: Path) -> InputError:
    return InputError(f"{path} is empty. It needs a header row, then one row per sample.")


def _numbered(piece: pd.DataFrame, first_row: int) -> pd.DataFrame:
    return piece.set_axis(pd.RangeIndex(first_row, first_row + len(piece)))


def _is_number(cell: str) -> bool:
    try:
        parse_number(cell.replace(",", "."))
    except ValueError:
        return False
    return True


def _width(cells: list[str]) -> int:
    return max((n + 1 for n, cell in enumerate(cells) if cell), default=0)


def _find_header(rows: list[list[str]], names: set[str]) -> tuple[tuple[int, int], int, list[str]]:
    """How well the rows read as a table, how many precede the data, and the column names."""
    usual = Counter(_width(row) for row in rows if any(row)).most_common(1)
    width = usual[0][0] if usual else 0
    hits = [len(names & {plain(split_unit(cell)[0]) for cell in row}) for row in rows[:200]]
    if any(hits):
        best = max(range(len(hits)), key=lambda n: (hits[n], _width(rows[n]) >= width))
        return (hits[best], width), *_with_units(rows, best)
    start = next((n for n, row in enumerate(rows) if any(row) and _width(row) >= width), 0)
    numeric = sum(any(row) and all(map(_is_number, row)) for row in rows[start : start + 20])
    if numeric and all(map(_is_number, rows[start])):
        return (0, width), start, [str(n + 1) for n in range(max(map(len, rows[start:])))]
    return (0, width if numeric else min(width, 2)), *_with_units(rows or [[]], start)


def _with_units(rows: list[list[str]], header: int) -> tuple[int, list[str]]:
    """Where the data start, and the column names. A row of units below the names joins them."""
    padded: list[list[str]] = [*rows[header : header + 3], [], []]
    names, units, values = padded[:3]
    filled = {at: unit.strip("()[] ") for at, unit in enumerate(units) if unit}
    over_numbers = all(at < len(values) and _is_number(values[at]) for at in filled)
    are_words = not any(_is_number(unit) and unit not in MISSING for unit in filled.values())
    if not (over_numbers and are_words and any(map(time_unit_named, filled.values()))):
        return header + 1, names
    return header + 2, [f"{n} ({filled[at]})" if at in filled else n for at, n in enumerate(names)]


def _split(line: str, separator: str) -> list[str]:
    if separator == _SPACES:
        line, separator = line.strip().replace("\t", " "), " "
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _open_text(path: Path, names: set[str], encoding: str, decimal: str | None) -> Table:
    with path.open(encoding=encoding) as file:
        lines = list(itertools.islice(iter(lambda: file.readline(_LONGEST_LINE), ""), 200))
        if not any(line.strip() for line in lines):
            raise _empty(path)
        if "\0" in lines[0]:
            raise UnicodeError("it holds zero bytes")
        # A study may have thousands of files, so only separators that occur are tried.
        head = "".join(lines)
        present = [separator for separator in ";,|" if separator in head]
        readings = {
            separator: _find_header([_split(line, separator) for line in lines], names)
            for separator in ("\t", *present, *[_SPACES] * (" " in head or "\t" in head))
        }
        lines += itertools.islice(file, _SAMPLE_LINES)
    # A tab or semicolon that splits the rows at all wins over commas, which may mark decimals.
    separator = max(readings, key=lambda s: (readings[s][0][0], min(readings[s][0][1], 2)))
    _, skip, headers = readings[separator]
    if separator == _SPACES and headers[:1] == ["#"]:
        headers = headers[1:]
    numeric = [n for n, h in enumerate(headers) if plain(h) not in LABELS]
    # Only a cell with a comma in it can speak for a decimal comma.
    has_comma = ('"' if separator == "," else ",") in "".join(lines)
    sample = (_split(line, separator) for line in lines[skip:] if has_comma)
    mark = decimal or decimal_mark(
        (row[n] for row in sample for n in numeric if n < len(row)), separator
    )

    def pieces(text: Positions, numbers: Positions) -> Iterator[pd.DataFrame]:
        spare = len(headers)  # a column past the header's last shows rows that are too long
        with reading(path, "a table"), path.open(encoding=encoding) as file:
            for _ in range(skip):
                file.readline()
            reader = pd.read_csv(
                file,
                sep=separator,
                names=range(spare + 1),
                index_col=False,
                dtype=dict.fromkeys(text, object),
                decimal=mark if mark != separator else ".",
                keep_default_na=False,
                na_values={n: MISSING if n in numbers else [""] for n in range(spare + 1)},
                skip_blank_lines=False,
                skipinitialspace=True,
                chunksize=max(1, ROWS_PER_PIECE * 8 // max(spare, 8)),
                low_memory=False,
            )
            try:
                for piece in reader:
                    piece.index += skip + 1
                    if piece[spare].notna().any():
                        raise _too_long(path, piece[spare].first_valid_index(), headers)
                    yield piece[sorted({*text, *numbers})]
            except pd.errors.ParserError as fault:
                if found := re.search(r"fields in line (\d+)", str(fault)):
                    raise _too_long(path, int(found[1]) + skip, headers) from None
                raise

    return Table(str(path), headers, pieces, mark)


def _too_long(path: Path, row: int, headers: list[str]) -> InputError:
    return InputError(
        f"{path}, row {row}: there are more cells than the {len(headers)} columns "
        f"({listing(headers)}). Name every column, and put quotes round any cell that holds the "
        "separator, such as a number with a decimal comma. From R, write `row.names = FALSE`."
    )


def _open_excel(path: Path, names: set[str], decimal: str | None) -> Table:
    sheets = pd.read_excel(
        path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="openpyxl"
    )
    found = {
        title: _find_header([list(map(label, row)) for row in sheet.to_numpy()[:200]], names)
        for title, sheet in sheets.items()
        if not sheet.empty
    }
    if not found:
        raise _empty(path)
    most = max(hits for (hits, _), _, _ in found.values())
    fitting = [title for title, ((hits, _), _, _) in found.items() if hits == most]
    if most and len(fitting) > 1:
        raise InputError(
            f"{path}: the worksheets {listing(fitting)} all have the columns sought. Put their "
            "rows on one worksheet, or save each as a file of its own."
        )
    _, skip, headers = found[fitting[0]]
    rows = sheets[fitting[0]].iloc[skip:].set_axis(headers, axis=1)
    return frame_table(rows, str(path), skip + 1, decimal or ".")


def _open_parquet(path: Path) -> Table:
    import pyarrow.parquet as parquet

    headers = parquet.read_schema(path).names

    def pieces(text: Positions, numbers: Positions) -> Iterator[pd.DataFrame]:
        used, row = sorted({*text, *numbers}), 1
        with reading(path, "Parquet"), parquet.ParquetFile(path, pre_buffer=False) as file:
            columns = [headers[n] for n in used]
            for batch in file.iter_batches(ROWS_PER_PIECE, columns=columns, use_threads=False):
                piece = batch.to_pandas(ignore_metadata=True, strings_to_categorical=True)
                yield _numbered(piece[columns].set_axis(used, axis=1), row)
                row += len(piece)

    return Table(str(path), headers, pieces)
