"""ν from how Δ grows with the drive: the paper's equations 4.4, 4.6 and 4.9."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fdtlearn.fit.law.classes import PLAUSIBLE_NU, reciprocal
from fdtlearn.fit.trace.residuals import FittedCondition
from fdtlearn.fit.trace.tracking_error import TrackingError
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array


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
