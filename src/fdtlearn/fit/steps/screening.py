"""Signs that reports are not what they were declared to be."""

from collections.abc import Sequence

import numpy as np

from fdtlearn.fit.steps.cleaning import Reports, running_mean, shifted, starts_of
from fdtlearn.fit.steps.evidence import OtherScale
from fdtlearn.models.answers.outcomes import scaled_outcomes
from fdtlearn.models.answers.session import reports_chances
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array, Condition, Trial

_LONGEST_LAG = 120  # Samples: two seconds of video
_SURE = 5  # Standard errors, since the best of many lags is taken
_WILD = 3  # Sds
_MOST_SCALE = 1.6  # Predictions under- or overshoot by far less than this factor.
_CLEARLY_FOLLOWS = 0.7  # The correlation from which a scale can be read
_FEWEST_PAIRS = 12
_APART = 0.25  # Of their mean gap: where two scales agree more closely, a step cannot choose.
_GAINS = np.geomspace(0.02, 1, 12)


def outcome_effect(conditions: Sequence[Condition], are_choices: bool) -> Measured:
    """How far the next answer moves with an outcome, beyond what the stimulus accounts for."""
    found = scaled_outcomes(conditions) if are_choices else None
    rows = []
    for index, condition in enumerate(conditions):
        starts = starts_of(condition)
        stimulus = np.concatenate([trial.stimulus for trial in condition.trials])
        answer = np.concatenate([trial.response for trial in condition.trials])
        news = found[index] if found else np.concatenate([t.shown for t in condition.trials])
        side = 2 * answer - 1 if are_choices else 0 * stimulus
        if condition.trials[0].observed is None:  # A reward speaks for the option that was chosen.
            news = side * news
        known = [np.ones(len(news)), stimulus, shifted(stimulus, starts, -1), answer]
        rows.append(np.column_stack([news, *known, side * stimulus, shifted(answer, starts, -1)]))
    table = np.vstack(rows)
    table = table[np.isfinite(table).all(axis=1)]
    if len(table) < _FEWEST_PAIRS:
        return Measured()
    others, pair = table[:, 1:-1], table[:, [0, -1]]
    surprise, move = (pair - others @ np.linalg.lstsq(others, pair, rcond=1e-9)[0]).T
    if not (power := float(surprise @ surprise)) > 1e-9 * len(table) * table[:, 0].var():
        return Measured()
    slope = float(surprise @ move) / power
    return Measured(
        slope, float(np.linalg.norm(surprise * (move - slope * surprise))) / power + 1e-9
    )


def other_scale(conditions: list[Reports]) -> OtherScale | None:
    """Reports that follow no outcome have no scale to compare, and chances have their own."""
    if reports_chances([Trial(each.outcomes, each.given) for each in conditions]):
        return None
    slope, offset, correlation = _scale_and_offset(conditions)
    outcomes = np.concatenate([each.outcomes for each in conditions])
    # A change of units moves the level too, unless that is near zero.
    expected = (slope.value - 1) * np.nanmean(outcomes) / np.nanstd(outcomes)
    is_level_off = abs(offset) > _MOST_SCALE
    may_be_units = is_level_off or not abs(expected) > max(_MOST_SCALE, 2 * abs(offset))
    is_off = slope.high < 1 / _MOST_SCALE or (slope.low > _MOST_SCALE and may_be_units)
    if abs(correlation) > _CLEARLY_FOLLOWS and (is_off or is_level_off):
        return OtherScale(slope.value, offset, correlation, may_be_units)
    return None


def _scale_and_offset(conditions: list[Reports]) -> tuple[Measured, float, float]:
    """The reports against their best running mean of outcomes: slope, offset in sds, and r."""
    given = np.concatenate([each.given for each in conditions])
    outcomes = np.concatenate([each.outcomes for each in conditions])
    known = np.isfinite(given + outcomes)
    if known.sum() < 3:
        return Measured(), 0.0, 0.0
    means = [
        np.concatenate([running_mean(each.outcomes, each.starts, gain) for each in conditions])[
            known
        ]
        for gain in _GAINS
    ]
    given, sds = given[known], np.std(means, axis=1)
    fits = np.nan_to_num(np.atleast_2d(np.corrcoef([given, *means]))[0, 1:])
    best = int(np.argmax(np.abs(fits)))
    ratio = given.std() / sds[best]
    slope = Measured(fits[best] * ratio, ratio * np.sqrt(max(1 - fits[best] ** 2, 0) / len(given)))
    line = given.mean() + slope.value * (means[best] - means[best].mean())
    if _is_mostly_nearer(given, means[best], line):
        return Measured(1.0, 0.0), 0.0, fits[best]
    return slope, float((given.mean() - means[best].mean()) / np.nanstd(outcomes)), fits[best]


def _is_mostly_nearer(given: Array, unscaled: Array, line: Array) -> bool:
    """As is someone who only loses the target for a while, and so pulls the line away."""
    gaps = np.abs(line - unscaled)
    votes = np.sign(np.abs(given - line) - np.abs(given - unscaled))[gaps > _APART * gaps.mean()]
    return bool(votes.sum() > len(votes) ** 0.5)


def follows_late(conditions: Sequence[Condition]) -> bool:
    """Whether the response's moves go with older changes of the outcome more than with the last.

    A step's update does not. A hand's does, when `time` counts frames.
    """
    sums, variances = np.zeros((2, _LONGEST_LAG))
    for trial in (trial for each in conditions for trial in each.trials):
        moves, changes = (np.nan_to_num(np.diff(each)) for each in (trial.response, trial.shown))
        if len(moves):  # Or else one wild move after a rare change would decide.
            moves = moves.clip(-_WILD * moves.std(), _WILD * moves.std())
        if len(moves) and (scale := moves.std() * changes.std()):
            for lag in range(min(_LONGEST_LAG, len(moves) // 2)):
                sums[lag] += moves[lag:] @ changes[: len(moves) - lag] / scale
                variances[lag] += len(moves) - lag
    scores = sums / np.sqrt(np.maximum(variances, 1))
    return bool(scores[2:].max() > np.abs(scores[:2]).max() + _SURE)
