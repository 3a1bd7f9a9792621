"""A group's learners in steps, from its subjects' fits and the priors that those give."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from fdtlearn.fit.evidence import Labels
from fdtlearn.fit.steps.learner_fit import LearnerFit
from fdtlearn.models.answers.model import StepModel
from fdtlearn.models.learners.learner_model import GUESSING
from fdtlearn.pool.comparison import FittedParameter
from fdtlearn.pool.hierarchy import Population, learn_priors
from fdtlearn.pool.meta_analysis import regress
from fdtlearn.pool.ranking import Ranking
from fdtlearn.stats.measured import Measured
from fdtlearn.stats.shares import DECISIVE_LOG_BAYES_FACTOR, Best, Shares
from fdtlearn.traces import Array

_MOSTLY_PRIOR = 0.8  # Of its prior's sd, that a parameter's error in the group must be under


@dataclass(frozen=True, eq=False)
class HierarchicalFit:
    """`fits` has each subject's by learner. Guessers take no part in what the group learns.

    A learner can win by standing in for an extreme bias or habit, so it counts for nothing in the
    subjects who do not follow the outcomes. `group_tracks` says who may do so together.
    """

    group: str
    subjects: Sequence[Labels]
    models: Sequence[StepModel]
    fits: Sequence[Mapping[str, LearnerFit]]
    seed: int
    subjects_track: Sequence[bool] | bool = True
    group_tracks: Sequence[bool] | bool = True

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
        together = self.learns | self.group_tracks
        is_sure = self.over_guessing[:, together].sum(axis=1).max() > DECISIVE_LOG_BAYES_FACTOR
        return np.asarray(together if is_sure else self.learns)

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

    def reported(self, learner: int, units: Mapping[str, float]) -> Iterator[FittedParameter]:
        """The learner's own come first. One that the design hardly touches is left out.

        `units` are those in which the regressors were fitted.
        """
        model, fitted = self.models[learner], self.populations[learner]
        own_information = [np.diag(each[model.learner.name].information) for each in self.fits]
        is_touched = 1 + np.sum(own_information, axis=0) * model.prior[1] ** 2 > _MOSTLY_PRIOR**-2
        weights = dict(enumerate(units.items(), model.nuisances - model.regressors))
        for place in np.roll(np.arange(len(is_touched)), -model.nuisances).tolist():
            if not is_touched[place]:
                continue
            shrunken = map(Measured, fitted.means[:, place], fitted.sds[:, place])
            own = {
                self.subjects[n]: Measured(fitted.own_values[n, place], fitted.own_errors[n, place])
                for n in np.flatnonzero(self.counted).tolist()
            }
            found = FittedParameter(
                model.names[place],
                model.parameters[place].bounded,
                Measured(fitted.group_mean[place], fitted.group_error[place]),
                dict(zip(self.subjects, shrunken, strict=True)),
                own,
            )
            if place in weights:
                # Its prior is a guess, and would widen the group's interval for no cause.
                (name, unit), free = weights[place], regress(own)
                mean = free.mean if free else found.group
                found = replace(found, name=name, scale=partial(np.multiply, 1 / unit), group=mean)
            yield found
