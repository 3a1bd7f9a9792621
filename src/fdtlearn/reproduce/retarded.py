"""Retarded learning: the figure of Buhot, Gordon and Nadal, and its bound at finite size."""

import numpy as np
import pandas as pd

from fdtlearn.reproduce.claims import CLOSED_FORM, REGRESSION, Claim, Findings, between, near
from fdtlearn.reproduce.direction_finding import pca_overlap, squared_overlaps
from fdtlearn.theory import Mixture, retardation, risk_bound
from fdtlearn.theory.retarded import first_order_range, two_gaussians
from fdtlearn.traces import generator_for

SD = 0.5
DIMENSIONS, ALPHAS, DATA_SETS = (40, 160), (1, 2, 4, 8, 16, 32, 64), 12
# The paper gives two or three digits. Five come from an independent quadrature, and are no theory.
_DIGITS = 5e-5


def check(seed: int) -> Findings:
    kink, join = first_order_range(SD)
    overlaps = finite_size_overlaps(seed)
    return Findings(
        [*bound_claims(kink, join), *finite_size_claims(overlaps)],
        {"retarded-bounds": bound_curves(kink, join), "retarded-finite-size": overlaps},
    )


def bound_claims(kink: float, join: float) -> list[Claim]:
    at_one, at_kink, at_join = (
        retardation(two_gaussians(separation, SD)) for separation in (1, kink + 1e-9, join)
    )
    deltas = retardation(Mixture([0.1, 0.1, 0.4, 0.4], [-0.5, 0.5, -1.4, 1.4], [0] * 4))
    pair = "Two Gaussians of sd 0.5 at ±ρ:"
    return [
        near(f"{pair} α₁ at ρ = 1", at_one.alpha_1, 4.47759, _DIGITS, REGRESSION),
        near(f"{pair} q₁ at ρ = 1", at_one.q_1, 0.87648, _DIGITS, REGRESSION),
        near(f"{pair} α_lb at ρ = 1", at_one.alpha_lb, 16, _DIGITS, CLOSED_FORM),
        near(f"{pair} ρ at which α₁ leaves α_lb with a kink", kink, 0.702367, _DIGITS, REGRESSION),
        near(f"{pair} α₁ at the kink", at_kink.alpha_1, 15.17794, _DIGITS, REGRESSION),
        near(f"{pair} q₁ at the kink", at_kink.q_1, 0.90052, _DIGITS, REGRESSION),
        near(f"{pair} ρ at which α₁ rejoins α_lb smoothly", join, 1.338056, _DIGITS, REGRESSION),
        near(
            f"{pair} α₁ at the join (misprinted as 0.96)",
            at_join.alpha_1,
            0.92386,
            _DIGITS,
            REGRESSION,
        ),
        near("Four delta functions: α_lb", deltas.alpha_lb, 2.6183, _DIGITS, CLOSED_FORM),
        near(
            "Four delta functions: α₁, where q jumps to 1", deltas.alpha_1, 1, _DIGITS, CLOSED_FORM
        ),
    ]


def bound_curves(kink: float, join: float) -> pd.DataFrame:
    """`x` is ρ and `y` is α in the main panel; in the insets they are q and G."""
    separations = np.sort([*np.linspace(0, 1.6, 161), kink, join])
    found = [retardation(two_gaussians(separation, SD)) for separation in separations]
    curves = {
        ("main", "alpha_1"): (separations, [each.alpha_1 for each in found]),
        ("main", "alpha_lb"): (separations, [each.alpha_lb for each in found]),
    }
    q = np.linspace(0, 0.98, 197)
    for panel, separation in (("kink", kink), ("one", 1.0)):
        density = two_gaussians(separation, SD)
        threshold = retardation(density).alpha_1
        curves["main", panel] = (np.array([separation]), [threshold])
        for name, factor in (("below", 0.95), ("at", 1), ("above", 1.05)):
            curves[panel, name] = (q, list(risk_bound(density, factor * threshold, q)))
    return pd.concat(
        pd.DataFrame({"panel": panel, "curve": curve, "x": x, "y": y})
        for (panel, curve), (x, y) in curves.items()
    ).reset_index(drop=True)


def finite_size_overlaps(seed: int) -> pd.DataFrame:
    """The mean q² of each method at ρ = 1, with its standard error over data sets."""
    rng, density = generator_for(seed, "finite size"), two_gaussians(1, SD)
    draws = pd.DataFrame(
        {"method": method, "dimension": dimension, "alpha": alpha, "overlap": overlap}
        for dimension in DIMENSIONS
        for alpha in ALPHAS
        for _ in range(DATA_SETS)
        for method, overlap in squared_overlaps(1, SD, dimension, alpha, rng).items()
    )
    table = draws.groupby(["method", "dimension", "alpha"], as_index=False).agg(
        overlap=("overlap", "mean"), error=("overlap", "sem")
    )
    found = retardation(density)
    return table.assign(
        pca_theory=pca_overlap(density.second_moment, table["alpha"].to_numpy(float)),
        alpha_1=found.alpha_1,
        alpha_lb=found.alpha_lb,
    )


def finite_size_claims(overlaps: pd.DataFrame) -> list[Claim]:
    size = DIMENSIONS[-1]
    largest = overlaps[overlaps["dimension"] == size]
    below = largest[largest["alpha"] < largest["alpha_1"]].groupby("method")["overlap"].max()
    above = largest[largest["alpha"] == ALPHAS[-1]].set_index("method")
    pca, likelihood = above.loc["PCA"], above.loc["maximum likelihood"]
    far = f"at α = {ALPHAS[-1]}, in {size} dimensions"
    return [
        *(
            between(f"Below α₁ in {size} dimensions, q² of {method} stays near 0", q2, 0, 0, 0.06)
            for method, q2 in below.items()
        ),
        near(
            f"q² of PCA {far}, follows random matrix theory",
            pca.overlap,
            pca.pca_theory,
            0.06,
            CLOSED_FORM,
        ),
        between(
            f"q² of maximum likelihood {far}, is near 1", likelihood.overlap, 1, 0.95, 1, REGRESSION
        ),
    ]
