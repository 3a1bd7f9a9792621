"""Each learner's learning curve on a fixed target of its own kind (section 3)."""

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from fdtlearn.learners import FiniteSetLearner, NestedLearner, ParametricLearner, QFTLearner
from fdtlearn.learners.targets import shifted_cosines
from fdtlearn.reproduce.claims import REGRESSION, Findings, between, gathered, near
from fdtlearn.reproduce.measuring import (
    curve_slope,
    curve_table,
    finite_targets,
    fixed_curve,
    over_theory,
    qft_targets,
    qft_theory,
)
from fdtlearn.theory import curve_exponent, divergence
from fdtlearn.traces import generator_for

RUNS, QFT_RUNS = 3000, 150
SIZES, QFT_SIZES = [100, 1000, 10_000, 100_000], [1000, 10_000, 100_000, 1_000_000]


def check(seed: int) -> Findings:
    steps = (finite_set, parametric, nested, qft)
    return gathered([step(generator_for(seed, "curves", step.__name__)) for step in steps])


def finite_set(rng: np.random.Generator) -> Findings:
    """Rare runs dominate the mean, so each is drawn from a tilted density and weighted back."""
    candidates, sizes = shifted_cosines(4, 64), np.arange(9, 55, 9)
    target, learner = candidates[0], FiniteSetLearner(candidates)
    # Halfway to a neighbour is where a run that misleads the learner most likely lies.
    tilted = np.sqrt(target * candidates[[0, 1, 3]])
    tilted /= tilted.mean(axis=1, keepdims=True)
    measured = []
    for n in sizes:
        counts = rng.multinomial(n, tilted / 64, (RUNS // 3, 3)).reshape(-1, 64)
        weights = 3 * np.exp(-logsumexp(counts @ np.log(tilted / target).T, axis=1))
        errors = divergence(target, [learner.fit_counts(each).density for each in counts])
        measured.append(np.mean(weights * errors))
    chernoff = -np.log(np.sqrt(target * candidates[1]).mean())
    theory = measured[0] * np.exp(-chernoff * (sizes - sizes[0]))
    rate = -np.polyfit(sizes, np.log(measured), 1)[0]
    claims = [
        near(
            f"Finite set of 4: decay rate at N < 55 (as N → ∞, {chernoff:.3f})",
            rate,
            0.129,
            0.01,
            REGRESSION,
        ),
        near("Finite set of 4: ν from the curve", curve_exponent(sizes, measured).nu, 1, 0.1),
    ]
    curve = pd.DataFrame({"n": sizes, "measured": measured, "theory": theory})
    return Findings(claims, {"curves": curve_table({("Finite set", "4 candidates"): curve})})


def parametric(rng: np.random.Generator) -> Findings:
    claims, curves = [], {}
    for size in (4, 10):
        learner = ParametricLearner(size // 2, grid=32)
        curve = fixed_curve(learner, finite_targets(32, RUNS), SIZES, rng)
        curves["Parametric and nested", f"K = {size}"] = curve
        curve["theory"] = size / (2 * curve["n"])
        name = f"Parametric, K = {size}"
        claims += [
            between(f"{name}: divergence over K/2N", over_theory(curve), 1, 0.96, 1.02),
            near(f"{name}: ν from the curve", _nu(curve), 2, 0.05),
        ]
    return Findings(claims, {"curves": curve_table(curves)})


def nested(rng: np.random.Generator) -> Findings:
    curve = fixed_curve(NestedLearner(5, grid=32), finite_targets(32, RUNS), SIZES[1:], rng)
    curve["theory"] = 4 / (2 * curve["n"])
    right = min(np.mean(orders == 2) for orders in curve["chosen"])
    name = "Nested, true K = 4"
    claims = [
        between(f"{name}: divergence over K/2N", over_theory(curve), 1, 0.96, 1.07),
        between(f"{name}: least share of runs with the right r, from N = 10³", right, 1, 0.99, 1),
    ]
    return Findings(claims, {"curves": curve_table({("Parametric and nested", name): curve})})


def qft(rng: np.random.Generator) -> Findings:
    rough_targets = qft_targets(1, 0.5, 4096, QFT_RUNS, rng)
    rough = fixed_curve(QFTLearner(grid=4096), rough_targets, QFT_SIZES, rng)
    rough["theory"] = qft_theory(rough_targets, QFT_SIZES)
    smooth_targets = qft_targets(2, 0.1, 512, QFT_RUNS, rng)
    smooth = fixed_curve(QFTLearner(2, 0.1, grid=512, modes=100), smooth_targets, QFT_SIZES, rng)
    smooth["theory"] = qft_theory(smooth_targets, QFT_SIZES, 2, 0.1)
    claims = [
        between("QFT, η = 1: slope of the curve", curve_slope(rough), -0.5, -0.52, -0.49),
        between(
            "QFT, η = 1: divergence over ∫√Q / 4√(Nℓ) (as N → ∞, 1)",
            over_theory(rough),
            0.955,
            0.93,
            0.98,
            REGRESSION,
        ),
        near("QFT, η = 1: ν from the curve", _nu(rough), 3, 0.15),
        between("QFT, η = 2: slope of the curve", curve_slope(smooth), -0.75, -0.75, -0.72),
    ]
    curves = {("QFT", "η = 1, ℓ = 0.5"): rough, ("QFT", "η = 2, ℓ = 0.1"): smooth}
    return Findings(claims, {"curves": curve_table(curves)})


def _nu(curve: pd.DataFrame) -> float:
    return curve_exponent(curve["n"], curve["measured"]).nu
