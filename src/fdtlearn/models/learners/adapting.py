"""Exponential adaptation, with one time constant."""

import math
from collections.abc import Mapping

import numpy as np

from fdtlearn.compiled import compiled_in_order
from fdtlearn.models.learners.learner_model import (
    Departure,
    InTraces,
    LearnerModel,
    Stage,
    with_interval,
)
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array


@compiled_in_order
def adapted(signals: Array, strength: float, time: float) -> Array:
    """Each row, less `strength` × its running mean."""
    out, keep = np.empty(signals.shape), np.exp(-1 / time)
    for row in range(len(signals)):
        mean = 0.0
        for i in range(signals.shape[1]):
            out[row, i] = signals[row, i] - strength * mean
            mean = keep * mean + ((1 - keep) * signals[row, i] + 1e-30)
    return out


def words(measured: Mapping[str, Measured]) -> str:
    strength, log_time = measured.get("strength"), measured.get("log_time_constant")
    if not (strength and log_time):
        return ""
    time, low, high = (math.exp(end) for end in (log_time.value, log_time.low, log_time.high))
    return (
        f"Adaptation takes back {with_interval(strength)} of a response, with a time constant of "
        f"{time:.2g} s ({low:.2g} to {high:.2g})."
    )


LEARNER = LearnerModel(
    "adapting",
    "Benda and Herz (2003)",
    "A share of its response fades with one time constant.",
    in_traces=InTraces(
        Departure("strength", held=0, slack=0.03, moved=0.45, spread=0.16),
        Stage(adapted, lambda strength: 1 - strength, "strength", most=1.2),
        words,
    ),
)
