"""Tables in text files, which may be gzipped."""

import csv
import gzip
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO

import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.ingest.cautions import ReadingCaution
from fdtlearn.ingest.formats.headers import (
    below_subheaders,
    find_header,
    has_row_names,
    width_of,
    with_lists,
)
from fdtlearn.ingest.formats.table import (
    EMPTY_ROWS,
    LABELS,
    MAX_COLUMNS,
    MAX_ROWS,
    ROWS_PER_PIECE,
    Positions,
    Table,
    empty,
    reading,
)
from fdtlearn.ingest.formats.tree import MAX_SAMPLES
from fdtlearn.ingest.text.names import listing, plain
from fdtlearn.ingest.text.numbers import MISSING, decimal_mark, refuse_thousands
from fdtlearn.workers import one_ahead

_SAMPLE_LINES = 1000
_SAMPLE_SIZE, _LONGEST_LINE = 2**22, 2**24  # Characters
_MOST_PACKING = 1032  # By gzip
_SPACES = r"\s+"
csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_LINE))


def _opened(path: Path, encoding: str) -> IO[str]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "rt", encoding=encoding)


def _line(file: IO[str], path: Path) -> str:
    line = file.readline(_LONGEST_LINE)
    if len(line) == _LONGEST_LINE or (
        len(line) > MAX_COLUMNS and max(map(line.count, ",;\t")) > MAX_COLUMNS and '"' not in line
    ):
        raise InputError(
            f"{path} has a line of over {_LONGEST_LINE >> 20} MB or {MAX_COLUMNS:,} cells, which "
            "are the limits. Save it with a row for each sample."
        )
    return line


def _first_lines(file: IO[str], path: Path, count: int) -> list[str]:
    lines, size = list[str](), 0
    while len(lines) < count and size < _SAMPLE_SIZE and (line := _line(file, path)):
        lines.append(line)
        size += len(line)
    return lines


def _likely_rows(path: Path) -> float:
    """From the file's start, so that one far past a limit is refused before it is read."""
    is_packed, size = path.suffix.lower() == ".gz", path.stat().st_size
    if size * (_MOST_PACKING if is_packed else 1) < MAX_SAMPLES:
        return 0
    with path.open("rb") as file:
        start = (gzip.GzipFile(fileobj=file) if is_packed else file).read(_LONGEST_LINE * 4)
        return start.count(b"\n") * size / file.tell()


def _too_many_rows(path: Path) -> InputError:
    return InputError(f"{path} has over {MAX_ROWS:,} rows, which is the limit. Save it in parts.")


