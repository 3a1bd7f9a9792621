"""Retarded learning: how many examples pass before any method can find a hidden direction.

After Buhot, Gordon and Nadal, "Rigorous bounds to retarded learning". α counts examples per
dimension, and q is the overlap of two candidate directions.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq, minimize_scalar

from fdtlearn.errors import InputError
from fdtlearn.theory.axis_densities import Density, Mixture
from fdtlearn.theory.parameters import Array, require_above, require_count

Order = Literal["first", "second", "none", "unknown", "never"]

# Moments this near their neutral value differ from it by rounding alone.
_ROUNDING = 1e-9
# The search runs over z = artanh q, which resolves both q → 0 and q → 1.
_SEARCH = np.geomspace(1e-3, 40, 600)


@dataclass(frozen=True)
class Retardation:
    """Below `alpha_1` examples per dimension, no method finds the direction.

    `alpha_lb` is the threshold that the second moment alone suggests, and `q_1` the overlap to
    which the bound's maximum jumps at `alpha_1`. `order` is `first` (it jumps) or `second` (it
    grows from 0); `none` where a non-zero mean leaves no threshold; `unknown` where F diverges,
    so that the bound says nothing; and `never` for the standard normal, which has no direction.
    """

    alpha_1: float
    alpha_lb: float
    q_1: float
    order: Order

    def examples(self, dimension: int) -> float:
        """⌈α₁N⌉, for data in N dimensions: a whole number, or infinity."""
        require_count("dimension", dimension)
        count = self.alpha_1 * dimension
        # Rounding must not lift an exact 400 to 401.
        return math.ceil(count * (1 - 1e-12)) if math.isfinite(count) else count


def overlap_integral(density: Mixture | Density, q: ArrayLike) -> Array:
    """F(q), for −1 < q < 1. For a Mixture it is infinite where the integral diverges.

    Parameters
    ----------
    density
        That of the data along the hidden direction.
    q
        Overlaps of two candidate directions.
    """
    return np.exp(density.log_overlap(_gap(q)))


def risk_bound(density: Mixture | Density, alpha: float, q: ArrayLike) -> Array:
    """G_α(q) = ½ ln(1 − q²) + α ln F(q). Nothing can be learned while its maximum is 0.

    Parameters
    ----------
    density
        That of the data along the hidden direction.
    alpha, q
        The examples per dimension, and overlaps strictly between −1 and 1.
    """
    require_above("alpha", alpha)
    gap = _gap(q)
    return alpha * density.log_overlap(gap) - _entropy_cost(gap)


def retardation(density: Mixture | Density) -> Retardation:
    """α₁ = min over q of −½ ln(1 − q²) / ln F(q), whose limit at q → 0 is α_lb = (1 − ⟨λ²⟩)⁻².

    Parameters
    ----------
    density
        That of the data along the hidden direction.
    """
    if abs(density.mean) > _ROUNDING:
        return Retardation(0.0, 0.0, 0.0, "none")
    excess = abs(density.second_moment - 1)
    alpha_lb = excess**-2 if excess > _ROUNDING else math.inf
    if density.diverges:
        return Retardation(0.0, alpha_lb, math.nan, "unknown")
    inverse_alpha, q = _best_overlap(density, _SEARCH)
    if density.has_atoms and inverse_alpha < 1:
        # A delta function makes F grow as (1 − q²)^−½, so α tends to 1, but only logarithmically.
        inverse_alpha, q = 1.0, 1.0
    if inverse_alpha > excess**2 * (1 + _ROUNDING) + 1e-14:
        return Retardation(1 / inverse_alpha, alpha_lb, q, "first")
    return Retardation(alpha_lb, alpha_lb, 0.0, "second" if alpha_lb < math.inf else "never")


def two_gaussians(separation: float, sd: float) -> Mixture:
    """Equal Gaussians at ±`separation` (equation 2)."""
    return Mixture([0.5, 0.5], [-separation, separation], [sd, sd])


def first_order_range(sd: float) -> tuple[float, float]:
    """The separations of `two_gaussians` at which α₁ leaves α_lb with a kink, and rejoins it."""
    if not 0.1 <= sd <= 0.9:
        raise InputError(f"`sd` must lie between 0.1 and 0.9, but is {sd:g}.")
    deficit = 1 - sd**2

    def advantage_of_a_jump(separation: float) -> float:
        inverse_alpha, _ = _best_overlap(two_gaussians(separation, sd), _SEARCH[_SEARCH > 0.05])
        return inverse_alpha - (separation**2 - deficit) ** 2

    def quartic_term(separation: float) -> float:
        """The coefficient of q⁴ in G at α_lb, up to a positive factor."""
        second = separation**2 - deficit
        fourth = separation**4 - 6 * separation**2 * deficit + 3 * deficit**2
        return fourth**2 / 24 - second**4 / 8 - second**2 / 4

    neutral = math.sqrt(deficit)
    return brentq(advantage_of_a_jump, 0, neutral), brentq(quartic_term, neutral, 10)


def _best_overlap(density: Mixture | Density, search: Array) -> tuple[float, float]:
    """The largest 1/α at which G touches zero, and the q where it does."""

    def inverse_alpha(z: ArrayLike) -> Array:
        gap = np.asarray(2 / (1 + np.exp(2 * np.asarray(z))))
        return density.log_overlap(gap) / _entropy_cost(gap)

    def refine(peak: int) -> tuple[float, float]:
        ends = search[max(peak - 1, 0)], search[min(peak + 1, len(search) - 1)]
        found = minimize_scalar(lambda z: -inverse_alpha(z), bounds=ends, options={"xatol": 1e-10})
        return -float(found.fun), math.tanh(found.x)

    # Near a kink two peaks are level, and the grid alone may rank them wrongly.
    values = inverse_alpha(search)
    padded = np.pad(values, 1, mode="edge")
    peaks = np.flatnonzero((values >= padded[:-2]) & (values >= padded[2:]))
    return max(map(refine, peaks[np.argsort(values[peaks])[-3:]]))


def _entropy_cost(gap: Array) -> Array:
    """−½ ln(1 − q²), at q = 1 − gap."""
    with np.errstate(divide="ignore"):
        return -np.where(gap > 0.5, np.log1p(-((1 - gap) ** 2)), np.log(gap * (2 - gap))) / 2


def _gap(q: ArrayLike) -> Array:
    overlaps = np.asarray(q, dtype=float)
    if not (abs(overlaps) < 1).all():
        raise InputError("The overlap `q` must lie strictly between −1 and 1.")
    return np.asarray(1 - overlaps)
