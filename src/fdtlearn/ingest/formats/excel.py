"""Tables in Excel workbooks."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.ingest.formats.headers import below_subheaders, find_header, with_lists
from fdtlearn.ingest.formats.table import EMPTY_ROWS, Positions, Table, empty
from fdtlearn.ingest.text.names import label, listing

Sheet = dict[int, list[Any]]  # The rows that hold anything, by number


def open_excel(path: Path, names: set[str], decimal: str | None, of_numbers: bool) -> Table:
    sheets = _with_saved_values(path, _read(path, formulas=True))
    heads = {title: _head(sheet) for title, sheet in sheets.items() if sheet}
    found = {title: find_header(rows, names) for title, rows in heads.items()}
    if not found:
        raise empty(path)
    most = max(hits for (hits, _), _, _ in found.values())
    fitting = [title for title, ((hits, _), _, _) in found.items() if hits == most]
    if most and len(fitting) > 1:
        raise InputError(
            f"{path}: the worksheets {listing(fitting)} all have the columns sought. Put their "
            "rows on one worksheet, or save each as a file of its own."
        )
    sheet, head, (_, skip, headers) = sheets[fitting[0]], heads[fitting[0]], found[fitting[0]]
    if of_numbers:
        skip, headers = below_subheaders(head, skip, headers)
    numbers = list(sheet)[skip:]
    rows = [sheet[number][: len(headers)] for number in numbers]
    frame = pd.DataFrame(rows, numbers, dtype=object).reindex(columns=range(len(headers)))
    blank = numbers[-1] - numbers[0] + 1 - len(numbers) if numbers else 0
    if len(headers) == 1 and blank:  # In a lone column, an empty row is a missing sample.
        frame, blank = frame.reindex(range(numbers[0], numbers[-1] + 1)), 0

    def pieces(text: Positions, numbers: Positions) -> Iterator[pd.DataFrame]:
        yield from [frame[sorted({*text, *numbers})]] * bool(len(frame))

    omitted, listed = Counter({EMPTY_ROWS: blank}), with_lists(head[skip:])
    return Table(str(path), headers, pieces, decimal or ".", omitted, listed=listed)


def _read(path: Path, formulas: bool) -> dict[str, Sheet]:
    from openpyxl import load_workbook

    sheets = {}
    with closing(load_workbook(path, read_only=True, data_only=not formulas)) as book:
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # One stray cell would otherwise pad every row out to it.
            rows = enumerate(sheet.iter_rows(values_only=True), 1)
            sheets[sheet.title] = {
                n: list(row) for n, row in rows if any(label(c) for c in row if c is not None)
            }
    return sheets


def _with_saved_values(path: Path, sheets: dict[str, Sheet]) -> dict[str, Sheet]:
    """Each formula's value. In a column where none has one, they stay, to be refused if read."""
    formulas = [
        (title, number, at)
        for title, sheet in sheets.items()
        for number, row in sheet.items()
        for at, cell in enumerate(row)
        if (isinstance(cell, str) and cell.startswith("=")) or hasattr(cell, "ref")
    ]
    saved = _read(path, formulas=False) if formulas else {}
    values = {(t, n, at): saved[t][n][at] if n in saved[t] else None for t, n, at in formulas}
    computed = {(title, at) for (title, _, at), value in values.items() if value is not None}
    for (title, number, at), value in values.items():
        if (title, at) in computed:
            sheets[title][number][at] = value
    return sheets


def _head(sheet: Sheet) -> list[list[str]]:
    """The first rows as text, up to the last column that holds more than one stray cell."""
    rows = list(islice(sheet.values(), 200))
    filled = Counter(at for row in rows for at, cell in enumerate(row) if cell is not None)
    width = 1 + max((at for at, count in filled.items() if count > 1), default=0)
    while width in filled:
        width += 1
    return [[*map(label, row[:width]), *[""] * (width - len(row))] for row in rows]
