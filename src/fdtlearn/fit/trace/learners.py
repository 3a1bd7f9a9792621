"""Each learner's evidence in a trace, from estimates whose errors allow for correlated residuals.

A richer learner is a simpler one with a parameter moved away from where the simpler holds it, so
Savage and Dickey's ratio compares them. Its prior keeps clear of that place (Johnson and Rossell
2010), which lets data speak for the simpler one too. No real cell holds it there exactly.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fdtlearn.fit.trace.least_squares import TrajectoryFit
from fdtlearn.fit.trace.stages import Stages, gain_power, mean_of, seen_strength, time_scale
from fdtlearn.models.trace.parameters import ADAPTATION, GAIN, LOG_ADAPTATION_TIME
from fdtlearn.stats.measured import UNKNOWN, Measured
from fdtlearn.stats.shares import DECISIVE_LOG_BAYES_FACTOR


class _Priors(NamedTuple):
    """The mean and sd of a parameter in the simpler learner, and then in the richer."""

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


_ORDER, _BETA = _Priors(1, 0.06, 2.2, 0.45), _Priors(0, 0.04, 0.55, 0.2)
_STRENGTH, _GAMMA = _Priors(0, 0.03, 0.45, 0.16), _Priors(0, 0.06, 0.8, 0.28)
# A fractional filter never forgets what came before a trial. This error of its order was simulated.
_UNKNOWN_PAST = 0.003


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
    logs = {
        "delta-rule": 0.0,
        "retuned": _BETA.log_ratio(beta),
        "power-law": _ORDER.log_ratio(order),
    }
    time = {"log_time_constant": log_rate.times(-1)}
    own = {"delta-rule": time, "retuned": time | {"beta": beta}, "power-law": time | {"m": order}}
    names = [name for name in logs if name != "retuned" or beta.is_known]
    return TraceEvidence({name: logs[name] for name in names}, {name: own[name] for name in names})


def with_rival(laws: TraceEvidence, rival: TrajectoryFit | None) -> TraceEvidence:
    """Where little adaptation shows, its kinds are one learner, which the fit of ν has tried."""
    if not rival:
        return laws
    log = max(laws.log_evidence.values()) + _STRENGTH.log_ratio(mean_of(rival, ADAPTATION))
    own = {"adapting": {"strength": mean_of(rival, ADAPTATION)}}
    return TraceEvidence(laws.log_evidence | {"adapting": log}, laws.parameters | own)


def with_stages(laws: TraceEvidence, stages: Stages) -> TraceEvidence:
    """An adapting learner has whichever law suits it best."""
    logs = {"adapting": max(laws.log_evidence.values()) + _STRENGTH.log_ratio(stages.strength)}
    own = {"adapting": _exponential(stages.adapting)}
    if stages.rescaling:
        # γ says nothing for a cell that is not seen to adapt.
        most = (
            math.inf
            if logs["adapting"] > max(laws.log_evidence.values()) + DECISIVE_LOG_BAYES_FACTOR
            else 0.0
        )
        logs["rescaling"] = logs["adapting"] + min(_GAMMA.log_ratio(stages.gamma), most)
        own["rescaling"] = _exponential(stages.rescaling) | {"gamma": stages.gamma}
    # It cannot be surer than they are that the cell adapts at all.
    lead, adapts = stages.fractional_lead, max(logs.values()) - max(laws.log_evidence.values())
    logs["fractional"] = max(logs.values()) + (lead if adapts > 0 else min(lead, 0))
    order = mean_of(stages.fractional, ADAPTATION).widened_by("unknown past", _UNKNOWN_PAST)
    own["fractional"] = {"fractional_order": order, "gain_power": gain_power(stages.fractional)}
    conditions = [_condition(stages, n) for n in range(len(stages.drives)) if adapts > 0]
    return TraceEvidence(laws.log_evidence | logs, laws.parameters | own, conditions)


def _in_seconds(fit: TrajectoryFit, log_time: Measured) -> Measured:
    return Measured(
        log_time.value + math.log(fit.recording.time_unit), log_time.error, log_time.freedom
    )


def _exponential(fit: TrajectoryFit) -> dict[str, Measured]:
    return {
        "strength": mean_of(fit, ADAPTATION),
        "log_time_constant": _in_seconds(fit, mean_of(fit, LOG_ADAPTATION_TIME)),
        "gain_power": gain_power(fit),
    }


def _condition(stages: Stages, index: int) -> ConditionAdaptation:
    fit, record = stages.by_condition, stages.adapting.recording.records[index]
    log_time, gain = map(fit.measure, fit.model.design[index, [LOG_ADAPTATION_TIME, GAIN]])
    is_pinned = fit.pinned[fit.model.design[index, LOG_ADAPTATION_TIME] != 0].any()
    return ConditionAdaptation(
        record.condition.name,
        time_scale(record.drive),
        seen_strength(fit, index),
        UNKNOWN if is_pinned else _in_seconds(fit, log_time),
        gain.times(fit.recording.response_unit / fit.recording.stimulus_unit),
    )
