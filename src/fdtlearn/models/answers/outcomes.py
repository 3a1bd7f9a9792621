"""What each step of a task with choices teaches, from 0 for the worst outcome to 1 for the best."""

from collections.abc import Sequence

import numpy as np

from fdtlearn.traces import Array, Condition, Trial


def are_shown(conditions: Sequence[Condition]) -> bool:
    return all(trial.observed is not None for each in conditions for trial in each.trials)


def scaled_outcomes(conditions: Sequence[Condition]) -> list[Array]:
    """For each condition. Blocks may pay on different scales, such as gains and losses.

    So rewards are scaled within each condition, or within each trial if none pays three amounts.
    """
    is_shown = are_shown(conditions)
    found = [[t.shown if is_shown else _paid(t) for t in each.trials] for each in conditions]
    every = np.concatenate([values for each in found for values in each])
    are_flags = all(len(_levels(values)) <= 2 for each in found for values in each)
    scaled = []
    for each in found:
        parts = each if are_flags else [np.concatenate(each)]
        scaled.append(np.concatenate([_scaled(p, every if is_shown else p, every) for p in parts]))
    return scaled


def outcomes_vary(conditions: Sequence[Condition]) -> bool:
    return bool(conditions) and len(_levels(np.concatenate(scaled_outcomes(conditions)))) > 1


def _paid(trial: Trial) -> Array:
    """With no choice there is no reward, whatever code the table holds."""
    paid = np.nan if trial.reward is None else trial.reward
    return np.where(np.isnan(trial.response), np.nan, paid)


def _levels(values: Array) -> Array:
    return np.unique(values[np.isfinite(values)])


def _scaled(values: Array, *scopes: Array) -> Array:
    """By the range of the first scope that has one."""
    for levels in map(_levels, scopes):
        if len(levels) > 1:
            return (values - levels[0]) / (levels[-1] - levels[0])
    return np.clip(values, 0, 1)
