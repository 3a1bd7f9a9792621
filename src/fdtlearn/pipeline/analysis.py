"""A whole study in memory, by the same steps that the workflow takes."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.estimating import measure_subject
from fdtlearn.fit.design.settling import settle
from fdtlearn.fit.design.subjects import subject_designs
from fdtlearn.fit.evidence import Labels
from fdtlearn.labels import label_order
from fdtlearn.learners.step_rule import NOT_COMPILED, StepRule
from fdtlearn.pipeline.frames import curve_table, stacked
from fdtlearn.pipeline.learner_fits import fit_learners
from fdtlearn.pipeline.loading import Study
from fdtlearn.pipeline.reference_jobs import reference_jobs, reference_tables, simulated
from fdtlearn.pipeline.results import Results
from fdtlearn.pipeline.store.manifest import check_readout, describe_method, describe_study
from fdtlearn.pipeline.study import Analysis, analyse_evidence
from fdtlearn.pipeline.tables import made_by
from fdtlearn.pipeline.wanted import Wanted
from fdtlearn.pool.effect_design import cells_of, require_supported
from fdtlearn.settings import Settings
from fdtlearn.traces import Subject
from fdtlearn.workers import map_with_progress, may_fork


def analyse(table: Any, *, name: str = "table", cores: int | None = 1, **settings: Any) -> Results:
    """The numbers of `fdtlearn run --tables-only`, in memory.

    Parameters
    ----------
    table
        A tidy table as a DataFrame, a study's path, a `Study`, or a list of what `recording` gives.
    name
        Labels the subject where nothing else does, as a file's stem would.
    cores
        How many to use, or None for all. A notebook or a terminal shows a progress bar.
    **settings
        Those of study.yaml, such as `seed` and `max_delay`, and its keys, such as `response_type`
        and `effects`. `learners` may hold a `StepRule` of your own.
    """
    if cores is not None and not (isinstance(cores, int) and cores > 0):
        raise InputError(f"`cores` is {cores!r}. Give a whole number from 1, or None for all.")
    given = settings.get("learners")
    listed = list(given) if isinstance(given, list | tuple) else [given]
    own = [each for each in listed if isinstance(each, StepRule)]
    if own:
        settings["learners"] = [each for each in listed if not isinstance(each, StepRule)] or None
    study = table if isinstance(table, Study) else Study(table, name)
    if settings or own:  # They may change what is read.
        study = replace(study, _keys={**study._keys, **settings})
    opened = study._opened
    check_readout(opened.options.readout)
    wanted = Wanted.of(opened.options, own)
    results = analyse_subjects(study._selected, opened.name, opened.settings, wanted, cores)
    results.provenance |= describe_study(opened)
    return results


def analyse_subjects(
    read: Iterable[Subject],
    name: str,
    options: Settings,
    wanted: Wanted | None = None,
    cores: int | None = 1,
) -> Results:
    subjects = settle(sorted(read, key=lambda subject: label_order(subject.group, subject.name)))
    traces, wanted = {(each.name, each.group): each for each in subjects}, wanted or Wanted()
    require_supported(wanted.effects, [cell for each in subjects for cell in cells_of(each)])
    fit = partial(measure_subject, settings=options)
    measured = [
        e for own in map_with_progress("Fitting subjects", fit, subjects, cores) for e in own
    ]
    load, designs = partial(_load, traces), subject_designs(measured)
    fits = fit_learners(designs, load, (), cores)
    own_cores = cores if may_fork() else 1  # A notebook's own learner cannot be sent to a worker.
    fits += fit_learners(designs, load, wanted.own, own_cores) if wanted.own else []
    for each in (each for each in wanted.own if not each.is_compiled):
        logging.getLogger(__name__).warning("The learner `%s` %s", each.name, NOT_COMPILED)
    study = analyse_evidence(measured, fits, load, options, wanted)
    tables = {
        each.name: stacked(each.name, [curve_table(each.name, measured), *study.frames(each)])
        for each in made_by("fit", "pool")
    }
    is_estimate = all(each.response_kind == "estimate" for each in subjects)
    method = describe_method(name, options, is_estimate, subjects[0].readout if subjects else None)
    return Results(tables, method, partial(_references, study, traces, options, wanted, own_cores))


def _load(traces: dict[tuple[str, str], Subject], labels: Sequence[Labels]) -> list[Subject]:
    return [traces[each.subject, each.input_group] for each in labels]


def _references(
    study: Analysis, traces: dict, settings: Settings, wanted: Wanted, cores: int | None
) -> dict[str, pd.DataFrame]:
    jobs = reference_jobs(study, traces, {})

    def simulate(number: int) -> Any:
        return simulated(jobs[number], jobs[number]["entries"], settings, wanted.own)

    found = map_with_progress("Simulating references", simulate, range(len(jobs)), cores)
    return reference_tables(jobs, found, study.subjects, study.groups)
