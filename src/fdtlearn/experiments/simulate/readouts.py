"""What a rig records of a learner's estimate: a noisy trace, spikes or choices."""

from dataclasses import dataclass

import numpy as np

from fdtlearn.traces import Array


@dataclass(frozen=True)
class Gaussian:
    """offset + gain × (estimate + white noise); `noise` is its sd per sample, in stimulus units."""

    noise: float = 0.15
    gain: float = 1.0
    offset: float = 0.0

    def record(self, estimates: Array, step: float, rng: np.random.Generator) -> Array:
        noisy = estimates + self.noise * rng.standard_normal(estimates.shape)
        return self.offset + self.gain * noisy

    def variance(self, step: float) -> float:
        """Of one sample of one trial at the centre of the range, in stimulus units squared."""
        return self.noise**2


@dataclass(frozen=True)
class Spikes:
    """A Poisson neuron firing at rate + gain × estimate, in Hz, counted in bins of one sample.

    Each trial is the average of `presentations` showings, which keeps a table small.
    """

    rate: float = 100.0
    gain: float = 35.0
    presentations: int = 1

    def record(self, estimates: Array, step: float, rng: np.random.Generator) -> Array:
        exposure = step * self.presentations
        return rng.poisson(np.maximum(self.rate + self.gain * estimates, 0) * exposure) / exposure

    def variance(self, step: float) -> float:
        return self.rate / (step * self.presentations * self.gain**2)


@dataclass(frozen=True)
class Choices:
    """The mean of `count` choices per sample, each 1 with probability ½ + gain × estimate."""

    gain: float = 1.0
    count: int = 1

    def record(self, estimates: Array, step: float, rng: np.random.Generator) -> Array:
        return rng.binomial(self.count, np.clip(0.5 + self.gain * estimates, 0, 1)) / self.count

    def variance(self, step: float) -> float:
        return 0.25 / (self.count * self.gain**2)


Readout = Gaussian | Spikes | Choices


def spike_times(rates: Array, step: float, rng: np.random.Generator) -> Array:
    """Spikes that give these rates, in Hz, when counted in bins; times are to a microsecond."""
    bins = np.repeat(np.arange(len(rates)), np.rint(rates * step).astype(int))
    return np.sort(step * (bins + rng.random(len(bins)))).round(6)


def regular_spike_times(
    rates: Array, step: float, regularity: float, rng: np.random.Generator
) -> Array:
    """A gamma renewal process, whose counts vary `regularity` times less than Poisson counts."""
    expected = np.append(0, np.cumsum(np.maximum(rates, 0) * step))
    marks = np.cumsum(rng.gamma(regularity, 1 / regularity, int(1.2 * expected[-1]) + 100))
    return np.interp(marks[marks < expected[-1]], expected, step * np.arange(len(expected)))