def _split(line: str, separator: str) -> list[str]:
    if separator == _SPACES:
        line, separator = line.strip().replace("\t", " "), " "
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def open_text(
    path: Path, names: set[str], encoding: str, decimal: str | None, of_numbers: bool
) -> Table:
    with _opened(path, encoding) as file:
        lines = _first_lines(file, path, 200)
        if not any(line.strip() for line in lines):
            raise empty(path)
        if "\0" in lines[0]:
            raise UnicodeError("it holds zero bytes")
        # A study may have thousands of files, so only separators that occur are tried.
        head = "".join(lines)
        present = [separator for separator in ";,|" if separator in head]
        readings = {
            separator: find_header([_split(line, separator) for line in lines], names)
            for separator in ("\t", *present, *[_SPACES] * (" " in head or "\t" in head))
        }
        lines += _first_lines(file, path, _SAMPLE_LINES)
    if (likely_rows := _likely_rows(path)) > 2 * MAX_ROWS:
        raise _too_many_rows(path)
    # A tab or semicolon that splits the rows at all wins over commas, which may mark decimals.
    separator = max(readings, key=lambda s: (readings[s][0][0], min(readings[s][0][1], 2)))
    _, skip, headers = readings[separator]
    if separator == _SPACES and headers[:1] == ["#"]:
        headers = headers[1:]
    rows = [_split(line, separator) for line in lines[: skip + 200]]
    if of_numbers:
        skip, headers = below_subheaders(rows, skip, headers)
    filled = [row for row in rows[skip:] if any(row)]
    are_quoted = all(line.startswith('"') for line in lines[skip : skip + 1])
    if (are_quoted or separator != ",") and has_row_names(filled, headers, are_quoted):
        headers = ["", *headers]
    cautions = {}
    if 0 < (longest := max(map(len, rows[skip:]), default=0)) < width_of(headers):
        if headers[0].endswith("="):  # LabChart's label for the row, above no column
            headers = headers[1:]
        else:
            cautions[ReadingCaution.SHORT_ROWS] = (
                f"{path.name} has {width_of(headers)} names, but only {longest} cells in its rows. "
                f"They were matched from the left, leaving {listing(headers[longest:])} empty. If "
                "the first name has no column, remove it."
            )
    numeric = [n for n, h in enumerate(headers) if plain(h) not in LABELS]
    # Only a cell with a comma in it can speak for a decimal comma.
    has_comma = ('"' if separator == "," else ",") in "".join(lines)
    sample = (_split(line, separator) for line in lines[skip:] if has_comma)
    mark = decimal or decimal_mark(
        (row[n] for row in sample for n in numeric if n < len(row)), separator
    )

    omitted: Counter[str] = Counter()
    listed = with_lists(rows[skip:])

    def pieces(text: Positions, numbers: Positions) -> Iterator[pd.DataFrame]:
        # A column past the header's last shows rows that are too long.
        spare, count = len(headers), 0
        with reading(path, "a table"), _opened(path, encoding) as file:
            for _ in range(skip):
                file.readline()
            body = _Lines(file, path, separator, spare)
            reader = pd.read_csv(
                body,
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
                for piece in one_ahead(reader):
                    count += len(piece)
                    if body.skipped:
                        piece = piece[~(piece.index.isin(body.skipped) & piece.isna().all(axis=1))]
                    piece.index += skip + 1
                    if piece[spare].notna().any():
                        raise _too_long(path, piece[spare].first_valid_index(), headers)
                    for at in numbers if decimal is None else ():
                        refuse_thousands(piece[at], str(path), headers[at], mark)
                    yield piece[sorted({*text, *numbers})]
            except pd.errors.ParserError as fault:
                if found := re.search(r"fields in line (\d+)", str(fault)):
                    raise _too_long(path, int(found[1]) + skip, headers) from None
                _refuse_open_quote(path, encoding, separator, skip, spare)
                raise
            omitted[EMPTY_ROWS] = len(body.skipped)
            if count < body.count:
                _refuse_open_quote(path, encoding, separator, skip, spare)

    return Table(str(path), headers, pieces, mark, omitted, cautions, likely_rows, listed)


class _Lines:
    """A file whose comments read as blank lines. `skipped` has the places of both, from 0.

    In a lone column a blank line is a missing sample, and stays.
    """

    def __init__(self, file: IO[str], path: Path, separator: str, columns: int) -> None:
        self.file, self.path, self.separator, self.columns = file, path, separator, columns
        self.count = 0
        self.skipped: list[int] = []

    def __iter__(self) -> Iterator[str]:  # by which pandas knows a file
        return iter(self.file)

    def read(self, size: int = -1) -> str:
        text = self.file.read(size) + _line(self.file, self.path)
        text += "\n" * (text[-1:] not in ("", "\n"))
        if text[:1] == "\n" or ("#" in text and "\n#" in f"\n{text}") or "\n\n" in text:
            lines = text.split("\n")[:-1]
            for place, line in enumerate(lines):
                if self._is_comment(line) or (not line and self.columns > 1):
                    lines[place] = ""
                    self.skipped.append(self.count + place)
            text = "".join(f"{line}\n" for line in lines)
        self.count += text.count("\n")
        if self.count > MAX_ROWS:
            raise _too_many_rows(self.path)
        return text

    def _is_comment(self, line: str) -> bool:
        """A full row is data, whose first label may well be `#12`."""
        if not line.startswith("#") or line.startswith(("#N/A", "#NULL!")):
            return False
        is_full = self.columns > 1 and len(_split(line, self.separator)) == self.columns
        return line.startswith("# ") or not is_full


def _refuse_open_quote(path: Path, encoding: str, separator: str, skip: int, columns: int) -> None:
    """A cell may hold several lines, but not lines that are themselves rows of the table."""
    with _opened(path, encoding) as file:
        delimiter = " " if separator == _SPACES else separator
        reader = csv.reader(islice(file, skip, None), delimiter=delimiter, skipinitialspace=True)
        row = skip + 1
        for cells in reader:
            inner = [line for cell in cells for line in cell.splitlines()[1:]]
            if 2 * sum(line.count(delimiter) >= columns - 1 for line in inner) > len(inner):
                raise InputError(
                    f"{path}, row {row}: a quotation mark opens here, and swallows the next "
                    f"{len(inner)} rows. Remove it, or close it in the same cell."
                )
            row = skip + reader.line_num + 1


def _too_long(path: Path, row: int, headers: list[str]) -> InputError:
    return InputError(
        f"{path}, row {row}: there are more cells than the {len(headers)} columns "
        f"({listing(headers)}). Name every column, and put quotes round any cell that holds the "
        "separator, such as a number with a decimal comma. From R, write `row.names = FALSE`."
    )
