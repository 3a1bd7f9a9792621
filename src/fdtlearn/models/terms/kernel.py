"""A low-pass kernel after the learner: an indicator's decay, or an eye or arm that rings."""

import math

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.models.trace.filters import difference, second_order
from fdtlearn.models.trace.parameters import (
    DELAY,
    INERTIA,
    LAG,
    LOG_RATE,
    ORDER,
    VALUE,
    Coefficient,
    TraceModel,
)
from fdtlearn.models.trace.term import ModelledTrace, Standing, Term
from fdtlearn.traces import Array, Flags, Indices


@compiled
def _smooth(
    rows: Array, live: Flags, starts: Indices, lag: float, inertia: float, step: float
) -> None:
    lag, inertia = lag / step, inertia / step**2
    for row in range(len(live)):
        if live[row]:
            second_order(rows[row], starts, lag, inertia)
    difference(rows[VALUE], starts, -1 / step, rows[LAG])
    second_order(rows[LAG], starts, lag, inertia)
    difference(rows[LAG], starts, 1 / step, rows[INERTIA])


def _effect(signal: ModelledTrace, own: Array) -> None:
    _smooth(signal.rows, signal.live, signal.starts, own[LAG], own[INERTIA], signal.step)
    signal.live[LAG], signal.live[INERTIA] = True, signal.free[INERTIA]


def _first_stage(fit: Standing, name: str) -> list[TraceModel]:
    """The kernel may hold a little of the lag seen so far, or most of it."""
    shortest, longest = float(np.quantile(fit.time_constants, 0.25)), fit.duration / 10
    rows, models = fit.model.rows, []
    for share, speed_up in ((0.1, 1.0), (0.7, 2.5)):
        values = fit.model.start + math.log(speed_up) * (rows == LOG_RATE)
        if speed_up == 1:
            values[np.flatnonzero(rows == DELAY)[0]] -= share * shortest
        else:
            values[rows == ORDER] += values[rows == ORDER] - 1
        lag = Coefficient(LAG, fit.shared, share * shortest, 0.0, longest, longest)
        models.append(fit.model.starting_at(values).adding(name, [lag]))
    return models


def _second_stage(fit: Standing, name: str) -> list[TraceModel]:
    most = (fit.duration / 10) ** 2
    return [fit.model.adding(name, [Coefficient(INERTIA, fit.shared, 0.0, 0.0, most, most)])]


KERNEL = Term("kernel", "kernel", _first_stage, _effect, {LAG: 12.0}, suits_estimates=True)
SECOND_STAGE = Term(
    "inertia",
    "kernel",
    _second_stage,
    example={INERTIA: 20.0},
    builds_on=(KERNEL.name,),
    suits_estimates=True,
)
