"""Is the best learner any good? Its twins, beside the subjects, in views with no model in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fdtlearn.experiments.simulate.step_twins import has_chances
from fdtlearn.fit.steps import raw
from fdtlearn.fit.steps.cleaning import running_mean, shifted
from fdtlearn.models.answers.outcomes import are_shown, scaled_outcomes
from fdtlearn.models.answers.session import trials_of
from fdtlearn.traces import Array, Subject

LAGS = np.arange(1, 7)
REPEATS = 10  # Twins of each subject
# A miss is this many sds of the twins, and this large. Real subjects all miss by a little.
_SURE, _LARGE = 5.0, 0.08
_STAND_IN = 0.2  # The gain of the running mean that stands in for an unknown stimulus
_BEFORE, _WAITS = raw.REVERSAL_STEPS.tolist().index(-1), 0.02
_FEWEST = 30  # Steps behind a point

View = dict[str, Array]  # For each point: its count, and the sums of its place, below and above


@dataclass(frozen=True)
class Point:
    """`twins` is their mean, and `spread` their sd as whole groups."""

    view: str
    place: float
    subjects: float
    twins: float
    spread: float

    @property
    def misses(self) -> bool:
        return abs(self.subjects - self.twins) > max(_SURE * self.spread, _LARGE)


def views_of(subject: Subject, unit: float) -> View:
    """`unit` is the sd of the outcomes. A report that was left alone counts in no view."""
    trials = trials_of(subject)
    starts = np.cumsum([0, *(len(each.response) for each in trials)])
    answer, stimulus = (
        np.concatenate([getattr(t, key) for t in trials]) for key in ("response", "stimulus")
    )
    seen = np.concatenate([each.shown for each in trials])
    if subject.task == "reports":
        update, error = shifted(answer, starts, -1) - answer, seen - answer
        known = np.isfinite(update + error) & (update != 0)
        bins = np.searchsorted(raw.ERROR_EDGES * unit, np.abs(error[known]))
        columns = (np.ones(len(error)), np.abs(error) / unit, error**2, error * update)
        own = {
            "gain": np.array(
                [np.bincount(bins, each[known], len(raw.ERROR_EDGES) + 1) for each in columns]
            )
        }
        return own | {"memory": _weights(answer, seen, starts)}
    outcomes = np.concatenate(scaled_outcomes(subject.conditions))
    is_shown, own = are_shown(subject.conditions), {}
    if has_chances(subject):
        count, favoured = np.sum([raw.reversal_sums(c) for c in subject.conditions], axis=0).T
        own["reversal"] = np.array([count, count * raw.REVERSAL_STEPS, count, favoured])
    if is_shown:
        return own | {"memory": _memory(answer, outcomes - stimulus, starts)}
    expected = running_mean(outcomes, starts, _STAND_IN)
    if has_chances(subject):
        expected = np.where(answer, stimulus, 1 - stimulus)
    return own | {"memory": _memory(answer, outcomes - expected, starts, counts_stays=True)}


def _weights(reports: Array, outcomes: Array, starts: np.ndarray) -> Array:
    """Of each past outcome in a report, by regression. An earlier report stands for the rest."""
    first = shifted(reports, starts, int(LAGS[-1]))
    rows = np.array([shifted(outcomes, starts, int(lag)) for lag in LAGS] + [reports]) - first
    *past, now = rows[:, np.isfinite(rows).all(axis=0) & (reports != shifted(reports, starts, 1))]
    weights = np.linalg.lstsq(np.transpose(past), now, rcond=None)[0]
    return len(now) * np.array([LAGS**0, LAGS, LAGS**0, weights], float)


def _memory(
    answer: Array, surprise: Array, starts: np.ndarray, counts_stays: bool = False
) -> Array:
    """How far an outcome's chance part has moved the answer, or kept it, some steps later."""
    columns: list = []
    for lag in LAGS:
        moved = shifted(answer, starts, -int(lag)) - answer
        moved = -np.sign(np.abs(moved)) if counts_stays else moved
        known = np.isfinite(moved + surprise)
        own = surprise[known]
        columns.append([len(own), len(own) * lag, own @ own, own @ moved[known]])
    return np.transpose(columns)


def compare_views(subjects: Sequence[View], twins: Sequence[Sequence[View]]) -> Iterator[Point]:
    """`twins` has REPEATS groups."""
    for name in (name for name in subjects[0] if all(name in each for each in subjects)):
        count, places, below, above = np.sum([each[name] for each in subjects], axis=0)
        if name == "reversal" and above[_BEFORE] < _WAITS * below[_BEFORE]:
            continue  # Reversals that wait for good choices did not wait for the twins'.
        sums = np.array([np.sum([each[name] for each in group], axis=0) for group in twins])
        for n in np.flatnonzero((count >= _FEWEST) & (below > 0) & (sums[:, 2] > 0).all(axis=0)):
            theirs = sums[:, 3, n] / sums[:, 2, n]
            spread = float(theirs.std(ddof=1))
            yield Point(name, places[n] / count[n], above[n] / below[n], theirs.mean(), spread)
