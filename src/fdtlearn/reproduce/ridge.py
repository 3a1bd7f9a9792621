"""Figure 1, computed: how much of each prior lies within ε of a target, as the target moves."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import logsumexp

from fdtlearn.reproduce.claims import CLOSED_FORM, REGRESSION, Findings, near
from fdtlearn.reproduce.measuring import log_slope
from fdtlearn.theory import fourier_density, nested_models
from fdtlearn.theory.fourier import fourier_phi
from fdtlearn.theory.priors import qft_precision
from fdtlearn.traces import Array, generator_for

EPSILON, GRID, DRAWS = 0.01, 256, 20_000
FIRST, SECOND = np.linspace(-0.6, 0.6, 9), np.linspace(-0.4, 0.4, 41)


def check(seed: int) -> Findings:
    rng = generator_for(seed, "ridge")
    precision = np.repeat(qft_precision(1, 0.5, GRID // 2 - 1), 2)
    first, second = (axis.ravel() for axis in np.meshgrid(FIRST, SECOND))
    targets = np.column_stack([first, 0 * first, second])
    logs = {
        "Nested": np.log([_nested_volume(target, EPSILON) for target in targets]),
        "QFT": gaussian_log_volumes(precision, targets, EPSILON, rng),
    }
    table = pd.concat(
        pd.DataFrame({"prior": prior, "first": first, "second": second, "log10": log / np.log(10)})
        for prior, log in logs.items()
    )

    epsilons, pair = np.array([0.005, 0.01, 0.02]), np.array([[0, 0, 0], [0, 0, 0.4]])
    nested_ratio = np.divide(*(_nested_volume(target, epsilons) for target in pair))
    qft_ratio = [np.exp(-np.diff(gaussian_log_volumes(precision, pair, e, rng))) for e in epsilons]
    # Far from the ridge, the family of one mode no longer comes within ε.
    width = brentq(lambda at: _one_mode_share(at) - 1e-9, 0, 0.4, xtol=1e-4)
    lead = (logs["Nested"] - logs["QFT"])[np.isclose(second, 0)].min() / np.log(10)
    height = "height of the ridge goes as this power of ε"
    claims = [
        near(f"Nested prior: {height}", log_slope(epsilons, nested_ratio), -1, 0.1),
        near(
            "Nested prior: half-width of the ridge, 2√ε", width, 2 * EPSILON**0.5, 0.01, CLOSED_FORM
        ),
        near(f"QFT prior: {height}", log_slope(epsilons, np.ravel(qft_ratio)), 0, 0.35),
        near("On the ridge, decades by which nested exceeds QFT", lead, 2.49, 0.05, REGRESSION),
    ]
    return Findings(claims, {"ridge": table})


def gaussian_log_volumes(
    precision: Array, targets: Array, epsilon: float, rng: np.random.Generator
) -> Array:
    """The log probability that a Gaussian prior on the coefficients puts within ε of each target.

    It is far too small to count directly, so draw around the target and weight the draws back.
    """
    tilt = brentq(lambda tilt: np.sum(1 / (precision + tilt)) / 4 - epsilon, 0, 1e12)
    offsets = rng.standard_normal((DRAWS, precision.size)) / np.sqrt(precision + tilt)
    phi, densities = fourier_phi(offsets, GRID), fourier_density(targets, GRID).T / GRID
    divergences = phi @ densities + np.log(np.exp(-phi) @ densities)
    held = precision[: targets.shape[1]] * targets
    log_weights = (
        (tilt * np.sum(offsets**2, axis=1) - np.log1p(tilt / precision).sum())[:, None] / 2
        - offsets[:, : targets.shape[1]] @ held.T
        - np.sum(held * targets, axis=1) / 2
    )
    return logsumexp(np.where(divergences < epsilon, log_weights, -np.inf), axis=0) - np.log(DRAWS)


def _nested_volume(coefficients: ArrayLike, epsilon: ArrayLike, max_order: int = 3) -> Array:
    return nested_models(fourier_density(coefficients, 32), max_order).volume(epsilon)


def _one_mode_share(second: float) -> float:
    target = [0, 0, second]
    return float(_nested_volume(target, EPSILON, 1) / _nested_volume(target, EPSILON))
