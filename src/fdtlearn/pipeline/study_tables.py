"""From the subjects' estimates to the groups', and from both to the study's tables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.experiments.references.protocols import assign_protocols
from fdtlearn.fit.evidence import Estimate, Labels
from fdtlearn.models.answers.session import answers_of
from fdtlearn.models.learners.learner_model import Answers
from fdtlearn.pipeline.covariates import covariate_rows
from fdtlearn.pipeline.learners.choosing import Wanted
from fdtlearn.pipeline.learners.findings import GroupLearners
from fdtlearn.pipeline.learners.fits import SubjectFits
from fdtlearn.pipeline.learners.traces import TraceLearners, trace_learners
from fdtlearn.pipeline.tables import learner_rows, rows, trace_learner_rows
from fdtlearn.pipeline.tables.frames import from_rows
from fdtlearn.pool.contrasts import contrasts
from fdtlearn.pool.group import Group
from fdtlearn.pool.study import estimate_groups
from fdtlearn.pool.traces import Loader
from fdtlearn.settings import Settings
from fdtlearn.traces import Subject

_ANSWERS = {
    "reports": "reports an estimate",
    "shown": "has outcomes in `observed`",
    "bandit": "has only a `reward`",
}


@dataclass(frozen=True, eq=False)
class Pooled:
    groups: Sequence[Group]
    protocols: dict[Labels, str]
    learners: Sequence[GroupLearners]
    trace_learners: Sequence[TraceLearners]

    @property
    def subjects(self) -> list[Estimate]:
        return [each for group in self.groups for each in group.members]

    def learners_of(self, group: Group) -> GroupLearners | TraceLearners | None:
        every: list[GroupLearners | TraceLearners] = [*self.learners, *self.trace_learners]
        return next((each for each in every if each.name == group.estimate.labels.group), None)

    @property
    def fitted_as_one(self) -> list[Estimate]:
        """The groups' estimates, where they are not a lone subject's."""
        return [group.estimate for group in self.groups if len(group.members) > 1]


def pool(
    estimates: Sequence[Estimate],
    fits: Sequence[SubjectFits],
    load: Loader,
    settings: Settings,
    wanted: Wanted,
) -> Pooled:
    groups, learners, of_traces = [], [], []
    by_labels = {each.labels: each for each in fits}
    if not fits and not any(each.in_steps for each in estimates):
        wanted.require_suited(None)
    for group in estimate_groups(estimates, load, settings):
        if own := [by_labels[each.labels] for each in group.members if each.labels in by_labels]:
            subjects = list(load([each.labels for each in own]))
            wanted.require_suited(_common_answers(subjects))
            name, tracks = (
                group.estimate.labels.group,
                [s.tracks for s in group.members if s.labels in by_labels],
            )
            learners.append(
                GroupLearners(
                    name, subjects, own, wanted, settings.seed, tracks, group.estimate.tracks
                )
            )
            with np.errstate(all="ignore"):
                group = learners[-1].applied_to(group)
        elif any(each.learners for each in group.members):
            of_traces.append(trace_learners(group, wanted, settings.seed))
            group = of_traces[-1].applied_to(group)
        groups.append(group)
    protocols = assign_protocols([each for group in groups for each in group.members])
    return Pooled(groups, protocols, learners, of_traces)


def _common_answers(subjects: Sequence[Subject]) -> Answers:
    """One set of learners must suit the whole group."""
    examples = {answers_of(subject): subject.name for subject in subjects}
    if len(examples) > 1:
        kinds = " but ".join(f"{name} {_ANSWERS[kind]}" for kind, name in examples.items())
        raise InputError(
            f"In group {subjects[0].group}, {kinds}. Give every subject the same columns, or put "
            "them in separate groups."
        )
    return next(iter(examples))


def later_curves(name: str, pooled: Pooled) -> Iterator[pd.DataFrame]:
    """The curves that no subject's own job could leave."""
    if name == "steps":
        yield from (frame for each in pooled.learners for frame in learner_rows.step_frames(each))
        return
    if name == "trajectories":
        yield from (
            frame for each in pooled.learners for frame in learner_rows.excerpt_frames(each)
        )
    yield rows.curve_table(name, pooled.fitted_as_one)


def study_tables(pooled: Pooled) -> dict[str, pd.DataFrame]:
    subjects, groups = pooled.subjects, pooled.fitted_as_one
    tables: dict[str, Iterable[rows.Row]] = {
        "summary": (
            rows.summary_row(each) | {"protocol": pooled.protocols.get(each.labels, "")}
            for each in subjects
        ),
        "groups": map(rows.group_row, pooled.groups),
        "contrasts": map(rows.contrast_row, contrasts(pooled.groups)),
        "conditions": (row for each in subjects for row in rows.condition_rows(each)),
        "group_conditions": (row for each in groups for row in rows.condition_rows(each)),
        "condition_contrasts": (
            row for group in pooled.groups for row in rows.condition_contrast_rows(group)
        ),
        "updates": (row for group in pooled.groups for row in rows.update_rows(group)),
        "reversals": (row for group in pooled.groups for row in rows.reversal_rows(group)),
        "checks": (row for each in subjects + groups for row in rows.check_rows(each)),
        "covariates": (
            row for g in pooled.groups for row in covariate_rows(g, pooled.learners_of(g))
        ),
        "twin_views": chain.from_iterable(map(learner_rows.view_rows, pooled.learners)),
        "adaptation": chain.from_iterable(map(trace_learner_rows.adaptation_rows, subjects)),
    }
    for name, in_steps, in_traces in (
        ("learners", learner_rows.learner_rows, trace_learner_rows.learner_rows),
        (
            "subject_learners",
            learner_rows.subject_learner_rows,
            trace_learner_rows.subject_learner_rows,
        ),
        ("parameters", learner_rows.parameter_rows, trace_learner_rows.parameter_rows),
    ):
        tables[name] = chain(
            *map(in_steps, pooled.learners), *map(in_traces, pooled.trace_learners)
        )
    return {name: from_rows(name, table) for name, table in tables.items()}
