"""The laws of the Langevin learner (4.4–4.9), against simulations and exact solutions."""

import numpy as np
import pandas as pd

from fdtlearn.learners import track_langevin
from fdtlearn.reproduce.claims import CLOSED_FORM, REGRESSION, Claim, Findings, near
from fdtlearn.reproduce.measuring import curve_table
from fdtlearn.theory import (
    diffusion_error,
    error_density,
    ou_error,
    ramp_error,
    sine_error,
    sine_moment,
)
from fdtlearn.theory.driven import sine_cycle
from fdtlearn.theory.langevin import error_kurtosis
from fdtlearn.traces import Array, generator_for

STEPS, STEPS_PER_TIME_CONSTANT = 4_000_000, 100
DIFFUSIONS = (1e-4, 1e-3, 1e-2, 0.1, 1.0)
EXPONENTS = (1, 2, 3)
FREQUENCIES = (1, 0.1, 0.01, 0.001)
# Measured by an independent integrator, at each frequency,
# with A = ζ = 1: Δ_rms, and the left side of 4.9 over its right side.
SINE = {
    1: ((0.5, 0.5), (0.07036, 0.9901), (0.00707, 0.9999), (0.00071, 1)),
    2: ((0.6078, 0.2416), (0.34821, 0.7214), (0.17303, 0.9198), (0.08257, 0.9784)),
    3: ((0.63839, 0.1583), (0.46672, 0.5026), (0.3158, 0.7422), (0.20749, 0.8729)),
}
_LAWS = ("Brownian target", "Distribution of the error", "Sine")


def check(seed: int) -> Findings:
    rng, claims = generator_for(seed, "langevin"), []
    curves: dict[tuple[str, str], pd.DataFrame] = {}
    for nu in EXPONENTS:
        brownian_claims, growth, shape = behind_walk(nu, rng)
        sine_claims, slow = behind_sine(nu)
        claims += [*brownian_claims, behind_ramp(nu), *sine_claims]
        tables = zip(_LAWS, (growth, shape, slow), strict=True)
        curves |= {(panel, f"ν = {nu}"): table for panel, table in tables}
    ou, sine = ou_error(1, sigma=1, tau=3), sine_error(1, amplitude=2, angular_frequency=3)
    claims += [
        near("ν = 1, OU target: Δ_rms is Σ / √(1 + ζτ)", ou, 0.5, 0.005, CLOSED_FORM),
        near("ν = 1, sine: Δ_rms is Aω / √(2ζ² + 2ω²)", sine, 6 / np.sqrt(20), 1e-5, CLOSED_FORM),
    ]
    return Findings(claims, {"langevin": curve_table(curves)})


def behind_walk(
    nu: int, rng: np.random.Generator
) -> tuple[list[Claim], pd.DataFrame, pd.DataFrame]:
    prefactor, kurtosis = float(diffusion_error(nu, 1)), error_kurtosis(nu)
    sizes, shapes = np.empty(len(DIFFUSIONS)), []
    for index, diffusion in enumerate(DIFFUSIONS):
        errors = _walk_errors(nu, diffusion, rng)
        sizes[index] = np.sqrt(np.mean(errors**2))
        shapes.append(errors[::10] / sizes[index])
    scaled = np.concatenate(shapes)
    slope, _ = np.polyfit(np.log(DIFFUSIONS), np.log(sizes), 1)
    measured = float(np.mean(sizes / np.power(DIFFUSIONS, 1 / (2 * nu))))
    name = f"ν = {nu}, Brownian target"
    claims = [
        near(f"{name}: ν from the slope of Δ_rms (4.6)", 1 / (2 * slope), nu, 0.02 * nu),
        near(f"{name}: prefactor of 4.6", measured, prefactor, 0.01),
        near(f"{name}: kurtosis of the error (4.5)", np.mean(scaled**4), kurtosis, 0.05),
    ]
    edges = np.linspace(-3, 3, 25)
    centres, density = (edges[1:] + edges[:-1]) / 2, np.histogram(scaled, edges, density=True)[0]
    growth = {"x": DIFFUSIONS, "measured": sizes, "theory": diffusion_error(nu, DIFFUSIONS)}
    shape = {"x": centres, "measured": density, "theory": error_density(centres, nu)}
    return claims, pd.DataFrame(growth), pd.DataFrame(shape)


def behind_ramp(nu: int) -> Claim:
    speed, step = 0.3, 0.001
    ramp = speed * step * np.arange(40_000)
    lag = ramp[-1] - track_langevin(ramp, nu, 1, step)[-1]
    return near(f"ν = {nu}, ramp: steady lag (4.4)", lag, -float(ramp_error(nu, speed)), 0.001)


def behind_sine(nu: int) -> tuple[list[Claim], pd.DataFrame]:
    claims, ratios = [], []
    for frequency, (size, ratio) in zip(FREQUENCIES, SINE[nu], strict=True):
        errors, name = sine_cycle(nu, 1, frequency), f"ν = {nu}, sine at ω = {frequency}"
        ratios.append(float(np.mean(errors ** (4 * nu - 2)) / sine_moment(1, frequency)))
        claims += [
            near(f"{name}: Δ_rms", np.sqrt(np.mean(errors**2)), size, 1e-5, REGRESSION),
            near(f"{name}: left side of 4.9 over right", ratios[-1], ratio, 1e-4, REGRESSION),
        ]
    return claims, pd.DataFrame({"x": FREQUENCIES, "measured": ratios, "theory": 1.0})


def _walk_errors(nu: float, diffusion: float, rng: np.random.Generator) -> Array:
    # The time constant is about Δ²/Ω.
    step = diffusion ** (1 / nu - 1) / 2 / STEPS_PER_TIME_CONSTANT
    walk = np.cumsum(rng.normal(0, np.sqrt(diffusion * step), STEPS))
    return track_langevin(walk, nu, 1, step) - walk
