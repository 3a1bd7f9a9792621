"""Learners that follow one number: Langevin, delta rule and Kalman filter.

Each takes a trace of shape (samples,) or (..., samples) and returns estimates of that shape.
The estimate at sample i depends on the trace up to i − 1, and starts at the trace's first value.
"""

import numpy as np
from numpy.typing import ArrayLike

from fdtlearn.compiled import compiled
from fdtlearn.errors import InputError
from fdtlearn.models.kernels import delta_step, steady_gain
from fdtlearn.theory.parameters import require_above
from fdtlearn.theory.relaxation import relax
from fdtlearn.traces import Array


def track_langevin(target: ArrayLike, nu: float, rate: float, step: float = 1.0) -> Array:
    """Solve dx/dt = −rate · sign(x − s)|x − s|^(2ν−1) (4.3), with s held between samples.

    Parameters
    ----------
    target
        A trace, shape (..., samples). Estimates have its shape, and each rests on earlier samples.
    nu, rate
        The learner's ν, and its ζ in 1 / (time × stimulus^(2ν−2)).
    step
        The time between samples. Every step is exact, so any `rate` and `step` are stable.
    """
    require_above("nu", nu)
    require_above("rate", rate, or_equal=True)
    require_above("step", step)
    trace = as_trace("target", target)
    rows = trace.reshape(-1, trace.shape[-1])
    return relax(rows, 2.0 * nu - 2.0, float(rate * step)).reshape(trace.shape)


def track_delta_rule(observed: ArrayLike, gain: float) -> Array:
    """Move the estimate by the fraction `gain` of each prediction error. It has ν = 1.

    Parameters
    ----------
    observed
        A trace, shape (..., samples). Estimates have its shape, and each rests on earlier samples.
    gain
        From 0 to 1.
    """
    if not 0 <= gain <= 1:
        raise InputError(f"`gain` must lie between 0 and 1, but is {gain:g}.")
    trace = as_trace("observed", observed)
    rows = trace.reshape(-1, trace.shape[-1])
    return _smooth(rows, float(gain)).reshape(trace.shape)


def track_kalman(observed: ArrayLike, diffusion: float, noise: float, step: float = 1.0) -> Array:
    """The steady-state optimal filter of a random walk seen through white noise. It has ν = 2.

    Parameters
    ----------
    observed
        A trace, shape (..., samples). Estimates have its shape, and each rests on earlier samples.
    diffusion, step
        The walk's increment variance per unit time, and the time between samples.
    noise
        The standard deviation of one observation.
    """
    return track_delta_rule(observed, kalman_gain(diffusion, noise, step))


def kalman_gain(diffusion: float, noise: float, step: float = 1.0) -> float:
    """The fixed point of the Riccati equation, as the gain of a delta rule."""
    require_above("diffusion", diffusion, or_equal=True)
    require_above("noise", noise, or_equal=True)
    require_above("step", step)
    if diffusion * step == 0:
        return 0.0
    return float(steady_gain(diffusion * step / noise**2)) if noise**2 else 1.0


def as_trace(name: str, values: ArrayLike) -> Array:
    """The values as contiguous floats; an empty or non-finite trace is refused."""
    trace = np.ascontiguousarray(values, dtype=float)
    if trace.size == 0:
        raise InputError(f"`{name}` is empty. Give at least one sample.")
    if not np.isfinite(trace).all():
        where = np.argwhere(~np.isfinite(trace))[0].tolist()
        raise InputError(f"`{name}` is not finite at index {where}. Fill or remove that sample.")
    return trace


@compiled
def _smooth(rows: Array, gain: float) -> Array:
    out = np.empty_like(rows)
    for row in range(rows.shape[0]):
        estimate = rows[row, 0]
        for i in range(rows.shape[1]):
            out[row, i] = estimate
            estimate = delta_step(estimate, rows[row, i], gain)
    return out
