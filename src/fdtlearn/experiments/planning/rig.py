"""What a lab knows before an experiment: its subject, roughly, and what its rig can show."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.experiments.simulate.kinds import Mechanism, WaveformKind
from fdtlearn.experiments.simulate.readouts import Choices, Gaussian, Readout, Spikes
from fdtlearn.experiments.simulate.trackers import Adapted, Langevin, Tracker
from fdtlearn.experiments.simulate.waveforms import CREST, Waveform
from fdtlearn.theory.parameters import require_above
from fdtlearn.traces import Array

# The learners that a design must tell apart. With ν = 1 the two mechanisms are one.
HYPOTHESES: tuple[tuple[int, Mechanism], ...] = (
    (1, "error"),
    (2, "error"),
    (2, "context"),
    (3, "error"),
    (3, "context"),
)
REACH_IN_SIGMAS = 2.5
_SLOWEST_WAVEFORM, _USUAL_WAVEFORM = 200, 500  # Hz
_FEWEST_FRAMES, _ENOUGH_SAMPLES = 2, 10  # per response time


@dataclass(frozen=True)
class Rig:
    """Times are in seconds. With `log`, the subject tracks the logarithm of the stimulus.

    The response is spikes at `firing_rate`, binary `choices`, or a trace with `noise` per frame
    in tracked units. At the ends of the range, a rate or the probability of a choice differs
    from its mean by the fraction `modulation`. `response_time` holds at the Ω of `typical_drive`.
    With `fresh`, no trace is shown twice. With a `waveform`, the stimulus is its spread. The
    response adapts by the fractional order `adaptation`. Each trial's `lead_in` is not scored.
    """

    response_time: float
    low: float
    high: float
    frame_rate: float
    delay: float = 0.0
    noise: float | None = None
    firing_rate: float | None = None
    choices: bool = False
    modulation: float = 0.5
    log: bool = False
    pause: float = 0.0
    longest_trial: float | None = None
    typical_drive: float | None = None
    fresh: bool = False
    waveform: WaveformKind | None = None
    adaptation: float = 0.0
    lead_in: float = 0.0
    unit: str = ""

    def __post_init__(self) -> None:
        for name in ("response_time", "frame_rate", "firing_rate", "longest_trial", "modulation"):
            if (value := getattr(self, name)) is not None:
                require_above(f"--{name.replace('_', '-')}", value)
        for name in ("delay", "noise", "pause"):
            require_above(f"--{name}", getattr(self, name) or 0, or_equal=True)
        if not (0 if self.log else -math.inf) < self.low < self.high < math.inf:
            raise InputError(
                f"--range is {self.low:g} to {self.high:g}. Give the lowest stimulus, then the "
                f"highest{', both above 0 for --log' if self.log else ''}."
            )
        if (self.noise is not None) + (self.firing_rate is not None) + self.choices != 1:
            raise InputError(
                "Say what is recorded with exactly one of --firing-rate, --noise and --choices."
            )
        if self.waveform and (self.firing_rate is None or self.low <= 0):
            raise InputError(
                "--waveform needs --firing-rate, and a --range of its spread that is above 0."
            )
        if self.modulation > 1:
            raise InputError(f"--modulation is a fraction, at most 1, but is {self.modulation:g}.")
        if self.response_time * self.frame_rate < _FEWEST_FRAMES:
            raise InputError(
                f"At {self.frame_rate:g} frames a second, a response time of "
                f"{self.response_time:g} s cannot be told from a delay, so no design works. A "
                f"--frame-rate of {_FEWEST_FRAMES / self.response_time:.3g} is the least, and "
                f"{_ENOUGH_SAMPLES / self.response_time:.3g} is ample."
            )

    @property
    def frames_per_step(self) -> int:
        """Frames for which each value is held: finer steps add samples, but no information."""
        frames = self.response_time * self.frame_rate / _ENOUGH_SAMPLES
        return max(math.floor(frames + 1e-9), 1)

    @property
    def step(self) -> float:
        return self.frames_per_step / self.frame_rate

    @property
    def reach(self) -> float:
        """Half the range, in tracked units."""
        return (math.log(self.high / self.low) if self.log else self.high - self.low) / 2

    @property
    def largest_sigma(self) -> float:
        return self.reach / REACH_IN_SIGMAS

    @property
    def reference(self) -> float:
        """Where `response_time` holds: by default, at half the largest Σ and τ 20 times it."""
        return self.typical_drive or 2 * (self.largest_sigma / 2) ** 2 / (20 * self.response_time)

    @property
    def recorded(self) -> Literal["spikes", "choices", "trace"]:
        return "choices" if self.choices else "trace" if self.firing_rate is None else "spikes"

    @property
    def readout(self) -> Readout:
        """Of one step, which averages its frames."""
        if self.firing_rate is not None:
            return Spikes(self.firing_rate, self.firing_rate * self.modulation / self.reach)
        if self.noise is not None:
            return Gaussian(self.noise / math.sqrt(self.frames_per_step))
        return Choices(self.modulation / (2 * self.reach), self.frames_per_step)

    @property
    def rate_readout(self) -> Readout:
        """What a subject is simulated with. Spikes to a waveform are drawn later, from the rate."""
        if self.waveform and isinstance(spikes := self.readout, Spikes):
            return Gaussian(0.0, spikes.gain, spikes.rate)
        return self.readout

    def played(self, seed: int) -> Waveform | None:
        """A value in every frame, unless frames are too slow to drive a cell."""
        frames = self.frames_per_step
        if self.frame_rate < _SLOWEST_WAVEFORM:
            frames *= math.ceil(_USUAL_WAVEFORM / self.frame_rate)
        return Waveform(self.waveform, self.step, frames, seed) if self.waveform else None

    def learner(self, nu: float, mechanism: Mechanism, slowness: float = 1.0) -> Langevin:
        return Langevin(nu, mechanism, self.response_time * slowness, self.reference)

    def adapted(self, tracker: Tracker) -> Adapted:
        return Adapted(tracker, self.adaptation, self.response_time)

    @property
    def peak(self) -> float:
        """The largest value that is played."""
        return max(-self.low, self.high) * (CREST if self.waveform else 1)

    def within(self, peak: float) -> "Rig":
        """With as much of its range as a rig can play that goes no further than `peak`."""
        require_above("--peak", peak)
        most = peak / (CREST if self.waveform else 1)
        if not (most > self.low and -most < self.high):
            raise InputError(
                f"--peak {peak:g} allows values up to {most:.3g}, which leaves nothing of --range."
            )
        return replace(self, low=max(self.low, -most), high=min(self.high, most))

    def shown(self, tracked: Array) -> Array:
        """The stimulus for values of the tracked quantity, which are measured from mid-range."""
        if self.log:
            return math.sqrt(self.low * self.high) * np.exp(tracked)
        return (self.low + self.high) / 2 + tracked

    def tracked(self, shown: Array) -> Array:
        """Undo `shown`."""
        if self.log:
            return np.log(shown / math.sqrt(self.low * self.high))
        return shown - (self.low + self.high) / 2
