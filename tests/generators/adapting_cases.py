"""Cells with a known exponent whose rate is their estimate through a fixed stage that adapts."""

import numpy as np
from scipy.signal import fftconvolve, lfilter

from generators.known_answers import (
    SAMPLES,
    STEP,
    Case,
    context_driven,
    error_driven,
    spiking,
)


def fractional(x, order):
    """A derivative of this order, with a gain of 1 at 0.3 Hz (Lundstrom and others, 2008)."""
    weights = np.cumprod(np.r_[1, 1 - (order + 1) / np.arange(1, SAMPLES)])
    start = x[..., :1]
    out = fftconvolve(x - start, weights.reshape((1,) * (x.ndim - 1) + (-1,)), axes=-1)[
        ..., :SAMPLES
    ]
    return out / (2 * np.pi * 0.3 * STEP) ** order


def fading(x, *stages):
    """Each stage takes back a share of the estimate with its own time constant."""
    return x - sum(
        share * lfilter([STEP / time], [1, STEP / time - 1], x) for share, time in stages
    )


LEARNERS = {
    "1": (1, error_driven(1, 5.0)),
    "2-error": (2, error_driven(2, 60.0)),
    "2-context": (2, context_driven(2, 8.0)),
    "3-error": (3, error_driven(3, 500.0)),
}
STAGES = {
    "fractional-0.15": lambda x: fractional(x, 0.15),
    "fractional-0.3": lambda x: fractional(x, 0.3),
    "strong": lambda x: 1.5 * fading(x, (0.7, 1.5)),
}


def cases(stages, learners=LEARNERS):
    return {
        f"{stage}/{name}": Case(
            "class", nu, learner, readout=lambda x, rng, adapt=adapt: spiking(adapt(x), rng)
        )
        for stage, adapt in stages.items()
        for name, (nu, learner) in learners.items()
    }


CASES = cases(STAGES)
