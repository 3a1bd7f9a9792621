"""The density of models ρ(ε) around one target (2.1), and what follows from it (2.2–2.5).

ε is the divergence from the target, and n a number of samples. Information is in nats.
"""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln, logsumexp, softmax

from fdtlearn.theory.parameters import Array, require_above, require_count
from fdtlearn.theory.priors import log_weights

# Single models are spikes in ρ, so they are averaged over a window of this ratio around ε.
_WINDOW = 1.1
_LEAST_EFFECTIVE_DRAWS = 30


class ModelDensity(ABC):
    """How much of a prior lies at each divergence from a target. Methods take arrays too."""

    @abstractmethod
    def density(self, epsilon: ArrayLike) -> Array:
        """ρ(ε), equation 2.1."""

    @abstractmethod
    def volume(self, epsilon: ArrayLike) -> Array:
        """The prior probability within ε of the target: the integral of ρ."""

    @abstractmethod
    def occam_factor(self, n: ArrayLike) -> Array:
        """𝒟(n) = −log ∫ ρ(ε) exp(−nε) dε, equation 2.2."""

    @abstractmethod
    def learning_curve(self, n: ArrayLike) -> Array:
        """Λ(n) = d𝒟/dn, equation 2.4."""


def predictive_information(
    models: Sequence[ModelDensity], n: ArrayLike, weights: ArrayLike | None = None
) -> Array:
    """The Occam factor averaged over targets (2.3), in nats.

    Parameters
    ----------
    models
        The model density around each target.
    n
        Numbers of samples.
    weights
        Each target's prior probability. Leave it out if the targets were drawn from the prior.
    """
    return _average([model.occam_factor(n) for model in models], weights)


def universal_learning_curve(
    models: Sequence[ModelDensity], n: ArrayLike, weights: ArrayLike | None = None
) -> Array:
    """The learning curve averaged over targets (2.5). Arguments: see `predictive_information`."""
    return _average([model.learning_curve(n) for model in models], weights)


@dataclass(frozen=True, eq=False)
class Families(ModelDensity):
    """A sum over families of `sizes` parameters, whose best members lie `floors` away (3.19).

    A family's weight is P(r) P(α̂) / √det F. A single model is a family of size 0.
    """

    log_weights: Array
    floors: Array
    sizes: Array

    def density(self, epsilon: ArrayLike) -> Array:
        if self.sizes.any():
            return self._powers(epsilon, self.sizes / 2 - 1)
        at = _positive("epsilon", epsilon)
        mass = self.volume(at * _WINDOW) - self.volume(at / _WINDOW)
        return mass / (at * (_WINDOW - 1 / _WINDOW))

    def volume(self, epsilon: ArrayLike) -> Array:
        return self._powers(epsilon, self.sizes / 2)

    def occam_factor(self, n: ArrayLike) -> Array:
        return -logsumexp(self._log_terms(n), axis=-1)

    def learning_curve(self, n: ArrayLike) -> Array:
        posterior = softmax(self._log_terms(n), axis=-1)
        errors = self.floors + self.sizes / (2 * _positive("n", n)[..., None])
        # Models that the target rules out have an infinite floor, and no weight.
        return np.sum(posterior * np.where(posterior > 0, errors, 0), axis=-1)

    def _log_terms(self, n: ArrayLike) -> Array:
        count = _positive("n", n)[..., None]
        return self.log_weights + self.sizes / 2 * np.log(2 * np.pi / count) - count * self.floors

    def _powers(self, epsilon: ArrayLike, power: Array) -> Array:
        """The ellipsoid KL < ε has the volume (2πε)^(K/2) / Γ(K/2 + 1) / √det F."""
        excess = _positive("epsilon", epsilon)[..., None] - self.floors
        logs = power * np.log(np.where(excess > 0, excess, 1)) - gammaln(power + 1)
        terms = np.exp(self.log_weights + self.sizes / 2 * np.log(2 * np.pi) + logs)
        return np.sum(terms * (excess > 0), axis=-1)


class Draws(Families):
    """Models drawn from a prior. They stand for it only while many of them fit the samples."""

    def _log_terms(self, n: ArrayLike) -> Array:
        terms = super()._log_terms(n)
        effective = 1 / np.sum(softmax(terms, axis=-1) ** 2, axis=-1)
        if effective.min() < _LEAST_EFFECTIVE_DRAWS:
            warnings.warn(
                f"At n = {np.max(n):g} only about {effective.min():.0f} of the "
                f"{self.floors.size} draws count, so the result is unreliable. "
                "Use more draws or a smaller n.",
                stacklevel=3,
            )
        return terms


@dataclass(frozen=True)
class Field(ModelDensity):
    """𝒟 = prefactor × n^power with a power below 1 (3.25), and ρ from it by a saddle point."""

    prefactor: float
    power: float

    def density(self, epsilon: ArrayLike) -> Array:
        return self.volume(epsilon) * self._saddle(epsilon)

    def volume(self, epsilon: ArrayLike) -> Array:
        exponent = (1 - self.power) * self.prefactor * self._saddle(epsilon) ** self.power
        return np.exp(-exponent) / np.sqrt(2 * np.pi * self.power * exponent)

    def occam_factor(self, n: ArrayLike) -> Array:
        return self.prefactor * _positive("n", n) ** self.power

    def learning_curve(self, n: ArrayLike) -> Array:
        return self.power * self.occam_factor(n) / _positive("n", n)

    def _saddle(self, epsilon: ArrayLike) -> Array:
        """The n at which Λ(n) = ε."""
        ratio = self.power * self.prefactor / _positive("epsilon", epsilon)
        return ratio ** (1 / (1 - self.power))


def _positive(name: str, values: ArrayLike) -> Array:
    require_above(name, values)
    return np.asarray(values, dtype=float)


def _average(curves: list[Array], weights: ArrayLike | None) -> Array:
    require_count("number of models", len(curves))
    return np.average(curves, axis=0, weights=np.exp(log_weights("weights", weights, len(curves))))
