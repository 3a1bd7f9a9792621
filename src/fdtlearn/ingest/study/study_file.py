"""Read and write study.yaml."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import MarkedYAMLError

from fdtlearn.errors import InputError
from fdtlearn.files import STUDY_FILE, atomic_path, write_tsv
from fdtlearn.ingest.formats.table import reading
from fdtlearn.ingest.study.layout import COLUMNS
from fdtlearn.ingest.study.schema import (
    FORMAT_VERSION,
    SHEET_FILE,
    RecordingKeys,
    StudyFile,
    Treatment,
)
from fdtlearn.ingest.text.faults import Faults
from fdtlearn.ingest.text.names import listing, plain, suggestion

MAX_BYTES = 1_000_000
_UNSET = ("", "~", "null")


def read_study_file(path: Path, faults: Faults, overrides: dict[str, str]) -> StudyFile:
    """The keys that are sound; the others are added to `faults`."""
    content: dict[str, Any] = _tidy_keys(_load(path), path) | overrides
    for block in ("settings", "columns"):
        if isinstance(content.get(block), dict):
            content[block] = _tidy_keys(content[block], path)
    if "license" in content:
        content["licence"] = content.pop("license")
    options = faults.validate(StudyFile, content, str(path))
    for column in options.columns.keys() - set(COLUMNS):
        faults.add(
            str(path),
            f"`columns` names `{column}`, which is not one of {listing(COLUMNS)}. Write "
            f"`our name: your name`.{suggestion(column, COLUMNS)}",
        )
    for_sheets = {"samples", *RecordingKeys.model_fields} - set(Treatment.model_fields)
    if options.table and (misplaced := sorted(options.model_fields_set & for_sheets)):
        faults.add(
            str(path),
            f"{listing(misplaced)} cannot go with `table`. Remove them; `columns: {{response: "
            "your_name}` says which column of a tidy table is which.",
        )
    if options.columns and not options.table:
        faults.add(str(path), "`columns` renames the columns of a `table`, but none is named.")
    return options


def write_study(
    folder: Path,
    options: Mapping[str, Any],
    samples: pd.DataFrame | None = None,
    comment: str = "",
) -> Path:
    """Write study.yaml, with `comment` above its keys, and the sample sheet if there is one."""
    content = CommentedMap(format_version=FORMAT_VERSION)
    if samples is not None:
        write_tsv(samples, folder / SHEET_FILE)
        content["samples"] = SHEET_FILE
    content.update(options)
    if comment:
        content.yaml_set_start_comment(comment)
    yaml = YAML()
    yaml.width = 100
    with atomic_path(folder / STUDY_FILE) as partial:
        yaml.dump(content, partial)
    return folder / STUDY_FILE


def _load(path: Path) -> dict[Any, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over 1 MB. Keep data in files of its own, and name those.")
    with reading(path, "YAML"):
        try:
            # The base loader builds no objects, and leaves `010` and `no` as text.
            content = YAML(typ="base").load(path.read_text("utf-8-sig"))
        except MarkedYAMLError as fault:
            raise InputError(
                f"{path}, line {fault.problem_mark.line + 1}: {str(fault.problem)[:200]}. Write "
                "each key once, as `key: value`, indent with spaces, and put quotes round a value "
                "that holds `*`, `:` or brackets."
            ) from None
    if not isinstance(content, dict):
        raise InputError(
            f"{path} holds no `key: value` lines. It needs at least `table: FILE` or `samples: "
            "FILE`; `fdtlearn init FOLDER` drafts one."
        )
    return content


def _tidy_keys(content: dict[Any, Any], path: Path) -> dict[str, Any]:
    tidied: dict[str, Any] = {}
    for key, value in content.items():
        if plain(str(key)) in tidied:
            raise InputError(f"{path}: `{key}` is given twice. Keep one.")
        if value not in _UNSET:
            tidied[plain(str(key))] = value
    return tidied
