"""Find a table's header below any title, and where its data start."""

import re
from collections import Counter
from itertools import filterfalse

from fdtlearn.ingest.text.names import name_in
from fdtlearn.ingest.text.numbers import MISSING, parse_number
from fdtlearn.ingest.text.values import time_unit_named

_MOST_SUBHEADERS = 12
_DIGITS = re.compile(r"[-+.]*\d[-+.,;\de]*")


def is_number(cell: str) -> bool:
    try:
        parse_number(cell.replace(",", "."))
    except ValueError:
        return False
    return True


def width_of(cells: list[str]) -> int:
    return max((n + 1 for n, cell in enumerate(cells) if cell), default=0)


def with_lists(rows: list[list[str]]) -> set[int]:
    return {at for row in rows for at, cell in enumerate(row) if cell[:1] + cell[-1:] == "[]"}


def has_row_names(rows: list[list[str]], names: list[str], are_quoted: bool) -> bool:
    """R writes a number before each row, and no name above them."""
    are_numbered = all(len(row) == len(names) + 1 and row[0].isdigit() for row in rows)
    if not (are_numbered and any(row[-1] for row in rows)):
        return False
    counts = [row[0] for row in rows] == [str(n + 1) for n in range(len(rows))]
    # Unquoted, they could be the first named column, if that is a counter and the next is not.
    is_counter = time_unit_named(names[0]) == "step" or name_in(names[0]) in ("time", "t", "n")
    second = [parse_number(row[1]) for row in rows if is_number(row[1]) and "," not in row[1]]
    return are_quoted or (
        counts and (not is_counter or (len(second) > 2 and second == sorted(set(second))))
    )


def find_header(rows: list[list[str]], names: set[str]) -> tuple[tuple[int, int], int, list[str]]:
    """How well the rows read as a table, how many precede the data, and the column names."""
    usual = Counter(width_of(row) for row in rows if any(row)).most_common(1)
    width = usual[0][0] if usual else 0
    # Spelling every number as a name would take longer than reading a short file.
    has_digits = any(map(_DIGITS.fullmatch, names))
    words = (row if has_digits else filterfalse(_DIGITS.fullmatch, row) for row in rows[:200])
    hits = [len(names.intersection(map(name_in, row))) for row in words]
    if any(hits):
        best = max(range(len(hits)), key=lambda n: (hits[n], width_of(rows[n]) >= width))
        return (hits[best], width), *_with_units(rows, best)
    start = next((n for n, row in enumerate(rows) if any(row) and width_of(row) >= width), 0)
    while start + 1 < len(rows) and (not any(rows[start]) or rows[start][0].startswith("#")):
        # The last comment names the columns, if it has a word for each.
        fits = width_of(rows[start]) - (rows[start][:1] == ["#"]) == width
        if fits and any(rows[start + 1]) and not rows[start + 1][0].startswith("#"):
            break
        start += 1
    numeric = sum(any(row) and all(map(is_number, row)) for row in rows[start : start + 20])
    if numeric and all(map(is_number, rows[start])):
        return (0, width), start, [str(n + 1) for n in range(max(map(len, rows[start:])))]
    return (0, width if numeric else min(width, 2)), *_with_units(rows or [[]], start)


def _with_units(rows: list[list[str]], header: int) -> tuple[int, list[str]]:
    """Where the data start, and the column names. A row of units below the names joins them."""
    padded: list[list[str]] = [*rows[header : header + 3], [], []]
    names, units, values = padded[:3]
    filled = {at: unit.strip("()[] ") for at, unit in enumerate(units) if unit}
    over_numbers = all(at < len(values) and is_number(values[at]) for at in filled)
    are_words = not any(is_number(unit) and unit not in MISSING for unit in filled.values())
    if not (over_numbers and are_words and any(map(time_unit_named, filled.values()))):
        return header + 1, names
    return header + 2, [f"{n} ({filled[at]})" if at in filled else n for at, n in enumerate(names)]


def below_subheaders(rows: list[list[str]], start: int, names: list[str]) -> tuple[int, list[str]]:
    """Rows of words between the names and the numbers belong to the header.

    Where the names repeat, as DeepLabCut's do, those rows tell the columns apart.
    """

    def is_words(row: list[str]) -> bool:
        return len(row) > 1 and (row[0].endswith("=") or not any(map(is_number, row)))

    end = start
    while end < min(len(rows), start + _MOST_SUBHEADERS) and is_words(rows[end]):
        end += 1
    if end == len(rows) or is_words(rows[end]):
        return start, names
    if end > start and len(set(names)) < len(names):
        telling = [row for row in [names, *rows[start:end]] if len(set(row[1:])) > 1]
        names = [" ".join(parts) for parts in zip(*telling, strict=False)] or names
    return end, names
