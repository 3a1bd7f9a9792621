"""Weigh the fit against slow noise, which would otherwise pass for a change of rate or gain."""

import math
from dataclasses import replace

import numpy as np

from fdtlearn.estimate.fit.least_squares import TrajectoryFit, minimise
from fdtlearn.estimate.fit.products import whiten
from fdtlearn.estimate.fit.rates import time_constants
from fdtlearn.estimate.fit.records import Record, finite_or_zero
from fdtlearn.estimate.models.readout import VALUE
from fdtlearn.traces import Array

_FEWEST_SAMPLES = 400
_MOST_SAMPLES = 20_000


def discount_slow_noise(fit: TrajectoryFit) -> TrajectoryFit:
    """The fit with the high-pass filter that best whitens each condition's noise, if any does.

    No filter is faster than the learner: at higher frequencies, errors in the logged stimulus
    and in the kernel's shape would count for too much.
    """
    records, fastest = fit.recording.records, float(np.median(time_constants(fit)))
    filters = [
        _best_filter(_noise(fit, index), max(fastest / record.step, 2))
        for index, record in enumerate(records)
    ]
    if not any(share for share, _ in filters):
        return fit
    records = [replace(record, whitening=its) for record, its in zip(records, filters, strict=True)]
    return minimise(replace(fit, recording=replace(fit.recording, records=records)).reweighted())


def _noise(fit: TrajectoryFit, index: int) -> Array:
    """Differences between repeats, which hold no misfit; without repeats, the residual."""
    record: Record = fit.recording.records[index]
    pairs = [run[0].response - run[-1].response for run in record.runs if len(run) > 1]
    if pairs:
        return finite_or_zero(np.concatenate(pairs)[:_MOST_SAMPLES])
    return ((record.response - fit.rows(index)[VALUE]) * record.root_weight)[:_MOST_SAMPLES]


def _best_filter(noise: Array, shortest: float) -> tuple[float, float]:
    """The share and the keep of the running mean that best predicts the noise's next value."""
    best, most = (0.0, 0.0), 30 / max(len(noise), 1)
    if len(noise) < _FEWEST_SAMPLES or not noise.any():
        return best
    noise, everywhere = noise - noise.mean(), np.ones(len(noise))
    for samples in shortest * 2.5 ** np.arange(4):
        keep, rest = math.exp(-1 / samples), noise.copy()
        whiten(rest, everywhere, 1.0, keep, 0.0)
        mean = noise - rest
        share = float(np.clip(mean @ noise / (mean @ mean), 0, 0.9))
        gain = share * float(2 * mean @ noise - share * mean @ mean) / float(noise @ noise)
        if gain > most:
            best, most = (share, keep), gain
    return best
