"""Poisson counts by the million, drawn a row at a time."""

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.lanes import exp
from fdtlearn.traces import Array

_AS_NORMAL = 50  # A count with this mean is seven sds above zero.
_MOST = 3 * _AS_NORMAL  # Rounding could leave a draw above the sum of all the chances.


def poisson_counts(means: Array, rng: np.random.Generator) -> Array:
    """For a table of means. A count with a large mean is Gaussian, and no whole number."""
    counts = _by_inversion(means, rng.random(means.shape))
    large = means[is_large := means > _AS_NORMAL]
    counts[is_large] = large + np.sqrt(large) * rng.standard_normal(len(large), np.float32)
    return counts


@compiled
def _by_inversion(means: Array, draws: Array) -> Array:
    """A whole row counts up together, which needs no branch for each of its numbers."""
    counts, chances = np.zeros(means.shape), np.empty(means.shape[1])
    for row in range(len(means)):
        mean, left, count = means[row], draws[row], counts[row]
        for n in range(len(mean)):
            chances[n] = 1.0 if mean[n] > _AS_NORMAL else exp(-mean[n])
        for k in range(1, _MOST):
            waiting = 0
            for n in range(len(mean)):
                left[n] -= chances[n]
                count[n] += left[n] > 0
                waiting += left[n] > 0
                chances[n] *= mean[n] / k
            if not waiting:
                break
    return counts
