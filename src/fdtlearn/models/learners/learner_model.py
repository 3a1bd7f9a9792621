"""What a learner is, in steps and in traces.

In steps, `update(values, state, parameters, step)` changes `values` in place after an outcome.
Where outcomes are shown there is one value, the estimate; in a bandit there is one for each option.
The other three have their numbers as attributes, and `state` starts each trial at zero.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from fdtlearn.compiled import pointer_to
from fdtlearn.stats.measured import UNKNOWN, Measured
from fdtlearn.traces import Array, Subject

Named = Any  # A learner's own numbers, as attributes
Answers = Literal["reports", "shown", "bandit"]
SHOWN: tuple[Answers, ...] = ("reports", "shown")
CHOICES: tuple[Answers, ...] = ("shown", "bandit")
EVERY: tuple[Answers, ...] = ("reports", "shown", "bandit")


class Step(NamedTuple):
    """What an update is told."""

    outcome: float
    chosen: float
    options: float
    updates: float  # Since the beliefs were last begun afresh
    drive: float  # The condition's Ω per step, or NaN if that is unknown
    relative_drive: float  # Its log over the study's typical one
    noise: float  # The variance of the condition's outcomes
    relative_hazard: float  # The share of its steps with a jump, likewise as a log ratio
    unit: float  # The typical sd of the subject's outcomes
    span: float  # Their range
    is_binary: float  # Whether they are 0 or 1
    is_first: float  # Whether this is the trial's first update, so that its condition may be new


# The answer models hold a step as an array.
STEP_SIZE = len(Step._fields)
OUTCOME, CHOSEN, OPTIONS, UPDATES, DRIVE, RELATIVE_DRIVE, NOISE, RELATIVE_HAZARD = range(8)
UNIT, SPAN, IS_BINARY, IS_FIRST = range(8, STEP_SIZE)
STATE_SIZE = 32  # Numbers in a state, and one more for each option
EACH_OPTION = 2**16  # As the size of the last state: one number for each option, however many
_TYPICAL_STRENGTH = 0.45  # Of a simulated cell's adaptation
OFF = 1e-11  # The typical value of a habit that simulated subjects lack
_NUDGE = 1e-6


@dataclass(frozen=True)
class Parameter:
    """Its prior is Gaussian about `centre`, on a scale that stretches its limits to infinity.

    `typical` is what a simulated subject has, if that is not the centre.
    """

    name: str
    centre: float
    low: float = 0.0
    high: float = 1.0
    sd: float = 1.5
    typical: float | None = None

    def unbounded(self, value: float) -> float:
        if math.isinf(self.low):
            return value
        return math.log((value - self.low) / (1 if math.isinf(self.high) else self.high - value))

    def bounded(self, values: Array) -> Array:
        if math.isinf(self.low):
            return values
        odds = np.exp(np.clip(values, -25, 25))
        return self.low + (
            odds if math.isinf(self.high) else (self.high - self.low) / (1 + 1 / odds)
        )


def positive(name: str, centre: float, sd: float = 1.5, typical: float | None = None) -> Parameter:
    return Parameter(name, centre, 0.0, math.inf, sd, typical)


def real(name: str, centre: float, sd: float, typical: float | None = None) -> Parameter:
    return Parameter(name, centre, -math.inf, math.inf, sd, typical)


def fixed_rate(parameters: Mapping[str, float]) -> float:
    return 1.0


class Departure(NamedTuple):
    """The parameter that sets a learner apart from a simpler one, which holds it in one place.

    It has a mean and sd in the simpler learner, and then in the richer. Savage and Dickey's ratio
    compares the two. The richer's prior keeps clear of that place (Johnson and Rossell 2010), which
    lets data speak for the simpler one too. No real cell holds it there exactly.
    """

    parameter: str
    held: float
    slack: float
    moved: float
    spread: float

    def log_ratio(self, measured: Measured) -> float:
        """A value on the far side of either counts as one on it."""
        value, error = float(np.clip(measured.value, self.held, self.moved)), measured.normal.error
        variances = error**2 + np.array([self.slack, self.spread]) ** 2
        logs = (
            -((value - np.array([self.held, self.moved])) ** 2 / variances + np.log(variances)) / 2
        )
        return float(logs[1] - logs[0]) if measured.is_known else 0.0


@dataclass(frozen=True)
class Stage:
    """The linear filter by which a response adapts. Fits and simulations both use it.

    `respond(signals, amount, time)` filters each row from rest at zero, with `time` in samples.
    `sustained(amount)` is what it leaves of a constant. The amount is reported as `amount_name`,
    and runs from 0 to `most`.
    """

    respond: Callable[[Array, float, float], Array]
    sustained: Callable[[float], float]
    amount_name: str
    most: float = 1.0
    typical: float = _TYPICAL_STRENGTH
    # The amount and gain at which it is most like exponential adaptation of a given strength
    matching: Callable[[float], tuple[float, float]] = lambda strength: (strength, 1.0)
    # Without a time of its own, `time` only says where its gain is stated.
    has_time: bool = True
    # Whether its time goes as the stimulus's time scale to the power `gamma`
    rescales: bool = False
    # An error of the amount that no fit shows
    hidden_error: float = 0.0

    def simulate(self, estimate: Array, time: float, relative_scale: float) -> Array:
        """A typical cell's response. `time` is in samples, on a stimulus of `relative_scale` 1."""
        _, gain = self.matching(_TYPICAL_STRENGTH)
        time *= relative_scale if self.rescales else 1.0
        return gain * self.respond(estimate[None], self.typical, time)[0]


