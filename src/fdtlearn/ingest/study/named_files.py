"""The files that a study names, whether or not they exist yet, for a workflow that makes them."""

from contextlib import suppress
from pathlib import Path

from fdtlearn.errors import InputError
from fdtlearn.ingest.study.schema import USUAL_SHEETS, StudyFile
from fdtlearn.ingest.study.sheet import MAY_BE_FILES, path_of, read_sheet
from fdtlearn.ingest.study.study_file import read_study_file
from fdtlearn.ingest.text.faults import Faults


def table_or_sheets(study_file: Path) -> list[Path]:
    """The tidy table, or else each place where the sample sheet may lie."""
    options = _sound_keys(study_file)
    named = options.table or options.samples
    return [path_of(name, study_file.parent) for name in ([named] if named else USUAL_SHEETS)]


def recordings(study_file: Path) -> list[Path]:
    """What the sample sheet and the study's own keys name."""
    options = _sound_keys(study_file)
    if options.table:
        return []
    rows: list[dict] = []
    for sheet in filter(Path.is_file, table_or_sheets(study_file)):
        with suppress(InputError):
            rows += read_sheet(sheet, options, Faults())[0]
    names = (
        name
        for row in rows or [{}]
        for key, name in (options.shared | row).items()
        if key.endswith("file") or (key in MAY_BE_FILES and name.lower().endswith(".npy"))
    )
    return [path_of(name, study_file.parent) for name in dict.fromkeys(names)]


def _sound_keys(study_file: Path) -> StudyFile:
    """Faults are left for `open_study`, which explains them all."""
    with suppress(InputError, OSError):
        return read_study_file(study_file, Faults(), {})
    return StudyFile.model_validate({})
