"""Newton's method for the QFT learner with η = 1, whose equation 3.23 is local on a grid."""

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.lanes import exp
from fdtlearn.learners.fourier_solver import MAX_ITERATIONS, SAFE_CHANGE
from fdtlearn.learners.model import DensityModel, State
from fdtlearn.traces import Array


@compiled
def refit_lattice(model: DensityModel, state: State, tolerance: float) -> None:
    """Minimise ½ ℓG Σ(φ[g+1] − φ[g])² + Σ counts·φ + N·mean(exp(−φ)).

    The last term stands for the constraint: at the minimum, the density is normalised.
    """
    phi, density, counts = state.phi, state.densities[0], state.counts
    diagonal, step, border = state.scratch[0], state.scratch[1], state.scratch[2]
    grid, stiffness, total = phi.size, model.precision[0], counts.sum()
    if total < 1e-6 * stiffness:
        # The prior alone leaves the level of φ free, so the matrix would be singular.
        phi[:] = 0.0
        density[:] = 1.0
        return
    for _ in range(MAX_ITERATIONS):
        for g in range(grid):
            expected = total / grid * density[g]
            curvature = phi[g - 1] + phi[g + 1 - grid] - 2 * phi[g]
            diagonal[g] = 2 + expected / stiffness
            step[g] = curvature + (expected - counts[g]) / stiffness
        _solve_cyclic(diagonal, step, border, grid)
        change = 0.0
        for g in range(grid):
            change = max(change, abs(step[g]))
        # For costs made of exponentials this length never overshoots, so no search is needed.
        length = np.log1p(change) / change if change > SAFE_CHANGE else 1.0
        mean = 0.0
        for g in range(grid):
            phi[g] += length * step[g]
            density[g] = exp(-phi[g])
        for g in range(grid):
            mean += density[g] / grid
        shift = np.log(mean)
        for g in range(grid):
            phi[g] += shift
            density[g] /= mean
        if change < tolerance:
            break


@compiled
def _solve_cyclic(diagonal: Array, vector: Array, border: Array, size: int) -> None:
    """Solve diagonal[g]·x[g] − x[g−1] − x[g+1] = vector[g] on a ring, in place.

    Eliminate along the chain, carrying each row's coupling to the last unknown in `border`.
    """
    last = size - 1
    inverse, carried, coupling = 0.0, 0.0, 1.0
    corner, rest = diagonal[last], vector[last]
    for g in range(last):
        inverse = 1 / (diagonal[g] - inverse)
        if g == last - 1:
            coupling += 1
        right = vector[g] + carried
        carried = right * inverse
        diagonal[g], vector[g], border[g] = inverse, carried, coupling * inverse
        corner -= coupling * border[g]
        rest += coupling * carried
        # Subnormal numbers are slow, and contribute nothing.
        coupling = border[g] if border[g] > 1e-100 else 0.0
    end = rest / corner
    vector[last], following = end, 0.0
    for g in range(last - 1, -1, -1):
        following = vector[g] + border[g] * end + diagonal[g] * following
        vector[g] = following
