"""A group's comparison of learners, from its subjects' fits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fdtlearn.fit.steps.learner_fit import LearnerFit
from fdtlearn.models.answers.model import StepModel
from fdtlearn.models.learners.learner_model import GUESSING
from fdtlearn.pool.hierarchy import Population, learn_priors
from fdtlearn.pool.ranking import Ranking
from fdtlearn.stats.shares import DECISIVE_LOG_BAYES_FACTOR, Best, Shares
from fdtlearn.traces import Array


@dataclass(frozen=True, eq=False)
class Comparison:
    """`fits` has each subject's by learner. Guessers take no part in what the group learns.

    A learner can win by standing in for an extreme bias or habit, so it counts for nothing in the
    subjects, or the group, that a check found not to follow the outcomes.
    """

    group: str
    subjects: Sequence[str]
    models: Sequence[StepModel]
    fits: Sequence[Mapping[str, LearnerFit]]
    seed: int
    subjects_track: Sequence[bool] | bool = True
    group_tracks: bool = True

    @cached_property
    def names(self) -> list[str]:
        return [model.learner.name for model in self.models]

    @cached_property
    def over_guessing(self) -> Array:
        """Each learner's log Bayes factor in each subject, before any prior is learnt."""
        return np.array(
            [
                [each[name].log_evidence - each[GUESSING.name].log_evidence for each in self.fits]
                for name in self.names
            ]
        )

    @cached_property
    def learns(self) -> np.ndarray:
        """Whether each subject is seen to learn."""
        return np.asarray(
            (self.over_guessing.max(axis=0) > DECISIVE_LOG_BAYES_FACTOR) & self.subjects_track
        )

    @cached_property
    def counted(self) -> np.ndarray:
        """Those who are seen to learn, if most are. Otherwise all, if they learn together."""
        if 2 * self.learns.sum() >= len(self.fits):
            return self.learns
        together = (
            self.group_tracks and self.over_guessing.sum(axis=1).max() > DECISIVE_LOG_BAYES_FACTOR
        )
        return np.ones_like(self.learns) if together else self.learns

    @cached_property
    def populations(self) -> list[Population]:
        fits = [[each[name] for each in self.fits] for name in self.names]
        return learn_priors(self.models, fits, self.counted)

    @cached_property
    def log_evidence(self) -> Array:
        return np.array([each.log_evidence for each in self.populations])

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.group, self.names, self.log_evidence, self.counted, self.seed)

    @property
    def shares(self) -> Shares:
        return self.ranking.shares

    @property
    def best(self) -> Best | None:
        return self.ranking.best

    def parameters(self, learner: int, subject: int) -> dict[str, float]:
        return self.models[learner].named(self.populations[learner].means[subject])
