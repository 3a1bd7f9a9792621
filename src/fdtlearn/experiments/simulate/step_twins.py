"""A subject's twin: one of the field's learners, answering on that subject's own steps."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import uniform_filter1d

from fdtlearn.models.answers.model import StepModel, Values
from fdtlearn.models.answers.session import Session, trials_of
from fdtlearn.models.learners import LEARNERS
from fdtlearn.models.learners.learner_model import Answers, LearnerModel
from fdtlearn.traces import Array, Subject

_NEARBY = 7  # Choices of one option


def learner_for(name: str, answers: Answers) -> LearnerModel:
    """The learner of this name, or the one that takes its place."""
    return LEARNERS[(answers == "bandit" and LEARNERS[name].in_bandits) or name]


def with_payoffs(subject: Subject, session: Session, rng: np.random.Generator) -> Session:
    """For a bandit: what each option would pay.

    Where `stimulus` is a chance, the second of two pays when the first would not. Otherwise each
    pays about what it paid the subject at that time.
    """
    chance = np.concatenate([trial.stimulus for trial in trials_of(subject)])
    paid, steps = session.outcomes[:, 0], np.arange(len(chance))
    are_wins = np.isin(paid[np.isfinite(paid)], (0, 1)).all()
    if has_chances(subject) and are_wins:
        wins = (rng.random(len(chance)) < chance) * 1.0
        return session._replace(outcomes=np.column_stack([1 - wins, wins]))
    means, misses = np.full(session.outcomes.shape, np.nanmin(paid)), []
    for option in range(subject.options):
        if len(own := np.flatnonzero((session.answers == option) & np.isfinite(paid))):
            nearby = uniform_filter1d(paid[own], _NEARBY)
            means[:, option] = np.interp(steps, own, nearby)
            misses += list(paid[own] - nearby)
    if are_wins:
        return session._replace(outcomes=np.where(rng.random(means.shape) < means, 1.0, 0.0))
    return session._replace(outcomes=np.clip(means + rng.choice(misses, means.shape), 0, 1))


def has_chances(subject: Subject) -> bool:
    is_share = all((np.abs(trial.stimulus - 0.5) <= 0.5).all() for trial in trials_of(subject))
    return subject.has_stimulus and subject.options == 2 and is_share


def twin_of(
    subject: Subject,
    session: Session,
    model: StepModel,
    parameters: Values,
    rng: np.random.Generator,
) -> Subject:
    """It misses the steps that its subject missed."""
    trials = trials_of(subject)
    if model.answers == "bandit":
        session = with_payoffs(subject, session, rng)
    answers = model.simulate(session, parameters, rng).answer
    given = np.concatenate([each.response for each in trials])
    return answered(subject, session, np.where(np.isnan(given), np.nan, answers), model.answers)


def answered(subject: Subject, session: Session, answers: Array, kind: Answers) -> Subject:
    """The subject with these answers and, in a bandit, what they were paid."""
    paid = np.full(len(answers), np.nan)
    if kind == "bandit":
        made = np.flatnonzero(np.isfinite(answers))
        paid[made] = session.outcomes[made, answers[made].astype(int)]
    parts = iter(np.split(np.array([answers, paid]), session.starts[1:-1], axis=1))
    conditions = tuple(
        replace(
            condition,
            trials=tuple(
                replace(trial, response=own[0], reward=own[1] if kind == "bandit" else None)
                for trial, own in zip(condition.trials, parts, strict=False)
            ),
        )
        for condition in subject.conditions
    )
    return replace(subject, conditions=conditions, cautions={})
