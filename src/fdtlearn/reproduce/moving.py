"""ν of real learners behind a moving target: 1 over the slope of log divergence on log drive.

No learner is told the drive. Each forgets by its own predictive loss.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from fdtlearn.learners import FiniteSetLearner, Learner, NestedLearner, ParametricLearner
from fdtlearn.learners.targets import STATIC_MODES, shifted_cosines
from fdtlearn.reproduce.claims import PAPER, REGRESSION, Findings, between, gathered, near
from fdtlearn.reproduce.measuring import SETTLING, log_slope, moving_error
from fdtlearn.theory.fourier import bin_centres, divergence, fourier_phi
from fdtlearn.traces import Array, generator_for

SEEDS = 5
DIFFUSIONS, HOP_RATES = (1e-4, 1e-5, 1e-6, 1e-7), (1e-2, 1e-3, 1e-4, 1e-5)


class MovingCase(NamedTuple):
    """`length` gives the samples for a drive Ω. `coefficient` is the ν expected of that alone.

    Where it differs from `nu`, it is an earlier measurement.
    """

    name: str
    learner: Learner
    length: Callable[[float], float]
    nu: float
    tolerance: float
    coefficient: float
    diffusions: tuple[float, ...] = DIFFUSIONS
    background: Callable[[int, np.random.Generator], Array] = lambda grid, _: fourier_phi(
        STATIC_MODES, grid
    )


def check(seed: int) -> Findings:
    def length(diffusion: float) -> float:
        return 500 / diffusion**0.5

    cases = [
        MovingCase("Parametric, K = 4", ParametricLearner(grid=32), length, 2, 0.2, 2.05),
        MovingCase("Nested, r ≤ 5", NestedLearner(grid=32), length, 2, 0.2, 2.0),
    ]
    return gathered([hopping(seed), *(diffusing(case, seed, "moving") for case in cases)])


def diffusing(case: MovingCase, seed: int, figure: str) -> Findings:
    rows = []
    for run in range(SEEDS):
        rng = generator_for(seed, case.name, str(run))
        background = case.background(case.learner.grid, rng)
        rows += [
            {"run": run, "drive": drive}
            | moving_error(case.learner, background, drive, case.length(drive), rng)
            for drive in case.diffusions
        ]
    table = pd.DataFrame(rows).assign(curve=case.name, nu=case.nu)
    whole, alone = (_mean_nu(table, column) for column in ("divergence", "coefficient"))
    source = PAPER if case.coefficient == case.nu else REGRESSION
    claims = [
        near(f"{case.name}: ν from the divergence", whole, case.nu, case.tolerance),
        near(
            f"{case.name}: ν from the driven coefficient",
            alone,
            case.coefficient,
            case.tolerance,
            source,
        ),
    ]
    return Findings(claims, {figure: table})


def hopping(seed: int) -> Findings:
    name, rows = "Finite set of 4, hopping target", []
    for run in range(SEEDS):
        rng = generator_for(seed, name, str(run))
        rows += [
            {"run": run, "drive": rate, "divergence": _hopping_error(rate, rng)}
            for rate in HOP_RATES
        ]
    table = pd.DataFrame(rows).assign(curve=name, nu=1)
    nu = _mean_nu(table, "divergence")
    claim = between(f"{name}: ν, which a logarithm lifts above 1", nu, 1.2, 1, 1.4, REGRESSION)
    return Findings([claim], {"moving": table})


def _hopping_error(rate: float, rng: np.random.Generator) -> float:
    candidates, length = shifted_cosines(4, 16), int(max(100 / rate, 2e5))
    hops = np.sort(rng.integers(0, length, rng.poisson(rate * length)))
    visited = np.cumsum(rng.integers(1, 4, hops.size + 1)) % 4
    stays = np.diff(hops, prepend=0, append=length)
    samples = np.concatenate(
        [
            rng.choice(bin_centres(16), stay, p=candidates[held] / 16)
            for held, stay in zip(visited, stays, strict=True)
        ]
    )
    # The error comes in short bursts after each hop, which a coarser record would miss.
    track = FiniteSetLearner(candidates).track(samples, 2.0 ** np.arange(2, 10), every=20)
    late = track.seen >= SETTLING * length
    truth = candidates[visited[np.searchsorted(hops, track.seen[late], side="right")]]
    return float(divergence(truth, track.density[late]).mean())


def _mean_nu(table: pd.DataFrame, column: str) -> float:
    slopes = [log_slope(run["drive"], run[column]) for _, run in table.groupby("run")]
    return float(np.mean(1 / np.array(slopes)))
