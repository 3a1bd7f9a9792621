"""What every table gives, whatever its format, and the rows that are no data in any of them."""

import json
import re
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.ingest.cautions import Cautions
from fdtlearn.ingest.text.names import (
    coded_labels,
    label,
    listing,
    matches,
    name_in,
    split_unit,
    word,
)

LABELS = ("subject", "group", "condition", "trial", "animal")
ROWS_PER_PIECE = 200_000
EMPTY_ROWS = "empty rows or comments"
NOT_KEPT = "rows that `keep` does not name"
MAX_COLUMNS, MAX_ROWS = 100_000, 250_000_000
_PYTHON = re.compile(r"np\.\w+\(([-+.\de]+)\)|\b(?:None|nan|True|False)\b|'")
SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum|mean|average", re.IGNORECASE)

Positions = Collection[int]


@dataclass(frozen=True)
class TableHints:
    """How to read a table. Its header holds some of the `expected` names, below any title."""

    expected: Collection[str] = ()
    encoding: str = "utf-8-sig"
    decimal: str | None = None
    keep: Mapping[str, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    """`pieces(text, numbers)` yields those columns, keyed by position and indexed by row number.

    Rows are numbered as an editor or spreadsheet shows them. Once the pieces are read, `omitted`
    counts the rows that they leave out, by cause.
    """

    source: str
    headers: list[str]
    pieces: Callable[[Positions, Positions], Iterator[pd.DataFrame]]
    decimal: str = "."
    omitted: Counter[str] = field(default_factory=Counter)
    cautions: Cautions = field(default_factory=dict)
    likely_rows: float = 0  # Judged from its start, where that is all that has been read
    listed: Positions = ()  # The columns that may have a list in each cell

    def keeping(self, keep: Mapping[str, Sequence[str]]) -> "Table":
        """Only the rows with one of the values in each of these columns that it has."""
        wanted = {
            at: names for column, names in keep.items() for at in matches(column, self.headers)
        }

        def pieces(text: Positions, numbers: Positions) -> Iterator[pd.DataFrame]:
            seen: dict[str, None] = {}
            kept = dropped = 0
            for piece in self.pieces({*text, *wanted}, set(numbers) - set(wanted)):
                is_kept = np.ones(len(piece), bool)
                for at, names in wanted.items():
                    codes, labels = coded_labels(piece[at])
                    seen |= dict.fromkeys(labels)
                    is_kept &= np.isin(list(map(word, labels)), list(map(word, names)))[codes]
                kept, dropped = kept + is_kept.sum(), dropped + (~is_kept).sum()
                yield from [piece.loc[is_kept, sorted({*text, *numbers})]] * bool(is_kept.any())
            self.omitted[NOT_KEPT] = int(dropped)
            if not kept:
                raise InputError(
                    f"{self.source}: no row has what `keep` asks for. Its columns hold "
                    f"{listing(filter(None, seen))}."
                )

        return replace(self, pieces=pieces) if wanted else self

    def require(self, keep: Collection[str]) -> None:
        for column in (column for column in keep if not matches(column, self.headers)):
            raise InputError(
                f"{self.source} has no column `{column}`, which `keep` names; it has "
                f"{listing(self.headers)}."
            )

    def data(self, text: Positions, numbers: Positions) -> Iterator[pd.DataFrame]:
        """The pieces without a last row of totals, or the headers that joined files keep."""
        repeated = 0
        for piece in self.pieces(text, numbers):
            is_header = self._repeats_header(piece)
            repeated += int(is_header.sum())
            self.omitted["repeated headers"] = repeated
            piece = piece[~is_header] if is_header.any() else piece
            while len(piece) > 2 and _ends_in_summary(piece):
                piece, self.omitted["rows of totals"] = piece.iloc[:-1], 1
            yield piece

    def _repeats_header(self, piece: pd.DataFrame) -> np.ndarray:
        words = [at for at in piece if not pd.api.types.is_numeric_dtype(piece[at])]
        if set(words) & set(self.listed):
            return np.zeros(len(piece), bool)
        names = {header for header in self.headers if header and not header.isdigit()}
        names |= {split_unit(name)[0] for name in names}
        are_words = bool(words) and all(at in words for at in piece if self.headers[at])
        is_header = np.full(len(piece), are_words)
        for at in words:
            if is_header.any() and self.headers[at]:
                is_header &= piece[at].isin(names).to_numpy()
        for row, *cells in piece.loc[is_header, words].itertuples(name=None):
            own = [self.headers[at] for at in words]
            if any(h and name_in(cell) != name_in(h) for cell, h in zip(cells, own, strict=True)):
                raise InputError(
                    f"{self.source}, row {row}: this is a second header, with {listing(cells)} "
                    f"where the first has {listing(own)}. Put the columns in one order before "
                    "joining files, or list the files in a sample sheet."
                )
        return is_header


def _ends_in_summary(piece: pd.DataFrame) -> bool:
    """A word such as Total in the last row alone."""
    cells = ((at, piece[at].iloc[-1]) for at in piece.columns[:5])
    words = ((at, c) for at, c in cells if isinstance(c, str) and SUMMARY.fullmatch(c.strip()))
    return any(piece[at].eq(cell).sum() == 1 for at, cell in words)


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


def frame_table(frame: pd.DataFrame, source: str, first_row: int = 0, decimal: str = ".") -> Table:
    def pieces(text: Positions, numbers: Positions) -> Iterator[pd.DataFrame]:
        used = sorted({*text, *numbers})
        for start in range(0, len(frame), ROWS_PER_PIECE):
            piece = frame.iloc[start : start + ROWS_PER_PIECE, used].set_axis(used, axis=1)
            yield numbered(piece, first_row + start)

    words = (at for at, kind in enumerate(frame.dtypes) if kind == np.dtype(object))
    listed = [at for at in words if list in set(map(type, frame.iloc[:ROWS_PER_PIECE, at]))]
    return Table(source, [label(str(n)) for n in frame.columns], pieces, decimal, listed=listed)


def lists_in(cells: pd.Series) -> list[Any] | None:
    """Each cell's list, as JSON and Parquet hold them and PsychoPy writes them."""
    first = cells.dtype.kind == "O" and next(filter(label, cells.dropna()), "")
    if not (isinstance(first, list | np.ndarray) or str(first).startswith("[")):
        return None
    lists = []
    for cell in cells:
        if isinstance(cell, str):
            try:
                cell = json.loads(_PYTHON.sub(_as_json, cell))
            except ValueError:
                return None
        items = cell.tolist() if isinstance(cell, np.ndarray) else cell
        lists.append(items if isinstance(items, list) else [])
    return lists


def _as_json(found: re.Match[str]) -> str:
    return found[1] or {"None": "null", "nan": "NaN", "'": '"'}.get(found[0], found[0].lower())


def empty(path: Path) -> InputError:
    return InputError(f"{path} is empty. It needs a header row, then one row per sample.")


def numbered(piece: pd.DataFrame, first_row: int) -> pd.DataFrame:
    return piece.set_axis(pd.RangeIndex(first_row, first_row + len(piece)))
