"""Read the sample sheet: one row per recording."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fdtlearn.errors import InputError
from fdtlearn.files import restore_label
from fdtlearn.ingest.formats import require_known_format
from fdtlearn.ingest.formats.sidecars import suite2p_verdicts
from fdtlearn.ingest.formats.table import LABELS, SUMMARY, TableHints
from fdtlearn.ingest.formats.tables import TEXT, open_table
from fdtlearn.ingest.formats.tree import Source
from fdtlearn.ingest.study.conflicts import CLOCK_PREFIXES, row_faults
from fdtlearn.ingest.study.schema import RecordingKeys, StudyFile, WithoutStimulus
from fdtlearn.ingest.study.sidecar_keys import Supplied, for_row
from fdtlearn.ingest.text.faults import Faults
from fdtlearn.ingest.text.names import (
    label,
    listing,
    matches,
    name_in,
    nearest,
    plain,
    split_unit,
    suggestion,
)
from fdtlearn.ingest.text.numbers import MISSING
from fdtlearn.ingest.text.values import axes_of

MAX_ROWS = 100_000
KEYS = tuple(RecordingKeys.model_fields)
_TIMES = ("start", "stop", "step", "margin", "speed_margin", "envelope", "tau", "stimulus_onset")
_RATES = ("rate", "stimulus_rate", "response_rate", "waveform_rate", "frequency")
_NUMBERS = (*_TIMES, *_RATES, "sigma", "diffusion", "amplitude", "speed", "speed_limit")
MAY_BE_FILES = (*(key for key in KEYS if key.endswith("_column")), "reward", "forced")
_OWN_FILES = ("observed", "waveform")


@dataclass(frozen=True)
class SheetRow:
    place: str
    recording: RecordingKeys
    files: dict[str, Path]  # by role, or by the key that names a further file
    covariates: dict[str, str] = field(default_factory=dict)  # those that are the sheet's columns
    supplied: Supplied = field(default_factory=Supplied)
    held: Source | None = None  # In memory, in place of the files


def read_sheet(path: Path, options: StudyFile, faults: Faults) -> tuple[list[dict], list[str]]:
    """Each row's filled cells by key, with its `place`; and the columns that were not used."""
    # `encoding` is for what a rig wrote. The sheet has it only if it is not UTF-8.
    is_utf8 = path.suffix.lower() in TEXT and "\ufffd" not in path.read_text("utf-8", "replace")
    encoding = "utf-8-sig" if is_utf8 and b"\0" not in path.read_bytes() else options.encoding
    table = open_table(path, TableHints(KEYS, encoding, options.decimal), of_numbers=False)
    columns, unused = _match_columns(table.headers, str(path), faults, options.covariates)
    described = {at: name for name in options.covariates for at in matches(name, table.headers)}
    if not columns:
        raise InputError(
            f"{path} has none of a sample sheet's columns, such as `subject`, `condition` and "
            f"`file`; it has {listing(table.headers)}. Add a header row."
        )
    rows: list[dict] = []
    for piece in table.pieces({*columns, *described}, ()):
        for number, *cells in piece.itertuples(name=None):
            texts = dict(zip(piece.columns, map(label, cells), strict=True))
            given = {
                key: _value(text, key, table.headers[at], table.decimal)
                for at, key in columns.items()
                if (text := restore_label(texts[at])) and (text not in MISSING or key in LABELS)
            }
            is_header = len(given) > 1 and all(plain(v) == key for key, v in given.items())
            is_total = SUMMARY.fullmatch(given.get("subject", "")) and not any(
                "file" in k for k in given
            )
            if given and not is_header and not (is_total and "response" not in given):
                own = {name: texts[at] for at, name in described.items()}
                rows.append(given | {"place": f"{path}, row {number}", "covariates": own})
        if len(rows) > MAX_ROWS:
            raise InputError(
                f"{path} has over {MAX_ROWS:,} rows, the limit for a sample sheet. If it holds "
                "the samples themselves, name it under `table`."
            )
    if not rows:
        raise InputError(f"{path} has a header but no rows. Add one row per recording.")
    _refuse_blank_labels(rows, options.shared, faults)
    return rows, unused


def _match_columns(
    headers: list[str], place: str, faults: Faults, covariates: list[str]
) -> tuple[dict[int, str], list[str]]:
    columns: dict[int, str] = {}
    unused = []
    words = {word for key in KEYS for word in key.split("_")} - {"type", "unit", "other"}
    for at, header in enumerate(headers):
        key = name_in(header)
        if key in columns.values():
            faults.add(place, f"two columns are named `{key}`. Rename or remove one.")
        elif key in KEYS:
            columns[at] = key
        elif key in StudyFile.model_fields:
            faults.add(place, f"`{header}` holds for a whole study, so move it to study.yaml.")
        elif not key or re.match("note|comment|remark", key) or matches(key, covariates):
            continue
        elif (meant := nearest(key, KEYS, 0.8)) or words & set(key.split("_")):
            faults.add(
                place,
                f"the column `{header}` is not a known key.{suggestion(key, KEYS)} If it is only "
                "a remark, start its name with `note`.",
            )
            if meant and meant not in map(plain, headers):
                columns[at] = meant  # so that its rows are checked too
        else:
            unused.append(header)
    return columns, unused


