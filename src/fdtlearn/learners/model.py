"""What the compiled solvers work on: a learner's fixed prior, and its changing posterior."""

from typing import NamedTuple

import numpy as np

from fdtlearn.traces import Array

FINITE_SET, FOURIER, LATTICE = range(3)


class DensityModel(NamedTuple):
    """A prior over densities Q = exp(−φ) on a periodic grid, as a mixture of families.

    | solver     | `table` (rows, grid)          | `precision`         | a family is       |
    | FINITE_SET | φ of each candidate           | unused              | one candidate     |
    | FOURIER    | cos, sin of 2πμx, μ = 0 … 2R  | of each coefficient | the first r modes |
    | LATTICE    | unused                        | of a step in φ      | the whole grid    |

    The Fourier families have the orders R − families + 1 … R.
    """

    solver: int
    table: Array
    precision: Array
    log_prior: Array


class State(NamedTuple):
    """The samples in memory and the fit to them, from which the next fit starts."""

    counts: Array  # (grid,) weight of the samples in each bin
    phi: Array  # (grid,) −log of the estimated density
    costs: Array  # (families,) −log(prior × evidence)
    coefficients: Array  # (families, 2R)
    densities: Array  # (families, grid)
    log_norms: Array  # (families,) α₀ of equation 3.29
    hessian: Array  # (2R, 2R) scratch
    scratch: Array  # (5, at least grid)


def blank_state(model: DensityModel) -> State:
    """The state before any sample, with a flat density."""
    rows, grid = model.table.shape
    families, size = model.log_prior.size, model.precision.size
    return State(
        counts=np.zeros(grid),
        phi=np.zeros(grid),
        costs=-model.log_prior,
        coefficients=np.zeros((families, size)),
        densities=np.ones((families, grid)),
        log_norms=np.zeros(families),
        hessian=np.zeros((size, size)),
        scratch=np.zeros((5, max(grid, rows))),
    )
