"""Choices among any number of options.

Each has the log odds `sensitivity` × its value, plus `habit` if it was the last choice. The last
option, which of two is the one that `stimulus` describes, has a `bias`. Each regressor adds its
weight × its value for that option. A share `lapse` is random.
"""

import math
from typing import Any

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.models.answers.session import Session, rows_of
from fdtlearn.models.learners.learner_model import (
    CHOSEN,
    OPTIONS,
    OUTCOME,
    STATE_SIZE,
    UPDATES,
    Parameter,
    positive,
    real,
)
from fdtlearn.traces import Array

PARAMETERS = (
    positive("sensitivity", 4.0, 1.0),
    real("habit", 0.0, 1.0, typical=0.5),
    real("bias", 0.0, 0.6),
    Parameter("lapse", 0.02, sd=1.2),
)
_SHARED = len(PARAMETERS)
_NAMED = np.dtype([(each.name, float) for each in PARAMETERS], align=True)


@compiled
def choice_steps(
    update: Any, session: Session, parameters: Array, has_one_value: bool, draws: Array, out: Array
) -> None:
    """As `report_steps`, but that `draws` has one row, which is uniform.

    With `has_one_value` the learner follows the chance that the second of two columns wins.
    """
    shared = parameters[:_SHARED].view(_NAMED)[0]
    options, regressors = session.outcomes.shape[1], session.regressors
    weights, own = parameters[_SHARED:], parameters[_SHARED + len(regressors) :].copy()
    log_likelihoods, estimates, errors, moves, answers, expectations = rows_of(out)
    uniforms, is_simulated = draws[0], draws.shape[1] > 0
    values, chances, state = np.zeros(options), np.zeros(options), np.zeros(STATE_SIZE + options)
    for trial in range(len(session.settings)):
        step, last = session.settings[trial].copy(), -1
        step[OPTIONS], step[UPDATES] = 1 if has_one_value else options, 0
        values[:], state[:] = 0.5, 0.0
        for i in range(session.starts[trial], session.starts[trial + 1]):
            for option in range(options):
                value = values[0 if has_one_value else option]
                odds = shared.sensitivity * (1 - value if has_one_value and not option else value)
                for n in range(len(regressors)):
                    odds += weights[n] * regressors[n, option, i]
                chances[option] = (
                    odds + shared.habit * (option == last) + shared.bias * (option == options - 1)
                )
            _to_chances(chances, shared.lapse)
            answer, expectations[i] = session.answers[i], chances[options - 1]
            if is_simulated and not session.forced[i]:
                answer, left = options - 1, uniforms[i] - chances[options - 1]
                while left >= 0 and answer > 0:
                    answer -= 1
                    left -= chances[int(answer)]
            log_likelihoods[i], answers[i] = 0.0, answer
            estimates[i], errors[i], moves[i] = np.nan, np.nan, 0.0
            if not math.isnan(answer):
                last = int(answer)
                log_likelihoods[i] = 0.0 if session.forced[i] else math.log(chances[last])
            elif not has_one_value:
                continue
            chosen = 0 if has_one_value else last
            step[CHOSEN], before = chosen, values[chosen]
            step[OUTCOME] = session.outcomes[i, 1 if has_one_value else last]
            if not math.isnan(step[OUTCOME]):
                update(values.ctypes, state.ctypes, own.ctypes, step.ctypes)
                step[UPDATES] += 1
            estimates[i], errors[i] = before, step[OUTCOME] - before
            moves[i] = values[chosen] - before


@compiled
def _to_chances(odds: Array, lapse: float) -> None:
    options, total, most = len(odds), 0.0, -math.inf
    for option in range(options):
        most = max(most, odds[option])
    for option in range(options):
        odds[option] = 1.0 if odds[option] == most else math.exp(odds[option] - most)
        total += odds[option]
    for option in range(options):
        odds[option] = (1 - lapse) * odds[option] / total + lapse / options
