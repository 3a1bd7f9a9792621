"""The answers themselves, summed in bins, with no model: what the report draws."""

import numpy as np

from fdtlearn.fit.steps.cleaning import Reports, shifted
from fdtlearn.traces import Array, Condition

# In sds of the outcomes about the stimulus, or in typical errors where outcomes have no noise.
ERROR_EDGES = np.array([0.5, 1, 1.5, 2, 3, 4, 6])
REVERSAL_STEPS = np.arange(-5, 15)


def _corrections(reports: Reports) -> tuple[Array, Array]:
    error = reports.outcomes - reports.given
    update = shifted(reports.given, reports.starts, -1) - reports.given
    known = np.isfinite(error + update)
    return error[known], update[known]


def correction_growth(reports: Reports) -> float:
    """The z of the correlation between an error's size and the move towards it."""
    error, update = _corrections(reports)
    sizes, moves = np.abs(error), update * np.sign(error)
    if not (len(error) and np.ptp(sizes) and np.ptp(moves)):
        return 0.0
    return float(np.corrcoef(sizes, moves)[0, 1] * (len(error) - 1) ** 0.5)


def update_sums(reports: Reports, noise: float) -> list[list[float]]:
    """For each size of error: its count, Σ|error|, Σ error² and Σ error × update."""
    error, update = _corrections(reports)
    bins = np.searchsorted(ERROR_EDGES * (noise**0.5 or reports.error_scale / 2), np.abs(error))
    return _sums(bins, len(ERROR_EDGES) + 1, np.abs(error), error**2, error * update)


def reversal_sums(condition: Condition) -> list[list[float]]:
    """For each step from a reversal: its count, and the choices of the option that it favours."""
    bins, favoured = [], []
    for trial in condition.trials:
        side = np.sign(trial.stimulus - 0.5)
        turns = 1 + np.flatnonzero(side[1:] * side[:-1] < 0)
        block = np.searchsorted(turns, np.arange(len(side)), side="right")
        steps = np.clip(turns[:, None] + REVERSAL_STEPS, -1, len(side))
        own = np.arange(len(turns))[:, None] + (REVERSAL_STEPS >= 0)
        choices = np.append(trial.response, np.nan)[steps]
        known = np.isfinite(choices) & (np.append(block, -1)[steps] == own)
        bins.append(np.nonzero(known)[1])
        favoured.append(np.where(side[turns, None] > 0, choices, 1 - choices)[known])
    return _sums(np.concatenate(bins), len(REVERSAL_STEPS), np.concatenate(favoured))


def _sums(bins: np.ndarray, count: int, *values: Array) -> list[list[float]]:
    columns = [np.bincount(bins, each, count) for each in (np.ones(len(bins)), *values)]
    return np.transpose(columns).tolist()
