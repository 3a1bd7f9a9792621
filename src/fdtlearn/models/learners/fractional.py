"""Adaptation with no time scale of its own: a fractional derivative."""

from collections.abc import Mapping

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from fdtlearn.models.learners.learner_model import InTraces, LearnerModel, Stage, with_interval
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array
from fdtlearn.tuned import UNKNOWN_PAST_ERROR


def differentiated(signals: Array, order: float, time: float) -> Array:
    """Grünwald and Letnikov's derivative of this order, with a gain of one at 1/`time`."""
    count = signals.shape[-1]
    weights = np.cumprod(np.append(time**order, 1 - (1 + order) / np.arange(1, count)))
    size = next_fast_len(2 * count, real=True)
    return np.asarray(irfft(rfft(signals, size) * rfft(weights, size), size)[..., :count])


def words(measured: Mapping[str, Measured]) -> str:
    order = measured.get("fractional_order")
    return f"It adapts as a fractional derivative of order {with_interval(order)}." if order else ""


LEARNER = LearnerModel(
    "fractional",
    "Lundstrom, Higgs, Spain and Fairhall (2008)",
    "Its response fades at many time scales, as a fractional derivative does.",
    in_traces=InTraces(
        stage=Stage(
            differentiated,
            lambda _: 0.0,
            "fractional_order",
            typical=0.2,
            matching=lambda strength: (strength / 2, 1 - min(strength, 1) / 2),
            has_time=False,
            hidden_error=UNKNOWN_PAST_ERROR,
        ),
        words=words,
    ),
    simpler="adapting",
)
