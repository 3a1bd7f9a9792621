"""Densities Q = exp(−φ) on the periodic interval [0, 1), as values at the centres of equal bins."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import rel_entr, softmax

from fdtlearn.errors import InputError
from fdtlearn.theory.parameters import Array, require_above, require_count


def fourier_density(coefficients: ArrayLike, grid: int = 256) -> Array:
    """The density (3.28) on [0, 1), with mean one; shape (..., grid).

    Parameters
    ----------
    coefficients
        Those of φ = −log Q, in the order cos 2πx, sin 2πx, cos 4πx, …; shape (..., K).
    grid
        The number of equal bins.
    """
    require_count("grid", grid)
    return density_of(fourier_phi(coefficients, grid))


def divergence(target: ArrayLike, estimate: ArrayLike) -> Array:
    """The Kullback–Leibler divergence in nats between densities of mean one, on the last axis.

    Parameters
    ----------
    target, estimate
        The true density and the learner's, on one grid. Other axes are broadcast.
    """
    return rel_entr(target, estimate).mean(axis=-1)


def bin_centres(grid: int) -> Array:
    return (np.arange(grid) + 0.5) / grid


def waves(order: int, grid: int) -> Array:
    """Rows cos 2πμx, sin 2πμx for μ = 0 … order, in turn."""
    angles = 2 * np.pi * np.outer(np.arange(order + 1), bin_centres(grid))
    return np.stack([np.cos(angles), np.sin(angles)], axis=1).reshape(-1, grid)


def fourier_phi(coefficients: ArrayLike, grid: int) -> Array:
    """φ on the grid, less its constant."""
    alpha = np.atleast_1d(np.asarray(coefficients, dtype=float))
    size = alpha.shape[-1]
    return alpha @ waves((size + 1) // 2, grid)[2 : size + 2]


def density_of(phi: Array) -> Array:
    """exp(−φ), normalised to mean one along the last axis."""
    return phi.shape[-1] * softmax(-phi, axis=-1)


def as_densities(name: str, values: ArrayLike, axes: tuple[str, ...] = ("grid",)) -> Array:
    """A user's densities, with those axes, normalised to mean one along the last."""
    table = np.array(values, dtype=float, order="C")
    if table.ndim != len(axes) or table.size == 0:
        raise InputError(f"`{name}` must have shape ({', '.join(axes)}), not {table.shape}.")
    require_above(name, table, or_equal=True)
    require_above(f"total of {name}", table.sum(axis=-1))
    return table / table.mean(axis=-1, keepdims=True)
