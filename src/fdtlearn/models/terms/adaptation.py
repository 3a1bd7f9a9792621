"""Adaptation: a slow copy of the estimate is taken from it."""

import math

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.models.trace.filters import difference, low_pass
from fdtlearn.models.trace.parameters import (
    ADAPTATION,
    GAIN,
    LOG_ADAPTATION_TIME,
    LOG_RATE,
    VALUE,
    Coefficient,
    TraceModel,
)
from fdtlearn.models.trace.term import ModelledTrace, Standing, Term
from fdtlearn.traces import Array, Flags, Indices

_STRENGTH = 0.25  # Where quick adaptation starts. At none, its time would have no gradient.


@compiled
def _adapt(rows: Array, live: Flags, starts: Indices, strength: float, lag: float) -> None:
    for row in range(len(live)):
        if live[row]:
            signal, slow = rows[row], rows[row].copy()
            low_pass(slow, starts, lag)
            for i in range(len(slow)):
                signal[i] -= strength * slow[i]
            if row == VALUE:
                for i in range(len(slow)):
                    rows[ADAPTATION, i] = -slow[i]
                difference(slow, starts, strength * lag, rows[LOG_ADAPTATION_TIME])
                low_pass(rows[LOG_ADAPTATION_TIME], starts, lag)
    live[ADAPTATION] = live[LOG_ADAPTATION_TIME] = True


def _effect(signal: ModelledTrace, own: Array) -> None:
    lag = math.exp(own[LOG_ADAPTATION_TIME]) / signal.step
    _adapt(signal.rows, signal.live, signal.starts, own[ADAPTATION], lag)


def _slower_than_learner(fit: Standing, name: str) -> list[TraceModel]:
    fastest = max(2 * float(np.median(fit.time_constants)), 2.0)
    slowest = fit.duration / 5
    if slowest <= fastest or BRIEF.name in fit.model.terms:
        return []
    time = Coefficient(
        LOG_ADAPTATION_TIME,
        fit.shared,
        start=math.log(min(3 * fastest, math.sqrt(fastest * slowest))),
        lower=math.log(fastest),
        upper=math.log(slowest),
        span=1.0,
    )
    return [fit.model.adding(name, [Coefficient(ADAPTATION, fit.shared, 0.0, -1.0, 1.5), time])]


def _as_fast_as_learner(fit: Standing, name: str) -> list[TraceModel]:
    """Such as an afterhyperpolarisation. It starts at three samples, and is no faster than one."""
    start, lower = math.log(3 * fit.steps.max()), math.log(fit.steps.max())
    if SLOW.name in fit.model.terms:
        freed = fit.model.changing(LOG_ADAPTATION_TIME, lower=lower)
        return [
            each.adding(name, [])
            for each in (freed, freed.changing(LOG_ADAPTATION_TIME, start=start))
        ]
    upper = max(math.log(fit.duration / 5), start + 1)
    time = Coefficient(LOG_ADAPTATION_TIME, fit.shared, start, lower, upper, span=1.0)
    # Adaptation speeds a response up, so the learner behind it is slower than it seemed.
    values, rows = fit.model.start, fit.model.rows
    values[rows == LOG_RATE] -= _STRENGTH
    values[rows == GAIN] /= 1 - _STRENGTH
    strength = Coefficient(ADAPTATION, fit.shared, _STRENGTH, 0.0, 1.5)
    return [fit.model.starting_at(values).adding(name, [strength, time])]


SLOW = Term(
    "adaptation",
    "adaptation",
    _slower_than_learner,
    _effect,
    {ADAPTATION: 0.25, LOG_ADAPTATION_TIME: 1.0},
    is_nearly_linear=True,
)
BRIEF = Term(
    "brief-adaptation",
    "adaptation",
    _as_fast_as_learner,
    _effect,
    SLOW.example,
    replaces=SLOW.name,
    is_rival=False,
)
