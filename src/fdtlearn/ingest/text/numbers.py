"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.traces import Array

MISSING = ["", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "NULL", "null", "None", "<NA>", "-", "."]
MISSING += ["#NULL!", "undefined"]  # From SPSS, and from JavaScript
_MISSING = {word.casefold() for word in MISSING}
_GROUPS = r"[+-]?[1-9]\d{0,2}(?:%s\d{3})+"
_SPACED = _GROUPS % "[ \u00a0\u202f'’]" + r"(?:[.,]\d*)?"


def _could_be_thousands(cell: str, mark: str) -> bool:
    return bool(re.fullmatch(_GROUPS % re.escape(mark), cell))


def _decimals_or_thousands(mark: str) -> str:
    return (
        f"`{mark}` could mark decimals or thousands. Save the file without thousands separators, "
        f"or put `decimal: '{mark}'` in study.yaml"
    )


def decimal_mark(cells: Iterable[str], separator: str) -> str:
    """The mark that a sample of number cells uses. `1,234` alone proves nothing."""
    written = [
        (cell, found[1])
        for cell in map(str.strip, cells)
        if (found := re.fullmatch(r"[+\-−]?[\d.,]*([.,])\d+(?:[eE][+-]?\d+)?", cell))
    ]
    certain = {mark for cell, mark in written if not _could_be_thousands(cell, mark)}
    if certain:
        return "," if "," in certain else "."
    # Spreadsheets separate by semicolons precisely where the comma is the decimal mark.
    return "," if separator == ";" and any(mark == "," for _, mark in written) else "."


def parse_number(cell: object, decimal: str = ".") -> float:
    """One cell's value, NaN if it is missing. The ValueError says what is wrong with it."""
    text = str(cell).strip().replace("−", "-")
    if text.casefold() in _MISSING:
        return np.nan
    if not isinstance(cell, str) and isinstance(cell, int | float | np.number):
        return float(cell)
    if text.casefold() in ("true", "false"):
        return float(text.casefold() == "true")
    if text.startswith("="):
        raise ValueError("a formula with no saved value. Open the workbook in Excel and save it")
    other = "," if decimal == "." else "."
    if re.fullmatch(_SPACED, text):
        text = re.sub(r"[^\d.,+-]", "", text)
    elif re.fullmatch(_GROUPS % re.escape(other) + re.escape(decimal) + r"\d*", text):
        text = text.replace(other, "")
    elif _could_be_thousands(text, other):
        raise ValueError(f"where {_decimals_or_thousands(other)}")
    try:
        return float(text.replace(",", ".").replace("_", "?"))
    except ValueError:
        raise ValueError(
            "which is not a number. Put a plain number there, or leave the cell empty"
        ) from None


def refuse_thousands(column: pd.Series, source: str, header: str, mark: str) -> None:
    """Whole numbers that turn from 971 to 1.019 have a thousands separator, read as a decimal."""
    values = column.to_numpy()
    if values.dtype.kind != "f" or (values[:1000][np.abs(values[:1000]) < 1] != 0).any():
        return
    is_whole = values == np.rint(values)
    at = np.flatnonzero((is_whole[1:] != is_whole[:-1]) & np.isfinite(np.diff(values)))
    small, whole = values[at + is_whole[at]], values[at + ~is_whole[at]]
    small, whole = small[np.abs(whole) >= 100], whole[np.abs(whole) >= 100]
    if len(small) and (np.abs(1000 * small - whole) < np.abs(small - whole)).mean() > 0.8:
        raise InputError(
            f"{source}, row {column.index[np.argmax(values == small[0])]}: column `{header}` holds "
            f"{small[0]:.3f} beside {whole[0]:g}, so {_decimals_or_thousands(mark)}."
        )


def holds_clock_times(column: pd.Series) -> bool:
    """Such times come out in seconds, whatever unit a header or a key gives."""
    return pd.api.types.is_timedelta64_dtype(column) or bool(re.search(r"\d:\d\d", _first(column)))


def _first(column: pd.Series) -> str:
    """Lazily, since each trial of a long table asks."""
    return next((text for cell in column if pd.notna(cell) and (text := str(cell).strip())), "")


def to_seconds(column: pd.Series, source: str, header: str, decimal: str = ".") -> Array:
    """As `to_numbers`, but a column of dates with times, or of times of day, counts too."""
    given, first = column.dropna(), _first(column)
    if not re.search(r"\d:\d\d", first):
        return to_numbers(column, source, header, decimal)
    text = given.astype(str).str.strip().str.replace(",", ".")
    text = text[text != ""]
    if re.match(r"\d{4}-\d\d-\d\d", first):
        moments = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
        spans = moments - pd.Timestamp(0, tz="UTC")
    else:
        spans = pd.to_timedelta(text.where(text.str.contains(":")), errors="coerce")
    if spans.isna().any():
        row = spans.isna().idxmax()
        raise InputError(
            f"{source}, row {row}: column `{header}` holds {text[row][:60]!r}. Write times in "
            "seconds, or all as 14:30:05.25, or all as 2024-05-03 14:30:05.25."
        )
    return spans.dt.total_seconds().reindex(column.index).to_numpy(float, na_value=np.nan)


def to_numbers(column: pd.Series, source: str, header: str, decimal: str = ".") -> Array:
    """A column whose index holds its row numbers, as float64; durations become seconds."""
    if pd.api.types.is_timedelta64_dtype(column):
        return column.dt.total_seconds().to_numpy(float, na_value=np.nan)
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_complex_dtype(column):
        return column.to_numpy(float, na_value=np.nan)
    codes, cells = pd.factorize(column)
    values = np.full(len(cells) + 1, np.nan)  # the last stands for code -1, a missing cell
    for code, cell in enumerate(cells):
        try:
            values[code] = parse_number(cell, decimal)
        except ValueError as fault:
            row = column.index[np.argmax(codes == code)]
            raise InputError(
                f"{source}, row {row}: column `{header}` holds {str(cell)[:60]!r}, {fault}."
            ) from None
    return values[codes]
