"""A gain α per step, and κ = α/√(1 − α), which is √(Ω/variance) in a Kalman filter at any gain."""

import math

import numpy as np
from numpy.typing import ArrayLike

from fdtlearn.traces import Array

# Gains from 0.0025 to 0.9997
LOG_KAPPA_RANGE = (-6.0, 4.0)


def gain_of(log_kappa: ArrayLike) -> Array:
    return 2 / (1 + np.sqrt(1 + 4 * np.exp(-2 * np.clip(log_kappa, -30, 12))))


def log_kappa_of(gain: ArrayLike) -> Array:
    gain = np.clip(gain, 1e-9, 1 - 1e-9)
    return np.log(gain) - np.log1p(-gain) / 2


def log_rate_of(log_kappa: ArrayLike, follows: float = 1.0) -> Array:
    """The log of the rate per step that leaves 1 − α × `follows` of an error."""
    return np.log(-np.log1p(-follows * gain_of(log_kappa)))


def at_other_error(log_kappa: Array, order: float, log_ratio: Array) -> Array:
    """log κ of the same learner of order m, at an error that is larger by a ratio."""
    power = 2 * order - 2
    if abs(power) < 1e-9:
        return log_kappa
    base = 1 + np.expm1(-power * np.log1p(-gain_of(log_kappa))) * np.exp(power * log_ratio)
    return np.clip(log_kappa_of(1 - np.maximum(base, 1e-9) ** (-1 / power)), -12, 6)


def gain_per_step(log_rate: float, step: float = 1.0) -> float:
    """The share of an error that is corrected in one step."""
    return -math.expm1(-step * math.exp(min(log_rate, 700)))
