"""Linear algebra for compiled code."""

from fdtlearn.compiled import compiled
from fdtlearn.traces import Array


@compiled
def solve_symmetric(lower: Array, vector: Array) -> Array:
    """For a symmetric matrix given by its lower triangle. Numba's own solver is slow to load."""
    matrix, solution = lower.copy(), vector.copy()
    for row in range(len(vector)):
        for column in range(row):
            matrix[column, row] = lower[row, column]
    for pivot in range(len(vector)):
        for row in range(len(vector)):
            if row != pivot:
                factor = matrix[row, pivot] / matrix[pivot, pivot]
                for column in range(len(vector)):
                    matrix[row, column] -= factor * matrix[pivot, column]
                solution[row] -= factor * solution[pivot]
    for row in range(len(vector)):
        solution[row] /= matrix[row, row]
    return solution
