"""The model density of each learner's prior around a target (section 3).

A target is a density on a grid, shape (grid,). Priors take the same parameters as the learners.
All but the finite set are asymptotic: they hold for small ε and large n.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import logsumexp

from fdtlearn.errors import InputError
from fdtlearn.theory.fourier import as_densities, density_of, divergence, waves
from fdtlearn.theory.model_density import Draws, Families, Field, ModelDensity
from fdtlearn.theory.parameters import Array, require_smoothness
from fdtlearn.theory.priors import log_weights, nested_prior, parametric_prior, require_modes


def finite_set_models(
    target: ArrayLike, densities: ArrayLike, prior: ArrayLike | None = None
) -> ModelDensity:
    """The model density of a few candidates (3.1, 3.2).

    Parameters
    ----------
    target
        A density on a grid, shape (grid,).
    densities, prior
        The candidates, shape (candidates, grid), and a weight for each (default: equal).
    """
    floors = _divergences(target, "densities", densities)
    return Families(log_weights("prior", prior, floors.size), floors, np.zeros(floors.size))


def sampled_models(target: ArrayLike, draws: ArrayLike) -> ModelDensity:
    """The model density of any prior, by Monte Carlo.

    Parameters
    ----------
    target
        A density on a grid, shape (grid,).
    draws
        Densities drawn from the prior, shape (draws, grid).
    """
    floors = _divergences(target, "draws", draws)
    return Draws(log_weights("draws", None, floors.size), floors, np.zeros(floors.size))


def parametric_models(target: ArrayLike, order: int = 2, *, prior_sd: float = 1.0) -> ModelDensity:
    """One Fourier family of K = 2 × `order` parameters, which may miss the target (3.3–3.8).

    Parameters
    ----------
    target
        A density on a grid, shape (grid,).
    order, prior_sd
        As in `fdtlearn.learners.ParametricLearner`.
    """
    return _fourier_families(target, *parametric_prior(order, prior_sd))


def nested_models(
    target: ArrayLike,
    max_order: int = 5,
    *,
    prior_sd: float = 1.0,
    beta: float = 0.0,
    gamma: float = 2.0,
) -> ModelDensity:
    """The Fourier families of every order up to `max_order` (3.19–3.21).

    Parameters
    ----------
    target
        A density on a grid, shape (grid,).
    max_order, prior_sd, beta, gamma
        As in `fdtlearn.learners.NestedLearner`.
    """
    return _fourier_families(target, *nested_prior(max_order, prior_sd, beta, gamma))


def qft_models(target: ArrayLike, eta: float = 1.0, scale: float = 0.5) -> ModelDensity:
    """The smoothness prior (3.24–3.26), whose C is ∫ Q^(1/2η) dx / (2 sin(π/2η)).

    Parameters
    ----------
    target
        A density on a grid, shape (grid,).
    eta, scale
        The prior's smoothness exponent η, above ½, and its smoothness scale ℓ.
    """
    require_smoothness(eta, scale)
    power = 1 / (2 * eta)
    functional = np.mean(as_densities("target", target) ** power) / (2 * np.sin(np.pi * power))
    return Field(float(functional * scale ** (power - 1)), power)


def _divergences(target: ArrayLike, name: str, models: ArrayLike) -> Array:
    density, table = as_densities("target", target), as_densities(name, models, ("models", "grid"))
    if table.shape[1] != density.size:
        raise InputError(
            f"`target` has {density.size} bins and `{name}` has {table.shape[1]}. Use one grid."
        )
    return np.maximum(divergence(density, table), 0)


def _fourier_families(target: ArrayLike, precision: Array, log_prior: Array) -> Families:
    density = as_densities("target", target)
    require_modes(precision, density.size)
    basis, precisions = waves(precision.size, density.size)[2:], np.repeat(precision, 2)
    sizes = 2 * np.arange(precision.size - log_prior.size + 1, precision.size + 1)
    alpha, weights, floors = np.zeros(len(basis)), [], []
    for size in sizes:
        alpha[:size] = _projection(density, basis[:size], alpha[:size])
        nearest = density_of(alpha @ basis)
        log_density = np.log(precisions / (2 * np.pi)) - precisions * alpha**2
        volume = np.linalg.slogdet(_fisher(nearest, basis[:size]))[1]
        weights.append((log_density[:size].sum() - volume) / 2)
        floors.append(max(divergence(density, nearest), 0))
    return Families(log_prior + weights, np.array(floors), sizes.astype(float))


def _projection(target: Array, basis: Array, guess: Array) -> Array:
    """The coefficients of the family's member that diverges least from the target."""
    moments = basis @ target / target.size

    def cost(alpha: Array) -> tuple[float, Array]:
        phi = alpha @ basis
        return alpha @ moments + logsumexp(-phi), moments - basis @ density_of(phi) / phi.size

    def curvature(alpha: Array) -> Array:
        return _fisher(density_of(alpha @ basis), basis)

    options = {"gtol": 1e-9}
    return minimize(cost, guess, jac=True, hess=curvature, method="trust-exact", options=options).x


def _fisher(density: Array, basis: Array) -> Array:
    return np.cov(basis, aweights=density, bias=True)
