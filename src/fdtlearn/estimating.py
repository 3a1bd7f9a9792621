"""The estimator's stages, in order: measure each subject, pool each group, and judge.

Each subject is screened before more is built on it. That marks which of its numbers are usable,
so the stages below need no verdict.
"""

import logging
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from fdtlearn.fit.conditions import unfitted_condition
from fdtlearn.fit.design.cells import Cells, settle_cells
from fdtlearn.fit.design.settling import settle
from fdtlearn.fit.evidence import Evidence, Labels, Reading
from fdtlearn.fit.steps.members import with_own_gains
from fdtlearn.fit.steps.subject import with_likelihoods
from fdtlearn.fit.trace.adapting import with_learners
from fdtlearn.fit.trace.curves import fast_response
from fdtlearn.fit.trace.findings import Findings, fit_conditions
from fdtlearn.fit.trace.mean_response import are_too_short, fit_mean_response
from fdtlearn.fit.trace.subject import KindPart, split_by_kind
from fdtlearn.fit.trace.summary import with_details, with_fit, with_profile
from fdtlearn.labels import label_order
from fdtlearn.pool.group import Group, group_of, noting_readouts
from fdtlearn.pool.steps import pool_steps
from fdtlearn.pool.traces import as_mean_of, pool_traces
from fdtlearn.settings import Settings
from fdtlearn.traces import Subject
from fdtlearn.verdict.check import Judgement
from fdtlearn.verdict.judgement import judge, screened

# Only these say something about a subject's data. Any other exception stops the study.
NUMERICAL_FAILURES = (ArithmeticError, np.linalg.LinAlgError)
# The traces of some subjects
Loader = Callable[[Sequence[Labels]], Iterable[Subject]]


def measure_subject(subject: Subject, settings: Settings) -> list[Evidence]:
    """One for each kind of stimulus. In steps these are likelihoods, which still need a design."""
    if subject.task is None:
        (subject,) = settle([subject])
    unfitted = Evidence(
        Labels(subject.name, subject.group, subject.group, subject.animal or ""),
        subject.task or "trace",
        covariates=dict(subject.covariates),
        noise_removed=subject.fast.removed if subject.fast else math.nan,
        curves={"fast_responses": fast_response(subject.fast)},
    )
    try:
        with np.errstate(all="ignore"):
            return _measured(subject, unfitted, settings)
    except NUMERICAL_FAILURES as error:
        logging.getLogger(__name__).exception("The fit of %r failed", subject.name)
        reading = Reading(obstacle="error", detail=f"{type(error).__name__}: {error}")
        conditions = tuple(map(unfitted_condition, subject.conditions))
        return [screened(replace(unfitted, reading=reading, conditions=conditions))]
    except Exception as error:
        error.add_note(f"while fitting {subject.name}")
        raise


def _measured(subject: Subject, unfitted: Evidence, settings: Settings) -> list[Evidence]:
    if not unfitted.in_steps:
        return [_trace(unfitted, part, subject, settings) for part in split_by_kind(subject)]
    found = with_likelihoods(unfitted, subject)
    return [found if found.steps else screened(found)]


def _trace(unfitted: Evidence, part: KindPart, subject: Subject, settings: Settings) -> Evidence:
    if part.reading.obstacle:
        return screened(part.unfitted(unfitted))
    found = fit_conditions(part.conditions, part.drives, subject, settings.max_delay)
    evidence = with_learners(_of_fit(part.unfitted(unfitted), found), found)
    return screened(evidence) if evidence.model == "adapting" else with_profile(evidence, found)


def _of_fit(unfitted: Evidence, found: Findings) -> Evidence:
    return with_details(screened(with_fit(unfitted, found)), found)


def pool_groups(
    subjects: Iterable[Evidence], settings: Settings, load: Loader = lambda _: ()
) -> list[Group]:
    """In order of name. `load` is asked only for records that are too short to fit alone."""
    ordered = sorted(subjects, key=lambda each: label_order(each.labels.group, each.labels.subject))
    design = settle_cells(ordered)
    with np.errstate(all="ignore"):
        groups = [
            _pooled(list(members), design, settings, load)
            for _, members in groupby(ordered, key=lambda each: each.labels.group)
        ]
    return noting_readouts(groups)


def _pooled(members: list[Evidence], design: Cells, settings: Settings, load: Loader) -> Group:
    if in_steps := any(each.steps for each in members):
        members = list(map(screened, with_own_gains(members, design)))
    if len(members) == 1:
        return group_of(members[0], members)
    if in_steps:
        return group_of(pool_steps(members, design), members)
    return group_of(_mean_response(members, settings, load) or pool_traces(members), members)


def _mean_response(
    members: Sequence[Evidence], settings: Settings, load: Loader
) -> Evidence | None:
    name = members[0].labels.group
    traces = load([each.labels for each in members]) if are_too_short(members) else ()
    parts = [(each, part) for each in traces for part in split_by_kind(each) if part.group == name]
    if not (parts and (mean := fit_mean_response(parts, settings))):
        return None
    part = replace(mean.part, reading=replace(mean.part.reading, obstacle=""))
    return as_mean_of(_of_fit(part.unfitted(Evidence()), mean.found), mean, members)


def judge_group(group: Group) -> Judgement:
    with np.errstate(all="ignore"):
        return judge(group.evidence, list(map(judge, group.members)))


def estimate_alone(subject: Subject, settings: Settings) -> Judgement:
    """Every stage, for a simulated subject whose stimuli are of one kind."""
    (group,) = pool_groups(measure_subject(subject, settings), settings)
    return judge(group.members[0])
