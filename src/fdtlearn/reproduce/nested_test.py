"""Nested or fixed? Both have ν = 2, but parameters that stay still slow only the nested learner."""

import numpy as np
import pandas as pd

from fdtlearn.estimating import estimate_alone
from fdtlearn.experiments.simulate.bayesian import Bayesian
from fdtlearn.experiments.simulate.readouts import Gaussian
from fdtlearn.experiments.simulate.stimuli import crossed, draw_targets, in_dimensions
from fdtlearn.experiments.simulate.subjects import simulate_subject
from fdtlearn.learners import NestedLearner, ParametricLearner
from fdtlearn.learners.targets import static_modes
from fdtlearn.reproduce.claims import CLOSED_FORM, Claim, Findings, near
from fdtlearn.reproduce.measuring import DRIVEN_SD, moving_error
from fdtlearn.settings import Settings
from fdtlearn.theory.fourier import fourier_density, fourier_phi
from fdtlearn.theory.learner_models import parametric_models
from fdtlearn.theory.model_density import universal_learning_curve
from fdtlearn.traces import Array, Subject, generator_for

DIMENSIONS, DIFFUSION, LENGTH, GRID, RUNS = (2, 4, 8), 1e-6, 1_000_000, 32, 3
MEMORIES = 2.0 ** np.arange(9, 14, 0.25)
DRIVEN = 2


def check(seed: int) -> Findings:
    claims, table = memories_and_errors(seed)
    laws = {"nested": ("Nested", -0.5, 0.15), "parametric": ("Fixed K = 8", 0, 0.1)}
    for learner, (name, law, tolerance) in laws.items():
        fitted = estimate_alone(dimension_subject(learner, seed), Settings()).evidence.fitted
        claim = f"{name}, as a subject: slope of log rate on log dimensions"
        claims.append(near(claim, fitted.dimension_slope.value, law, tolerance, CLOSED_FORM))
    return Findings(claims, {"nested-test": table})


def memories_and_errors(seed: int) -> tuple[list[Claim], pd.DataFrame]:
    # Each learner, with the number of parameters that it fits to each target.
    learners = {
        "Nested": (NestedLearner(grid=GRID), DIMENSIONS),
        "Fixed K = 8": (ParametricLearner(4, grid=GRID), (8, 8, 8)),
        "Fixed K = 2": (ParametricLearner(1, grid=GRID), (2, 2, 2)),
    }
    claims, rows = [], []
    for name, (learner, sizes) in learners.items():
        for count, size in zip(DIMENSIONS, sizes, strict=True):
            rng, still = generator_for(seed, name, str(count)), static_modes(count)
            phi = fourier_phi(still, GRID)
            found = pd.DataFrame(
                moving_error(learner, phi, DIFFUSION, LENGTH, rng, driven=DRIVEN, memories=MEMORIES)
                for _ in range(RUNS)
            ).mean()
            rows.append({"curve": name, "dimensions": count, **found[["divergence", "memory"]]})
            case = f"{name}, target with {count} parameters"
            error, memory = found["divergence"], found["memory"] * np.sqrt(DRIVEN * DIFFUSION / 2)
            if size < count:
                ratio = error / _floor(still, size, rng)
                claims += [near(f"{case}: divergence over that of its best model", ratio, 1, 0.1)]
            else:
                ratio = error / np.sqrt(size * DRIVEN * DIFFUSION / 8)
                claims += [near(f"{case}: divergence over √(KdΩ/8)", ratio, 1, 0.1, CLOSED_FORM)]
            ratio = memory / size**0.5
            claims += [near(f"{case}: chosen memory over √(2K/dΩ)", ratio, 1, 0.2, CLOSED_FORM)]
    return claims, pd.DataFrame(rows)


def _floor(still: Array, size: int, rng: np.random.Generator) -> float:
    """Where the learning curve of `size` parameters ends, on average over the driven values."""
    coefficients = np.tile(still, (200, 1))
    coefficients[:, :DRIVEN] += rng.normal(0, DRIVEN_SD, (200, DRIVEN))
    models = (parametric_models(each, size // 2) for each in fourier_density(coefficients, GRID))
    return float(universal_learning_curve(list(models), 1e12))


def dimension_subject(learner: str, seed: int) -> Subject:
    """A real learner, recorded on four drives with each number of parameters."""
    targets = draw_targets(crossed("ou", (0.25, 1), (2, 8)), 160, 0.02, repeats=2, seed=seed)
    shown = in_dimensions(targets, DIMENSIONS)
    return simulate_subject(learner, Bayesian(learner), shown, Gaussian(0.05), seed=seed)
