"""A subject's steps as the answer models read them: trials end to end, with their settings."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fdtlearn.compiled import compiled, inlined
from fdtlearn.lanes import LANES, row_pointer
from fdtlearn.models.answers.outcomes import are_shown, scaled_outcomes
from fdtlearn.models.answers.slider import Slider, dithered, slider_of
from fdtlearn.models.learners.learner_model import (
    DRIVE,
    IS_BINARY,
    NOISE,
    OUTCOME,
    RELATIVE_DRIVE,
    RELATIVE_HAZARD,
    SPAN,
    STEP_SIZE,
    UNIT,
    Answers,
)
from fdtlearn.traces import Array, Condition, Flags, Indices, Subject, Trial

FIRST_ESTIMATE = OUTCOME  # A trial's settings have no outcome, so its place holds this.
_NO_REGRESSORS = np.zeros((0, 1, 1))


@dataclass(frozen=True)
class Setting:
    """A condition's drive Ω per step, its outcomes' variance, and how often its target moves."""

    drive: float
    noise: float
    hazard: float
    relative_drive: float = 0.0
    relative_hazard: float = 0.0


class Session(NamedTuple):
    """`outcomes` has a column for each option, or one for reports. A choice is its column.

    `answers` is NaN where one is missing. A `forced` choice is not scored, but teaches. For each
    trial, `settings` has a row of `step`, `conditions` its condition's number, and `continues`
    whether its beliefs run on from the one before it in `sequence`. `told` is the learner's own.
    """

    outcomes: Array
    answers: Array
    starts: Indices
    settings: Array
    regressors: Array
    forced: Flags
    conditions: Indices
    sequence: Indices
    continues: Flags
    slider: Slider
    told: Array = np.zeros((0, 0))

    @property
    def is_binary(self) -> bool:
        return bool(self.settings[0, IS_BINARY])


def carrying_over(session: Session) -> Session:
    return session._replace(continues=np.arange(len(session.sequence)) != session.sequence[0])


@inlined
def record(inner: Array, i: int, start: int, numbers: Array) -> None:
    """Keep part of a step's row of `Inner`."""
    for n in range(len(numbers)):
        inner[i, start + n] = numbers[n]


@compiled
def in_lanes(parameters: Array, condition: int, count: int) -> tuple[Array, Array]:
    """A row of lanes for each of the first `count` parameters, and each set's row of the rest."""
    shared = np.empty((count, LANES))
    for n in range(count):
        for lane in range(LANES):
            shared[n, lane] = parameters[min(lane, len(parameters) - 1), condition, n]
    return shared, parameters[:, condition, count:].copy()


@inlined
def update_each(
    update: Any, values: Array, apart: Array, states: Array, own: Array, step: Array
) -> None:
    """The learner works on one lane at a time, whose `values` it is given `apart`."""
    for lane in range(len(own)):
        for n in range(len(apart)):
            apart[n] = values[n, lane]
        update(apart.ctypes, row_pointer(states, lane), row_pointer(own, lane), step.ctypes)
        for n in range(len(apart)):
            values[n, lane] = apart[n]


@inlined
def tell(step: Array, told: Array, i: int) -> None:
    for n in range(told.shape[1]):
        step[STEP_SIZE + n] = told[i, n]


def answers_of(subject: Subject) -> Answers:
    if subject.task == "reports":
        return "reports"
    return "shown" if are_shown(subject.conditions) else "bandit"


def trials_of(subject: Subject) -> list[Trial]:
    return [trial for condition in subject.conditions for trial in condition.trials]


def reports_chances(trials: Sequence[Trial]) -> bool:
    """Whether the outcomes are 0 or 1, and the reports lie between."""
    seen, said = np.hstack([(trial.shown, trial.response) for trial in trials])
    return bool(np.isin(seen[np.isfinite(seen)], (0, 1)).all() and not (abs(said - 0.5) > 1).any())


