"""Which reference learners a study needs. Tasks are plain JSON, so that they can be cached."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from fdtlearn.experiments.references.comparison import (
    MAX_PROTOCOLS,
    REFERENCE_LEARNERS,
    compare_references,
    nearest_reference,
)
from fdtlearn.experiments.references.protocols import assign_protocols, by_protocol, relative_error
from fdtlearn.experiments.references.recovery import RECOVERY, recover, recovery_task
from fdtlearn.experiments.references.running import run_reference
from fdtlearn.experiments.references.twins import twin_task
from fdtlearn.fit.evidence import Evidence
from fdtlearn.pipeline.frames import from_rows, typed
from fdtlearn.pipeline.study import Analysis
from fdtlearn.pipeline.tables import made_by
from fdtlearn.pipeline.tables.verdicts import summary_row
from fdtlearn.settings import Settings
from fdtlearn.traces import Subject
from fdtlearn.verdict.check import Judgement

# Δ/Σ is rounded to powers of this, so that one more subject seldom asks for a new simulation.
_ERROR_STEP = 1.05


def reference_jobs(
    study: Analysis,
    entries: Mapping[tuple[str, str], Any],
    learner_files: Mapping[str, str],
) -> list[dict]:
    jobs: list[dict] = []
    for protocol, members in by_protocol(study.subjects, study.protocols).items():
        for task in _tasks(protocol, [each.evidence for each in members], study):
            stored = [entries[name, task["group"]] for name in task["subjects"]]
            task |= {"files": list(learner_files.values())} if "own" in task else {}
            shared = {"protocol": protocol, "task": task, "entries": stored}
            jobs += [shared | {"learner": learner} for learner in task["learners"]]
    return jobs


def simulated(
    job: Mapping[str, Any], subjects: list[Subject], settings: Settings, own: Sequence
) -> Any:
    if job["learner"] == RECOVERY:
        return recover(job["task"], subjects, settings.seed, own)
    return run_reference(job["learner"], job["task"], subjects, settings)


def reference_tables(
    jobs: Iterable[Mapping[str, Any]],
    found: Iterable[Any],
    subjects: Sequence[Judgement],
    groups: Sequence[Judgement],
) -> dict[str, pd.DataFrame]:
    """From what each job `found`. The summary gains the nearest reference."""
    runs: dict[str, dict[str, Any]] = defaultdict(dict)
    recovered: dict[str, list] = {"recovery": [], "parameter_recovery": []}
    for job, own in zip(jobs, found, strict=True):
        if job["learner"] == RECOVERY:
            recovered = {table: rows + own.get(table, []) for table, rows in recovered.items()}
        else:
            runs[job["protocol"]][job["learner"]] = own
    protocols = assign_protocols([each.evidence for each in subjects])
    compared = compare_references(runs, by_protocol(subjects, protocols), groups)
    compared |= {table: from_rows(table, rows) for table, rows in recovered.items()}
    summary = (
        summary_row(each)
        | {"protocol": name, "nearest_reference": nearest_reference(each, runs.get(name, {}))}
        for each in subjects
        for name in [protocols.get(each.labels, "")]
    )
    tables = {each.name: typed(each.name, compared[each.name]) for each in made_by("references")}
    return tables | {"summary": from_rows("summary", summary)}


def _tasks(protocol: str, members: Sequence[Evidence], study: Analysis) -> list[dict[str, Any]]:
    if int(protocol.removeprefix("P")) > MAX_PROTOCOLS:
        return []
    labels = members[0].labels
    group = study.in_steps.get(labels.group)
    if group is None or not members[0].steps:
        return list(
            filter(None, [_trace_task(members, [each.evidence for each in study.fitted_as_one])])
        )
    twins = twin_task(group.fitted, [each.design for each in group.fits], labels.input_group)
    tasks = [twins] if twins and members[0].steps.has_stimulus else []
    if twins and group.ranking:
        tasks.append(recovery_task(group.fitted, group.ranking, twins))
    return tasks


def _trace_task(members: Sequence[Evidence], groups: Sequence[Evidence]) -> dict[str, Any] | None:
    """Whose stimuli to use and which error to match. None if the subjects have no error."""
    # Where single records are too short for a fit, the group's mean response knows the error.
    names = {each.labels.group for each in members}
    pooled = [c for each in groups if each.labels.group in names for c in each.conditions]
    error = relative_error(pooled or [c for each in members for c in each.conditions])
    if math.isnan(error):
        return None
    first = min(members, key=lambda each: (each.labels.group, each.labels.subject))
    return {
        "learners": REFERENCE_LEARNERS,
        "subjects": [first.labels.subject],
        "group": first.labels.input_group,
        "conditions": sorted(each.name for each in first.conditions),
        "relative_error": _ERROR_STEP ** round(math.log(error, _ERROR_STEP)),
    }
