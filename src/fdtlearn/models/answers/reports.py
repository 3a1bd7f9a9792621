"""Reports of an estimate.

A report is the estimate, drawn towards the middle by `anchoring`, plus each regressor × its
weight, plus a miss. The miss follows Student's t with 4 degrees of freedom, and its variance is
`noise`² plus `update_noise`² times the squared moves since the last report. A share `pull` of it
stays in the estimate.
"""

import math
from typing import Any

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.models.answers.session import FIRST_ESTIMATE, Session
from fdtlearn.models.learners.learner_model import (
    COUNT,
    MEMORY_SIZE,
    OPTIONS,
    OUTCOME,
    UNIT,
    Parameter,
    positive,
    real,
)
from fdtlearn.traces import Array

PARAMETERS = (
    positive("noise", 0.3, 1.2),  # In sds of the outcomes
    positive("update_noise", 0.15, 1.2),
    Parameter("pull", 0.6),
    real("anchoring", 0.0, 0.08),
)
FREEDOM = 4
_LOG_PEAK = math.log(3 / 8)
_LEAST_NOISE = 0.01
UNIT_NOISE = math.sqrt(1 - _LEAST_NOISE**2)  # The `noise` at which a miss has a scale of one


@compiled
def report_steps(update: Any, session: Session, p: Array, draws: Array, out: Array) -> None:
    """Fill `out` with each step's log likelihood, estimate, error, move, answer and expectation.

    `p` is PARAMETERS, the regressors' weights and the learner's own. With `draws` the answers are
    simulated: a row of misses in units of their scale, and one of slips that follow each update.
    """
    outcomes, regressors = session.outcomes[:, 0], session.regressors
    own = p[4 + len(regressors) :].copy()
    values, memory = np.zeros(1), np.zeros(MEMORY_SIZE + 1)
    middle, is_simulated = np.nanmean(outcomes), draws.shape[1] > 0
    for trial in range(len(session.settings)):
        step = session.settings[trial].copy()
        steady = (p[0] ** 2 + _LEAST_NOISE**2) * step[UNIT] ** 2
        values[0] = middle + (step[FIRST_ESTIMATE] - middle) / (1 - p[3])
        step[OPTIONS], step[COUNT], moved, has_started = 1, 0, 0.0, is_simulated
        memory[:] = 0
        for i in range(session.starts[trial], session.starts[trial + 1]):
            expected, variance = values[0] - p[3] * (values[0] - middle), steady + p[1] ** 2 * moved
            for n in range(len(regressors)):
                expected += p[4 + n] * regressors[n, 0, i]
            out[0, i], out[4, i], out[5, i] = 0.0, session.answers[i], expected
            if is_simulated:
                miss, moved = math.sqrt(variance) * draws[0, i], 0.0
                out[4, i] = expected + miss
                values[0] += p[2] * miss
            elif not math.isnan(session.answers[i]):
                miss, moved = session.answers[i] - expected, 0.0
                if has_started:  # The first report only says where the estimate began.
                    tail = 1 + miss**2 / (FREEDOM * variance)
                    out[0, i] = _LOG_PEAK - math.log(variance * tail**5) / 2
                values[0] += (p[2] if has_started else 1.0) * miss
                has_started = True
            before, step[OUTCOME] = values[0], outcomes[i]
            if not math.isnan(outcomes[i]):
                update(values.ctypes, memory.ctypes, own.ctypes, step.ctypes)
                step[COUNT] += 1
            out[1, i], out[2, i], out[3, i] = before, outcomes[i] - before, values[0] - before
            moved += (values[0] - before) ** 2
            if is_simulated:
                values[0] += draws[1, i]
