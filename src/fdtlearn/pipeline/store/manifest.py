"""What a run was asked to do: each input with its hash, the settings and the code."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fdtlearn.errors import InputError
from fdtlearn.ingest.assemble.opening import OpenedStudy, open_study
from fdtlearn.ingest.study.schema import StudyFile
from fdtlearn.ingest.text.faults import Faults
from fdtlearn.ingest.text.names import listing
from fdtlearn.pipeline.store.digests import code_fingerprint, file_hash, versions
from fdtlearn.pipeline.store.layout import FORMAT_VERSION
from fdtlearn.pipeline.store.ownership import place_of
from fdtlearn.pipeline.store.schedule import Schedule
from fdtlearn.settings import Settings


def describe_method(
    name: str, settings: Settings, is_estimate: bool, readout: Sequence[str] | None
) -> dict[str, Any]:
    """The part of the provenance that does not depend on files."""
    return {
        "format_version": FORMAT_VERSION,
        "name": name,
        "versions": versions(),
        "code": code_fingerprint(),
        "settings": settings.model_dump(mode="json"),
        "model": {"is_estimate": is_estimate, "chooses_readout": readout is None},
    }


def describe_study(study: OpenedStudy, detail: Sequence[str] = ()) -> dict[str, Any]:
    """The part of the provenance that a report needs."""
    presentation, options = study.presentation.model_dump(mode="json"), study.options
    presentation["detail"] = list(dict.fromkeys([*detail, *(presentation["detail"] or ())]))
    asked = {"learners": options.learners, "effects": options.effects}
    return asked | {"presentation": presentation, "regressors": list(options.regressors)}


def build_manifest(
    path: Path,
    out: Path,
    tables_only: bool,
    detail: Sequence[str],
    overrides: Mapping[str, str],
    learner_files: Sequence[Path] = (),
) -> dict[str, Any]:
    """Validate the study at `path`. The manifest's `provenance` is published with the results."""
    study = open_study(path, overrides)
    check_readout(study.options.readout)
    if study.options.learners or study.options.regressors or learner_files:
        from fdtlearn.learners.learner_files import rules_in
        from fdtlearn.pipeline.wanted import Wanted

        Wanted.of(study.options, [rule for each in learner_files for rule in rules_in(each)])
    own = {str(each.absolute()): file_hash(each) for each in learner_files}
    is_estimate = study.options.response_type == "estimate"
    method = describe_method(study.name, study.settings, is_estimate, study.options.readout)
    provenance = method | describe_study(study, detail)
    provenance |= {
        "inputs": hash_inputs(study, path),
        "learner_files": [[Path(name).name, content] for name, content in own.items()],
        "learner_columns": study.options.step_columns,
        "tables_only": tables_only,
        "overrides": dict(overrides),
    }
    manifest = {
        "study": str(path.absolute()),
        "place": place_of(path, out),
        "learner_files": own,
        "provenance": provenance,
    }
    # A misnamed signal should not wait in a cluster's queue to be found.
    if study.rows and not Schedule(out, manifest).ingested:
        from fdtlearn.ingest.assemble.opening import check_signals

        check_signals(study)
    return manifest


def check_overrides(overrides: Mapping[str, str]) -> None:
    faults = Faults()
    faults.validate(StudyFile, overrides, "The command line")
    faults.raise_any()


def read_through(path: Path, overrides: Mapping[str, str]) -> None:
    """Raise what the ingest job would, and keep nothing."""
    from fdtlearn.ingest.assemble.subjects import read_subjects

    for _ in read_subjects(open_study(path, overrides)):
        pass


def check_readout(names: Sequence[str] | None) -> None:
    if not names:
        return
    from fdtlearn.models.trace.registry import TERMS

    families = list(dict.fromkeys(term.family for term in TERMS))
    if unknown := [name for name in names if name not in families]:
        raise InputError(
            f"`readout` names {listing(unknown)}, but the terms are {listing(families)}. Give a "
            "list of those, or `none`."
        )


def hash_inputs(study: OpenedStudy, path: Path) -> dict[str, str]:
    """SHA-256 by name relative to the study, so that a study can move with its results."""
    folder = path if path.is_dir() else path.parent
    return {os.path.relpath(file, folder): file_hash(file) for file in sorted(study.input_files)}
