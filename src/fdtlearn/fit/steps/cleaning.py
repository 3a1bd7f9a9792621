"""Which of a person's reports say where the estimate is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.models.kernels import delta_step
from fdtlearn.traces import Array, Condition, Flags, Indices

_CARELESS = 3.0  # Typical errors by which a report lies beyond its neighbours and their outcome


@dataclass(frozen=True, eq=False)
class Reports:
    """A condition's trials end to end, split at `starts`. A report comes before its outcome.

    `reports` is NaN where one is missing, `careless` or `left_alone`; `given` keeps the last kind.
    """

    outcomes: Array
    reports: Array
    given: Array
    left_alone: Flags
    careless: Flags
    starts: Indices
    stimulus: Array

    @property
    def errors(self) -> Array:
        errors = self.outcomes - self.given
        return errors[np.isfinite(errors)]

    @cached_property
    def error_scale(self) -> float:
        """The size of error at which the gain that is fitted does not depend on m."""
        sizes = np.abs(self.errors[self.errors != 0])
        return float(np.exp(np.average(np.log(sizes), weights=sizes**2))) if len(sizes) else 1.0


def starts_of(condition: Condition) -> Indices:
    return np.cumsum([0, *(len(trial.response) for trial in condition.trials)])


@compiled
def shifted(values: Array, starts: Indices, by: int) -> Array:
    """Each step's value `by` steps earlier in its trial, or NaN."""
    moved = np.full(len(values), np.nan)
    for run in range(len(starts) - 1):
        for i in range(starts[run] + max(by, 0), starts[run + 1] + min(by, 0)):
            moved[i] = values[i - by]
    return moved


@compiled
def running_mean(values: Array, starts: Indices, gain: float) -> Array:
    """Of the earlier values in each trial, from its first. Gaps leave it as it is."""
    means = np.zeros(len(values))
    for run in range(len(starts) - 1):
        part = values[starts[run] : starts[run + 1]]
        known = part[~np.isnan(part)]
        mean = known[0] if len(known) else 0.0
        for i in range(len(part)):
            means[starts[run] + i] = mean
            if not np.isnan(part[i]):
                mean = delta_step(mean, part[i], gain)
    return means


def clean_reports(conditions: Sequence[Condition]) -> list[Reports]:
    moves = np.concatenate([np.diff(t.response) for each in conditions for t in each.trials])
    is_rounded = _rounding_explains_stays(np.abs(moves[np.isfinite(moves)]))
    return [_clean(condition, is_rounded) for condition in conditions]


def _rounding_explains_stays(moves: Array) -> bool:
    """On a coarse scale the smallest move is about as common as none, or is most of the moves."""
    made = moves[moves > 0]
    if not len(made):
        return False
    smallest = np.count_nonzero(made < 1.5 * np.quantile(made, 0.01))
    return bool(smallest > 5 and smallest >= min(len(moves) - len(made), len(made) / 2))


def _clean(condition: Condition, is_rounded: bool) -> Reports:
    starts = starts_of(condition)
    outcomes = np.concatenate([trial.shown for trial in condition.trials])
    given = np.concatenate([trial.response for trial in condition.trials])
    before = shifted(given, starts, 1)
    anchor = np.where(np.isnan(before), outcomes, before)
    around = np.array([anchor, shifted(outcomes, starts, 1), shifted(given, starts, -1)])
    beyond = np.maximum(np.fmin.reduce(around) - given, given - np.fmax.reduce(around))
    errors = np.abs(outcomes - given)
    errors = errors[np.isfinite(errors)]
    typical = float(np.quantile(errors, 0.68)) if len(errors) else 0.0
    careless = beyond > _CARELESS * (typical or np.inf)
    left_alone = (given == before) & (not is_rounded)
    given = np.where(careless, np.nan, given)
    stimulus = np.concatenate([trial.stimulus for trial in condition.trials])
    scored = np.where(left_alone, np.nan, given)
    return Reports(outcomes, scored, given, left_alone, careless, starts, stimulus)
