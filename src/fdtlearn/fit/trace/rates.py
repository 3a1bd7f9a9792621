"""The learner inside a fit: its trajectory, its errors and its time constants."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from fdtlearn.fit.trace.least_squares import TrajectoryFit
from fdtlearn.models.trace.parameters import (
    ADAPTATION,
    DELAY,
    DEPTHS,
    LOG_RATE,
    LOOP_DELAY,
    ORDER,
    VALUE,
)
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array


@lru_cache(maxsize=1)
def log_error_sizes(fit: TrajectoryFit) -> Array:
    """Per condition, the log of the rms of x − s over the scale at which its rate is stated."""
    sizes = [
        np.mean((rows[VALUE] - record.shown) ** 2) / record.error_scale**2
        for rows, record in zip(fit.trajectories, fit.recording.records, strict=True)
    ]
    return np.log(np.maximum(sizes, 1e-12)) / 2


def time_constants(fit: TrajectoryFit) -> Array:
    """1 / (k_c · Δ^(2m−2)), in the recording's time unit."""
    power = 2 * fit.local[:, ORDER] - 2
    return np.exp(-fit.local[:, LOG_RATE] - power * log_error_sizes(fit))


def log_learning_rate(fit: TrajectoryFit, shares: Array) -> Measured:
    """The log of 1 / time constant, in the study's units, averaged over conditions by `shares`."""
    value = -shares @ np.log(time_constants(fit) * fit.recording.time_unit)
    design = fit.model.design
    gradient = design[:, LOG_RATE] + 2 * log_error_sizes(fit)[:, None] * design[:, ORDER]
    # A larger k shrinks Δ, which takes back part of the gain in speed, and m changes Δ too.
    through_error = np.einsum("cr,crp->cp", _error_slopes(fit), design[:, [LOG_RATE, ORDER]])
    gradient += (2 * fit.local[0, ORDER] - 2) * through_error
    return replace(fit.measure(shares @ gradient), value=float(value))


@lru_cache(maxsize=1)
def _error_slopes(fit: TrajectoryFit) -> Array:
    """Per condition, the derivatives of log Δ by log rate and by m."""
    slopes = []
    for rows, record in zip(fit.trajectories, fit.recording.records, strict=True):
        error = rows[VALUE] - record.shown
        slopes.append(rows[LOG_RATE:] @ error / (error @ error + 1e-300))
    return np.array(slopes)


def depth_of_adaptation(fit: TrajectoryFit) -> float:
    """A fractional order, or the sum of the stages' depths."""
    return float(abs(fit.local[0, ADAPTATION]) + fit.local[0, DEPTHS:].sum())


def mean_delay(fit: TrajectoryFit, rows: tuple[int, ...] = (DELAY, LOOP_DELAY)) -> Measured:
    """The sum of the lags in `rows`, averaged over conditions, in the study's time unit."""
    weights = fit.model.design[:, list(rows)].sum(axis=1).mean(axis=0)
    return fit.measure(weights * fit.recording.time_unit)


def logging_noise(fit: TrajectoryFit) -> float:
    """White noise in the logged stimulus as a share of the error's variance."""
    scales = [record.error_scale for record in fit.recording.records]
    errors = np.exp(log_error_sizes(fit)) * scales * fit.recording.stimulus_unit
    # What the subject was shown is exact, whatever the noise in `stimulus`.
    noise = [
        record.drive.structure.noise_variance * (record.runs[0][0].observed is None)
        for record in fit.recording.records
    ]
    return float(np.mean(noise / errors**2))
