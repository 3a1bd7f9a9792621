"""Each learner's evidence in a trace, from errors that allow for correlated residuals."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from fdtlearn.fit.trace.least_squares import TrajectoryFit
from fdtlearn.fit.trace.stages import (
    EXPONENTIAL,
    Stages,
    gain_power,
    mean_of,
    seen_strength,
    time_scale,
)
from fdtlearn.models.learners import ADAPTING, LEARNERS, LearnerModel
from fdtlearn.models.trace.parameters import ADAPTATION, GAIN, LOG_ADAPTATION_TIME
from fdtlearn.stats.measured import UNKNOWN, Measured
from fdtlearn.stats.shares import DECISIVE_LOG_BAYES_FACTOR


@dataclass(frozen=True)
class ConditionAdaptation:
    """`scale` is the stimulus's period or correlation time."""

    condition: str
    scale: float
    strength: Measured
    log_time: Measured
    gain: Measured


@dataclass(frozen=True)
class TraceEvidence:
    """By learner, in the study's units. `log_evidence` lacks those that the design cannot tell.

    A parameter whose name starts with `log_` is reported without that.
    """

    log_evidence: dict[str, float]
    parameters: dict[str, dict[str, Measured]] = field(default_factory=dict)
    conditions: list[ConditionAdaptation] = field(default_factory=list)

    @property
    def best(self) -> str:
        return max(self.log_evidence, key=self.log_evidence.__getitem__)


def rate_laws(order: Measured, beta: Measured, log_rate: Measured = UNKNOWN) -> TraceEvidence:
    """The learners that do not adapt, against the delta rule."""
    measured, logs, parameters = {"m": order, "beta": beta}, {}, {}
    for learner in (each for each in LEARNERS.values() if each.of_traces and not each.adapts):
        own = {law.parameter: measured[law.parameter]} if (law := learner.departure) else {}
        if not learner.simpler or all(each.is_known for each in own.values()):
            logs[learner.name] = _log_ratio(learner, own)
            parameters[learner.name] = {"log_time_constant": log_rate.times(-1)} | own
    return TraceEvidence(logs, parameters)


def with_rival(laws: TraceEvidence, rival: TrajectoryFit | None) -> TraceEvidence:
    """Where little adaptation shows, its kinds are one learner, which the fit of ν has tried."""
    if not rival:
        return laws
    strength = mean_of(rival, ADAPTATION).times(1 / ADAPTING["fractional"].stage.matching(1)[0])
    name, own = EXPONENTIAL.name, {EXPONENTIAL.stage.amount_name: strength}
    log = max(laws.log_evidence.values()) + _log_ratio(EXPONENTIAL, own)
    return TraceEvidence(laws.log_evidence | {name: log}, laws.parameters | {name: own})


def with_stages(laws: TraceEvidence, stages: Stages) -> TraceEvidence:
    """An adapting learner has whichever law suits it best."""
    own = {name: _parameters(ADAPTING[name], stages.fit(name)) for name in stages.names}
    steady = max(laws.log_evidence.values())
    strength = {EXPONENTIAL.stage.amount_name: stages.strength}
    first = steady + _log_ratio(EXPONENTIAL, strength)
    # A further parameter says nothing for a cell that is not seen to adapt.
    most = math.inf if first > steady + DECISIVE_LOG_BAYES_FACTOR else 0.0
    logs = {EXPONENTIAL.name: first}
    for name in (name for name in own if name not in logs and ADAPTING[name].departure):
        logs[name] = first + min(_log_ratio(ADAPTING[name], own[name]), most)
    # Another filter cannot be surer than these are that the cell adapts at all.
    best = max(logs.values())
    for name in (name for name in own if name not in logs):
        logs[name] = best + min(stages.lead(name), math.inf if best > steady else 0.0)
    conditions = [_condition(stages, n) for n in range(len(stages.drives)) if best > steady]
    return TraceEvidence(laws.log_evidence | logs, laws.parameters | own, conditions)


def _log_ratio(learner: LearnerModel, parameters: Mapping[str, Measured]) -> float:
    """Against the simpler learner that it departs from."""
    departure = learner.departure
    return departure.log_ratio(parameters[departure.parameter]) if departure else 0.0


def _in_seconds(fit: TrajectoryFit, log_time: Measured) -> Measured:
    value = log_time.value + math.log(fit.recording.time_unit)
    return Measured(value, log_time.error, log_time.freedom)


def _parameters(learner: LearnerModel, fit: TrajectoryFit) -> dict[str, Measured]:
    stage, amount = learner.stage, mean_of(fit, ADAPTATION)
    if stage.hidden_error:
        amount = amount.widened_by("hidden", stage.hidden_error)
    own = {stage.amount_name: amount}
    if stage.has_time:
        own["log_time_constant"] = _in_seconds(fit, mean_of(fit, LOG_ADAPTATION_TIME))
    own["gain_power"] = gain_power(fit)
    if stage.rescales:
        own["gamma"] = fit.measure(np.eye(len(fit.values))[-1])
    return own


def _condition(stages: Stages, index: int) -> ConditionAdaptation:
    fit, record = stages.by_condition, stages.exponential.recording.records[index]
    log_time, gain = map(fit.measure, fit.model.design[index, [LOG_ADAPTATION_TIME, GAIN]])
    is_pinned = fit.pinned[fit.model.design[index, LOG_ADAPTATION_TIME] != 0].any()
    return ConditionAdaptation(
        record.condition.name,
        time_scale(record.drive),
        seen_strength(fit, index),
        UNKNOWN if is_pinned else _in_seconds(fit, log_time),
        gain.times(fit.recording.response_unit / fit.recording.stimulus_unit),
    )
