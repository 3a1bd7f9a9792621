"""Slow noise, which would otherwise pass for a change of rate or gain."""

import math

import numpy as np

from fdtlearn.models.trace.filters import whiten
from fdtlearn.models.trace.term import Whitening
from fdtlearn.traces import Array

_MOST_SHARE = 0.9


def best_high_pass(noise: Array, time_constant: float) -> Whitening:
    """The running mean that best predicts the noise's next value.

    None is faster than the learner: at higher frequencies, errors in the logged stimulus and in
    the kernel's shape would count for too much.
    """
    noise, everywhere, filters = noise - noise.mean(), np.ones(len(noise)), []
    for samples in max(time_constant, 2) * 2.5 ** np.arange(4):
        keep, rest = math.exp(-1 / samples), noise.copy()
        whiten(rest, everywhere, 1.0, keep, 0.0)
        mean = noise - rest
        share = float(np.clip(mean @ noise / (mean @ mean), 0, _MOST_SHARE))
        gain = share * float(2 * mean @ noise - share * mean @ mean) / float(noise @ noise)
        filters.append(Whitening(share, keep, gain))
    return max(filters, key=lambda each: each.gain)
