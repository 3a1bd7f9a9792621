"""Choices among any number of options, with the habits that people and animals bring to them.

An option's log odds are `sensitivity` × its value, plus each habit and bias, plus each regressor ×
its weight. Spells of guessing are a hidden Markov chain (Ashwood and others 2022).
docs/learners.md has the equations.
"""

import math
from typing import Any

import numpy as np

from fdtlearn.compiled import compiled, inlined
from fdtlearn.models.answers.session import Session, record, rows_of, tell
from fdtlearn.models.learners.learner_model import (
    CHOSEN,
    IS_FIRST,
    OFF,
    OPTIONS,
    OUTCOME,
    STATE_SIZE,
    STEP_SIZE,
    UPDATES,
    Parameter,
    positive,
    real,
)
from fdtlearn.traces import Array

PARAMETERS = (
    positive("sensitivity", 4.0, 1.0),
    real("habit", 0.0, 1.0, typical=0.5),  # Of the last choice
    real("bias", 0.0, 0.6),  # For the last option, which is the one that `stimulus` describes
    Parameter("lapse", 0.02, sd=1.2),
    real("slow_habit", 0.0, 1.6),  # Of a running mean of the choices (Katahira 2018)
    Parameter("habit_rate", 0.2, sd=0.6),
    positive("bias_drift", 0.02, 1.2, typical=OFF),  # The gain of a bias that follows its misses
    Parameter("spells", 0.02, 0.0, 0.8, typical=OFF),  # The share of the time spent guessing
)
BY_CONDITION = "sensitivity"
_SHARED = len(PARAMETERS)
_NAMED = np.dtype([(each.name, float) for each in PARAMETERS], align=True)
_BIAS_KEPT = 0.975  # At each step
_SPELL_ENDS = 1 / 15


@compiled
def choice_steps(
    update: Any,
    session: Session,
    parameters: Array,
    sees_gaps: bool,
    has_one_value: bool,
    draws: Array,
    out: Array,
    inner: Array,
) -> None:
    """As `report_steps`, but that `draws` has one row, which is uniform.

    With `has_one_value` the learner follows the chance that the second of two columns wins.
    """
    options, regressors = session.outcomes.shape[1], session.regressors
    log_likelihoods, estimates, errors, moves, answers, expectations = rows_of(out)
    values, chances, state = np.zeros(options), np.zeros(options), np.zeros(STATE_SIZE + options)
    habits, biases = np.zeros(options), np.zeros(options)
    step = np.zeros(STEP_SIZE + session.told.shape[1])
    own = parameters[0, _SHARED + len(regressors) :].copy()
    is_simulated, last, updates, away = draws.shape[1] > 0, -1, 0, 0.0
    for trial in session.sequence:
        row = parameters[session.conditions[trial]]
        p, weights = row[:_SHARED].view(_NAMED)[0], row[_SHARED:]
        step[:STEP_SIZE], own[:] = session.settings[trial], row[_SHARED + len(regressors) :]
        step[OPTIONS], step[IS_FIRST] = 1 if has_one_value else options, 1
        spell_begins = _SPELL_ENDS * p.spells / (1 - p.spells)
        if not session.continues[trial]:
            values[:], state[:], habits[:], biases[:] = 0.5, 0.0, 0.0, 0.0
            last, updates, away = -1, 0, p.spells
        for i in range(session.starts[trial], session.starts[trial + 1]):
            for option in range(options):
                value = values[0 if has_one_value else option]
                odds = p.sensitivity * (1 - value if has_one_value and not option else value)
                for n in range(len(regressors)):
                    odds += weights[n] * regressors[n, option, i]
                odds += p.habit * (option == last) + p.slow_habit * habits[option]
                chances[option] = odds + p.bias * (option == options - 1) + biases[option]
            _to_chances(chances, away + (1 - away) * p.lapse)
            record(inner, i, 0, values)
            record(inner, i, options, chances)
            record(inner, i, 2 * options, state)  # For a step with no choice
            answer, expectations[i] = session.answers[i], chances[options - 1]
            if is_simulated and not session.forced[i]:
                answer, left = options - 1, draws[0, i] - chances[options - 1]
                while left >= 0 and answer > 0:
                    answer -= 1
                    left -= chances[int(answer)]
            log_likelihoods[i], answers[i] = 0.0, answer
            estimates[i], errors[i], moves[i] = np.nan, np.nan, 0.0
            if not math.isnan(answer):
                last, is_free = int(answer), not session.forced[i]
                for option in range(options):
                    habits[option] += p.habit_rate * ((option == last) - habits[option])
                    miss = ((option == last) - chances[option]) * is_free
                    biases[option] = _BIAS_KEPT * biases[option] + p.bias_drift * miss
                if is_free:
                    log_likelihoods[i] = math.log(chances[last])
                    away /= options * chances[last]
                away += (1 - away) * spell_begins - away * _SPELL_ENDS
            elif not has_one_value:
                continue
            chosen = 0 if has_one_value else last
            step[CHOSEN], step[UPDATES], before = chosen, updates, values[chosen]
            step[OUTCOME] = session.outcomes[i, 1 if has_one_value else last]
            if sees_gaps or not math.isnan(step[OUTCOME]):
                tell(step, session, i)
                update(values.ctypes, state.ctypes, own.ctypes, step.ctypes)
                step[IS_FIRST], updates = 0, updates + 1
            record(inner, i, 2 * options, state)
            estimates[i], errors[i] = before, step[OUTCOME] - before
            moves[i] = values[chosen] - before


@inlined
def _to_chances(odds: Array, guessing: float) -> None:
    options, total, most = len(odds), 0.0, -math.inf
    for option in range(options):
        most = max(most, odds[option])
    for option in range(options):
        odds[option] = 1.0 if odds[option] == most else math.exp(odds[option] - most)
        total += odds[option]
    for option in range(options):
        odds[option] = (1 - guessing) * odds[option] / total + guessing / options
