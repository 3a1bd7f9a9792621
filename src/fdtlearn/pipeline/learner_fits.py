"""Every learner's fit to every subject in steps. They do not depend on which are compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fdtlearn.estimating import Loader
from fdtlearn.fit.design.subjects import subject_designs
from fdtlearn.fit.evidence import Evidence, Labels
from fdtlearn.fit.steps.learner_fit import LearnerFit
from fdtlearn.fit.steps.learners import SubjectDesign, fit_subject
from fdtlearn.models.learners.learner_model import LearnerModel
from fdtlearn.workers import map_on_workers


@dataclass(frozen=True)
class SubjectFits:
    labels: Labels
    design: SubjectDesign
    fits: dict[str, LearnerFit]


def fit_learners(
    estimates: Sequence[Evidence], load: Loader, own: Sequence[LearnerModel] = (), workers: int = 1
) -> list[SubjectFits]:
    return list(
        map_on_workers(partial(_fit, load, own), subject_designs(estimates).items(), workers)
    )


def _fit(
    load: Loader, own: Sequence[LearnerModel], which: tuple[Labels, SubjectDesign]
) -> SubjectFits:
    (subject,) = load(which[:1])
    with np.errstate(all="ignore"):
        return SubjectFits(*which, fit_subject(subject, which[1], own))
