"""The stages of an adapting cell, and the floor under its response. The fit of ν has none."""

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from fdtlearn.models.learners import ADAPTING
from fdtlearn.models.learners.learner_model import Stage
from fdtlearn.models.trace.parameters import (
    ADAPTATION,
    GAIN,
    HISTORY,
    LOG_ADAPTATION_TIME,
    THRESHOLD,
    VALUE,
)
from fdtlearn.models.trace.term import ModelledTrace, Term
from fdtlearn.traces import Array

_NUDGE = 1e-5


def _stage(stage: Stage, signal: ModelledTrace, own: Array) -> None:
    """ADAPTATION holds the stage's amount.

    HISTORY is what the cell had adapted to before a run: 0 for its first value, and 1 for its mean.
    """
    respond, sustained = stage.respond, stage.sustained
    live, amount = np.flatnonzero(signal.live), own[ADAPTATION]
    time = math.exp(own[LOG_ADAPTATION_TIME]) / signal.step
    has_time = signal.free[LOG_ADAPTATION_TIME]
    for start, end in pairwise(signal.starts):
        rows = signal.rows[:, start:end]
        given = rows[live]
        drift = given.mean(axis=1, keepdims=True) - given[:, :1]
        level = given[:, :1] + own[HISTORY] * drift
        changes = np.vstack([given - level, np.ones(end - start)])
        *answers, to_step = respond(changes, amount, time)
        rows[live] = answers + sustained(amount) * level
        rows[HISTORY] = drift[VALUE] * (sustained(amount) - to_step)
        nudged = (
            respond(changes[:1], amount + _NUDGE, time) + sustained(amount + _NUDGE) * level[VALUE]
        )
        rows[ADAPTATION] = (nudged - rows[VALUE]) / _NUDGE
        if has_time:
            slower = respond(changes[:1], amount, time * math.exp(_NUDGE))
            rows[LOG_ADAPTATION_TIME] = (slower - answers[VALUE]) / _NUDGE
    signal.live[[ADAPTATION, HISTORY, LOG_ADAPTATION_TIME]] = True, True, has_time


def _rectify(signal: ModelledTrace, own: Array) -> None:
    """The floor is under the response, so for an OFF cell it is over the signal."""
    is_silent = own[GAIN] * (signal.rows[VALUE] - own[THRESHOLD]) < 0
    if is_silent.any():
        signal.rows[signal.live] *= ~is_silent
        signal.rows[VALUE] += own[THRESHOLD] * is_silent
    signal.rows[THRESHOLD], signal.live[THRESHOLD] = is_silent, True


def _term(name: str, family: str, effect: Callable[[ModelledTrace, Array], None]) -> Term:
    return Term(name, family, lambda *_: [], effect)


OF_LEARNERS = [_term(n, "adaptation", partial(_stage, each.stage)) for n, each in ADAPTING.items()]
RECTIFIER = _term("rectifier", "curve", _rectify)
