"""Gain, phase and coherence against frequency, with no model in them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.fft import prev_fast_len, rfft

from fdtlearn.fit.trace.records import Record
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
    signals, gaps = np.array([record.shown, record.response, predicted]), np.flatnonzero(~known)
    banks = np.flatnonzero(known & ~(np.roll(known, 1) & np.roll(known, -1)))
    for each in signals[1:] if len(gaps) else ():
        each[gaps] = np.interp(gaps, banks, each[banks])
    spans = [(a + int(known[a:b].argmax()), b) for a, b in pairwise(record.starts)]
    longest = max(end - start for start, end in spans)
    length = min(longest, prev_fast_len(max(2 * record.count // (_SEGMENTS + 1), 8), real=True))
    firsts = [i for a, b in spans for i in range(a, b - length + 1, max(length // 2, 1))]
    segments = np.stack([signals[:, first : first + length] for first in firsts], axis=1)
    segments -= segments.mean(axis=2, keepdims=True)
    segments *= np.hanning(length + 2)[1:-1]
    stimulus, response, fitted = rfft(segments)[..., 1:]
    cycles = np.arange(1, stimulus.shape[1] + 1)
    bands = np.flatnonzero(np.diff(np.floor(_BANDS_PER_DECADE * np.log10(cycles + 1)), prepend=-1))

    def summed(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values.sum(axis=0), bands)

    squares = _squared(stimulus)
    power = summed(squares) + 1e-300
    data, own = summed(stimulus.conj() * response) / power, summed(_squared(response)) + 1e-300
    # Neighbouring segments and frequencies overlap, so about half of the terms are independent.
    terms = np.maximum(power**2 / (summed(squares**2) + 1e-300) / 2, 1)
    kept = power > _WEAKEST * power.max()
    return Spectrum(
        (summed(squares * cycles) / power / length)[kept],
        power[kept],
        data[kept],
        (summed(stimulus.conj() * fitted) / power)[kept],
        (np.abs(data) ** 2 * power / own)[kept],
        (summed(_squared(response - fitted)) / power / terms)[kept],
    )


def _squared(values: np.ndarray) -> Array:
    return values.real**2 + values.imag**2
