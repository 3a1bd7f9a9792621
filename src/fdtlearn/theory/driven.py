"""Equation 4.3 behind targets with no closed law for Δ_rms: step, square, sine and OU.

These hold at any speed of the target. `rate` is ζ, as in `langevin`.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import quad, solve_ivp
from scipy.optimize import brentq
from scipy.signal import lfilter

from fdtlearn.theory.langevin import diffusion_error
from fdtlearn.theory.parameters import Array, require_above
from fdtlearn.theory.relaxation import relax, share_left

_OU_STEPS, _STEPS_PER_TIME_CONSTANT = 2_000_000, 25


def step_error(nu: float, height: float, time: ArrayLike, rate: float = 1.0) -> Array:
    """Δ at each time after the target jumps by `height`. Its sign is against the jump.

    Parameters
    ----------
    nu, rate
        The learner's ν, and its ζ in 1 / (time × stimulus^(2ν−2)).
    height, time
        The jump, in stimulus units, and the times since it.
    """
    _require_positive(nu=nu, rate=rate)
    require_above("time", time, or_equal=True)
    dose, power = rate * np.asarray(time, dtype=float), 2 * nu - 2
    if power == 0 or height == 0:
        return -height * np.exp(-dose)
    return -height * share_left(power * dose * abs(height) ** power, power)


def square_error(nu: float, amplitude: float, period: float, rate: float = 1.0) -> float:
    """The steady Δ_rms behind a target that jumps between ±`amplitude`.

    Parameters
    ----------
    nu, rate
        The learner's ν, and its ζ in 1 / (time × stimulus^(2ν−2)).
    amplitude, period
        Half a jump, in stimulus units, and the time that two jumps take.
    """
    _require_positive(nu=nu, amplitude=amplitude, period=period, rate=rate)
    # With jumps of 2, in units of the amplitude and of half a period.
    dose = rate * amplitude ** (2 * nu - 2) * period / 2
    peak = brentq(lambda peak: peak - step_error(nu, peak, 1, dose) - 2, 1, 2)
    # On a log scale of time, since the error may be gone in a sliver of the period.
    ends = np.log(1e-12 / max(dose, 1)), 0
    mean_square = quad(lambda u: np.exp(u) * step_error(nu, peak, np.exp(u), dose) ** 2, *ends)[0]
    return amplitude * float(np.sqrt(mean_square))


def sine_error(nu: float, amplitude: float, angular_frequency: float, rate: float = 1.0) -> float:
    """The steady Δ_rms behind the target A sin ωt.

    Parameters
    ----------
    nu, rate
        The learner's ν, at least 1, and its ζ in 1 / (time × stimulus^(2ν−2)).
    amplitude, angular_frequency
        A, in stimulus units, and ω, in radians per unit time.
    """
    return float(np.sqrt(np.mean(sine_cycle(nu, amplitude, angular_frequency, rate) ** 2)))


def sine_cycle(nu: float, amplitude: float, angular_frequency: float, rate: float = 1.0) -> Array:
    """The steady Δ at even times over half a period. The other half is its negative."""
    _require_stiff_enough(nu)
    _require_positive(amplitude=amplitude, angular_frequency=angular_frequency, rate=rate)
    dose, power = rate * amplitude ** (2 * nu - 2) / angular_frequency, 2 * nu - 1
    size, phases = min(dose ** (-1 / power), 1), np.linspace(0, np.pi, 2001)

    def slope(phase: float, error: Array) -> Array:
        return -dose * np.sign(error) * np.abs(error) ** power - np.cos(phase)

    def path(start: float) -> Array:
        tolerances = {"rtol": 1e-8, "atol": 1e-9 * size}
        return solve_ivp(slope, (0, np.pi), [start], "LSODA", phases, **tolerances).y[0]

    start = brentq(lambda start: path(start)[-1] + start, -2 * size, 2 * size, xtol=1e-8 * size)
    return amplitude * path(start)[:-1]


def ou_error(nu: float, sigma: float, tau: float, rate: float = 1.0) -> float:
    """The steady Δ_rms behind an Ornstein–Uhlenbeck target, to about 1%, by a seeded simulation.

    Parameters
    ----------
    nu, rate
        The learner's ν, at least 1, and its ζ in 1 / (time × stimulus^(2ν−2)).
    sigma, tau
        The target's standard deviation and its correlation time.
    """
    _require_stiff_enough(nu)
    _require_positive(sigma=sigma, tau=tau, rate=rate)
    # In units of Σ and τ, where Ω = 2 and the learner's time constant is about Δ².
    dose = rate * sigma ** (2 * nu - 2) * tau
    step = min(float(diffusion_error(nu, 2, dose)) ** 2, 1) / _STEPS_PER_TIME_CONSTANT
    target = sample_ou(_OU_STEPS, step, np.random.default_rng(0))
    estimate = relax(target[None], 2.0 * nu - 2, dose * step)[0]
    # The errors just before and just after each step bracket that of continuous time.
    squares = (estimate[:-1] - target[:-1]) ** 2 + (estimate[1:] - target[:-1]) ** 2
    return sigma * float(np.sqrt(squares.mean() / 2))


def sample_ou(n_samples: int, step: float, rng: np.random.Generator) -> Array:
    """A stationary OU run of unit variance, sampled exactly every `step` correlation times."""
    kicks = rng.standard_normal(n_samples)
    kicks[1:] *= np.sqrt(-np.expm1(-2 * step))
    return lfilter([1], [1, -np.exp(-step)], kicks)


def _require_positive(**values: float) -> None:
    for name, value in values.items():
        require_above(name, value)


def _require_stiff_enough(nu: float) -> None:
    require_above("nu", nu, 1, or_equal=True, why="Below that, simulate with `track_langevin`.")
