"""Densities P(λ) along a hidden direction, and their overlap integral F(q).

F(q) = ⟨r(x) r(y)⟩ over standard normals with correlation q, where r is P divided by the standard
normal density (equation 1 of Buhot, Gordon and Nadal, "Rigorous bounds to retarded learning").
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import quad_vec
from scipy.special import logsumexp

from fdtlearn.compiled import compiled
from fdtlearn.errors import InputError
from fdtlearn.theory.parameters import Array, require_above

_WEIGHT_TOLERANCE = 1e-6
# F(1) = ∫P²/φ is finite only for tails lighter than those of a normal with this variance.
_CRITICAL_VARIANCE = 2.0
_LARGEST_SCALE = 1e6
_HERMITE_TERMS = 2000
# As far out as P/√φ can be followed in double precision.
_REACH = 35.0


class Mixture:
    """A sum of Gaussians, in closed form. An sd of 0 is a delta function.

    Parameters
    ----------
    weights
        One for each Gaussian. They sum to 1.
    means, sds
        In units of the data's standard deviation in every other direction.
    """

    def __init__(self, weights: ArrayLike, means: ArrayLike, sds: ArrayLike) -> None:
        weight, mean, sd = (np.atleast_1d(np.asarray(x, float)) for x in (weights, means, sds))
        if weight.ndim != 1 or not weight.shape == mean.shape == sd.shape:
            raise InputError(
                "Give one weight, mean and sd for each component; "
                f"there are {weight.size}, {mean.size} and {sd.size}."
            )
        require_above("weight", weight, or_equal=True)
        require_above("sd", sd, or_equal=True)
        if not (np.maximum(abs(mean), sd) <= _LARGEST_SCALE).all():
            raise InputError(
                f"Means and sds must be numbers within ±{_LARGEST_SCALE:g}. Their unit is the "
                "data's standard deviation in the other directions."
            )
        if abs(weight.sum() - 1) > _WEIGHT_TOLERANCE:
            raise InputError(
                f"The weights sum to {weight.sum():.7g}, not 1. Divide each by their sum, or add "
                "the missing component."
            )
        used = weight > 0
        self.weights, self.means = weight[used] / weight.sum(), mean[used]
        critical = np.isclose(sd**2, _CRITICAL_VARIANCE, rtol=1e-14, atol=0)
        self.variances = np.where(critical, _CRITICAL_VARIANCE, sd**2)[used]
        self.mean = float(self.weights @ self.means)
        self.second_moment = float(self.weights @ (self.means**2 + self.variances))
        self.diverges = bool((self.variances > _CRITICAL_VARIANCE).any())
        self.has_atoms = bool((self.variances == 0).any())

    def log_overlap(self, gap: Array) -> Array:
        """ln F at q = 1 − gap. Working from the gap keeps every digit as q nears 1."""
        gap = gap[..., None, None]
        q = 1 - gap
        a, b = self.means[:, None], self.means
        u, v = self.variances[:, None], self.variances
        determinant = u + v - u * v + (1 - u) * (1 - v) * gap * (2 - gap)
        exponent = 2 * q * gap * a * b + q**2 * (a**2 * v + b**2 * u - (a - b) ** 2)
        weights = np.outer(self.weights, self.weights)
        with np.errstate(all="ignore"):
            near_zero = np.log1p(-(q**2) * (1 - u) * (1 - v))
            log_determinant = np.where(q < 0.5, near_zero, np.log(determinant))
            terms = exponent / (2 * determinant) - log_determinant / 2
            terms = np.where(determinant > 0, terms, np.inf)
            small = np.log1p(np.sum(weights * np.expm1(terms), axis=(-2, -1)))
            return np.where(small < 1, small, logsumexp(terms, axis=(-2, -1), b=weights))


class Density:
    """Any density, by quadrature. `function` takes one number λ and returns P(λ).

    F is summed as Σ cₙ²qⁿ over P's Hermite coefficients. The terms beyond the last are given
    their largest possible value, so a threshold computed from it is never too high.
    """

    has_atoms = False

    def __init__(self, function: Callable[[float], float]) -> None:
        total, self.mean, self.second_moment = _moments(function)
        if not abs(total - 1) <= _WEIGHT_TOLERANCE:
            raise InputError(
                f"The density integrates to {total:.7g}, not 1. Normalise it; give spikes that "
                "are too narrow to integrate as a Mixture."
            )

        def scaled(x: float) -> float:
            return float(function(x)) * np.exp(x * x / 4) * (2 * np.pi) ** 0.25 / total

        edge, inside = (max(scaled(x), scaled(-x)) for x in (_REACH, _REACH - 1))
        self.diverges = bool(edge > inside * (1 + 1e-9))
        if self.diverges:
            return
        if edge > 1e-5:
            raise InputError(
                "The density's tails are so close to those of a normal with variance 2, beyond "
                "which F diverges, that quadrature cannot settle F. Give it as a Mixture."
            )

        def integrand(x: float) -> Array:
            value = scaled(x)
            return np.append(value * _hermite_functions(x, _HERMITE_TERMS), value**2)

        integrals = _integrate(integrand, _REACH)
        squares = integrals[1:-1] ** 2
        # By Parseval's theorem, the squares of all the coefficients sum to ∫P²/φ.
        rest = max(integrals[-1] - integrals[0] ** 2 - squares.sum(), 0)
        self._series = np.concatenate([[0], squares, [rest]])

    def log_overlap(self, gap: Array) -> Array:
        """ln F at q = 1 − gap."""
        if self.diverges:
            raise InputError(
                "F diverges for this density, whose tails are heavier than those of a normal "
                "with variance 2."
            )
        return np.log1p((1 - gap[..., None]) ** np.arange(len(self._series)) @ self._series)


def _moments(function: Callable[[float], float]) -> list[float]:
    def integrand(x: float) -> Array:
        value = float(function(x))
        if not 0 <= value < np.inf:
            raise InputError(
                f"A density must be finite and not negative, but P({x:g}) = {value:g}."
            )
        return value * x ** np.arange(3)

    return _integrate(integrand, np.inf).tolist()


def _integrate(integrand: Callable[[float], Array], limit: float) -> Array:
    # Short first intervals, so that no narrow peak is stepped over.
    points = np.arange(-12, 12.1, 0.25)
    values, error = quad_vec(integrand, -limit, limit, epsrel=1e-11, limit=1000, points=points)
    if not error < 1e-8 * np.linalg.norm(values) + 1e-100:
        raise InputError("The density cannot be integrated. It must have a finite variance.")
    return values


@compiled
def _hermite_functions(x: float, count: int) -> Array:
    """Heₙ(x)√(φ(x)/n!) for n below `count`: orthonormal, and bounded for every n."""
    values = np.empty(count)
    previous, current = 0.0, np.exp(-x * x / 4) / (2 * np.pi) ** 0.25
    for n in range(count):
        values[n] = current
        previous, current = current, (x * current - np.sqrt(n) * previous) / np.sqrt(n + 1)
    return values