@dataclass(frozen=True)
class InTraces:
    """A learner with a `stage` adapts. One without is a law of the rate in equation 4.3.

    A stage with no `departure` is no simpler one with a parameter moved, so its fit is set against
    theirs. `words` is a sentence on its parameters, which are all measured, or else missing.
    """

    departure: Departure | None = None
    stage: Stage | None = None
    words: Callable[[Mapping[str, Measured]], str] = lambda _: ""


def _stay(values: Array, state: Named, parameters: Named, step: Step) -> None:
    """The answer model's bias and habit are all that is left."""


@dataclass(frozen=True, eq=False)
class LearnerModel:
    """One of the field's learners. It does the tasks in steps that `answers` lists.

    `inverse_nu` is 1/ν in the long run where theory gives it; else a long run measures it. One
    without `has_exponent` has none at all, and one that `spans_exponents` has ν as a parameter.
    """

    name: str
    source: str
    description: str
    answers: tuple[Answers, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    update: Callable[[Array, Named, Named, Step], None] = _stay
    inverse_nu: Callable[[Mapping[str, float]], float] | None = None
    # How many numbers each holds
    states: Mapping[str, int] = field(default_factory=dict)
    # The states that `Results.steps` shows
    recorded: tuple[str, ...] = ()
    # It is also updated where there is no outcome, which is then NaN.
    sees_gaps: bool = False
    has_exponent: bool = True
    spans_exponents: bool = False
    # In choices with a shown outcome, it then sees only whether its own choice won.
    learns_each_option: bool = False
    # Without levels of drive, or of drive over noise, it is the plainest learner in steps.
    needs: Literal["", "drives", "ratios"] = ""
    # The learners in steps that it becomes, at some value of its parameters
    special_cases: tuple[str, ...] = ()
    # The learner that takes its place in a bandit
    in_bandits: str = ""
    in_traces: InTraces | None = None
    # The learner whose evidence it has, where a trace's design cannot tell them apart
    simpler: str = ""

    @property
    def credit(self) -> str:
        return self.source

    @property
    def of_traces(self) -> bool:
        return self.in_traces is not None

    @property
    def departure(self) -> Departure | None:
        return self.in_traces.departure if self.in_traces else None

    @property
    def adapts(self) -> bool:
        return bool(self.in_traces and self.in_traces.stage)

    @property
    def stage(self) -> Stage:
        assert self.in_traces and self.in_traces.stage, f"`{self.name}` does not adapt."
        return self.in_traces.stage

    def trace_inverse_nu(self, parameters: Mapping[str, Measured]) -> Measured:
        """Its own 1/ν, with the error that its parameters in a trace leave."""
        if not (theory := self.inverse_nu):
            return UNKNOWN
        if not self.departure:
            return Measured(theory({}), 0.0)
        name = self.departure.parameter
        own = parameters.get(name, UNKNOWN)
        below, value, above = (theory({name: own.value + by}) for by in (-_NUDGE, 0, _NUDGE))
        return Measured(value, own.error * abs(above - below) / (2 * _NUDGE), own.freedom)

    def in_words(self, parameters: Mapping[str, Measured]) -> str:
        """What was measured of how much a trace adapts, and how. Empty if nothing was."""
        known = {name: each for name, each in parameters.items() if each.is_known}
        words = self.in_traces.words(known) if self.in_traces else ""
        if words and (power := known.get("gain_power")):
            words += f" The gain goes as the stimulus's size to the power {with_interval(power)}."
        return words

    @cached_property
    def pointer(self) -> Any:
        """The update, as compiled code can call it."""
        if sum(size for size in self.states.values() if size != EACH_OPTION) > STATE_SIZE:
            raise ValueError(f"The states of `{self.name}` hold over {STATE_SIZE} numbers.")
        parameters = {each.name: 1 for each in self.parameters}
        return pointer_to(self.update, {}, self.states, parameters, dict.fromkeys(Step._fields, 1))

    def told(self, subject: Subject) -> Array:
        """What follows `Step` at each of this subject's steps."""
        return np.zeros((0, 0))

    def named_states(self, state: Array) -> dict[str, Array]:
        """From a row for each step. One with a number for each option has those as columns."""
        starts = dict(zip(self.states, np.cumsum([0, *self.states.values()]), strict=False))
        return {name: state[:, starts[name] :][:, : self.states[name]] for name in self.recorded}

    def raise_any_fault(self) -> None:
        """Compiled code cannot raise, so an update in Python keeps its fault until asked."""


GUESSING = LearnerModel("guessing", "", "It does not learn, and every learner must beat it.", EVERY)


def with_interval(measured: Measured) -> str:
    return f"{measured.value:z.2f} ({measured.low:z.2f} to {measured.high:z.2f})"
