"""The steps that learners share. Those that are `inlined` serve compiled code and arrays alike.

A gain α per step has κ = α/√(1 − α), which is √(Ω/variance) in a Kalman filter at any gain.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fdtlearn.compiled import inlined
from fdtlearn.theory.relaxation import share_left as share_left
from fdtlearn.traces import Array

# Gains from 0.0025 to 0.9997
LOG_KAPPA_RANGE = (-6.0, 4.0)


@inlined
def delta_step(estimate: Any, outcome: Any, gain: Any) -> Any:
    """The delta rule: the estimate after an outcome."""
    return estimate + gain * (outcome - estimate)


@inlined
def steady_gain(kappa_squared: Any) -> Any:
    """The gain at which a Kalman filter settles, where Ω over the noise's variance is κ²."""
    return 2 / (1 + np.sqrt(1 + 4 / kappa_squared))


def gain_of(log_kappa: ArrayLike) -> Array:
    return steady_gain(np.exp(2 * np.clip(log_kappa, -30, 12)))


def log_kappa_of(gain: ArrayLike) -> Array:
    gain = np.clip(gain, 1e-9, 1 - 1e-9)
    return np.log(gain) - np.log1p(-gain) / 2


def log_rate_of(log_kappa: ArrayLike) -> Array:
    """The log of the rate per step that leaves 1 − α of an error."""
    return np.log(-np.log1p(-gain_of(log_kappa)))


def at_other_error(log_kappa: Array, order: float, log_ratio: Array) -> Array:
    """log κ of the same learner of order m, at an error that is larger by a ratio."""
    power = 2 * order - 2
    if abs(power) < 1e-9:
        return log_kappa
    bend = np.expm1(-power * np.log1p(-gain_of(log_kappa))) * np.exp(power * log_ratio)
    return np.clip(log_kappa_of(1 - share_left(bend, power)), -12, 6)


def gain_per_step(log_rate: float, step: float = 1.0) -> float:
    """The share of an error that is corrected in one step."""
    return -math.expm1(-step * math.exp(min(log_rate, 700)))
