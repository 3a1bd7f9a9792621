"""Choices among any number of options, with the habits that people and animals bring to them.

An option's log odds are `sensitivity` × its value, plus each habit and bias, plus each regressor ×
its weight. Spells of guessing are a hidden Markov chain (Ashwood and others 2022).
docs/learners.md has the equations.
"""

import math
from collections import namedtuple
from typing import Any

import numpy as np

from fdtlearn.compiled import compiled, inlined
from fdtlearn.lanes import LANES, Lanes, exp, get, named_rows, put
from fdtlearn.models.answers.session import Session, in_lanes, record, tell, update_each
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
_Named = namedtuple("_Named", [each.name for each in PARAMETERS])  # type: ignore[misc]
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
    likelihoods: Array,
    out: Array,
    inner: Array,
) -> None:
    """As `report_steps`, but that `draws` has one row, which is uniform.

    With `has_one_value` the learner follows the chance that the second of two columns wins.
    """
    options, regressors = session.outcomes.shape[1], session.regressors
    told, given, forced, outcomes = session.told, session.answers, session.forced, session.outcomes
    estimates, errors, moves, answers, expectations = out[0], out[1], out[2], out[3], out[4]
    values, chances = np.zeros((options, LANES)), np.zeros((options, LANES))
    habits, biases = np.zeros((options, LANES)), np.zeros((options, LANES))
    apart, states = np.zeros(options), np.zeros((LANES, STATE_SIZE + options))
    step = np.zeros(STEP_SIZE + session.told.shape[1])
    is_simulated, last, updates, away = draws.shape[1] > 0, -1, 0, 0.0
    for trial in session.sequence:
        shared, own = in_lanes(parameters, session.conditions[trial], _SHARED + len(regressors))
        p, step[:STEP_SIZE] = named_rows(_Named, shared), session.settings[trial]
        step[OPTIONS], step[IS_FIRST] = 1 if has_one_value else options, 1
        spell_begins = _SPELL_ENDS * p.spells / (1 - p.spells)
        if not session.continues[trial]:
            values[:], states[:], habits[:], biases[:] = 0.5, 0.0, 0.0, 0.0
            last, updates, away = -1, 0, p.spells
        for i in range(session.starts[trial], session.starts[trial + 1]):
            for option in range(options):
                value = get(values, 0 if has_one_value else option)
                odds = p.sensitivity * (1 - value if has_one_value and not option else value)
                for n in range(len(regressors)):
                    odds += get(shared, _SHARED + n) * regressors[n, option, i]
                odds += p.habit * (option == last) + p.slow_habit * get(habits, option)
                put(chances, option, odds + p.bias * (option == options - 1) + get(biases, option))
            _to_chances(chances, away + (1 - away) * p.lapse)
            if len(inner):
                record(inner, i, 0, values[:, 0])
                record(inner, i, options, chances[:, 0])
                record(inner, i, 2 * options, states[0])  # For a step with no choice
            answer, expectations[i] = given[i], chances[options - 1, 0]
            if is_simulated and not forced[i]:
                answer, left = options - 1, draws[0, i] - chances[options - 1, 0]
                while left >= 0 and answer > 0:
                    answer -= 1
                    left -= chances[int(answer), 0]
            put(likelihoods, i, 1.0)
            answers[i], estimates[i], errors[i], moves[i] = answer, np.nan, np.nan, 0.0
            if not math.isnan(answer):
                last, is_free = int(answer), not forced[i]
                for option in range(options):
                    habit = get(habits, option)
                    put(habits, option, habit + p.habit_rate * ((option == last) - habit))
                    miss = ((option == last) - get(chances, option)) * is_free
                    put(biases, option, _BIAS_KEPT * get(biases, option) + p.bias_drift * miss)
                if is_free:
                    put(likelihoods, i, get(chances, last))
                    away /= options * get(chances, last)
                away += (1 - away) * spell_begins - away * _SPELL_ENDS
            elif not has_one_value:
                continue
            chosen = 0 if has_one_value else last
            step[CHOSEN], step[UPDATES], before = chosen, updates, values[chosen, 0]
            step[OUTCOME] = outcomes[i, 1 if has_one_value else last]
            if sees_gaps or not math.isnan(step[OUTCOME]):
                tell(step, told, i)
                update_each(update, values, apart, states, own, step)
                step[IS_FIRST], updates = 0, updates + 1
            if len(inner):
                record(inner, i, 2 * options, states[0])
            estimates[i], errors[i] = before, step[OUTCOME] - before
            moves[i] = values[chosen, 0] - before


@inlined
def _to_chances(odds: Array, guessing: Lanes) -> None:
    options, total, most = len(odds), 0.0, -math.inf
    for option in range(options):
        most = max(most, get(odds, option))
    for option in range(options):
        put(odds, option, exp(get(odds, option) - most))
        total += get(odds, option)
    for option in range(options):
        put(odds, option, (1 - guessing) / total * get(odds, option) + guessing / options)
