"""The four Bayesian learners of Nemenman (2005), section 3. They differ only in their priors."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from fdtlearn.learners.learner import Learner
from fdtlearn.learners.model import FINITE_SET, FOURIER, LATTICE, DensityModel
from fdtlearn.theory.fourier import as_densities, waves
from fdtlearn.theory.parameters import require_count, require_smoothness
from fdtlearn.theory.priors import (
    log_weights,
    nested_prior,
    parametric_prior,
    qft_precision,
    require_modes,
)
from fdtlearn.traces import Array

# A candidate that rules a bin out still gives it this density, which keeps the costs finite.
_LEAST_DENSITY = 1e-300
# The data may outweigh the prior on the QFT learner's finest mode by no more than this.
_FINEST_MODE_SHARE = 1 / 9


class FiniteSetLearner(Learner):
    """The exact posterior over a few candidate densities (3.1). It predicts their mixture.

    Parameters
    ----------
    densities, prior
        The candidates, shape (candidates, grid), and a weight for each (default: equal). Both are
        normalised here.
    """

    def __init__(self, densities: ArrayLike, prior: ArrayLike | None = None) -> None:
        table = as_densities("densities", densities, ("candidates", "grid"))
        phi = -np.log(np.maximum(table, _LEAST_DENSITY))
        super().__init__(
            DensityModel(FINITE_SET, phi, np.zeros(0), log_weights("prior", prior, len(phi)))
        )


class ParametricLearner(Learner):
    """φ is a Fourier series with K = 2 × `order` coefficients (3.28).

    Parameters
    ----------
    order, prior_sd
        The highest mode, and the sd of each coefficient's normal prior.
    grid
        The number of bins, more than twice the highest mode.
    """

    def __init__(self, order: int = 2, *, prior_sd: float = 1.0, grid: int = 256) -> None:
        super().__init__(_fourier_model(*parametric_prior(order, prior_sd), grid))


class NestedLearner(Learner):
    """The Fourier families of every order r up to `max_order`, averaged by Laplace evidence.

    Parameters
    ----------
    prior_sd, beta
        A priori, the coefficients of mode μ have the sd `prior_sd` × μ^−beta (3.11–3.17).
    max_order, gamma
        A priori P(r) ∝ r^−gamma, up to this order. `gamma` is above 1.
    grid
        The number of bins, more than twice the highest mode.
    """

    def __init__(
        self,
        max_order: int = 5,
        *,
        prior_sd: float = 1.0,
        beta: float = 0.0,
        gamma: float = 2.0,
        grid: int = 256,
    ) -> None:
        super().__init__(_fourier_model(*nested_prior(max_order, prior_sd, beta, gamma), grid))


class QFTLearner(Learner):
    """The most probable density under a smoothness prior (3.22, 3.23).

    Parameters
    ----------
    eta, scale
        The prior's smoothness exponent η, above ½, and its smoothness scale ℓ.
    grid, modes
        With η = 1 the field lives on the `grid` bins. Any other η uses the first `modes` Fourier
        modes (3.30): by default 32, or as many as the grid holds.
    """

    def __init__(
        self, eta: float = 1.0, scale: float = 0.5, *, grid: int = 1024, modes: int | None = None
    ) -> None:
        require_smoothness(eta, scale)
        require_count("grid", grid, 4)
        if eta == 1 and modes is None:
            model = DensityModel(
                LATTICE, np.zeros((1, grid)), np.array([float(scale * grid)]), np.zeros(1)
            )
            self._stiffest, self._remedy = 4.0 * scale * grid**2, f"grid={grid}"
        else:
            modes = min(32, (grid - 1) // 2) if modes is None else modes
            require_count("modes", modes)
            precision = qft_precision(eta, scale, modes)
            model = _fourier_model(precision, np.zeros(1), grid)
            self._stiffest, self._remedy = 2 * precision[-1], f"modes={modes}"
        self._eta = eta
        super().__init__(model)

    def _check_resolution(self, n_samples: float) -> None:
        limit = _FINEST_MODE_SHARE * self._stiffest
        if n_samples > limit:
            factor = np.ceil((n_samples / limit) ** (1 / (2 * self._eta)))
            warnings.warn(
                f"{self._remedy} is too coarse for {n_samples:.3g} samples; it holds up to "
                f"{limit:.3g}. Beyond that the QFT learner behaves like a parametric one. "
                f"Make it {factor:.0f} times larger.",
                stacklevel=3,
            )


def lattice_size_for(n_samples: float, scale: float) -> float:
    """The coarsest grid on which the η = 1 learner resolves that many samples."""
    return float(np.sqrt(n_samples / (4 * scale * _FINEST_MODE_SHARE)))


def _fourier_model(precision: Array, log_prior: Array, grid: int) -> DensityModel:
    require_modes(precision, grid)
    return DensityModel(
        FOURIER, waves(2 * precision.size, grid), np.repeat(precision, 2), log_prior
    )
