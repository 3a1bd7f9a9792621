"""A whole study in memory, by the same steps that the workflow takes."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
from pydantic import ValidationError

from fdtlearn.errors import InputError
from fdtlearn.estimating import measure_subject
from fdtlearn.fit.design.settling import settle
from fdtlearn.fit.evidence import Labels
from fdtlearn.ingest.assemble.tidy import subjects_from_table
from fdtlearn.ingest.study.schema import StudyFile, Treatment
from fdtlearn.labels import label_order
from fdtlearn.learners.step_rule import NOT_COMPILED, StepRule
from fdtlearn.pipeline.frames import curve_table, stacked
from fdtlearn.pipeline.learner_fits import fit_learners
from fdtlearn.pipeline.results import Results
from fdtlearn.pipeline.store.manifest import check_readout, describe_method
from fdtlearn.pipeline.study import analyse_evidence
from fdtlearn.pipeline.tables import made_by
from fdtlearn.pipeline.wanted import Wanted
from fdtlearn.pool.effect_design import cells_of, require_supported
from fdtlearn.settings import Settings
from fdtlearn.traces import Subject


def analyse(table: pd.DataFrame, *, name: str = "table", **settings: Any) -> Results:
    """The numbers of `fdtlearn run --tables-only` for a tidy table, on one core, writing nothing.

    `name` labels the subject if there is no `subject` column, as a file's stem does.
    `settings` are those of study.yaml, such as `seed` and `max_delay`, and the keys that apply to
    a table, such as `response_type` and `time_unit`. `learners` may hold a `StepRule` of your own.
    """
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"analyse takes a pandas DataFrame, not a {type(table).__name__}. Read the file with "
            "pandas first, or give its path to `fdtlearn run`."
        )
    given = settings.get("learners")
    listed = list(given) if isinstance(given, list | tuple) else [given]
    own = [each for each in listed if isinstance(each, StepRule)]
    if own:
        settings["learners"] = [each for each in listed if not isinstance(each, StepRule)] or None
    study = _study(settings)
    check_readout(study.readout)
    wanted = Wanted.of(study, own)
    return analyse_subjects(subjects_from_table(table, name, study), name, study.settings, wanted)


def analyse_subjects(
    read: Iterable[Subject], name: str, options: Settings, wanted: Wanted | None = None
) -> Results:
    subjects = settle(sorted(read, key=lambda subject: label_order(subject.group, subject.name)))
    traces, wanted = {(each.name, each.group): each for each in subjects}, wanted or Wanted()
    require_supported(wanted.effects, [cell for each in subjects for cell in cells_of(each)])
    measured = [each for subject in subjects for each in measure_subject(subject, options)]

    def load(labels: Sequence[Labels]) -> list[Subject]:
        return [traces[each.subject, each.input_group] for each in labels]

    fits = fit_learners(measured, load)
    fits += fit_learners(measured, load, wanted.own) if wanted.own else []
    for each in (each for each in wanted.own if not each.is_compiled):
        logging.getLogger(__name__).warning("The learner `%s` %s", each.name, NOT_COMPILED)
    study = analyse_evidence(measured, fits, load, options, wanted)
    tables = {
        each.name: stacked(each.name, [curve_table(each.name, measured), *study.frames(each)])
        for each in made_by("fit", "pool")
    }
    is_estimate = all(each.response_kind == "estimate" for each in subjects)
    method = describe_method(name, options, is_estimate, subjects[0].readout if subjects else None)
    return Results(tables, method)


def _study(given: dict[str, Any]) -> StudyFile:
    of_study = [*Treatment.model_fields, "readout", "learners", "regressors", "covariates", "keep"]
    of_study += ["carry_over", "effects"]
    known = [*Settings.model_fields, *of_study]
    keys = {key: value for key, value in given.items() if key in of_study}
    try:
        settings = {key: value for key, value in given.items() if key not in keys}
        return StudyFile.model_validate(keys | {"settings": settings})
    except ValidationError as error:
        faults = "; ".join(
            f"{f['loc'][f['loc'][0] == 'settings']}={f['input']!r}: {f['msg']}"
            for f in error.errors()
        )
        raise InputError(f"{faults}. The settings are {', '.join(known)}.") from None