def with_relatives(settings: Mapping[str, Setting]) -> dict[str, Setting]:
    """Each drive and hazard against the geometric mean of the conditions that have one."""

    def relative(values: Sequence[float]) -> list[float]:
        logs = np.log([value for value in values if value > 0] or [1.0])
        # A target that stays still counts as calmer than any that moves.
        return [(math.log(v) if v > 0 else logs.min() - 2 * (v == 0)) - logs.mean() for v in values]

    drives, hazards = (
        relative([getattr(s, key) for s in settings.values()]) for key in ("drive", "hazard")
    )
    return {
        name: Setting(each.drive, each.noise, each.hazard, drive, hazard)
        for (name, each), drive, hazard in zip(settings.items(), drives, hazards, strict=True)
    }


def session_of(
    subject: Subject,
    settings: Mapping[str, Setting],
    regressor_units: Mapping[str, float] | None = None,
) -> Session:
    """Rewards and shown wins are scaled to run from 0 to 1."""
    trials, kind, span = trials_of(subject), answers_of(subject), 1.0
    given = np.concatenate([trial.response for trial in trials])
    if kind == "reports":
        outcomes = np.concatenate([trial.shown for trial in trials])[:, None]
        span = float(np.ptp(outcomes[np.isfinite(outcomes)])) or 1.0
    else:
        share = np.concatenate(scaled_outcomes(subject.conditions))
        columns = [share] * subject.options if kind == "bandit" else [1 - share, share]
        outcomes = np.column_stack(columns)
    own = [settings[each.name] for each in subject.conditions for _ in each.trials]
    noises = [each.noise for each in own if each.noise > 0]
    # Where outcomes are the target itself, its moves are all that gives a scale.
    typical = math.exp(np.mean(np.log(noises))) if noises else _mean_square_move(subject.conditions)
    rows = np.zeros((len(trials), STEP_SIZE))
    for row, trial, setting in zip(rows, trials, own, strict=True):
        first = np.append(trial.response[np.isfinite(trial.response)], trial.stimulus[0])[0]
        row[[FIRST_ESTIMATE, DRIVE, NOISE]] = (
            first,
            setting.drive,
            setting.noise or typical,
        )
        row[[RELATIVE_DRIVE, RELATIVE_HAZARD]] = (
            setting.relative_drive,
            setting.relative_hazard,
        )
    is_binary = kind != "reports" or reports_chances(trials)
    rows[:, [UNIT, SPAN, IS_BINARY]] = typical**0.5, span, is_binary
    starts = np.cumsum([0, *(len(trial.response) for trial in trials)])
    units = np.array([(regressor_units or {}).get(name, 1.0) for name in trials[0].regressors])
    orders = [trial.order or 0 for trial in trials]
    slider = slider_of(given, outcomes[:, 0], typical**0.5) if kind == "reports" else Slider()
    return Session(
        np.ascontiguousarray(outcomes),
        dithered(given, slider) if kind == "reports" else given,
        starts,
        rows,
        centred_regressors(trials) / units[:, None, None],
        forced_steps(trials),
        np.array([n for n, each in enumerate(subject.conditions) for _ in each.trials]),
        np.argsort(orders if all(orders) else np.zeros(len(trials)), kind="stable"),
        np.zeros(len(trials), bool),
        slider,
    )


def centred_regressors(trials: Sequence[Trial]) -> Array:
    """Regressors × options × steps: against the other options or, for reports, against the mean."""
    if not trials[0].regressors:
        return _NO_REGRESSORS
    values = np.concatenate([list(trial.regressors.values()) for trial in trials], axis=2)
    is_known, axis = np.isfinite(values), 1 if values.shape[1] > 1 else 2
    sums, counts = (np.sum(each, axis, keepdims=True) for each in (np.nan_to_num(values), is_known))
    return np.where(is_known, values - sums / np.maximum(counts, 1), 0.0)


def forced_steps(trials: Sequence[Trial]) -> np.ndarray:
    flags = [np.zeros(len(t.response)) if t.forced is None else t.forced for t in trials]
    return np.concatenate(flags) == 1


def _mean_square_move(conditions: Sequence[Condition]) -> float:
    moves = np.concatenate([np.diff(trial.shown) for each in conditions for trial in each.trials])
    return float(np.mean(np.nan_to_num(moves) ** 2)) or 1.0
