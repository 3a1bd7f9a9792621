"""The Ornstein–Uhlenbeck process, the paper's model of a target that wanders about a mean."""

import numpy as np
from scipy.signal import lfilter

from fdtlearn.theory.parameters import Array


def sample_ou(n_samples: int, step: float, rng: np.random.Generator) -> Array:
    """A stationary run of unit variance, sampled exactly every `step` correlation times."""
    kicks = rng.standard_normal(n_samples)
    kicks[1:] *= np.sqrt(-np.expm1(-2 * step))
    return lfilter([1], [1, -np.exp(-step)], kicks)
