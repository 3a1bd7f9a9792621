"""Which learners a group's design can tell apart in principle, and their fits to each subject."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from fdtlearn.fit.steps.learner_fit import LearnerFit, fit_learner
from fdtlearn.models.answers.model import model_for
from fdtlearn.models.answers.session import Session, Setting, carrying_over, session_of
from fdtlearn.models.learners import LEARNERS
from fdtlearn.models.learners.learner_model import SPAN, Answers, LearnerModel
from fdtlearn.traces import Subject

_FAR_BETTER = 3.0
_ONE_RATIO = 0.3  # A range of log drive over noise that is no more than one level


@dataclass(frozen=True)
class SubjectDesign:
    """A subject's conditions by name, and whether its group met several levels of drive.

    Weights are fitted to regressors in `regressor_units`, which a group shares, as it does any
    `span` of the outcomes.
    """

    settings: dict[str, Setting]
    has_drives: bool
    has_ratios: bool
    regressor_units: dict[str, float] = field(default_factory=dict)
    carries_over: bool = False
    span: float | None = None


def has_ratios(settings: Iterable[Setting]) -> bool:
    ratios = [math.log(each.drive / (each.noise or 1)) for each in settings if each.drive > 0]
    return bool(ratios) and float(np.ptp(ratios)) > _ONE_RATIO


def distinct_learners(answers: Answers, design: SubjectDesign) -> list[LearnerModel]:
    """In a bandit, a Kalman filter differs from a delta rule at any one drive."""
    has = {
        "": True,
        "drives": design.has_drives,
        "ratios": design.has_ratios or answers == "bandit",
    }
    return [
        learner
        for learner in LEARNERS.values()
        if answers in learner.answers and has[learner.needs]
    ]


def session_for(subject: Subject, design: SubjectDesign) -> Session:
    session = session_of(subject, design.settings, design.regressor_units)
    if design.span:
        session.settings[:, SPAN] = design.span
    return carrying_over(session) if design.carries_over else session


def told_to(learner: LearnerModel, subject: Subject, session: Session) -> Session:
    return session._replace(told=learner.told(subject))


def fit_in_turn(
    learners: Sequence[LearnerModel], subject: Subject, design: SubjectDesign
) -> dict[str, LearnerFit]:
    """The answer model of each starts from one place, so that none gains by where it is listed."""
    session, plain = session_for(subject, design), model_for(LEARNERS["delta-rule"], subject)
    first = fit_learner(plain, session)
    peaks = {
        each.name: fit_learner(model_for(each, subject), told_to(each, subject, session), first)
        for each in learners
    }
    # A rival that does far better may only have found the answers a better peak.
    best, name = max(peaks.values(), key=lambda each: each.height), plain.learner.name
    if name in peaks and best.height > first.height + _FAR_BETTER:
        peaks[name] = max(peaks[name], fit_learner(plain, session, best), key=lambda p: p.height)
    return {name: peak.summary() for name, peak in peaks.items()}
