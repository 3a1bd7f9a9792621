"""The stimulus's motion as the fitted learner meets it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fdtlearn.fit.drive.measuring import Drive
from fdtlearn.fit.trace.least_squares import TrajectoryFit
from fdtlearn.fit.trace.rates import time_constants
from fdtlearn.fit.trace.records import Record
from fdtlearn.models.trace.dynamics import follow
from fdtlearn.traces import Array


@dataclass(frozen=True, eq=False)
class Motion:
    """Each condition's log √S with its error, and H, as the learner meets them."""

    log_size: Array
    errors: Array
    smoothness: float
    is_felt: bool = False


def motion_at_time_constant(fit: TrajectoryFit) -> Motion:
    """Smoothness is judged at the learner's own time scale: filtered noise is smooth within a
    sample, and diffuses over many."""
    records = fit.recording.records
    drives = [record.drive for record in records]
    log_size, errors = np.array([(drive.log_motion, drive.motion_error) for drive in drives]).T
    if drives[0].kind not in ("diffusing", "smooth"):
        return Motion(log_size, errors, smoothness=0.5 if drives[0].kind == "steps" else 1.0)
    times = time_constants(fit) * fit.recording.time_unit
    # `exponent` looks from a lag to twice that lag.
    lags = [_lag(drive, time / math.sqrt(2)) for drive, time in zip(drives, times, strict=True)]
    pairs = list(zip((drive.structure for drive in drives), lags, strict=True))
    smoothness = min(float(np.median([each.exponent(lag) for each, lag in pairs])), 1.0)
    error = np.median([each.exponent_error(lag) for each, lag in pairs]) / math.sqrt(len(pairs))
    is_filtered = any(each.exponent(each.shortest_lag()) > 0.75 for each, _ in pairs)
    if drives[0].kind == "diffusing" and (not is_filtered or smoothness < 0.5 + 2 * error):
        return Motion(log_size, errors, smoothness=0.5)
    smoothness = max(smoothness, 0.5)
    if any(drive.is_declared for drive in drives):
        return Motion(log_size, errors, smoothness=smoothness)
    common = max(float(np.median(times)), *(drive.step for drive in drives))
    sizes = []
    for drive in drives:
        lag = _lag(drive, common)
        stretch = smoothness * math.log(common / (lag * drive.step))
        sizes.append(math.log(drive.structure(lag)) / 2 + stretch)
    return Motion(np.array(sizes), errors, smoothness)


def _lag(drive: Drive, time: float) -> int:
    structure = drive.structure
    return min(max(round(time / drive.step), structure.shortest_lag()), structure.longest_lag)


def felt_motion(fit: TrajectoryFit, motion: Motion) -> Motion:
    """The motion with each Ω replaced by the one that a learner feels at its own rate.

    A learner that tunes its rate on what it sees answers to this very stimulus, and to an OU
    target's pull towards its mean. Both move its rate off the line in Ω by about a tenth.
    """
    pairs = zip(fit.recording.records, time_constants(fit), strict=True)
    felt = np.array([_felt_diffusion(record, time) for record, time in pairs])
    return replace(motion, log_size=np.log(felt) / 2, is_felt=True) if all(felt > 0) else motion


def _felt_diffusion(record: Record, time_constant: float) -> float:
    """The Ω of the random walk on which a linear filter would gain as much by being faster."""
    rate = min(record.step / time_constant, 1.0)
    stimulus = np.concatenate([trials[0].stimulus for trials in record.runs])
    rows = np.empty((4, len(stimulus)))
    follow(stimulus, record.starts, rate, 1.0, 1.0, 0.0, rows)
    gained = -2 * np.mean((rows[0] - stimulus) * rows[1])
    # On a walk Δ² = Ω·step / (1 − exp(−2·rate)); this inverts its derivative by log rate.
    return float(gained * 2 * math.sinh(rate) ** 2 / (rate * record.drive.step))
