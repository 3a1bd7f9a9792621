"""The tracking error Δ of the trial average, net of recording noise."""

import math
from dataclasses import dataclass

import numpy as np

from fdtlearn.fit.trace.records import finite_or_zero
from fdtlearn.fit.trace.residuals import FittedCondition
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array

_PRECISE, _ROUGHEST = 0.04, 0.15  # Errors of log Δ


@dataclass(frozen=True, eq=False)
class TrackingError:
    """`log_rms` is in the study's stimulus units.

    `samples` is the trial average's error, noise included, over Δ_rms.
    `keeps_shown_noise` says that no two trials saw different noise in `observed`.
    """

    log_rms: Measured
    samples: Array
    keeps_shown_noise: bool


def tracking_error(condition: FittedCondition, unit: float, rate: Measured) -> TrackingError:
    """`rate` is the condition's log learning rate, whose error passes on to the read-out."""
    record = condition.record
    count = len(record.shown)
    squares, weights, averages = np.zeros((2, count)), np.zeros((2, count)), []
    by_stimulus: dict[bytes, list[int]] = {}
    for index, run in enumerate(record.runs):
        by_stimulus.setdefault(run[0].stimulus.tobytes(), []).append(index)
    for runs in by_stimulus.values():
        span = condition.spans[runs[0]]
        errors = np.vstack([condition.trial_errors(run) for run in runs])
        trials, filled = np.isfinite(errors).sum(axis=0), finite_or_zero(errors)
        total, fitted = filled.sum(axis=0), (condition.estimate - condition.stimulus)[span]
        # Noise is independent between trials, so products of different trials are free of it.
        squares[0, span], weights[0, span] = total**2 - (filled**2).sum(0), trials * (trials - 1)
        # Without repeats, the residual's own square is taken to be all noise.
        squares[1, span], weights[1, span] = fitted * (2 * total - trials * fitted), trials
        averages.append(total[trials > 0] / trials[trials > 0])
    logging_noise = record.drive.structure.noise_variance / unit**2
    repeated = 2 * np.count_nonzero(weights[0]) > np.count_nonzero(weights[1])
    by_products, by_fit = (
        _log_root_mean(sums[counts > 0], counts[counts > 0], logging_noise)
        for sums, counts in zip(
            condition.by_block(squares), condition.by_block(weights), strict=True
        )
    )
    # Products of noisy trials are rough, so they decide only where precise, or against the fit.
    disagree = abs(by_products.value - by_fit.value) > by_products.margin
    is_usable = repeated and by_products.error < (_ROUGHEST if disagree else _PRECISE)
    log_rms = by_products if is_usable else by_fit
    power = 0.5 if record.drive.name == "diffusion" else 1.0
    error = math.hypot(log_rms.error, power * rate.error)
    shows_noise = any(not np.array_equal(run[0].shown, run[0].stimulus) for run in record.runs)
    return TrackingError(
        Measured(log_rms.value + math.log(unit), error, log_rms.freedom),
        samples=np.concatenate(averages) / math.exp(log_rms.value),
        keeps_shown_noise=shows_noise and len(by_stimulus) == len(record.runs),
    )


def _log_root_mean(sums: Array, weights: Array, floor: float) -> Measured:
    if len(sums) < 2 or not sums.sum() > floor * weights.sum():
        return Measured()
    mean = Measured.ratio(sums, weights, len(sums))
    excess = mean.value - floor
    return Measured(math.log(excess) / 2, mean.error / (2 * excess), mean.freedom)
