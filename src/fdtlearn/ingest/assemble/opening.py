"""Open a study: a tidy table, a study folder or a study.yaml."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from fdtlearn.errors import InputError
from fdtlearn.files import PLAN_FILE, STUDY_FILE, is_yaml
from fdtlearn.ingest.assemble.entries import list_entries
from fdtlearn.ingest.assemble.library import Library
from fdtlearn.ingest.cautions import Cautions, ReadingCaution
from fdtlearn.ingest.formats.table import Table
from fdtlearn.ingest.formats.tables import open_table
from fdtlearn.ingest.signals.series import CLOCK_NAMES
from fdtlearn.ingest.study.conflicts import idle_keys
from fdtlearn.ingest.study.layout import find_layout, headers_sought
from fdtlearn.ingest.study.schema import USUAL_SHEETS, Presentation, RecordingKeys, StudyFile
from fdtlearn.ingest.study.sheet import SheetRow, build_rows, find_file, read_sheet
from fdtlearn.ingest.study.sidecar_keys import for_table
from fdtlearn.ingest.study.study_file import read_study_file
from fdtlearn.ingest.text.faults import Faults
from fdtlearn.ingest.text.names import listing, matches
from fdtlearn.settings import Settings
from fdtlearn.task_logs import log_files


@dataclass(frozen=True)
class OpenedStudy:
    """Either a tidy `table`, or `rows` of recordings.

    `input_files` are absolute, and are all the files whose content matters.
    """

    name: str
    options: StudyFile
    presentation: Presentation
    input_files: list[Path]
    table: Path | None = None
    rows: list[SheetRow] = field(default_factory=list)
    cautions: Cautions = field(default_factory=dict)
    logs: list[Path] = field(default_factory=list)  # Of the task's page, beside a plan

    @property
    def settings(self) -> Settings:
        return self.options.settings


def open_tidy(path: Path, options: StudyFile) -> Table:
    return open_table(path, options.table_hints(list(headers_sought(options).values())))


def open_study(path: Any, overrides: Mapping[str, Any] | None = None) -> OpenedStudy:
    """Check the keys, the sheet and that every file exists; one InputError lists the faults.

    A sound study's recordings are not opened, so this is cheap however large they are.
    `overrides` are keys from the command line, which replace those of study.yaml.
    """
    path = Path(path).absolute()
    if path.is_dir():
        if not (path / STUDY_FILE).is_file():
            raise InputError(f"{path} has no {STUDY_FILE}. Draft one with `fdtlearn init FOLDER`.")
        path /= STUDY_FILE
    if not path.is_file():
        raise InputError(f"{path} does not exist. Give a tidy table or a study folder.")
    faults, overrides = Faults(), dict(overrides or {})
    if not is_yaml(path):
        options = faults.validate(StudyFile, overrides, "The command line")
        faults.raise_any()
        return _table_study(path.stem, options, path, [path])
    options = read_study_file(path, faults, overrides)
    name = path.resolve().parent.name
    study, logs = None, log_files(path.parent)
    with faults.at(""):
        if options.table:
            table = find_file(options.table, path.parent)
            study = _table_study(name, options, table, [path, table])
        elif logs:
            study = OpenedStudy(
                name, options, presentation_of(name, options, options, False), [path]
            )
        else:
            study = _sheet_study(name, options, path, faults)
    faults.raise_any()
    assert study
    played = [path.with_name(PLAN_FILE), *logs] if logs else []
    return replace(study, input_files=study.input_files + played, logs=logs)


def check_signals(study: OpenedStudy) -> None:
    """Open each recording and look up every name that the study uses, reading little else."""
    faults = Faults()
    list_entries(study.rows, study.name, study.options, faults)
    faults.raise_any()


def unused_columns(study: OpenedStudy) -> list[str]:
    """Those that no key names: of the tidy table, or else of the first response's table."""
    options = study.options
    if study.table:
        return find_layout(open_tidy(study.table, options), options).unused
    if not study.rows:
        return []
    with closing(Library([], options)) as library, library.sources(study.rows[0]) as own:
        headers = list(own["response"].root) if own["response"].kind == "a table" else []
    keys = {v for row in study.rows for v in vars(row.recording).values() if isinstance(v, str)}
    if any("*" in key for key in keys):
        return []
    names = (*keys, *CLOCK_NAMES, *options.covariates, *options.keep, *options.regressor_columns)
    names += tuple(options.step_columns)
    used = {place for name in names for place in matches(name, headers)}
    return [name for n, name in enumerate(headers) if n not in used and str(n + 1) not in keys]


