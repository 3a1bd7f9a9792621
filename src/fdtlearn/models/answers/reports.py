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
from fdtlearn.models.answers.session import FIRST_ESTIMATE, Session, rows_of
from fdtlearn.models.learners.learner_model import (
    OPTIONS,
    OUTCOME,
    STATE_SIZE,
    UNIT,
    UPDATES,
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
_SHARED = len(PARAMETERS)
_NAMED = np.dtype([(each.name, float) for each in PARAMETERS], align=True)
FREEDOM = 4
_LOG_PEAK = math.log(3 / 8)
_LEAST_NOISE = 0.01
UNIT_NOISE = math.sqrt(1 - _LEAST_NOISE**2)  # The `noise` at which a miss has a scale of one


@compiled
def report_steps(
    update: Any, session: Session, parameters: Array, draws: Array, out: Array
) -> None:
    """Fill the rows of `out`, which are those of `Steps`.

    `parameters` are PARAMETERS, the regressors' weights and the learner's own. With `draws` the
    answers are simulated: a row of misses in units of their scale, and one of slips after updates.
    """
    shared = parameters[:_SHARED].view(_NAMED)[0]
    outcomes, regressors = session.outcomes[:, 0], session.regressors
    weights, own = parameters[_SHARED:], parameters[_SHARED + len(regressors) :].copy()
    log_likelihoods, estimates, errors, moves, answers, expectations = rows_of(out)
    misses, slips = draws[0], draws[1]
    values, state = np.zeros(1), np.zeros(STATE_SIZE + 1)
    middle, is_simulated = np.nanmean(outcomes), len(misses) > 0
    for trial in range(len(session.settings)):
        step = session.settings[trial].copy()
        steady = (shared.noise**2 + _LEAST_NOISE**2) * step[UNIT] ** 2
        values[0] = middle + (step[FIRST_ESTIMATE] - middle) / (1 - shared.anchoring)
        step[OPTIONS], step[UPDATES], moved, has_started = 1, 0, 0.0, is_simulated
        state[:] = 0
        for i in range(session.starts[trial], session.starts[trial + 1]):
            expected = values[0] - shared.anchoring * (values[0] - middle)
            variance = steady + shared.update_noise**2 * moved
            for n in range(len(regressors)):
                expected += weights[n] * regressors[n, 0, i]
            log_likelihoods[i], answers[i], expectations[i] = 0.0, session.answers[i], expected
            if is_simulated:
                miss, moved = math.sqrt(variance) * misses[i], 0.0
                answers[i] = expected + miss
                values[0] += shared.pull * miss
            elif not math.isnan(session.answers[i]):
                miss, moved = session.answers[i] - expected, 0.0
                if has_started:  # The first report only says where the estimate began.
                    tail = 1 + miss**2 / (FREEDOM * variance)
                    log_likelihoods[i] = _LOG_PEAK - math.log(variance * tail**5) / 2
                values[0] += (shared.pull if has_started else 1.0) * miss
                has_started = True
            before, step[OUTCOME] = values[0], outcomes[i]
            if not math.isnan(outcomes[i]):
                update(values.ctypes, state.ctypes, own.ctypes, step.ctypes)
                step[UPDATES] += 1
            estimates[i], errors[i], moves[i] = before, outcomes[i] - before, values[0] - before
            moved += (values[0] - before) ** 2
            if is_simulated:
                values[0] += slips[i]
