"""Each learner on targets that are typical of another's prior (section 3.5, appendix C)."""

import numpy as np
import pandas as pd

from fdtlearn.learners import NestedLearner, ParametricLearner, QFTLearner
from fdtlearn.reproduce.claims import CLOSED_FORM, REGRESSION, Findings, between, gathered, near
from fdtlearn.reproduce.measuring import (
    curve_slope,
    curve_table,
    finite_targets,
    fixed_curve,
    log_slope,
    over_theory,
    qft_targets,
    qft_theory,
)
from fdtlearn.theory import nested_on_qft, parametric_models, universal_learning_curve
from fdtlearn.traces import Array, generator_for

RUNS, DRAWS = 150, 100
SIZES = np.array([100, 1000, 10_000, 100_000])
_FINITE, _DRAWN = "Target with K = 4", "Targets from the QFT prior"


def check(seed: int) -> Findings:
    rng = generator_for(seed, "mismatch")
    return gathered([on_a_finite_target(rng), on_qft_draws(rng)])


def on_a_finite_target(rng: np.random.Generator) -> Findings:
    targets, sizes = finite_targets(4096, RUNS), 10 * SIZES
    qft = fixed_curve(QFTLearner(grid=4096), targets, sizes, rng)
    # The modes that the target lacks add their noise, but nothing is missed in them.
    qft["theory"] = qft_theory(targets[:1], sizes) / 2
    small = _parametric(1, finite_targets(32, RUNS), sizes, rng)
    nested = fixed_curve(NestedLearner(5, grid=32), finite_targets(32, 5 * RUNS), sizes, rng)
    nested["theory"] = 2 / sizes
    claims = [
        between("QFT on a finite target: slope of the curve", curve_slope(qft), -0.5, -0.5, -0.48),
        near(
            "QFT on a finite target: share of its usual prefactor",
            over_theory(qft) / 2,
            0.5,
            0.05,
            CLOSED_FORM,
        ),
        near("Nested on a finite target: slope of the curve", curve_slope(nested), -1, 0.05),
        near(
            "K = 2 on a target with K = 4: divergence over its floor (3.8)", _last(small), 1, 0.01
        ),
    ]
    return Findings(claims, {"mismatch": _panel(_FINITE, small, nested, qft)})


def on_qft_draws(rng: np.random.Generator) -> Findings:
    targets = qft_targets(1, 0.5, 1024, DRAWS, rng)
    qft = fixed_curve(QFTLearner(grid=1024), targets, SIZES, rng)
    qft["theory"] = qft_theory(targets, SIZES)
    small = _parametric(2, targets, SIZES, rng)
    nested = fixed_curve(NestedLearner(60, grid=1024), targets, SIZES, rng)
    expected = nested_on_qft(SIZES)
    nested["theory"] = expected.learning_curve
    excess = (nested["measured"] / qft["theory"]).iloc[-1]
    orders = np.array([chosen.mean() for chosen in nested["chosen"]])
    # At N = 100, r* is held up by its least value, 1.
    growth, law = (log_slope(SIZES[1:], each[1:]) for each in (orders, expected.order))
    name = "Nested on QFT draws"
    claims = [
        near("K = 4 on QFT draws: divergence over its floor (3.8)", _last(small), 1, 0.01),
        near(
            f"{name}: slope of the curve from N = 10³",
            curve_slope(nested[1:]),
            -0.44,
            0.04,
            REGRESSION,
        ),
        near(f"{name}: divergence over the QFT formula at N = 10⁵", excess, 2.1, 0.25, REGRESSION),
        near(f"{name}: power of N with which r* grows (C.2)", growth, law, 0.08),
    ]
    growing = pd.DataFrame({"n": SIZES, "measured": orders, "theory": expected.order})
    return Findings(claims, {"mismatch": _panel(_DRAWN, small, nested, qft), "orders": growing})


def _panel(title: str, *curves: pd.DataFrame) -> pd.DataFrame:
    labels = ((title, name) for name in ("Parametric, too few modes", "Nested", "QFT"))
    return curve_table(dict(zip(labels, curves, strict=True)))


def _parametric(order: int, targets: Array, sizes: Array, rng: np.random.Generator) -> pd.DataFrame:
    curve = fixed_curve(ParametricLearner(order, grid=targets.shape[1]), targets, sizes, rng)
    models = [parametric_models(each, order) for each in np.unique(targets, axis=0)]
    return curve.assign(theory=universal_learning_curve(models, sizes))


def _last(curve: pd.DataFrame) -> float:
    return over_theory(curve[-1:])
