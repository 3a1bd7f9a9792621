"""Where the fit of an adapting cell starts: a scan over lags, times of adaptation and delays."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from fdtlearn.fit.trace.records import Record, Recording
from fdtlearn.fit.trace.start import filtered
from fdtlearn.traces import Array

_LAGS = (0.8, 3.0, 12.0)  # In the recording's time unit, which is about a sample
_TIMES, _DELAYS = 6, 40
_MORE_THAN_NOISE = 40  # χ²: the best of all these filters explains less of white noise.


@dataclass(frozen=True)
class Overshoot:
    lag: float
    time: float
    delay: float
    strength: float
    gain: float


def scan_for_overshoot(recording: Recording, longest_delay: float) -> Overshoot | None:
    """The best difference of two causal filters, if it explains more than it would of noise."""
    records = recording.records
    longest = max(min(record.longest_run * record.step for record in records) / 6, 8)
    times = np.append(_LAGS, np.geomspace(4, longest, _TIMES))
    delays = np.unique(np.geomspace(1, 1 + min(longest_delay, longest), _DELAYS).round()) - 1
    sums = zip(*(_sums(each, times, delays) for each in records), strict=True)
    gram, products, total = (np.sum(each, axis=0) for each in sums)
    best, found = _MORE_THAN_NOISE * total / sum(record.count for record in records), None
    for fast, slow in product(range(len(_LAGS)), range(len(_LAGS), len(times))):
        if times[slow] > 2 * times[fast]:
            pair = [fast, slow]
            weights = np.linalg.pinv(gram[np.ix_(pair, pair)]) @ products[pair]
            strengths = -weights[1] / weights[0]
            explained = np.sum(weights * products[pair], axis=0) * (np.abs(strengths - 0.5) < 0.9)
            if explained[at := int(explained.argmax())] > best:
                strength = float(np.clip(strengths[at], 0.1, 0.95))
                best = explained[at]
                found = Overshoot(times[fast], times[slow], delays[at], strength, weights[0, at])
    return found


def _sums(record: Record, times: Array, delays: Array) -> tuple[Array, Array, float]:
    signals = record.detrended(np.array([filtered(record, time) for time in times]))
    response = record.detrended(record.response)
    size = next_fast_len(len(response) + math.ceil(delays.max() / record.step) + 1, real=True)
    products = irfft(rfft(response, size) * rfft(signals, size).conj(), size)
    at = np.rint(delays / record.step).astype(int)
    return signals @ signals.T, products[:, at], float(response @ response)
