"""What a task's log writes for a step with no answer, no outcome or no reward."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.ndimage import median_filter

from fdtlearn.ingest.cautions import Cautions, ReadingCaution
from fdtlearn.ingest.signals.cleaning import mask
from fdtlearn.ingest.signals.run import Run
from fdtlearn.traces import Array

_CODES = (0, -1, -2, -9, -10, -100, -1000, 99, -99, 999, -999, 9999, -9999)
_FEWEST_LEVELS = 8  # With fewer, the values are categories, and none is far from another.
_FAR = 4  # Times the distance from the target that nine in ten steps keep within
_OFTEN = 3
_MOST_STRAY_REWARDS = 0.02  # As a share of steps


def read_misses(runs: Sequence[Run]) -> Cautions:
    """Correct one subject's runs, and say what was done."""
    cautions, are_choices = {}, runs[0].response_kind == "choices"
    roles = [] if are_choices else ["response"]
    roles += ["observed"] * all(run.observed is not None for run in runs)
    if found := [code for role in roles for code in _blank_codes(runs, role)]:
        cautions[ReadingCaution.MISS_CODES] = (
            f"{' and '.join(found)}, far from the other values, which was taken as a code for a "
            "missed step. If it is a true value, shift or rescale the columns."
        )
    if are_choices and all(run.reward is not None and run.observed is None for run in runs):
        cautions |= _read_rewards(runs)
    return cautions


def _joined(runs: Sequence[Run], role: str) -> Array:
    return np.concatenate([getattr(run, role) for run in runs])


def _blank_codes(runs: Sequence[Run], role: str) -> Iterator[str]:
    values = _joined(runs, role)
    for code in np.intersect1d(values, _CODES):
        if _is_code(code, values, runs, role):
            for run in runs:
                own = getattr(run, role)
                counts = run.masked if role == "response" else run.masked.copy()
                setattr(run, role, mask(own, own == code, "code for a miss", counts))
            yield f"`{role}` holds {code:g}"


def _is_code(code: float, values: Array, runs: Sequence[Run], role: str) -> bool:
    at, rest = values == code, np.isfinite(values) & (values != code)
    levels = np.unique(values[rest])
    if len(levels) < 2:
        return False
    is_outside = code != 0 and not levels[0] < code < levels[-1]
    if role == "observed" and is_outside and np.isnan(_joined(runs, "response")[at]).all():
        return True
    if len(levels) < _FEWEST_LEVELS:
        return False
    distance = np.abs(values - np.concatenate([_target(run, role) for run in runs]))
    if turn := runs[0].keys.wrap_at:
        distance = np.abs((distance + turn / 2) % turn - turn / 2)
    if role == "response":  # A slider may start anywhere.
        at[np.cumsum([0, *(len(run.response) for run in runs[:-1])])] = False
    own, usual = (distance[each & np.isfinite(distance)] for each in (at, rest))
    if not (len(own) and len(usual)):
        return False
    ratio = np.median(own) / (np.quantile(usual, 0.9) or np.ptp(levels))
    if len(own) >= _OFTEN:
        return bool(ratio > (1 if is_outside else _FAR))
    return bool(is_outside and ratio > _FAR)


def _target(run: Run, role: str) -> Array:
    """Where the values should lie."""
    if not run.has_stimulus:
        return median_filter(getattr(run, role), 5, mode="mirror")
    return run.stimulus


def _read_rewards(runs: Sequence[Run]) -> Cautions:
    rewards, is_made = _joined(runs, "reward"), np.isfinite(_joined(runs, "response"))
    paid, cautions = np.unique(rewards[is_made & np.isfinite(rewards)]), {}
    if len(paid) == 1 and paid[0] and np.isnan(rewards[is_made]).any():
        cautions[ReadingCaution.BLANK_REWARDS] = (
            f"`reward` is {paid[0]:g} or blank, so a blank was taken as 0."
        )
        for run in runs:
            assert run.reward is not None
            run.reward = np.where(np.isfinite(run.response), np.nan_to_num(run.reward), run.reward)
    # One amount for every miss is a code or a penalty.
    counts = np.unique(rewards[~is_made & np.isin(rewards, paid)], return_counts=True)[1]
    if counts.sum() - counts.max(initial=0) > _MOST_STRAY_REWARDS * len(rewards):
        cautions[ReadingCaution.REWARDS_WITHOUT_CHOICE] = (
            f"{counts.sum() / len(rewards):.0%} of steps have a reward with no choice, and went "
            "unused, which misreads the gain if the subject learnt from them. If they were forced, "
            "give the option in `response`, and 1 in a column `forced`."
        )
    return cautions
