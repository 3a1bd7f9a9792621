"""Does one law hold throughout: early and late, up and down, at weak drive and at strong?"""

import math

import numpy as np

from fdtlearn.fit.trace.least_squares import TrajectoryFit
from fdtlearn.fit.trace.records import finite_or_zero
from fdtlearn.fit.trace.residuals import FittedCondition
from fdtlearn.models.trace.parameters import ORDER, Coefficient
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array


def rate_drift(conditions: list[FittedCondition]) -> Measured:
    """The change in log rate from a condition's first sample to its last, trials taken in order.

    The gain may drift too, so that a fading signal does not pass for a slowing learner.
    """
    scores, curvatures = [], []
    for each in conditions:
        trials = each.record.condition.trials
        places = {id(trial): place for place, trial in enumerate(trials)}
        sums = np.zeros((2, len(each.signal)))
        for run, span, residuals in zip(each.record.runs, each.spans, each.residuals, strict=True):
            within = np.linspace(0, 1, residuals.shape[1])
            when = np.add.outer([places[id(trial)] for trial in run], within) / len(trials) - 0.5
            when *= np.isfinite(residuals)
            sums[:, span] = (when * finite_or_zero(residuals)).sum(axis=0), (when**2).sum(axis=0)
        columns = np.array([each.by_rate, each.signal - each.signal.mean()])
        scores.append(each.by_block(columns * sums[0]).T)
        curvatures.append(each.by_block(columns[:, None] * (columns * sums[1])).T)
    return _first_coefficient(np.concatenate(scores), np.concatenate(curvatures))


def rate_asymmetry(conditions: list[FittedCondition]) -> Measured:
    """The log of the rate while rising over the rate while falling."""
    scores, curvatures = [], []
    for each in conditions:
        record = each.record
        rising = np.abs(each.by_rate) * math.copysign(0.5, each.gain)
        columns = record.detrended(np.array([rising, each.by_rate, each.signal]))
        residual = record.residual(each.predicted)
        scores.append(each.by_block(columns * residual).T)
        curvatures.append(each.by_block(columns[:, None] * columns).T)
    return _first_coefficient(np.concatenate(scores), np.concatenate(curvatures))


def loop_noise(conditions: list[FittedCondition]) -> float:
    """Slow noise, as a share of the error's variance, if it dies faster where the error is larger.

    Noise inside a nonlinear loop does, since the loop corrects it. Noise in a read-out does not.
    """
    shares, sums = [], []
    for each in conditions:
        errors = (each.estimate - each.record.shown) ** 2
        size = np.minimum(np.roll(errors, each.delay) / errors.mean(), 2)
        products = np.zeros(len(errors))
        for span, residuals in zip(each.spans, each.residuals, strict=True):
            # The mean over repeats holds the misfit, which is no noise.
            own = residuals - finite_or_zero(residuals).mean(axis=0) * (len(residuals) > 1)
            lagged = finite_or_zero(own * np.roll(own, 1, axis=1))
            products[span] = lagged.sum(axis=0) / max(len(own) - 1, 1)
        slow = max(float(products.mean()), 0)
        shares.append(slow / each.gain**2 / errors.mean())
        with_size = each.by_block(products * (size - size.mean()))
        sums.append(with_size / (slow + 1e-300) * min(shares[-1], 1))
    falls = np.concatenate(sums)
    is_corrected = falls.sum() < -2 * math.sqrt(len(falls)) * falls.std()
    return float(np.median(shares)) if is_corrected else 0.0


def order_trend(fit: TrajectoryFit) -> Measured:
    """The relative change in m from the weakest drive to the strongest. A dead zone has one."""
    motion = np.array([record.drive.log_motion for record in fit.recording.records])
    loading = (motion - motion.mean()) / (np.ptp(motion) or 1.0) * fit.local[0, ORDER]
    step = fit.linearised(fit.model.adding("trend", [Coefficient(ORDER, loading)]))
    return step.measure(np.eye(len(step.step))[-1], step.step)


def _first_coefficient(scores: Array, curvatures: Array) -> Measured:
    """Least squares from sums per block, with a block-robust error."""
    inverse = np.linalg.pinv(curvatures.sum(axis=0))
    coefficients = inverse @ scores.sum(axis=0)
    influences = (scores - curvatures @ coefficients) @ inverse[0]
    return Measured.sandwich(coefficients[0], influences, freedom=len(scores) / 2)
