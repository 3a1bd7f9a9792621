"""Signs that reports are not what they were declared to be."""

from collections.abc import Sequence

import numpy as np

from fdtlearn.estimate.measured import Measured
from fdtlearn.estimate.steps.choices import SHOWN, learned_values
from fdtlearn.estimate.steps.cleaning import Reports, shifted
from fdtlearn.traces import Array, Condition

_LONGEST_LAG = 120  # Samples: two seconds of video
_SURE = 5  # Standard errors, since the best of many lags is taken


def scale_and_offset(conditions: list[Reports]) -> tuple[Measured, float, float]:
    """The reports against their best running mean of outcomes: slope, offset in sds, and r."""
    given = np.concatenate([each.given for each in conditions])
    outcomes = np.concatenate([each.outcomes for each in conditions])
    known = np.isfinite(given)
    means = [_running_mean(conditions, gain)[known] for gain in np.geomspace(0.02, 1, 12)]
    given = given[known]
    fits = [np.nan_to_num(np.corrcoef(mean, given)[0, 1]) for mean in means]
    best = int(np.argmax(np.abs(fits)))
    ratio = given.std() / means[best].std()
    slope = Measured(fits[best] * ratio, ratio * np.sqrt(max(1 - fits[best] ** 2, 0) / len(given)))
    return slope, float((given.mean() - means[best].mean()) / np.nanstd(outcomes)), fits[best]


def _running_mean(conditions: list[Reports], gain: float) -> Array:
    parts = []
    for each in conditions:
        for outcomes in np.split(each.outcomes, each.starts[1:-1]):
            known, mean = outcomes[np.isfinite(outcomes)], np.empty(len(outcomes))
            first, ends = known[0] if len(known) else 0.0, np.array([0, len(outcomes)])
            learned_values(outcomes, outcomes - first + 0.5, ends, gain, SHOWN, mean)
            parts.append(first + mean / 2)
    return np.concatenate(parts)


def follows_late(conditions: Sequence[Condition]) -> bool:
    """Whether the response's moves go with older changes of the outcome more than with the last.

    A step's update does not. A hand's does, when `time` counts frames.
    """
    sums, variances = np.zeros((2, _LONGEST_LAG))
    for trial in (trial for each in conditions for trial in each.trials):
        moves, changes = (np.nan_to_num(np.diff(each)) for each in (trial.response, trial.shown))
        if len(moves) and (scale := moves.std() * changes.std()):
            for lag in range(min(_LONGEST_LAG, len(moves) // 2)):
                sums[lag] += moves[lag:] @ changes[: len(moves) - lag] / scale
                variances[lag] += len(moves) - lag
    scores = sums / np.sqrt(np.maximum(variances, 1))
    return bool(scores[2:].max() > max(*scores[:2], 0) + _SURE)


def pull_of_outcomes(conditions: list[Reports]) -> tuple[Measured, Measured]:
    """How far a report moves towards the outcome in its own row, and towards the one before."""
    rows = []
    for each in conditions:
        before = shifted(each.given, each.starts, 1)
        earlier = shifted(each.outcomes, each.starts, 1)
        rows.append(np.column_stack([each.outcomes, earlier, each.given]) - before[:, None])
    table = np.vstack(rows)
    table = table[np.isfinite(table).all(axis=1)]
    errors, moves = table[:, :2], table[:, 2]
    inverse = np.linalg.pinv(errors.T @ errors)
    pulls = inverse @ errors.T @ moves
    influences = (errors @ inverse) * (moves - errors @ pulls)[:, None]
    own, earlier_pull = map(Measured, pulls, np.linalg.norm(influences, axis=0))
    return own, earlier_pull
