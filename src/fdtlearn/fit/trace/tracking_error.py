"""The tracking error Δ of the trial average, net of recording noise.

ν follows from how it grows with the drive: the paper's equations 4.4, 4.6 and 4.9.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fdtlearn.fit.law.classes import PLAUSIBLE_NU, reciprocal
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


def inverse_nu_by_scaling(
    conditions: Sequence[FittedCondition], errors: Sequence[TrackingError]
) -> Measured:
    """Empty where fewer than two conditions have a Δ."""
    known = [i for i, error in enumerate(errors) if math.isfinite(error.log_rms.error)]
    if len(known) < 2:
        return Measured()
    conditions = [conditions[i] for i in known]
    drives = [each.record.drive for each in conditions]
    motion = np.array([drive.log_motion for drive in drives])
    log_rms = np.array([errors[i].log_rms.value for i in known])
    variance = np.array([errors[i].log_rms.error ** 2 + 1e-8 for i in known])
    sizes = [_sizes_while_moving(each) for each in conditions]

    def slope_of_moment(power: float) -> Measured:
        shapes = [math.log(np.mean(size**power)) / power for size in sizes]
        return _slope(motion, log_rms + shapes, variance)

    power = 2.0
    if drives[0].kind == "diffusing":
        return slope_of_moment(power)  # Δ ∝ (√Ω)^(1/ν)
    # 4.9 holds for the moment of order 4ν − 2, so ν and that order are found in turn.
    for _ in range(1 if drives[0].kind == "ramp" else 6):
        slope = slope_of_moment(power)  # 1 / (2ν − 1)
        above = max(1 + slope.value, 1e-3)
        inverse_nu = 2 * slope.value / above
        power = 4 * float(np.clip(reciprocal(inverse_nu), *PLAUSIBLE_NU)) - 2
    return replace(slope, value=inverse_nu, error=2 * slope.error / above**2)


def _sizes_while_moving(condition: FittedCondition) -> Array:
    """|Δ| / Δ_rms of the fitted learner, since noise would swamp a recording's high moments.

    The laws are for continuous time, so |Δ| is taken midway between samples. At a sample it holds
    the stimulus's whole last step, which pulls ν towards 1 where the learner is quick.
    """
    record = condition.record
    error, used = condition.estimate - condition.stimulus, record.root_weight > 0
    rms = math.sqrt(np.mean(error[used] ** 2)) + 1e-300
    if record.drive.kind == "ramp":
        lag = record.drive.structure.lag_reaching(200 * record.drive.structure.noise_variance)
        moved = np.abs(condition.stimulus - np.roll(condition.stimulus, lag))
        used &= moved >= np.quantile(moved[used], 0.98) / 2
    used[record.starts[1:] - 1] = False
    midway = error + np.diff(condition.estimate, append=0) / 2
    return np.abs(midway[used]) / rms + 1e-12


def _slope(x: Array, y: Array, variance: Array) -> Measured:
    """Weighted regression, widened where the points scatter more than their errors allow."""
    weights = 1 / (variance + np.median(variance))
    x, y = x - np.average(x, weights=weights), y - np.average(y, weights=weights)
    shares = weights * x / (weights @ x**2 + 1e-300)
    slope, freedom = float(shares @ y), len(x) - 2
    error = math.sqrt(shares**2 @ variance)
    excess = float((y - slope * x) ** 2 @ (1 / variance)) / freedom if freedom else 0.0
    if excess <= 1:
        return Measured(slope, error)
    # Only the excess is estimated from these few points (Satterthwaite).
    return Measured(slope, error * math.sqrt(excess), freedom / (1 - 1 / excess) ** 2)
