"""Any fixed linear stage that adapts, as a cascade of stages at fixed times.

Each stage keeps exp(−depth) of a sustained input, and loses the rest with its own time constant.
Equal depths make a fractional derivative (Oustaloup and others 2000). Free ones make any mix of
exponentials. HISTORY is what had been adapted to before a run: 0 its first value, and 1 its mean.
"""

import math

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.lanes import LANES, get, put, total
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
def _remember(signal: Array, level: float, bank: Array, sums: Array, each: Array) -> None:
    """Leaky sums of the signal's departure from `level`, which all take their steps together.

    The `bank` has two rows of what each keeps, then two of what it takes. Their total is added to
    `sums`, and each of the first few to its row of `each`.
    """
    states = np.empty((2, LANES))
    fast, slow, by_stage = 0.0, 0.0, states.ravel()
    for i in range(len(signal)):
        value = signal[i] - level
        fast = get(bank, 0) * fast + (get(bank, 2) * value + TINY)
        slow = get(bank, 1) * slow + (get(bank, 3) * value + TINY)
        sums[i] += total(fast + slow)
        put(states, 0, fast)
        put(states, 1, slow)
        for n in range(len(each)):
            each[n, i] += by_stage[n]


@compiled
def _banks(depths: Array, lags: Array) -> Array:
    """The cascade in partial fractions; then its derivative by each depth, which is one more
    filter of its output."""
    banks = np.zeros((2, 2, 2 * LANES))
    for n in range(len(depths)):
        keep, lost = lags[n] / (lags[n] + 1), -math.expm1(-depths[n]) / (lags[n] + 1)
        residue = -lost
        for m in range(len(depths)):
            if m != n:
                residue *= 1 + math.expm1(-depths[m]) * lags[n] / (lags[n] - lags[m])
        banks[0, 0, n], banks[0, 1, n] = keep, residue
        banks[1, 0, n], banks[1, 1, n] = keep / (1 - lost), (keep + lost - 1) / (1 - lost)
    return banks.reshape(2, 4, LANES)


def _effect(signal: ModelledTrace, own: Array) -> None:
    """It works on each run's departure from the level that had been adapted to."""
    lags, free, live = TIMES / signal.step, signal.free, signal.live
    count = int(np.searchsorted(lags, np.diff(signal.starts).max()))
    freed = 1 + np.flatnonzero(free[DEPTHS : DEPTHS + STAGE_COUNT]).max(initial=-1)
    depths = (own[ADAPTATION] + own[DEPTHS : DEPTHS + STAGE_COUNT])[: max(count, freed, 1)]
    _adapt(signal.rows, live, free[HISTORY], signal.starts, depths, lags, own[HISTORY], freed)
    live[[ADAPTATION, HISTORY]] = free[[ADAPTATION, HISTORY]]
    live[DEPTHS : DEPTHS + freed] = free[DEPTHS : DEPTHS + freed]


@compiled
def _adapt(
    rows: Array,
    live: Flags,
    has_past: bool,
    starts: Indices,
    depths: Array,
    lags: Array,
    past: float,
    freed: int,
) -> None:
    cascade, by_depth = _banks(depths, lags)
    sustained = math.exp(-depths.sum())
    for run in range(len(starts) - 1):
        span, level = slice(starts[run], starts[run + 1]), 0.0
        output, stages = rows[VALUE, span], rows[DEPTHS : DEPTHS + freed, span]
        rows[HISTORY, span] = output[0] - output.mean()
        for row in range(len(live) - 1, -1, -1):  # VALUE comes last, and leaves its level.
            if live[row] or (row == HISTORY and has_past):
                signal = rows[row, span]
                level = signal[0] + past * (signal.mean() - signal[0])
                start, level = (0.0, -level) if row == HISTORY else (level, level)
                if depths.any():
                    _remember(signal, start, cascade, signal, stages[:0])
                signal += sustained * level - start
        base = sustained * level
        stages[:], rows[ADAPTATION, span] = -base, -len(depths) * base
        _remember(output, base, by_depth, rows[ADAPTATION, span], stages)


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
