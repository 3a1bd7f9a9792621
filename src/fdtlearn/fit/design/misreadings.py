"""Signs that a task's columns do not mean what they were declared to. None has a model in it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fdtlearn.fit.steps.cleaning import shifted
from fdtlearn.models.answers.outcomes import scaled_outcomes
from fdtlearn.models.answers.session import answers_of, trials_of
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array, Subject

_SURE, _SURE_OF_ONE_AMONG_MANY = 4.0, 6.0  # Standard errors
_MOST = 2 / 3  # Of a group's subjects must show a sign.
_FEWEST_STEPS, _FEWEST_ANGLES = 20, 8
_TURNS = (math.pi, 2 * math.pi, 180, 360)
_CERTAIN = Measured(1.0, 0.0)
_DOMINATES = 4  # The factor by which the wrong cause of the outcomes must beat the right one

# In the order in which they are tested, since one can bring on the signs of those after it
MISREADINGS = (
    "copy total wraps accuracy reward-is-outcome outcome-is-reward "
    "after chosen-after opposes contrary avoids"
).split()
# A misreading shows where each of its measures is surely above zero.
Signs = dict[str, list[Measured]]


class _Steps(NamedTuple):
    stimulus: Array
    outcome: Array
    answer: Array
    starts: np.ndarray

    def earlier(self, values: Array, by: int = 1) -> Array:
        return shifted(values, self.starts, by)


def signs_of(subject: Subject) -> Signs:
    trials, answers = trials_of(subject), answers_of(subject)
    stimulus, outcome, answer = np.hstack([(t.stimulus, t.shown, t.response) for t in trials])
    if answers != "reports":
        outcome = np.concatenate(scaled_outcomes(subject.conditions))
    steps = _Steps(stimulus, outcome, answer, np.cumsum([0, *(len(t.response) for t in trials)]))
    if answers != "bandit" and (copy := _copy(np.hstack([t.shown for t in trials]), answer)):
        return copy
    if answers == "reports":
        return _wraps(steps, subject.has_stimulus) | _timing(steps, "opposes")
    causes = _causes(steps, answers == "bandit") if subject.options == 2 else {}
    if answers == "bandit":
        return (
            _total(steps) | causes | _late_choices(steps, subject.options == 2) | _avoidance(steps)
        )
    return causes | _timing(steps, "contrary")


def signs_in_trace(subject: Subject) -> Signs:
    """A response that leaps across its whole range, and seldom across half of it, is an angle."""
    trials = trials_of(subject)
    response, stimulus = (_leaps([getattr(t, n) for t in trials]) for n in ("response", "stimulus"))
    is_angle = any(0.9 < response[1] / turn < 1.001 for turn in _TURNS) or stimulus[0].value > 0
    return {"wraps": [response[0]]} if is_angle and stimulus[1] else {}


def _leaps(traces: list[Array]) -> tuple[Measured, float]:
    """And the range. A target with a few levels leaps between them, so it has neither."""
    values = np.concatenate([np.append(each, np.nan) for each in traces] or [np.full(1, np.nan)])
    known = values[np.isfinite(values)]
    if np.count_nonzero(np.histogram(known[:: 1 + len(known) // 5000], 12)[0]) < _FEWEST_ANGLES:
        return Measured(0.0, 1.0), 0.0
    moves = np.abs(np.diff(values)) / np.ptp(known)
    whole, half = np.count_nonzero(moves > 0.8), np.count_nonzero(np.abs(moves - 0.5) < 0.15)
    return Measured(float(whole - half), math.sqrt(half + 0.25)), float(np.ptp(known))


def _copy(shown: Array, answer: Array) -> Signs:
    both = np.isfinite(shown + answer)
    changes = np.count_nonzero(np.diff(answer[both]))
    is_copy = changes >= _FEWEST_STEPS and np.array_equal(shown[both], answer[both])
    return {"copy": [_CERTAIN]} if is_copy else {}


def _total(steps: _Steps) -> Signs:
    """A score takes many values, but it never falls, or else changes by only a few amounts."""
    levels = np.unique(steps.outcome[np.isfinite(steps.outcome)])
    changes = steps.outcome - steps.earlier(steps.outcome)
    changes = np.unique(changes[np.isfinite(changes)].round(9))
    is_total = (
        len(levels) >= _FEWEST_STEPS and len(changes) and (changes[0] >= 0 or len(changes) < 4)
    )
    return {"total": [_CERTAIN]} if is_total else {}


def misreading_in(subjects: Sequence[Signs], is_one_of_many: bool = False) -> str:
    sure = _SURE_OF_ONE_AMONG_MANY if is_one_of_many else _SURE
    for name in MISREADINGS:
        if found := [each[name] for each in subjects if name in each]:
            common = zip(*found, strict=False)  # Some subjects may lack the last measure.
            values, errors = np.array([[(m.value, m.error) for m in each] for each in common]).T
            is_sure = values.sum(axis=0) > sure * np.linalg.norm(errors, axis=0)
            if is_sure.all() and np.mean((values >= 0).all(axis=1)) >= _MOST:
                return name
    return ""


class _Regression:
    """Least squares with an intercept, and errors that allow for uneven noise."""

    def __init__(self, target: Array, *columns: Array) -> None:
        table = np.column_stack([target, *columns])
        table = table[np.isfinite(table).all(axis=1)]
        self.is_possible = len(table) >= _FEWEST_STEPS
        table = table - table.sum(axis=0) / max(len(table), 1)
        inverse = np.linalg.pinv(table[:, 1:].T @ table[:, 1:], rcond=1e-10, hermitian=True)
        self.weights = inverse @ (table[:, 0] @ table[:, 1:])
        rest = table[:, 0] - table[:, 1:] @ self.weights
        self.influences = table[:, 1:] @ inverse * rest[:, None]

    def sum_of(self, *factors: float) -> Measured:
        """Of the first weights."""
        error = float(np.linalg.norm(self.influences[:, : len(factors)] @ factors)) + 1e-6
        return Measured(float(self.weights[: len(factors)] @ factors), error)


def _timing(steps: _Steps, opposite: str) -> Signs:
    """The next outcome stands for all that an answer shares with outcomes that it never saw."""
    outcome, is_seen = steps.outcome, np.array_equal(steps.outcome, steps.stimulus)
    around = [outcome, steps.earlier(outcome), steps.earlier(outcome, -1)]
    fit = _Regression(
        steps.answer, *around, steps.earlier(steps.answer), steps.stimulus * (not is_seen)
    )
    if not fit.is_possible:
        return {}
    plain = _Regression(steps.answer, around[1])
    way = math.copysign(1, plain.weights[0])
    return {
        "after": [fit.sum_of(way, 0, -way), fit.sum_of(way, -way / 2), fit.sum_of(way)],
        opposite: [fit.sum_of(0, -1), plain.sum_of(-1)],
    }


def _late_choices(steps: _Steps, has_two_options: bool) -> Signs:
    """Staying goes with its own row's reward more than with the one before.

    One who merely keeps to the better option is paid alike before and after a switch.
    """
    before, reward = steps.earlier(steps.answer), steps.outcome
    stays = 1 - np.sign(np.abs(steps.answer - before))
    fit = _Regression(stays, reward, steps.earlier(reward))
    if not fit.is_possible:
        return {}
    measures = [fit.sum_of(1, -1), fit.sum_of(1, 1)]
    # A task may withhold the reward after a switch, but it still pays by the row's own choice.
    if has_two_options and (lead := _lead(steps)) is not None:
        paid = _Regression(reward, (2 * before - 1) * lead, (2 * steps.answer - 1) * lead, stays)
        measures.append(paid.sum_of(1, -1))
    return {"chosen-after": measures}


def _lead(steps: _Steps) -> Array | None:
    """How much better the first option is, if each has its turn."""
    lead = steps.stimulus - (steps.stimulus.max() + steps.stimulus.min()) / 2
    return lead / np.abs(lead).mean() if 0.1 < np.mean(lead > 0) < 0.9 else None


def _avoidance(steps: _Steps) -> Signs:
    change = steps.earlier(steps.answer, -1) - steps.answer
    fit = _Regression(np.sign(np.abs(change)), steps.outcome)
    return {"avoids": [fit.sum_of(1)]} if fit.is_possible else {}


def _causes(steps: _Steps, is_bandit: bool) -> Signs:
    """A shown outcome follows the stimulus, and a reward follows it for the chosen option."""
    if (lead := _lead(steps)) is None:
        return {}
    side = 2 * steps.answer - 1
    fit = _Regression(steps.outcome, side * lead, lead, side)
    if not fit.is_possible:
        return {}

    def beats(wrong: int, right: int) -> list[Measured]:
        picks = np.eye(3)
        return [fit.sum_of(*picks[wrong] + way * _DOMINATES * picks[right]) for way in (-1, 1)]

    if is_bandit:
        return {"accuracy": beats(2, 0), "reward-is-outcome": beats(1, 0)}
    return {"outcome-is-reward": beats(0, 1)}


def _wraps(steps: _Steps, has_stimulus: bool) -> Signs:
    """Gaps of nearly the whole range, either way, are more common than gaps of half of it."""
    levels = np.unique(steps.outcome[np.isfinite(steps.outcome)])
    if len(levels) < _FEWEST_ANGLES:
        return {}
    others = [steps.earlier(steps.answer, -1), *[steps.stimulus] * has_stimulus]
    gaps = (steps.outcome - np.array(others)) / np.ptp(levels)
    whole = 2 * min(np.count_nonzero(np.abs(gaps - way * 0.9) < 0.15) for way in (-1, 1))
    half = np.count_nonzero(np.abs(np.abs(gaps) - 0.5) < 0.15)
    return {"wraps": [Measured(float(whole - half), math.sqrt(half + 0.25))]}
