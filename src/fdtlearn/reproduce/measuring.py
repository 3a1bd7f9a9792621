"""How a learner's divergence is measured, on a fixed target and on a moving one."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fdtlearn.experiments.simulate.stimuli import Course
from fdtlearn.learners import Learner
from fdtlearn.learners.targets import STATIC_MODES, draw_samples, qft_phi
from fdtlearn.theory import fourier_density, qft_models, universal_learning_curve
from fdtlearn.theory.fourier import density_of, divergence, fourier_phi
from fdtlearn.traces import Array

MEMORIES = 2.0 ** np.arange(7, 19)
DRIVEN_SD, SETTLING = 0.5, 0.2


def fixed_curve(
    learner: Learner, targets: Array, sizes: Iterable[int], rng: np.random.Generator
) -> pd.DataFrame:
    """At each `n`, the mean divergence over one run on each row of `targets`.

    `chosen` holds the likeliest order in each run, counted from one.
    """
    rows = []
    for n in sizes:
        fits = [learner.fit_counts(rng.multinomial(n, each / each.size)) for each in targets]
        rows.append(
            {
                "n": n,
                "measured": divergence(targets, [fit.density for fit in fits]).mean(),
                "chosen": np.array([fit.weights.argmax() + 1 for fit in fits]),
            }
        )
    return pd.DataFrame(rows)


def finite_targets(grid: int, runs: int) -> Array:
    """One density of two modes, so with K = 4, once for each run."""
    return np.tile(fourier_density([DRIVEN_SD, *STATIC_MODES[1:]], grid), (runs, 1))


def qft_targets(eta: float, scale: float, grid: int, runs: int, rng: np.random.Generator) -> Array:
    return density_of(np.array([qft_phi(eta, scale, grid, rng) for _ in range(runs)]))


def qft_theory(targets: Array, sizes: ArrayLike, eta: float = 1.0, scale: float = 0.5) -> Array:
    return universal_learning_curve([qft_models(each, eta, scale) for each in targets], sizes)


def curve_table(curves: Mapping[tuple[str, str], pd.DataFrame]) -> pd.DataFrame:
    """The curves of a figure, from each one by its panel and label."""
    return pd.concat(
        curve.drop(columns="chosen", errors="ignore").assign(panel=panel, curve=label)
        for (panel, label), curve in curves.items()
    )


def curve_slope(curve: pd.DataFrame) -> float:
    return log_slope(curve["n"], curve["measured"])


def over_theory(curve: pd.DataFrame) -> float:
    return float(np.mean(curve["measured"] / curve["theory"]))


def moving_error(
    learner: Learner,
    background: Array,
    diffusion: float,
    length: float,
    rng: np.random.Generator,
    *,
    driven: int = 1,
    memories: ArrayLike = MEMORIES,
) -> dict[str, float]:
    """Follow a target whose first `driven` coefficients diffuse about those of φ = `background`.

    Returns the mean divergence, the mean square error of the cos 2πx coefficient, and the
    geometric mean of the memory in use.
    """
    motion = Course("ou", DRIVEN_SD, 2 * DRIVEN_SD**2 / diffusion)
    path = np.column_stack([motion.sample(int(length), 1, rng) for _ in range(driven)])
    track = learner.track(draw_samples(background, path, rng), memories)
    late = track.seen >= SETTLING * length
    phi = background + fourier_phi(path[track.seen[late]], learner.grid)
    error = (phi + np.log(track.density[late])) @ fourier_phi(1, learner.grid) * 2 / learner.grid
    return {
        "divergence": divergence(density_of(phi), track.density[late]).mean(),
        "coefficient": np.mean(error**2),
        "memory": np.exp(np.log(track.memory[late]).mean()),
    }


def log_slope(x: ArrayLike, y: ArrayLike) -> float:
    return float(np.polyfit(np.log(x), np.log(y), 1)[0])
