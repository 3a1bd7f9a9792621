"""A group's learners in steps, from its subjects' fits and the priors that those give."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from fdtlearn.fit.evidence import Labels
from fdtlearn.fit.steps.learner_fit import LearnerFit
from fdtlearn.models.answers.model import StepModel
from fdtlearn.models.learners import LEARNERS
from fdtlearn.pool.comparison import FittedParameter
from fdtlearn.pool.hierarchy import Population, evidence_among, population_of
from fdtlearn.pool.meta_analysis import regress
from fdtlearn.pool.ranking import Ranking
from fdtlearn.stats.measured import Measured
from fdtlearn.stats.shares import some_follow
from fdtlearn.traces import Array, Flags

_REFUTED = 4.0  # In log evidence, behind a subject's best learner
_MOSTLY_PRIOR = 0.8  # Of its prior's sd, that a parameter's error in the group must be under


@dataclass(frozen=True, eq=False)
class HierarchicalFit:
    """`fits` has each subject's by learner. Only the `counted` shape what the group learns."""

    group: str
    subjects: Sequence[Labels]
    models: Mapping[str, StepModel]
    fits: Sequence[Mapping[str, LearnerFit]]
    counted: Flags
    seed: int

    @cached_property
    def populations(self) -> dict[str, Population]:
        """Each as if all followed it, so that none depends on its rivals."""
        return {
            name: population_of(model, [each[name] for each in self.fits], self.counted)
            for name, model in self.models.items()
        }

    @cached_property
    def evidence(self) -> dict[str, Array]:
        """Under priors from the subjects who may follow each learner, or a mixture would blur them.

        All of our learners are always fitted, so this too is the same whichever are listed.
        """
        names = list(self.models)
        logs = np.array([self.populations[name].log_evidence for name in names])
        are_ours = np.array([self.models[name].learner is LEARNERS.get(name) for name in names])
        ours = np.where(are_ours[:, None], logs, -np.inf)
        best = [self.populations[names[n]] for n in ours.argmax(axis=0)]
        habits = slice(self.models[names[0]].nuisances)
        lent = np.array([(e.means[s, habits], e.sds[s, habits]) for s, e in enumerate(best)])
        return {
            name: evidence_among(model, [e[name] for e in self.fits], self.counted, refuted, lent)
            if (refuted := self.counted & (own < ours.max(axis=0) - _REFUTED)).any()
            else own
            for (name, model), own in zip(self.models.items(), logs, strict=True)
        }

    def ranking(self, names: Sequence[str], reduced: bool = True) -> Ranking:
        """With `reduced`, a richer learner that the group does not show counts as the simpler."""
        logs = np.array([self.evidence[name] for name in names])
        counted_as: dict[str, str] = {}
        for name in names if reduced else ():
            held = [each for each in names if each in self.models[name].learner.special_cases]
            simpler = max(held, key=lambda each: self._evidence(each).sum(), default="")
            if simpler and not self._is_shown(name, simpler):
                counted_as[name] = simpler
        counted_as = {name: counted_as.get(its, its) for name, its in counted_as.items()}
        return Ranking(self.group, names, logs, self.counted, self.seed, counted_as)

    def _evidence(self, name: str) -> Array:
        return self.evidence[name][self.counted]

    def _is_shown(self, richer: str, simpler: str) -> bool:
        """Some share of the group must need it, and not each subject in its own direction."""
        model = self.models[richer]
        if departure := model.learner.departure:
            place = model.names.index(departure.parameter)
            own = self.populations[richer].group_value(place)
            # One that spans the exponents is a Kalman filter at β = ½.
            held = 0.5 if simpler == "kalman" else departure.held
            if own.low < model.parameters[place].unbounded(held) < own.high:
                return False
        return some_follow(self._evidence(richer) - self._evidence(simpler))

    def parameters(self, learner: str, subject: int) -> dict[str, Any]:
        shrunken, own = self.populations[learner].means[subject], self.fits[subject][learner]
        return self.models[learner].named(np.append(shrunken, own.departures))

    def habits(self, subject: int) -> dict[str, Any]:
        """Under its likeliest learner, since a poorer one's habits stand in for what it lacks."""
        name = max(self.models, key=lambda each: self.evidence[each][subject])
        return dict(list(self.parameters(name, subject).items())[: self.models[name].nuisances])

    def scales(
        self, learner: str, units: Mapping[str, float]
    ) -> Iterator[tuple[int, str, Callable[[Array], Array]]]:
        """Each parameter's place, name and way to the user's units. The learner's own come first.

        `units` are those in which the regressors were fitted.
        """
        model = self.models[learner]
        weights = dict(enumerate(units.items(), model.nuisances - model.regressors))
        # A logistic fit inflates its weights, by about its parameters over its steps.
        overfit = np.mean([each[learner].overfit for each in self.fits])
        kept = 1.0 if model.answers == "reports" else 1 / (1 + overfit)
        for place in np.roll(np.arange(len(model.names)), -model.nuisances).tolist():
            if place in weights:
                yield place, weights[place][0], partial(np.multiply, kept / weights[place][1])
            else:
                yield place, model.names[place], model.parameters[place].bounded

    def reported(self, learner: str, units: Mapping[str, float]) -> Iterator[FittedParameter]:
        """One that the design hardly touches is left out."""
        model, fitted = self.models[learner], self.populations[learner]
        information = np.sum([np.diag(each[learner].information) for each in self.fits], axis=0)
        is_touched = 1 + information * model.prior.sds**2 > _MOSTLY_PRIOR**-2
        for place, name, scale in self.scales(learner, units):
            if not is_touched[place]:
                continue
            shrunken = map(Measured, fitted.means[:, place], fitted.sds[:, place])
            own = {
                self.subjects[n]: Measured(fitted.own_values[n, place], fitted.own_errors[n, place])
                for n in np.flatnonzero(self.counted).tolist()
            }
            # A weight's prior is a guess, and would widen the group's interval for no cause.
            free = regress(own) if name in units else None
            mean = free.mean if free else fitted.group_value(place)
            subjects = dict(zip(self.subjects, shrunken, strict=True))
            yield FittedParameter(name, scale, mean, subjects, own)
