"""Recognise a stimulus's kind from its samples."""

import math

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from fdtlearn.fit.drive.structure import Structure
from fdtlearn.traces import Array, Kind


def recognise(structure: Structure) -> Kind:
    if _moves_in_jumps(structure):
        return "steps"
    lag = structure.shortest_lag()
    if structure.exponent(lag) - 0.5 < min(3 * structure.exponent_error(lag), 0.4):
        return "diffusing"
    if all(_is_sine(stimulus) for stimulus in structure.stimuli):
        return "sine"
    if ramp_speed(structure)[1] > 0.7:
        return "ramp"
    return "smooth" if coarse_exponent(structure) > 0.75 else "diffusing"


def coarse_exponent(structure: Structure) -> float:
    """H where the stimulus has crossed a fair part of its range, past any low-pass filter."""
    return structure.exponent(max(structure.lag_reaching(0.2 * structure.variance), 1))


def ramp_speed(structure: Structure) -> tuple[float, float]:
    """The typical speed while moving, per sample, and the share of motion at that speed."""
    lag = structure.lag_reaching(max(0.02 * structure.variance, 800 * structure.noise_variance))
    lag = min(lag, structure.lag_reaching(0.2 * structure.variance))
    distances = np.sort(np.abs(structure.increments(lag)))
    energy = np.cumsum(distances**2)
    typical = distances[np.searchsorted(energy, energy[-1] / 2)]
    steady = distances[np.abs(distances - typical) <= 0.08 * typical]
    return float(np.median(steady)) / lag, float(steady @ steady / energy[-1])


def fit_sine(stimulus: Array) -> tuple[float, float, Array]:
    """The best sinusoid's amplitude and cycles per sample, and what it leaves over."""
    samples = np.arange(len(stimulus)) - len(stimulus) / 2
    padded = next_fast_len(8 * len(stimulus), real=True)
    spectrum = np.abs(rfft(stimulus - stimulus.mean(), padded))
    angle = 2 * np.pi * (1 + int(spectrum[1:].argmax())) / padded
    slope = np.zeros(len(stimulus))
    for _ in range(5):  # Gauss-Newton on the frequency; the other terms are linear.
        cosine, sine = np.cos(angle * samples), np.sin(angle * samples)
        basis = np.array([cosine, sine, np.ones_like(sine), slope / len(samples)])
        weights = np.linalg.lstsq(basis @ basis.T, basis @ stimulus, rcond=1e-12)[0]
        amplitude = math.hypot(weights[0], weights[1])
        if slope.any():
            angle += weights[3] / len(samples)
        slope = samples * (weights[1] * cosine - weights[0] * sine)
    return amplitude, abs(angle) / (2 * np.pi), stimulus - weights @ basis


def period(stimulus: Array) -> float:
    """Samples after which the stimulus repeats itself, or NaN if it does not."""
    count = len(stimulus)
    centred = stimulus - stimulus.mean()
    padded = next_fast_len(2 * count, real=True)
    lags = np.arange(2 * count // 3)
    products = irfft(np.abs(rfft(centred, padded)) ** 2, padded)[lags]
    energy = np.concatenate([[0], np.cumsum(centred**2)])
    overlap = energy[count - lags] + energy[-1] - energy[lags]
    likeness = 2 * products / np.maximum(overlap, 1e-300)
    repeats = (likeness > 0.95) & (np.minimum.accumulate(likeness) < 0)
    if not repeats.any():
        return math.nan
    first = int(repeats.argmax())
    return float(first + likeness[first : first + first // 4 + 1].argmax())


def _moves_in_jumps(structure: Structure) -> bool:
    increments = structure.increments(1)
    jumps = increments[increments**2 > max(structure.variance, 50 * structure.noise_variance)]
    return len(jumps) < 0.12 * len(increments) and (
        float(jumps @ jumps) > 0.6 * structure(1) * len(increments)
    )


def _is_sine(stimulus: Array) -> bool:
    """Judged on increments, since a triangle wave's own fundamental holds 98.6% of it."""
    _, frequency, rest = fit_sine(stimulus)
    if frequency * len(stimulus) < 0.9:
        return False
    lag = max(1, round(0.08 / frequency))
    return bool(np.var(rest[lag:] - rest[:-lag]) < 0.04 * np.var(stimulus[lag:] - stimulus[:-lag]))
