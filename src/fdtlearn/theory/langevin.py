"""Closed forms for dΔ/dt = −ζ sign(Δ)|Δ|^(2ν−1) − v (Nemenman 2005, equations 4.3–4.9).

Δ is the learner's error and v the target's velocity. `rate` is ζ, in
1 / (time × stimulus^(2ν−2)).
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from fdtlearn.theory.parameters import Array, require_above


def ramp_error(nu: float, speed: ArrayLike, rate: float = 1.0) -> Array:
    """The steady error behind a target of constant velocity (4.4). Its sign is against `speed`.

    Parameters
    ----------
    nu, rate
        The learner's ν, and its ζ in 1 / (time × stimulus^(2ν−2)).
    speed
        The target's velocity, in stimulus units per unit time.
    """
    require_above("nu", nu, 0.5, why="Below that, the error does not settle.")
    require_above("rate", rate)
    velocity = np.asarray(speed, dtype=float)
    return -np.sign(velocity) * (np.abs(velocity) / rate) ** (1 / (2 * nu - 1))


def diffusion_error(nu: float, diffusion: ArrayLike, rate: float = 1.0) -> Array:
    """Δ_rms behind a Brownian target whose increments have variance Ω per unit time (4.6).

    Parameters
    ----------
    nu, rate
        The learner's ν, and its ζ in 1 / (time × stimulus^(2ν−2)).
    diffusion
        Ω, in stimulus units squared per unit time.
    """
    require_above("nu", nu)
    require_above("diffusion", diffusion, or_equal=True)
    require_above("rate", rate)
    width = (nu * np.asarray(diffusion, dtype=float) / rate) ** (1 / (2 * nu))
    return width * np.sqrt(_even_moment(nu, 2))


def error_density(error: ArrayLike, nu: float, rms: float = 1.0) -> Array:
    """The stationary density of Δ behind a Brownian target (4.5), scaled to a given Δ_rms.

    Parameters
    ----------
    error, rms
        The values of Δ at which to give it, and Δ_rms in the same unit.
    nu
        The learner's ν.
    """
    require_above("nu", nu)
    require_above("rms", rms)
    width = rms / np.sqrt(_even_moment(nu, 2))
    with np.errstate(over="ignore"):
        energy = np.abs(np.asarray(error, dtype=float) / width) ** (2 * nu)
    return nu / width * np.exp(-energy - gammaln(1 / (2 * nu)))


def error_kurtosis(nu: float) -> float:
    """⟨Δ⁴⟩ / ⟨Δ²⟩² under 4.5: 3 for ν = 1, and less for larger ν."""
    require_above("nu", nu)
    return _even_moment(nu, 4) / _even_moment(nu, 2) ** 2


def sine_moment(amplitude: ArrayLike, angular_frequency: ArrayLike, rate: float = 1.0) -> Array:
    """⟨|Δ|^(4ν−2)⟩ behind the target A sin ωt (4.9), for any ν. It holds for slow drive only.

    Parameters
    ----------
    amplitude, angular_frequency
        A, in stimulus units, and ω, in radians per unit time.
    rate
        The learner's ζ.
    """
    require_above("rate", rate)
    return np.multiply(amplitude, angular_frequency) ** 2 / (2 * rate**2)


def _even_moment(nu: float, order: int) -> float:
    """⟨x^order⟩ for the density ∝ exp(−|x|^2ν)."""
    return float(np.exp(gammaln((order + 1) / (2 * nu)) - gammaln(1 / (2 * nu))))
