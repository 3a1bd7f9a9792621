"""Retarded learning at finite size: PCA and maximum likelihood look for a hidden direction."""

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize

from fdtlearn.traces import Array


def squared_overlaps(
    separation: float, sd: float, dimension: int, alpha: float, rng: np.random.Generator
) -> dict[str, float]:
    """q² of each method with the true direction, on one data set of α × `dimension` examples.

    Along that direction the data are two Gaussians at ±`separation`. Chance is 1/`dimension`.
    """
    count = round(alpha * dimension)
    data = rng.standard_normal((count, dimension))
    data[:, 0] = sd * data[:, 0] + separation * rng.choice([-1, 1], count)
    end = dimension - 1 if separation**2 + sd**2 > 1 else 0
    principal = eigh(data.T @ data, subset_by_index=[end, end])[1][:, 0]
    starts = [principal, *rng.standard_normal((3, dimension))]
    fits = (
        minimize(_cost, start, (data, separation, sd), method="L-BFGS-B", jac=True)
        for start in starts
    )
    likeliest = min(fits, key=lambda fit: fit.fun).x
    return {
        "PCA": principal[0] ** 2,
        "maximum likelihood": likeliest[0] ** 2 / (likeliest @ likeliest),
    }


def pca_overlap(second_moment: float, alpha: Array) -> Array:
    """The large-N q² of PCA for a variance above 1, from random matrix theory; 0 up to α_lb."""
    spike = second_moment - 1
    return np.maximum(alpha * spike**2 - 1, 0) / (alpha * spike**2 + spike)


def _cost(vector: Array, data: Array, separation: float, sd: float) -> tuple[float, Array]:
    """Minus the mean log likelihood of the direction of `vector`, and its gradient."""
    length = np.linalg.norm(vector)
    direction = vector / length
    projection = data @ direction
    narrowing, pull = 1 / sd**2 - 1, separation / sd**2
    cost = narrowing * projection**2 / 2 - np.logaddexp(pull * projection, -pull * projection)
    gradient = (narrowing * projection - pull * np.tanh(pull * projection)) @ data / len(data)
    return cost.mean(), (gradient - direction * (direction @ gradient)) / length
