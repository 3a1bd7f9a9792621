"""Newton's method for Fourier log densities, with Laplace evidence (appendices A and B).

The loops are spelt out because the matrices are so small that a call to LAPACK, or one
allocation, would cost more than the whole update.
"""

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.lanes import exp
from fdtlearn.learners.model import DensityModel, State
from fdtlearn.traces import Array

MAX_ITERATIONS = 200
# A Newton step that changes φ by less than this always lowers the cost.
SAFE_CHANGE = 0.5


@compiled
def refit_fourier(model: DensityModel, state: State, tolerance: float) -> None:
    """Fit every family, then average their coefficients by posterior weight (A.11)."""
    table, size, families = model.table, model.precision.size, state.costs.size
    total = state.counts.sum()
    sums, average = state.scratch[0], state.scratch[1]
    _project(table, state.counts, size + 2, 1.0, sums)
    for family in range(families):
        active = size - 2 * (families - 1 - family)
        cost = _fit_family(model, state, family, active, total, tolerance)
        state.costs[family] = cost - model.log_prior[family]

    least, norm = min(state.costs), 0.0
    average[:size] = 0.0
    for family in range(families):
        weight = np.exp(least - state.costs[family])
        norm += weight
        for k in range(size):
            average[k] += weight * state.coefficients[family, k]
    for k in range(size):
        average[k] /= norm
    _synthesise(table, average, size, state.phi)
    log_norm = state.log_norms[0] if families == 1 else _normalise(state.phi, average)
    for g in range(state.phi.size):
        state.phi[g] += log_norm


@compiled
def _fit_family(
    model: DensityModel, state: State, family: int, size: int, total: float, tolerance: float
) -> float:
    """Move one family to its mode (B.1), and return −log evidence (A.12)."""
    table, precision, hessian = model.table, model.precision, state.hessian
    sums, moments, step = state.scratch[0], state.scratch[1], state.scratch[2]
    alpha, density = state.coefficients[family], state.densities[family]
    cost = _cost(alpha, precision, sums, size) + total * state.log_norms[family]
    for _ in range(MAX_ITERATIONS):
        _project(table, density, 2 * size + 2, 1 / density.size, moments)
        _fill_hessian(moments, precision, total, size, hessian)
        for k in range(size):
            step[k] = total * moments[k + 2] - sums[k + 2] - precision[k] * alpha[k]
        _cholesky_solve(hessian, step, size)
        change, before, length = 0.0, cost, 1.0
        for k in range(size):
            change += abs(step[k])
            alpha[k] += step[k]
        while True:
            _synthesise(table, alpha, size, state.phi)
            state.log_norms[family] = _normalise(state.phi, density)
            cost = _cost(alpha, precision, sums, size) + total * state.log_norms[family]
            if cost <= before or not length * change > SAFE_CHANGE:
                break
            length /= 2
            for k in range(size):
                alpha[k] -= length * step[k]
        if change < tolerance:
            break
    for k in range(0, size, 2):
        cost += np.log(hessian[k, k] * hessian[k + 1, k + 1] / precision[k])
    return cost


@compiled
def _cost(alpha: Array, precision: Array, sums: Array, size: int) -> float:
    cost = 0.0
    for k in range(size):
        cost += alpha[k] * (sums[k + 2] + 0.5 * precision[k] * alpha[k])
    return cost


@compiled
def _project(table: Array, values: Array, rows: int, scale: float, out: Array) -> None:
    for row in range(rows):
        total = 0.0
        for g in range(values.size):
            total += table[row, g] * values[g]
        out[row] = scale * total


@compiled
def _synthesise(table: Array, alpha: Array, size: int, phi: Array) -> None:
    phi[:] = 0.0
    for k in range(size):
        amplitude = alpha[k]
        for g in range(phi.size):
            phi[g] += amplitude * table[k + 2, g]


@compiled
def _normalise(phi: Array, density: Array) -> float:
    """Set `density` ∝ exp(−φ) with mean one, and return the log of the normaliser."""
    least, mean = phi[0], 0.0
    for g in range(phi.size):
        least = min(least, phi[g])
    for g in range(phi.size):
        density[g] = exp(least - phi[g])
    for g in range(phi.size):
        mean += density[g] / phi.size
    for g in range(phi.size):
        density[g] /= mean
    return np.log(mean) - least


@compiled
def _fill_hessian(moments: Array, precision: Array, total: float, size: int, out: Array) -> None:
    """The lower triangle. A product of two waves is a sum of two, so Q's moments suffice (B.3)."""
    for i in range(0, size, 2):
        cos_i, sin_i = moments[i + 2], moments[i + 3]
        for j in range(0, i + 2, 2):
            cos_j, sin_j = moments[j + 2], moments[j + 3]
            cos_sum, sin_sum = moments[i + j + 4], moments[i + j + 5]
            cos_gap, sin_gap = moments[i - j], moments[i - j + 1]
            out[i, j] = total * (0.5 * (cos_gap + cos_sum) - cos_i * cos_j)
            out[i, j + 1] = total * (0.5 * (sin_sum - sin_gap) - cos_i * sin_j)
            out[i + 1, j] = total * (0.5 * (sin_sum + sin_gap) - sin_i * cos_j)
            out[i + 1, j + 1] = total * (0.5 * (cos_gap - cos_sum) - sin_i * sin_j)
        out[i, i] += precision[i]
        out[i + 1, i + 1] += precision[i + 1]


@compiled
def _cholesky_solve(matrix: Array, vector: Array, size: int) -> None:
    """Overwrite `matrix` with its lower Cholesky factor, and `vector` with the solution."""
    for i in range(size):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = np.sqrt(rest) if i == j else rest / matrix[j, j]
        for k in range(i):
            vector[i] -= matrix[i, k] * vector[k]
        vector[i] /= matrix[i, i]
    for i in range(size - 1, -1, -1):
        vector[i] /= matrix[i, i]
        for k in range(i):
            vector[k] -= matrix[i, k] * vector[i]
