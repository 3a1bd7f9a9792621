"""Cells that fire to the fast waveform whose spread they track, as a fly's H1 does."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtr

from fdtlearn.experiments.simulate.kinds import WaveformKind
from fdtlearn.ingest.signals.waveform import Played, without_fast_response
from fdtlearn.traces import Array, Subject, generator_for

# With these, a cell at 90 Hz has counts in a second that vary about six times as much as Poisson's.
_LATENCY, _RISE, _MEMORY = 0.012, 0.013, 0.15  # Seconds
_THRESHOLD, _SOFTNESS = 0.7, 0.45  # In sds of the filter's output
CREST = 3.0  # A waveform is cut off at this many times its spread.


@dataclass(frozen=True)
class Waveform:
    """White noise with `frames` values in each `step`. A frozen one repeats in every trial."""

    kind: WaveformKind
    step: float
    frames: int
    seed: int

    @property
    def frame(self) -> float:
        return self.step / self.frames

    def number(self, trial: int) -> int:
        """Which of its condition's waveforms a trial gets, both counted from 1."""
        return trial if self.kind == "fresh" else 1

    def noise(self, condition: str, trial: int, steps: int) -> Array:
        """With an sd of 1, and a row for each step."""
        return _drawn(self, condition, self.number(trial), steps)[0]

    def rates(self, slow: Array, condition: str, trial: int) -> Array:
        """The firing rate in each frame, whose mean is the `slow` rate of its step."""
        fast = _drawn(self, condition, self.number(trial), len(slow))[1]
        return np.maximum(slow, 0)[:, None] * fast

    def spikes(self, slow: Array, condition: str, trial: int, rng: np.random.Generator) -> Array:
        """Poisson counts in each frame, as rates."""
        return rng.poisson(self.rates(slow, condition, trial) * self.frame) / self.frame

    def recorded(self, cell: Subject) -> Subject:
        """A cell whose responses are its slow rates, as fdtlearn would read its spikes."""
        rng = generator_for(self.seed, cell.name, "spikes")
        played = [
            Played(
                self.noise(condition.name, number, len(trial.response)),
                self.spikes(trial.response, condition.name, number, rng),
                trial.stimulus,
                self.step,
            )
            for condition in cell.conditions
            for number, trial in enumerate(condition.trials, 1)
        ]
        counted = [each.response.mean(axis=1) for each in played]
        corrected, summary = without_fast_response(played, counted)
        responses = iter(corrected)
        conditions = tuple(
            replace(each, trials=tuple(replace(t, response=next(responses)) for t in each.trials))
            for each in cell.conditions
        )
        return replace(cell, conditions=conditions, fast=summary)


@lru_cache(maxsize=64)
def _drawn(waveform: Waveform, condition: str, number: int, steps: int) -> tuple[Array, Array]:
    """The noise, and the factor by which it changes the firing rate."""
    rng = generator_for(waveform.seed, condition, "waveform", str(number))
    noise = rng.standard_normal(steps * waveform.frames).clip(-CREST, CREST)
    since = np.maximum(np.arange(0, _MEMORY, waveform.frame) - _LATENCY, 0) / _RISE
    kernel = since * np.exp(-since)
    drive = lfilter(kernel / np.linalg.norm(kernel), 1, noise)
    mean = ndtr(-_THRESHOLD / np.hypot(1, _SOFTNESS))
    fast = ndtr((drive - _THRESHOLD) / _SOFTNESS) / mean
    return noise.reshape(steps, -1), fast.reshape(steps, -1)