def _value(text: str, key: str, header: str, decimal: str) -> str:
    """A cell as study.yaml would have it: with a decimal point, and its header's unit."""
    if key in _NUMBERS and decimal == "," and "." not in text:
        text = text.replace(",", ".")
    if key in _TIMES + _RATES and text[-1].isdigit():
        text = f"{text} {split_unit(header)[1]}".strip()
    if key == "exclude" and (unit := split_unit(header)[1]) and "s" not in text:
        text = re.sub(r"\d(?![\d.]|,\d)", rf"\g<0>{unit.replace(chr(92), '')}", text)
    return text


def _refuse_blank_labels(rows: list[dict], shared: dict[str, Any], faults: Faults) -> None:
    """Merged cells leave a label on the first row only."""
    for key in ("subject", "group", "condition"):
        if key in shared or not any(key in row for row in rows):
            continue
        for row in rows:
            given = shared | row
            fans_out = key == "subject" and "*" in given.get("response", "")
            if key not in given and f"{key}_column" not in given and not fans_out:
                faults.add(
                    row["place"],
                    f"`{key}` is empty, though other rows fill it. Repeat the label on every row.",
                )


def build_rows(
    cells: list[dict], options: StudyFile, folder: Path, faults: Faults
) -> list[SheetRow]:
    """The rows that are sound, each with the values that study.yaml shares."""
    rows = []
    for given in cells:
        place, covariates = given.pop("place"), given.pop("covariates", {})
        recording = recording_keys(given, options, place, faults)
        problems = list(row_faults(recording, options))
        for problem in problems:
            faults.add(place, problem)
        files: dict[str, Path] = {}
        for role in ("stimulus", "response"):
            with faults.at(place):
                name = getattr(recording, f"{role}_file") or recording.file
                if not name:
                    raise InputError(f"no file is named. Give `file`, or `{role}_file`.")
                files[role] = require_known_format(find_file(name, folder))
        if len(files) == 2 and not problems:
            with faults.at(place):
                files |= _further_files(recording, folder)
                if verdicts := suite2p_verdicts(files["response"]):
                    files["iscell"] = verdicts
                supplied = for_row(recording, files)
                recording = recording.model_copy(update=supplied.keys)
                for each in _one_for_each_axis(recording):
                    rows.append(SheetRow(place, each, files, covariates, supplied))
    return rows


def recording_keys(given: dict, options: StudyFile, place: str, faults: Faults) -> RecordingKeys:
    row = faults.validate(RecordingKeys, _override(options.shared, given), place)
    if row.stimulus or not (row.has_answers and (row.observed or row.reward)):
        return row
    file = row.observed_file or row.response_file or row.stimulus_file
    keys = {key: getattr(row, key) for key in row.model_fields_set}
    keys |= {"stimulus": row.observed or row.reward, "stimulus_file": file}
    return WithoutStimulus.model_construct(**keys)


def _further_files(row: RecordingKeys, folder: Path) -> dict[str, Path]:
    """Further signals, and label columns that lie in a file of their own, as Kilosort's do."""
    names = {key: getattr(row, key) or "" for key in MAY_BE_FILES}
    names = {key: name for key, name in names.items() if name.lower().endswith(".npy")}
    names |= {key: name for key in _OWN_FILES if (name := getattr(row, f"{key}_file"))}
    return {key: require_known_format(find_file(name, folder)) for key, name in names.items()}


def _one_for_each_axis(row: RecordingKeys) -> list[RecordingKeys]:
    """The x and y of one hand are further trials of one subject."""
    keys = [key for key in ("stimulus", "response", "observed") if getattr(row, key)]
    axes = [axes_of(getattr(row, key)) for key in keys]
    if len(set(map(len, axes))) > 1:
        raise InputError(f"{listing(keys)} must name as many axes each, as in `[x, y]`.")
    rows = [dict(zip(keys, names, strict=True)) for names in zip(*axes, strict=True)]
    if row.trial is not None and len(rows) > 1:
        rows = [each | {"trial": f"{row.trial} {each['response']}"} for each in rows]
    return [row.model_copy(update=each) for each in rows]


def _override(shared: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """A row's time vector replaces a shared rate, and the other way round."""
    replaced = {
        prefix + other
        for prefix in CLOCK_PREFIXES
        for one, other in (("time", "rate"), ("rate", "time"))
        if prefix + one in given
    }
    return {key: value for key, value in shared.items() if key not in replaced} | given


def path_of(name: str, folder: Path) -> Path:
    return folder / name.replace("\\", "/")


def find_file(name: str, folder: Path) -> Path:
    path = path_of(name, folder)
    try:
        if path.is_file():
            return path
        neighbours = [file.name for file in path.parent.iterdir()] if path.parent.is_dir() else []
    except (OSError, ValueError) as fault:
        raise InputError(f"{name[:100]!r} cannot be opened: {fault}.") from None
    close = nearest(path.name, set(neighbours[:2000]) - {path.name}, 0.85)
    hint = f"Did you mean `{close}`?" if close else "Paths start from the study's folder."
    raise InputError(f"the file {path} does not exist. {hint}")
