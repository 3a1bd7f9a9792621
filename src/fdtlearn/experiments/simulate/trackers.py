"""Learners of known class, set by one figure that a lab can guess: their response time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import gmean

from fdtlearn.experiments.simulate.kinds import Mechanism
from fdtlearn.experiments.simulate.stimuli import Course, Target
from fdtlearn.learners import track_delta_rule, track_langevin
from fdtlearn.learners.filters import kalman_gain
from fdtlearn.models.learners import ADAPTING
from fdtlearn.models.learners.fractional import differentiated
from fdtlearn.theory import diffusion_error
from fdtlearn.traces import Array

# The estimates of each target: shape (samples,), or (repeats, samples) where trials differ.
Tracker = Callable[[Sequence[Target], np.random.Generator], list[Array]]

PERIODS = (20, 50, 100, 200)  # In response times: those of a switch that tells how a cell adapts
_ADAPTATION_TIME = 8  # In response times, on the typical stimulus


@dataclass(frozen=True)
class Langevin:
    """A learner with exponent `nu`, whose gain follows its current error or the context.

    On a drive of strength `reference` (by default, the geometric mean over the targets) it errs
    as much as a linear filter with a time constant of `response_time` seconds.
    """

    nu: float
    mechanism: Mechanism = "error"
    response_time: float = 0.2
    reference: float | None = None

    def __call__(self, targets: Sequence[Target], rng: np.random.Generator) -> list[Array]:
        reference = self.reference or typical_strength(targets)
        return [
            track_langevin(target.values, *self.dynamics(target.drive, reference), target.step)
            for target in targets
        ]

    def dynamics(self, drive: Course, reference: float) -> tuple[float, float]:
        """The order m and rate constant k of dx/dt = −k sign(x − s)|x − s|^(2m−1)."""
        nu, time = self.nu, self.response_time
        if self.mechanism == "context":
            beta = 1 - 1 / (2 * nu - 1 if drive.is_smooth else nu)
            return 1.0, (drive.strength / reference) ** beta / time
        if drive.is_smooth:
            return nu, reference / (reference * time) ** (2 * nu - 1)
        error = np.sqrt(reference * time / 2)
        return nu, float(diffusion_error(nu, reference) / error) ** (2 * nu)


@dataclass(frozen=True)
class DeltaRule:
    """A fixed gain, with a time constant of `response_time` seconds: ν = 1."""

    response_time: float = 0.2

    def __call__(self, targets: Sequence[Target], rng: np.random.Generator) -> list[Array]:
        return [track_delta_rule(target.values, self.gain(target.step)) for target in targets]

    def gain(self, step: float) -> float:
        """The share of an error that is corrected in `step` seconds."""
        return float(-np.expm1(-step / self.response_time))


@dataclass(frozen=True)
class AdaptingCell:
    """A delta rule with a time constant of `response_time` seconds, and then a learner's stage."""

    learner: str
    response_time: float = 0.2

    def __call__(self, targets: Sequence[Target], rng: np.random.Generator) -> list[Array]:
        stage, time = ADAPTING[self.learner].stage, _ADAPTATION_TIME * self.response_time
        typical = gmean([target.drive.timescale for target in targets])
        estimates = DeltaRule(self.response_time)(targets, rng)
        return [
            stage.simulate(estimate, time / target.step, target.drive.timescale / typical)
            for target, estimate in zip(targets, estimates, strict=True)
        ]


@dataclass(frozen=True)
class Adapted:
    """A learner whose rate is a fractional derivative of its estimate, at rest before a trial."""

    tracker: Tracker
    order: float
    response_time: float

    def __call__(self, targets: Sequence[Target], rng: np.random.Generator) -> list[Array]:
        estimates = zip(self.tracker(targets, rng), targets, strict=True)
        return [self.respond(estimate, target.step) for estimate, target in estimates]

    def respond(self, signals: Array, step: float) -> Array:
        time = _ADAPTATION_TIME * self.response_time / step
        return differentiated(signals, self.order, time) if self.order else signals


@dataclass(frozen=True)
class Kalman:
    """The best linear filter for each drive, seen through noise that is fresh in each trial: ν = 2.

    The noise is such that its time constant on the typical drive is `response_time` seconds.
    """

    response_time: float = 0.2

    def __call__(self, targets: Sequence[Target], rng: np.random.Generator) -> list[Array]:
        reference = typical_strength(targets)
        estimates = []
        for target in targets:
            drive = target.drive
            typical = 4 * reference**2 * self.response_time if drive.is_smooth else reference
            gain = DeltaRule(self.response_time).gain(target.step)
            noise = np.sqrt(typical * target.step * (1 - gain)) / gain
            seen = target.values + noise * rng.standard_normal((target.repeats, len(target.values)))
            seen[:, 0] = target.values[0]
            best = self.gain(drive.strength * target.step, drive.is_smooth, noise)
            estimates.append(track_delta_rule(seen, best))
        return estimates

    @staticmethod
    def gain(drive: float, is_smooth: bool, noise: float) -> float:
        """The best gain, from the drive per step (speed or Ω) and the sd of one observation."""
        # Behind a smooth target, the gain that best trades lag for noise is that of this Ω.
        return kalman_gain((4 * noise * drive**2) ** (2 / 3) if is_smooth else drive, noise)


def ignore_targets(targets: Sequence[Target], rng: np.random.Generator) -> list[Array]:
    """Wanders as much as the targets do, without regard to them."""
    wanders = (Course("ou", target.drive.size, target.drive.timescale) for target in targets)
    return [
        np.array(
            [wander.sample(len(target.values), target.step, rng) for _ in range(target.repeats)]
        )
        for target, wander in zip(targets, wanders, strict=True)
    ]


def typical_strength(targets: Sequence[Target]) -> float:
    return float(gmean([target.drive.strength for target in targets]))
