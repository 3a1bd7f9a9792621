"""A delay inside the loop: the crossover model of manual tracking, which can overshoot."""

import math
from dataclasses import replace

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.models.trace.parameters import (
    DELAY,
    LOG_RATE,
    LOOP_DELAY,
    OFFSET,
    ORDER,
    VALUE,
    Coefficient,
    TraceModel,
)
from fdtlearn.models.trace.term import ModelledTrace, Standing, Term
from fdtlearn.traces import Array, Indices

_LARGEST_MOVE = 100.0  # In sds of the stimulus. It keeps a loop that is unstable finite.
_LARGEST_SLOPE = 1e6


@compiled
def _follow_late(
    shown: Array, starts: Indices, model: tuple[float, float, float, float, float], rows: Array
) -> None:
    """dx/dt = −rate · e · |e / scale|^(2m − 2), where e is x − s as it was `delay` samples ago."""
    rate, order, scale, offset, delay = model
    whole, x = int(delay), rows[VALUE]
    part, derived = delay - whole, (LOG_RATE, ORDER, OFFSET, LOOP_DELAY)
    for run in range(len(starts) - 1):
        first = starts[run]
        x[first] = shown[first] + offset
        for row in derived:
            rows[row, first] = row == OFFSET
        for i in range(first, starts[run + 1] - 1):
            near, far = max(i - whole, first), max(i - whole - 1, first)
            recent, earlier = x[near] - shown[near], x[far] - shown[far]
            error = recent + part * (earlier - recent)
            log_size = math.log(abs(error) / scale + 1e-3)
            pull = rate * math.exp((2 * order - 2) * log_size)
            move = min(max(pull * error, -_LARGEST_MOVE), _LARGEST_MOVE)
            slope = pull * (1 + (2 * order - 2) * abs(error) / (abs(error) + 1e-3 * scale))
            x[i + 1] = x[i] - move
            for row in derived:
                seen = rows[row, near] + part * (rows[row, far] - rows[row, near])
                moved = rows[row, i] - slope * seen + 1e-30
                rows[row, i + 1] = min(max(moved, -_LARGEST_SLOPE), _LARGEST_SLOPE)
            rows[LOG_RATE, i + 1] -= move
            rows[ORDER, i + 1] -= 2 * log_size * move
            rows[LOOP_DELAY, i + 1] -= slope * (earlier - recent)


def _effect(signal: ModelledTrace, own: Array) -> None:
    rate, delay = math.exp(own[LOG_RATE]) * signal.step, own[LOOP_DELAY] / signal.step
    model = rate, own[ORDER], signal.error_scale, own[OFFSET], delay
    _follow_late(signal.shown, signal.starts, model, signal.rows)
    signal.rows[LOOP_DELAY] /= signal.step
    signal.live[LOOP_DELAY] = True


def _propose(fit: Standing, name: str) -> list[TraceModel]:
    """A loop lags by 1/rate whatever its delay, so what moves into it is added to that."""
    rows, least = fit.model.rows, float(fit.steps.max())
    outer = int(np.flatnonzero(rows == DELAY)[0])
    # A read-out that ran ahead would cancel the loop's delay, and leave a loop that is not there.
    causal = list(fit.model.parameters)
    causal[outer] = replace(causal[outer], lower=max(causal[outer].lower, -least))
    plain = replace(fit.model, parameters=tuple(causal))
    models: list[TraceModel] = []
    for share in (0.3, 0.7):
        values = fit.model.start
        delay = min(max(share * values[outer], 1.5 * least), fit.duration / 20)
        if delay < least or (models and delay <= 2 * least):
            continue
        values[outer] -= delay
        values[rows == LOG_RATE] = -np.log(fit.time_constants + delay)
        values[rows == ORDER] = 1.0
        loop = Coefficient(
            LOOP_DELAY, fit.shared, delay, least, fit.duration / 10, fit.duration / 10
        )
        models.append(plain.starting_at(values).adding(name, [loop]))
    return models


FEEDBACK = Term(
    "feedback",
    "feedback",
    _propose,
    _effect,
    {LOOP_DELAY: 2.4},
    is_dynamics=True,
    is_rival=False,
    suits_estimates=True,
)
