"""A learner together with the way it answers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from fdtlearn.compiled import compiled, inlined
from fdtlearn.lanes import LANES
from fdtlearn.models.answers import choices, reports
from fdtlearn.models.answers.choices import choice_steps
from fdtlearn.models.answers.reports import report_steps
from fdtlearn.models.answers.session import Session, answers_of
from fdtlearn.models.learners.learner_model import (
    STATE_SIZE,
    Answers,
    LearnerModel,
    Parameter,
    real,
)
from fdtlearn.traces import Array, Indices, Subject

_REPORTS, _ONE_VALUE, _EACH_OPTION, _SEES_GAPS = 1, 2, 4, 8  # The flags of a `way`
_WEIGHT_SD = 2.0  # For a regressor of unit spread
_BETWEEN_CONDITIONS = 0.4  # The sd of the log noise, or of the log sensitivity
NO_DRAWS = np.zeros((4, 0))
# Each parameter's value or, where it differs by condition, one for each of the session's
Values = Mapping[str, float | list[float]]


class Steps(NamedTuple):
    """The estimate before each outcome, or the chosen option's value, and what became of it.

    `expected` is the report if it moves, or the chance of the first option.
    """

    log_likelihood: Array
    estimate: Array
    error: Array
    move: Array
    answer: Array
    expected: Array


_ROWS = len(Steps._fields)


class Inner(NamedTuple):
    """A row for each step, with the `state` after its outcome. A report's `chances` is to stay."""

    values: Array
    chances: Array
    state: Array


class Prior(NamedTuple):
    """Gaussian, on scales that stretch each parameter's limits to infinity.

    A point has all the parameters and then, for each that is `varied`, every condition's departure.
    """

    means: Array
    sds: Array
    lows: Array
    highs: Array
    varied: Indices
    varied_sds: Array


