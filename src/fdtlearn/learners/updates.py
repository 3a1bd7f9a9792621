"""The compiled loops that every Bayesian learner shares: predict, forget, count, refit."""

import numpy as np
from numpy.typing import NDArray

from fdtlearn.compiled import compiled
from fdtlearn.learners.fourier_solver import refit_fourier
from fdtlearn.learners.lattice_solver import refit_lattice
from fdtlearn.learners.model import FOURIER, LATTICE, DensityModel, State
from fdtlearn.traces import Array

# Newton stops after a step that changes φ by less than the tolerance; the error left is about
# half its square. While tracking, that is far below the sampling noise that caused the step.
EXACT, TRACKING = 1e-7, 0.1
REFITS_PER_MEMORY = 8


@compiled
def refit(model: DensityModel, state: State, tolerance: float) -> None:
    """Bring `state.phi` up to date with `state.counts`."""
    if model.solver == FOURIER:
        refit_fourier(model, state, tolerance)
    elif model.solver == LATTICE:
        refit_lattice(model, state, tolerance)
    else:
        _refit_finite_set(model, state)


@compiled
def _refit_finite_set(model: DensityModel, state: State) -> None:
    """The exact posterior (3.1), and the mixture that it predicts."""
    table, costs, phi, weights = model.table, state.costs, state.phi, state.scratch[0]
    for family in range(costs.size):
        cost = -model.log_prior[family]
        for g in range(phi.size):
            cost += state.counts[g] * table[family, g]
        costs[family] = cost
    least, norm = min(costs), 0.0
    for family in range(costs.size):
        weights[family] = np.exp(least - costs[family])
    for family in range(costs.size):
        norm += weights[family]
    for g in range(phi.size):
        mixture = 0.0
        for family in range(costs.size):
            mixture += weights[family] * state.densities[family, g]
        phi[g] = -np.log(mixture / norm)


@compiled
def feed_counts(
    model: DensityModel, state: State, counts: Array, memory: float
) -> tuple[Array, float]:
    """Learn from one histogram a step, shape (steps, grid), forgetting over `memory` steps.

    Returns the cos 2πx coefficient of φ before each step, and the predictive log loss.
    """
    steps, grid = counts.shape
    cosine = 2 / grid * np.cos(2 * np.pi * (np.arange(grid) + 0.5) / grid)
    coefficients, loss, keep = np.empty(steps), 0.0, np.exp(-1 / memory)
    phi, held = state.phi, state.counts
    for i in range(steps):
        coefficient = 0.0
        for g in range(grid):
            coefficient += cosine[g] * phi[g]
            loss += counts[i, g] * phi[g]
            # The floor keeps long-empty bins from turning subnormal.
            held[g] = max(keep * held[g] + counts[i, g], 1e-100)
        coefficients[i] = coefficient
        refit(model, state, TRACKING)
    return coefficients, loss


@compiled
def feed_samples(
    model: DensityModel,
    state: State,
    clock: NDArray[np.int64],
    bins: NDArray[np.int32],
    memory: float,
) -> tuple[Array, Array]:
    """Learn from single samples, shape (blocks, samples), refitting a few times per memory.

    `clock` holds the number of samples seen, and that at the last refit. Returns φ before each
    block, and each block's predictive log loss.
    """
    blocks, length = bins.shape
    phi, held = state.phi, state.counts
    phis, losses = np.empty((blocks, phi.size)), np.zeros(blocks)
    seen, fitted = clock[0], clock[1]
    # New samples gain weight, so that old ones need rescaling only at a refit.
    growth, weight = np.exp(1 / memory), np.exp((seen - fitted) / memory)
    due = fitted + max(1, int(min(memory, fitted) / REFITS_PER_MEMORY))
    for block in range(blocks):
        for g in range(phi.size):
            phis[block, g] = phi[g]
        loss = 0.0
        for i in range(length):
            loss += phi[bins[block, i]]
            weight *= growth
            held[bins[block, i]] += weight
            seen += 1
            if seen == due:
                for g in range(held.size):
                    held[g] = max(held[g] / weight, 1e-100)
                refit(model, state, TRACKING)
                weight, fitted = 1.0, seen
                due = fitted + max(1, int(min(memory, fitted) / REFITS_PER_MEMORY))
        losses[block] = loss
    clock[0], clock[1] = seen, fitted
    return phis, losses
