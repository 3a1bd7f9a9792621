"""JSON, as one value or several end to end, as in JSON Lines and JATOS. Records are a table."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.ingest.cautions import ReadingCaution
from fdtlearn.ingest.formats.table import MAX_COLUMNS, Table, frame_table
from fdtlearn.ingest.formats.tree import MAX_SAMPLES
from fdtlearn.ingest.text.names import name_in, plain

JSON = (".json", ".jsonl", ".ndjson")
MAX_BYTES = 2**28
RESULT = "result"
_SPACE = re.compile(r"[\s,]*")


def is_json(path: Path) -> bool:
    """JATOS names its export .txt."""
    if path.suffix.lower() != ".txt":
        return path.suffix.lower() in JSON
    with path.open("rb") as file:
        return bool(re.match(rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"', file.read(200)))


def load(path: Path, encoding: str) -> list[Any]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{path} is over {MAX_BYTES >> 20} MB, the limit for JSON. Save it as CSV."
        )
    content, decoder, values, at = path.read_bytes(), json.JSONDecoder(), [], 0
    text = content.decode(json.detect_encoding(content) if encoding == "utf-8-sig" else encoding)
    while (gap := _SPACE.match(text, at)) and gap.end() < len(text):
        value, at = decoder.raw_decode(text, gap.end())
        values.append(value)
    return values


def are_records(value: Any) -> bool:
    """Null may stand in place of one."""
    return isinstance(value, list) and set(map(type, value)) - {type(None)} == {dict}


def results_table(values: list[Any], source: str) -> Table | None:
    """Of a file's values, if each is a record or a list of them."""
    if len(values) > 1 and are_records(values):
        return records_table(values, source)
    results = [[value] if isinstance(value, dict) else value for value in values if value]
    if not any(map(are_records, values)) or not all(map(are_records, results)):
        return None
    if len(results) == 1:
        return records_table(results[0], source)
    is_taken = any(RESULT in (record or {}) for each in results for record in each)
    added = f"{RESULT}_number" if is_taken else RESULT
    numbered = [{added: n} | (r or {}) for n, each in enumerate(results, 1) for r in each]
    frame = _frame(numbered, source)
    own = frame.astype(str).where(frame.notna()).groupby(frame[added])
    tells_apart = (own.nunique().max() == 1) & (own.first().nunique() > 1)
    caution = (
        f"{Path(source).name} holds {len(results)} results, and only the added column `{added}` "
        "tells them apart. If each is a person, make that the subject's column."
    )
    is_told = tells_apart.drop(added, errors="ignore").any()
    cautions = {} if is_told else {ReadingCaution.SEVERAL_RESULTS: caution}
    return replace(frame_table(frame, source, 1), cautions=cautions)


def records_table(records: list[Any], source: str) -> Table:
    return frame_table(_frame(records, source), source, 1)


def open_json(path: Path, encoding: str, expected: Collection[str]) -> Table:
    """As a tidy table, which may be an object of columns, or have its records within others."""
    values = load(path, encoding)
    is_nested = _is_nested(values, expected)
    if len(values) == 1 and isinstance(values[0], dict) and not is_nested:
        return frame_table(pd.DataFrame(values[0], dtype=object), str(path), 1)
    records = [list(_inner(value)) for value in values] if is_nested else values
    if table := results_table(records, str(path)):
        return table
    raise InputError(f"{path} holds no list of records, so it is no table. Name it in `file:`.")


def _is_nested(values: list[Any], expected: Collection[str]) -> bool:
    """The rows are the records within others, unless those others hold more of the data."""
    outer = [each for value in values for each in _listed(value) if isinstance(each, dict) and each]
    if not outer or sum(map(are_records, outer[0].values())) != 1:
        return False
    lists = (each for parent in outer for each in parent.values() if are_records(each))
    inner = [record for records in lists for record in records if record]
    names = set(map(plain, expected))

    def cells(records: list[dict[str, Any]]) -> int:
        keys = Counter(key for record in records for key in record)
        return sum(count for key, count in keys.items() if name_in(key) in names)

    return cells(inner) >= cells(outer)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _inner(value: Any) -> Iterator[dict[str, Any]]:
    """The records within each, with what their parent says of them all."""
    for parent in filter(None, _listed(value)):
        shared = {key: each for key, each in parent.items() if not isinstance(each, list)}
        for records in filter(are_records, parent.values()):
            yield from (shared | record for record in records if record)


def _frame(records: list[Any], source: str) -> pd.DataFrame:
    rows = [dict(_fields(record or {}, "")) for record in records]
    names = dict.fromkeys(name for row in rows for name in row)
    if len(names) > MAX_COLUMNS or len(names) * len(rows) > MAX_SAMPLES:
        raise InputError(
            f"{source} has {len(rows):,} records with {len(names):,} different keys, and the "
            f"limit is {MAX_SAMPLES:,} cells. Give every record the same keys, or save it in parts."
        )
    return pd.DataFrame(rows, columns=list(names), dtype=object)


def _fields(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
