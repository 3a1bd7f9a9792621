"""A learner together with the way it answers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.models.answers import choices, reports
from fdtlearn.models.answers.choices import choice_steps
from fdtlearn.models.answers.reports import report_steps
from fdtlearn.models.answers.session import Session, answers_of
from fdtlearn.models.learners.learner_model import Answers, LearnerModel, Parameter, real
from fdtlearn.traces import Array, Subject

_REPORTS, _ONE_VALUE, _EACH_OPTION = range(3)
_WEIGHT_SD = 2.0  # For a regressor of unit spread
NO_DRAWS = np.zeros((2, 0))


class Steps(NamedTuple):
    """The estimate before each outcome, or the chosen option's value, and what became of it.

    `expected` is the report, or the chance of the first option.
    """

    log_likelihood: Array
    estimate: Array
    error: Array
    move: Array
    answer: Array
    expected: Array


@dataclass(frozen=True)
class StepModel:
    """Arrays of parameters are on their unbounded scales, unless they are called natural."""

    learner: LearnerModel
    answers: Answers
    regressors: int = 0

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return (
            *(reports if self.answers == "reports" else choices).PARAMETERS,
            *(real(f"weight {n}", 0.0, _WEIGHT_SD) for n in range(self.regressors)),
            *self.learner.parameters,
        )

    @property
    def nuisances(self) -> int:
        """How many of the parameters are the answer model's, which come first."""
        return len(self.parameters) - len(self.learner.parameters)

    @cached_property
    def prior(self) -> Array:
        """Rows of means, sds, lower limits and upper limits."""
        rows = [
            (each.unbounded(each.centre), each.sd, each.low, each.high) for each in self.parameters
        ]
        return np.ascontiguousarray(np.transpose(rows))

    @cached_property
    def typical(self) -> Array:
        return np.array(
            [p.unbounded(p.centre if p.typical is None else p.typical) for p in self.parameters]
        )

    @property
    def way(self) -> int:
        if self.answers == "reports":
            return _REPORTS
        return (
            _EACH_OPTION
            if self.answers == "bandit" or self.learner.learns_each_option
            else _ONE_VALUE
        )

    def named(self, values: Array) -> dict[str, float]:
        names = (each.name for each in self.parameters)
        return dict(zip(names, natural(values, self.prior).tolist(), strict=True))

    def run(self, session: Session, named: Mapping[str, float], draws: Array = NO_DRAWS) -> Steps:
        """A parameter that is not `named` has its typical value."""
        pairs = zip(self.names, natural(self.typical, self.prior), strict=True)
        values = np.array([named.get(name, typical) for name, typical in pairs])
        out = np.empty((len(Steps._fields), len(session.answers)))
        fill_steps(self.learner.pointer, self.way, session, values, draws, out)
        self.learner.raise_any_fault()
        return Steps(*out)

    @cached_property
    def names(self) -> list[str]:
        return [each.name for each in self.parameters]

    def simulate(
        self, session: Session, named: Mapping[str, float], rng: np.random.Generator
    ) -> Steps:
        """Answers as the likelihood describes them."""
        count = len(session.answers)
        if self.answers != "reports":
            return self.run(session, named, rng.random((1, count)))
        misses = rng.standard_t(reports.FREEDOM, count)
        return self.run(session, named, np.array([misses, 0 * misses]))


@lru_cache(maxsize=64)
def model_of(learner: LearnerModel, answers: Answers, regressors: int = 0) -> StepModel:
    return StepModel(learner, answers, regressors)


def model_for(learner: LearnerModel, subject: Subject) -> StepModel:
    return model_of(learner, answers_of(subject), len(subject.conditions[0].trials[0].regressors))


@compiled
def natural(values: Array, prior: Array) -> Array:
    out = values.copy()
    for n in range(len(values)):
        low, high, bounded = prior[2, n], prior[3, n], min(max(values[n], -25.0), 25.0)
        if not math.isinf(high):
            out[n] = low + (high - low) / (1 + math.exp(-bounded))
        elif not math.isinf(low):
            out[n] = low + math.exp(bounded)
    return out


@compiled
def fill_steps(
    update: Any, way: int, session: Session, parameters: Array, draws: Array, out: Array
) -> None:
    if way == _REPORTS:
        report_steps(update, session, parameters, draws, out)
    else:
        choice_steps(update, session, parameters, way == _ONE_VALUE, draws, out)