def _table_study(name: str, options: StudyFile, table: Path, files: list[Path]) -> OpenedStudy:
    supplied = for_table(options, table)
    options, files = options.model_copy(update=supplied.keys), files + supplied.files
    layout = find_layout(open_tidy(table, options), options)
    units = {role: layout.unit(role) for role in ("stimulus", "response")}
    presentation = presentation_of(name, options, options, layout.time_unit == "step", **units)
    cautions = idle_keys(options, [options], [table]) | supplied.cautions
    return OpenedStudy(name, options, presentation, files, table, cautions=cautions)


def _sheet_study(name: str, options: StudyFile, path: Path, faults: Faults) -> OpenedStudy | None:
    files, cells, cautions = [path], [{"place": str(path)}], {}
    usual = [name for name in USUAL_SHEETS if (path.parent / name).is_file()]
    sheets = [options.samples] if options.samples else usual
    if len(sheets) > 1:
        raise InputError(
            f"{path.parent} has several sample sheets: {listing(sheets)}. Remove the old one, or "
            f"name the right one in study.yaml, as in `samples: {sheets[-1]}`."
        )
    for sheet in sheets:
        files.append(find_file(sheet, path.parent))
        cells, unused = read_sheet(files[-1], options, faults)
        if unused:
            cautions[ReadingCaution.UNUSED_COLUMN] = (
                f"The sample sheet's columns {listing(unused)} were not used. If one sets "
                "recordings apart, name it `group`; if it is a remark, start its name with `note`."
            )
    if not (sheets or options.file or options.stimulus_file or options.response_file):
        if path.with_name(PLAN_FILE).is_file():
            raise InputError(f"{path.parent} has no file from task.html yet. Put each one in it.")
        raise InputError(
            f"{path} names no data. Give `table: FILE` for a tidy table, `samples: FILE` for a "
            "sample sheet, or `file: FILE` for a single recording."
        )
    rows = build_rows(cells, options, path.parent, faults)
    if faults:
        list_entries(rows, name, options, faults)  # what is wrong inside the files, too
        return None
    files += [file for row in rows for file in row.files.values()]
    cautions |= idle_keys(options, (row.recording for row in rows), files[1:])
    files += [file for row in rows for file in row.supplied.files]
    first = rows[0].recording
    counts_steps = all(row.recording.time_unit_for("response") == "step" for row in rows)
    is_spikes = first.response_type in ("spike_times", "spike_counts") or (
        first.response_type is None and str(first.response).startswith("units/")
    )
    presentation = presentation_of(name, options, first, counts_steps, response="Hz" * is_spikes)
    return OpenedStudy(
        name, options, presentation, list(dict.fromkeys(files)), None, rows, cautions
    )


def presentation_of(
    name: str,
    options: StudyFile,
    typical: RecordingKeys,
    counts_steps: bool,
    stimulus: str = "",
    response: str = "",
) -> Presentation:
    stimulus = options.stimulus_unit or stimulus
    if typical.stimulus_transform == "log" and not stimulus.startswith(("log", "ln")):
        stimulus = f"ln {stimulus or 'units'}"
    return Presentation(
        **options.model_dump(include={"credit", "licence", "detail"}),
        title=options.title or name,
        time_unit="step" if counts_steps else "s",
        stimulus_unit=stimulus,
        response_unit=options.response_unit or response,
    )
