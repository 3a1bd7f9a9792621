"""Every learner's fit to every subject in steps. They do not depend on which are compared."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fdtlearn.estimating import Loader
from fdtlearn.fit.evidence import Labels
from fdtlearn.fit.steps.learner_fit import LearnerFit
from fdtlearn.fit.steps.learners import SubjectDesign, distinct_learners, fit_in_turn
from fdtlearn.models.answers.session import answers_of
from fdtlearn.models.learners.learner_model import LearnerModel
from fdtlearn.workers import map_with_progress


@dataclass(frozen=True)
class SubjectFits:
    labels: Labels
    design: SubjectDesign
    fits: dict[str, LearnerFit]


def fit_learners(
    designs: Mapping[Labels, SubjectDesign],
    load: Loader,
    own: Sequence[LearnerModel] = (),
    workers: int | None = 1,
) -> list[SubjectFits]:
    """The user's `own` or, without any, all of ours, since the guard on the class needs them."""
    return map_with_progress(
        "Fitting learners", partial(_fit, load, own), [*designs.items()], workers
    )


def _fit(
    load: Loader, own: Sequence[LearnerModel], which: tuple[Labels, SubjectDesign]
) -> SubjectFits:
    (subject,), design = load(which[:1]), which[1]
    learners = own or distinct_learners(answers_of(subject), design)
    with np.errstate(all="ignore"):
        return SubjectFits(*which, fit_in_turn(learners, subject, design))


def merged(parts: Iterable[SubjectFits]) -> dict[Labels, SubjectFits]:
    """A later fit replaces an earlier one of the same name."""
    found: dict[Labels, SubjectFits] = {}
    for each in parts:
        found[each.labels] = replace(each, fits=found.get(each.labels, each).fits | each.fits)
    return found