@dataclass(frozen=True)
class StepModel:
    """`varying` gives the sd between conditions of each parameter that may differ by condition.

    By default that is the noise of reports, or the sensitivity of choices.
    """

    learner: LearnerModel
    answers: Answers
    regressors: int = 0
    varying: tuple[tuple[str, float], ...] = ()

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return (
            *self._module.PARAMETERS,
            *(real(f"weight {n}", 0.0, _WEIGHT_SD) for n in range(self.regressors)),
            *self.learner.parameters,
        )

    @property
    def _module(self) -> Any:
        return reports if self.answers == "reports" else choices

    @property
    def precision(self) -> str:
        """The parameter that always differs by condition."""
        return str(self._module.BY_CONDITION)

    @cached_property
    def names(self) -> list[str]:
        return [each.name for each in self.parameters]

    @property
    def nuisances(self) -> int:
        """How many of the parameters are the answer model's, which come first."""
        return len(self.parameters) - len(self.learner.parameters)

    @cached_property
    def prior(self) -> Prior:
        rows = [(p.unbounded(p.centre), p.sd, p.low, p.high) for p in self.parameters]
        means, sds, lows, highs = np.ascontiguousarray(np.transpose(rows))
        varied = {self.precision: _BETWEEN_CONDITIONS} | dict(self.varying)
        places = np.array([self.names.index(name) for name in varied])
        return Prior(means, sds, lows, highs, places, np.array(list(varied.values())))

    @cached_property
    def typical(self) -> Array:
        return np.array(
            [p.unbounded(p.centre if p.typical is None else p.typical) for p in self.parameters]
        )

    @property
    def way(self) -> int:
        has_values = self.answers == "bandit" or self.learner.learns_each_option
        way = _REPORTS if self.answers == "reports" else _EACH_OPTION if has_values else _ONE_VALUE
        return way | _SEES_GAPS * self.learner.sees_gaps

    @property
    def has_one_value(self) -> bool:
        return not self.way & _EACH_OPTION

    def named(self, point: Array) -> dict[str, Any]:
        """In their natural units. A point without departures gives one value to each."""
        count = len(self.names)
        whole = np.append(point, np.zeros(len(self.prior.varied) * (len(point) == count)))
        rows = np.empty(((len(whole) - count) // len(self.prior.varied), count))
        _fill_natural(whole, self.prior, rows)
        found: dict[str, Any] = dict(zip(self.names, rows[0].tolist(), strict=True))
        varied = self.prior.varied if len(point) > count else ()
        return found | {self.names[place]: rows[:, place].tolist() for place in varied}

    def run(self, session: Session, named: Values, draws: Array = NO_DRAWS) -> Steps:
        """A parameter that is not `named` has its typical value."""
        return self._run(session, named, draws, np.zeros((0, 0)))

    def look_inside(self, session: Session, named: Values) -> tuple[Steps, Inner]:
        options = session.outcomes.shape[1]
        inner = np.empty((len(session.answers), 3 * options + STATE_SIZE))
        steps = self._run(session, named, NO_DRAWS, inner)
        return steps, Inner(*np.split(inner, [options, 2 * options], axis=1))

    def _run(self, session: Session, named: Values, draws: Array, inner: Array) -> Steps:
        rows = np.empty((session.conditions.max() + 1, len(self.names)))
        for place, (name, typical) in enumerate(self._typical_values.items()):
            rows[:, place] = named.get(name, typical)
        chances, out = fill_steps(self.learner.pointer, self.way, session, rows[None], draws, inner)
        self.learner.raise_any_fault()
        with np.errstate(all="ignore"):
            return Steps(np.log(chances[:, 0]), *out)

    @cached_property
    def _typical_values(self) -> dict[str, float]:
        return self.named(self.typical)

    def simulate(self, session: Session, named: Values, rng: np.random.Generator) -> Steps:
        """Answers as the likelihood describes them."""
        count = len(session.answers)
        if self.answers != "reports":
            return self.run(session, named, rng.random((1, count)))
        misses = rng.standard_t(reports.FREEDOM, count)
        return self.run(session, named, np.array([misses, 0 * misses, *rng.random((2, count))]))


@lru_cache(maxsize=64)
def model_of(
    learner: LearnerModel,
    answers: Answers,
    regressors: int = 0,
    varying: tuple[tuple[str, float], ...] = (),
) -> StepModel:
    return StepModel(learner, answers, regressors, varying)


def model_for(learner: LearnerModel, subject: Subject) -> StepModel:
    return model_of(learner, answers_of(subject), len(subject.conditions[0].trials[0].regressors))


@inlined
def _bounded(value: float, low: float, high: float) -> float:
    if math.isinf(low):
        return value
    odds = math.exp(min(max(value, -25.0), 25.0))
    return low + (odds if math.isinf(high) else (high - low) * odds / (1 + odds))


@compiled
def _fill_natural(point: Array, prior: Prior, rows: Array) -> None:
    """A row of parameters for each condition."""
    conditions, size = rows.shape
    for n in range(size):
        rows[:, n] = _bounded(point[n], prior.lows[n], prior.highs[n])
    for v, n in enumerate(prior.varied):
        for k in range(conditions):
            own = point[n] + point[size + v * conditions + k]
            rows[k, n] = _bounded(own, prior.lows[n], prior.highs[n])


@compiled
def fill_steps(
    update: Any, way: int, session: Session, sets: Array, draws: Array, inner: Array
) -> tuple[Array, Array]:
    """Each step's likelihood under each of up to LANES `sets`, and the first's rest of `Steps`."""
    count, sees_gaps = len(session.answers), way & _SEES_GAPS > 0
    likelihoods, out = np.empty((count, LANES)), np.empty((_ROWS - 1, count))
    if way & _REPORTS:
        report_steps(update, session, sets, sees_gaps, draws, likelihoods, out, inner)
    else:
        has_one = way & _ONE_VALUE > 0
        choice_steps(update, session, sets, sees_gaps, has_one, draws, likelihoods, out, inner)
    return likelihoods, out


@compiled
def likelihoods_at(update: Any, way: int, session: Session, prior: Prior, points: Array) -> Array:
    """A row for each step, and a lane for each of the `points`."""
    conditions = (points.shape[1] - len(prior.means)) // len(prior.varied)
    sets = np.empty((len(points), conditions, len(prior.means)))
    for lane in range(len(points)):
        _fill_natural(points[lane], prior, sets[lane])
    return fill_steps(update, way, session, sets, np.zeros((4, 0)), np.zeros((0, 0)))[0]
