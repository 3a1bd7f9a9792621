"""Gain, phase and coherence against frequency, with no model in them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.fft import rfft

from fdtlearn.estimate.fit.records import Record
from fdtlearn.traces import Array

_BANDS_PER_DECADE = 5
_SEGMENTS = 6  # In a condition, at least, unless its runs are many and short
_WEAKEST = 1e-4  # Bands with less of the stimulus's power show only leakage and noise.
_PHASE_ERRORS = 3  # Standard errors, since the earliest of several conditions counts.


@dataclass(frozen=True, eq=False)
class Spectrum:
    """For each band, in the recording's scaled units. `frequency` is in cycles per sample.

    `data` and `fitted` are complex gains, `variance` is that of `data`, and `power` the stimulus's.
    """

    frequency: Array
    power: Array
    data: np.ndarray
    fitted: np.ndarray
    coherence: Array
    variance: Array

    @property
    def misfit(self) -> float:
        """The rms gap between fit and data beyond its noise, over the rms of the response."""
        gap = self.power @ (np.abs(self.data - self.fitted) ** 2 - 4 * self.variance)
        return float(np.sqrt(max(gap, 0) / (self.power @ np.abs(self.data) ** 2 + 1e-300)))

    def longest_lag(self, sign: float) -> float:
        """In samples, the most that the phase of the strongest band allows. A lead is negative."""
        band = self.power.argmax()
        gain = sign * self.data[band]
        margin = _PHASE_ERRORS * np.sqrt(self.variance[band]) / (np.abs(gain) + 1e-300)
        return float((margin - np.angle(gain)) / (2 * np.pi * self.frequency[band]))


def spectrum_of(record: Record, predicted: Array) -> Spectrum:
    """By Welch's method. A gap in the response is bridged by a line, and so is the prediction."""
    known = record.root_weight > 0
    index = np.arange(len(known))
    bridged = (np.interp(index, index[known], each[known]) for each in (record.response, predicted))
    signals = np.array([record.shown, *bridged])
    spans = [(a + int(known[a:b].argmax()), b) for a, b in pairwise(record.starts)]
    longest = max(end - start for start, end in spans)
    length = min(longest, max(2 * int(known.sum()) // (_SEGMENTS + 1), 8))
    firsts = [i for a, b in spans for i in range(a, b - length + 1, max(length // 2, 1))]
    segments = signals[:, np.add.outer(firsts, np.arange(length))]
    segments = (segments - segments.mean(axis=2, keepdims=True)) * np.hanning(length + 2)[1:-1]
    stimulus, response, fitted = rfft(segments)[..., 1:]
    cycles = np.arange(1, stimulus.shape[1] + 1)
    bands = np.flatnonzero(np.diff(np.floor(_BANDS_PER_DECADE * np.log10(cycles + 1)), prepend=-1))

    def summed(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values.sum(axis=0), bands)

    power = summed(np.abs(stimulus) ** 2) + 1e-300
    data, own = summed(stimulus.conj() * response) / power, summed(np.abs(response) ** 2) + 1e-300
    # Neighbouring segments and frequencies overlap, so about half of the terms are independent.
    terms = np.maximum(power**2 / (summed(np.abs(stimulus) ** 4) + 1e-300) / 2, 1)
    kept = power > _WEAKEST * power.max()
    return Spectrum(
        (summed(np.abs(stimulus) ** 2 * cycles) / power / length)[kept],
        power[kept],
        data[kept],
        (summed(stimulus.conj() * fitted) / power)[kept],
        (np.abs(data) ** 2 * power / own)[kept],
        (summed(np.abs(response - fitted) ** 2) / power / terms)[kept],
    )
