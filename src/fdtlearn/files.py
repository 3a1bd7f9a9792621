"""Writing files whole or not at all, and tables that are safe to open in a spreadsheet."""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

STUDY_FILE, PLAN_FILE = "study.yaml", "plan.json"
PARTIAL_PREFIX = ".fdtlearn-partial-"

# Leading apostrophes count too, so that removing one on reading is never ambiguous.
_FORMULA = re.compile(r"['\s]*[=+\-@\t\r]")
_NEEDS_QUOTES = re.compile(r'[\t\r\n"]')


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


@contextmanager
def atomic_path(path: Path | str) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which replaces `path` if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL_PREFIX}{os.urandom(4).hex()}{path.suffix}")
    try:
        yield partial
        # A network file system may report a full disk only now.
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(text: str, path: Path | str) -> None:
    with atomic_path(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_json(value: object, path: Path | str) -> None:
    write_text(json.dumps(value, indent=1) + "\n", path)


def read_json(path: Path | str) -> Any:
    return json.loads(Path(path).read_bytes())


def protect_label(label: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{label}" if _FORMULA.match(label) else label


def restore_label(cell: str) -> str:
    """Undo `protect_label`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def write_tsv(table: "pd.DataFrame", path: Path | str) -> None:
    """Write every digit of each number, `true` or `false`, and nothing for a missing value."""
    rows = zip(*(_cells(column) for _, column in table.items()), strict=True)
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        file.writelines("\t".join(row) + "\n" for row in chain([map(_cell, table.columns)], rows))


def read_tsv(path: Path | str, text: Collection[str] = ()) -> "pd.DataFrame":
    """Read what `write_tsv` wrote. Columns named in `text` stay text: `001`, `NA`, or empty."""
    import pyarrow as pa
    from pyarrow import csv

    table = csv.read_csv(
        path,
        parse_options=csv.ParseOptions(delimiter="\t", newlines_in_values=True),
        convert_options=csv.ConvertOptions(
            column_types=dict.fromkeys(text, pa.string()), null_values=[""]
        ),
    ).to_pandas()
    labels = {name: table[name].map(restore_label).astype(str) for name in table if name in text}
    return table.assign(**labels)


def _cells(column: "pd.Series") -> Iterator[str]:
    values = column.astype(object).where(column.notna(), "").tolist()
    return map(str if column.dtype == float else lru_cache(None, typed=True)(_cell), values)


def _cell(value: object) -> str:
    if isinstance(value, str):
        # The csv module leaves a lone carriage return unquoted before Python 3.13.
        label = protect_label(value)
        return '"' + label.replace('"', '""') + '"' if _NEEDS_QUOTES.search(label) else label
    return str(value).lower()
