"""Any fixed linear stage that adapts, as a cascade of stages at fixed times.

Each stage keeps exp(−depth) of a sustained input, and loses the rest with its own time constant.
Equal depths make a fractional derivative (Oustaloup and others 2000). Free ones make any mix of
exponentials. HISTORY is what had been adapted to before a run: 0 its first value, and 1 its mean.
"""

import math

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.models.trace.filters import TINY
from fdtlearn.models.trace.parameters import (
    ADAPTATION,
    DEPTHS,
    HISTORY,
    LOG_RATE,
    ORDER,
    STAGE_COUNT,
    VALUE,
    Coefficient,
    TraceModel,
)
from fdtlearn.models.trace.term import ModelledTrace, Standing, Term
from fdtlearn.traces import Array, Flags, Indices

_APART = math.e  # The factor between the stages' times, so that a depth is a fractional order
# In the finest step. Without one under a step, a fast learner would seem faster still.
TIMES = 1.5 * _APART ** np.arange(-1, STAGE_COUNT - 1)
_DEEPEST, _TYPICAL_ORDER = 4.0, 0.2
_NO_LAG, _STEEP_ORDER = 1.0, 3.5  # A time constant in samples, and an m


@compiled
def _adapt(
    rows: Array, live: Flags, free: Flags, starts: Indices, depths: Array, lags: Array, past: float
) -> None:
    """It works on each run's departure from the level that had been adapted to."""
    taken, new, sustained = -np.expm1(-depths), 1 / (lags + 1), math.exp(-depths.sum())
    stages = np.flatnonzero(depths)
    for run in range(len(starts) - 1):
        part, level = rows[:, starts[run] : starts[run + 1]], 0.0
        part[HISTORY] = part[VALUE, 0] - part[VALUE].mean()
        for row in range(len(live) - 1, -1, -1):  # VALUE comes last, and leaves its level.
            if live[row] or (row == HISTORY and free[row]):
                signal = part[row]
                level = signal[0] + past * (signal.mean() - signal[0])
                start, level = (0.0, -level) if row == HISTORY else (level, level)
                states = np.zeros(len(depths))
                for i in range(len(signal)):
                    value = signal[i] - start
                    for n in stages:
                        states[n] += new[n] * (value - states[n]) + TINY
                        value -= taken[n] * states[n]
                    signal[i] = value + sustained * level
        # A depth's derivative is one more filter of the output.
        keeps, shares = (1 - new) / (1 - new * taken), new * (1 - taken) / (1 - new * taken)
        states, base = np.zeros(len(depths)), sustained * level
        for i in range(part.shape[1]):
            value, total = part[VALUE, i] - base, 0.0
            for n in range(len(depths)):  # type: ignore[assignment]
                states[n] = keeps[n] * states[n] + shares[n] * value + TINY
                total += states[n]
                if free[DEPTHS + n]:
                    part[DEPTHS + n, i] = -states[n] - base
            part[ADAPTATION, i] = -total - len(depths) * base
    for row in range(len(live)):
        live[row] |= free[row] and (
            row in (ADAPTATION, HISTORY) or DEPTHS <= row < DEPTHS + len(lags)
        )


def _effect(signal: ModelledTrace, own: Array) -> None:
    lags, free = TIMES / signal.step, signal.free
    count = int(np.searchsorted(lags, np.diff(signal.starts).max()))
    count = max(count, 1 + np.flatnonzero(free[DEPTHS : DEPTHS + STAGE_COUNT]).max(initial=0))
    depths = (own[ADAPTATION] + own[DEPTHS : DEPTHS + STAGE_COUNT])[:count]
    _adapt(signal.rows, signal.live, free, signal.starts, depths, lags[:count], own[HISTORY])


def _starts(fit: Standing) -> list[tuple[TraceModel, float]]:
    """Each with its fractional order. A fit that lacks adaptation mimics its lead with a learner
    that has no lag, or a steep m. No gradient leads back from those, so a plainer one is tried."""
    rows, values = fit.model.rows, fit.model.start
    order = max(values[rows == ADAPTATION].sum(), 0.0)
    is_steep = values[rows == ORDER].max() > _STEEP_ORDER
    if ADAPTATION in rows or not (is_steep or (fit.time_constants < _NO_LAG * fit.steps).any()):
        return [(fit.model, order)]
    values[rows == LOG_RATE] = -np.log(2 * (fit.time_constants + fit.steps))
    values[rows == ORDER] = 1.0
    return [(fit.model.starting_at(values), _TYPICAL_ORDER), (fit.model, order)]


def _fractional(fit: Standing, name: str) -> list[TraceModel]:
    return [
        model.adding(name, [Coefficient(ADAPTATION, fit.shared, order, -0.5, 1.0, span=1.0)])
        for model, order in _starts(fit)
    ]


def _free(fit: Standing, name: str) -> list[TraceModel]:
    model, order = _starts(fit)[0]
    depths = [
        Coefficient(DEPTHS + n, fit.shared, order, 0.0, _DEEPEST, span=1.0, is_optional=True)
        for n, time in enumerate(TIMES)
        if fit.steps.max() < time < fit.duration
    ]
    others = tuple(each for each in model.parameters if each.row != ADAPTATION)
    terms = tuple(dict.fromkeys([*model.terms, FRACTIONAL.name]))
    return [TraceModel(others, terms).adding(name, depths)] if depths else []


def _past(fit: Standing, name: str) -> list[TraceModel]:
    return [fit.model.adding(name, [Coefficient(HISTORY, fit.shared, 0.0, -1.0, 2.0, span=1.0)])]


FRACTIONAL = Term(
    "adaptation", "adaptation", _fractional, _effect, {ADAPTATION: 0.2}, is_nearly_linear=True
)
FREE = Term(
    "free-adaptation",
    "adaptation",
    _free,
    example={DEPTHS + 2: 0.2, DEPTHS + 3: 0.3},
    is_rival=False,
    is_nearly_linear=True,
)
PAST = Term(
    "earlier-adaptation",
    "adaptation",
    _past,
    example={ADAPTATION: 0.2, HISTORY: 0.5},
    builds_on=(FRACTIONAL.name,),
    is_rival=False,
    is_nearly_linear=True,
)
