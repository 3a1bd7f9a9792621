"""The fast guess at a design's worth: the trajectory fit's Fisher information about 1/ν."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from fdtlearn.experiments.planning.rig import HYPOTHESES, Rig
from fdtlearn.experiments.simulate.stimuli import Course
from fdtlearn.fit.law.classes import BANDS, classes_touched
from fdtlearn.learners import track_langevin
from fdtlearn.stats.measured import Z_95
from fdtlearn.traces import Array

_RUN = 2000  # response times simulated for each drive
_NUDGE = 1e-4


@dataclass(frozen=True, eq=False)
class FisherInformation:
    """What one second of a drive gives. Each array has a row for each of HYPOTHESES.

    `information` is about m, the intercept and slope B of log k on log √Ω, gain and delay,
    and then any order of adaptation.

    """

    information: Array
    relative_error: Array
    time_constant: Array


def fisher_information(drive: Course, rig: Rig) -> FisherInformation:
    # The same kicks for every drive keep sampling error out of their comparison.
    stimulus = drive.sample(
        round(_RUN * rig.response_time / rig.step), rig.step, np.random.default_rng(0)
    )
    unit = np.sqrt(rig.reference * rig.response_time)
    log_size = np.log(drive.strength / rig.reference) / 2
    information, errors, times = [], [], []
    for nu, mechanism in HYPOTHESES:
        order, rate = rig.learner(nu, mechanism).dynamics(drive, rig.reference)
        estimate = track_langevin(stimulus, order, rate, rig.step)
        steeper = track_langevin(stimulus, order + _NUDGE, rate / unit ** (2 * _NUDGE), rig.step)
        faster = track_langevin(stimulus, order, rate * np.exp(_NUDGE), rig.step)
        by_order, by_rate = (steeper - estimate) / _NUDGE, (faster - estimate) / _NUDGE
        by_delay = np.gradient(estimate) * rig.response_time / rig.step
        rows = np.array([by_order, by_rate, by_rate * log_size, estimate, by_delay])
        if rig.adaptation:
            stage = rig.adapted(rig.learner(nu, mechanism))
            rows, more = stage.respond(rows, rig.step), replace(stage, order=stage.order + _NUDGE)
            rows = np.vstack([rows, (more.respond(estimate, rig.step) - rows[3]) / _NUDGE])
        information.append(np.cov(rows) / (_variance(rig) * rig.step))
        errors.append(np.sqrt(np.mean((estimate - stimulus) ** 2)))
        times.append(1 / (rate * errors[-1] ** (2 * order - 2)))
    return FisherInformation(np.array(information), np.array(errors) / drive.size, np.array(times))


def _variance(rig: Rig) -> float:
    """A floor keeps a noiseless recording's information finite."""
    return max(rig.readout.variance(rig.step), (1e-3 * rig.largest_sigma) ** 2)


def influence(information: Array) -> tuple[Array, Array]:
    """The variance of 1/ν = (1 − B/2)/m, and I⁻¹ times its gradient; shape (…, hypotheses, …)."""
    gradient = np.zeros((len(HYPOTHESES), information.shape[-1]))
    for row, (nu, mechanism) in zip(gradient, HYPOTHESES, strict=True):
        order = nu if mechanism == "error" else 1
        row[0], row[2] = -1 / (nu * order), -1 / (2 * order)
    solved = np.linalg.solve(information, gradient[..., None])[..., 0]
    return (solved * gradient).sum(axis=-1), np.asarray(solved, float)


def approximate_chances(variances: Array) -> Array:
    """For each hypothesis, the chance that 1/ν falls in its band and its interval in no other."""
    chances = []
    for (nu, _), error in zip(HYPOTHESES, np.sqrt(np.moveaxis(variances, -1, 0)), strict=True):
        start, end = BANDS[classes_touched(nu, nu)[0]]
        lowest, highest = np.full_like(error, 1 / end), np.full_like(error, 1 / start)
        for other_start, other_end in BANDS.values():
            if other_start >= end:
                lowest = np.maximum(lowest, 1 / other_start + Z_95 * error)
            elif other_end <= start:
                highest = np.minimum(highest, 1 / other_end - Z_95 * error)
        chances.append(
            np.maximum(ndtr((highest - 1 / nu) / error) - ndtr((lowest - 1 / nu) / error), 0)
        )
    return np.stack(chances, axis=-1)
