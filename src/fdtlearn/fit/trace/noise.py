"""Choose the model of the noise, and weigh the fit by it."""

from dataclasses import replace

import numpy as np

from fdtlearn.fit.trace.least_squares import TrajectoryFit, minimise
from fdtlearn.fit.trace.rates import time_constants
from fdtlearn.fit.trace.records import finite_or_zero
from fdtlearn.models.trace.parameters import VALUE
from fdtlearn.models.trace.registry import NOISE_MODELS
from fdtlearn.traces import Array

_FEWEST_SAMPLES = 400
_MOST_SAMPLES = 20_000
_LEAST_CHI_SQUARE = 30


def discount_noise(fit: TrajectoryFit) -> TrajectoryFit:
    """The fit with the filter that best whitens each condition's noise, if any does."""
    records, typical = fit.recording.records, float(np.median(time_constants(fit)))
    filters = [
        _best_filter(_noise(fit, index), typical / record.step)
        for index, record in enumerate(records)
    ]
    if not any(share for share, _ in filters):
        return fit
    records = [replace(record, whitening=its) for record, its in zip(records, filters, strict=True)]
    return minimise(fit.with_records(records).reweighted())


def _noise(fit: TrajectoryFit, index: int) -> Array:
    """Differences between repeats, which hold no misfit; without repeats, the residual."""
    record = fit.recording.records[index]
    pairs = [run[0].response - run[-1].response for run in record.runs if len(run) > 1]
    if pairs:
        return finite_or_zero(np.concatenate(pairs)[:_MOST_SAMPLES])
    return record.residual(fit.rows(index)[VALUE])[:_MOST_SAMPLES]


def _best_filter(noise: Array, time_constant: float) -> tuple[float, float]:
    """The share and the keep of the best filter that any noise model offers."""
    if len(noise) < _FEWEST_SAMPLES or not noise.any():
        return 0.0, 0.0
    best = max((model(noise, time_constant) for model in NOISE_MODELS), key=lambda each: each.gain)
    return (best.share, best.keep) if best.gain * len(noise) > _LEAST_CHI_SQUARE else (0.0, 0.0)
