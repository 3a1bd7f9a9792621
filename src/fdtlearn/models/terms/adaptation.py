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
    STAGE_COUNT,
    VALUE,
    Coefficient,
    TraceModel,
)
from fdtlearn.models.trace.term import ModelledTrace, Standing, Term
from fdtlearn.traces import Array, Flags, Indices

_APART = math.e  # The factor between the stages' times, so that a depth is a fractional order
TIMES = 1.5 * _APART ** np.arange(STAGE_COUNT)  # In the finest step
_DEEPEST = 4.0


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


def _fractional(fit: Standing, name: str) -> list[TraceModel]:
    return [fit.model.adding(name, [Coefficient(ADAPTATION, fit.shared, 0.0, -0.5, 1.0, span=1.0)])]


def _free(fit: Standing, name: str) -> list[TraceModel]:
    model = fit.model
    order = max(model.start[model.rows == ADAPTATION].sum(), 0.0)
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
