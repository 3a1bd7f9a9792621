"""What real preparations and rigs do to the traces: one or two examples of each kind.

Same command line as known_answers.py, whose cases it writes too.
`nu` is the learner's exponent before read-out and rig.
None means that no single exponent exists. An unguarded fit is confidently wrong on many of these.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

from generators import known_answers
from generators.known_answers import (
    SAMPLES,
    STEP,
    TIME,
    Array,
    Case,
    Rng,
    context_driven,
    diffusion,
    error_driven,
    main,
    noisy,
    ornstein_uhlenbeck,
    relax,
    sines,
)

SIGMAS = np.repeat([0.25, 0.5, 1.0], 2)[:, None]  # of the six default conditions
LINEAR, CUBIC = error_driven(1, 5.0), error_driven(2, 60.0)


def stepwise(correction: Callable[[Array], Array]) -> Callable[[Array, Rng], Array]:
    def learner(targets: Array, rng: Rng) -> Array:
        estimate, out = targets[:, 0].copy(), np.empty(targets.shape)
        for i in range(SAMPLES):
            out[:, i] = estimate
            estimate = estimate + correction(targets[:, i] - estimate)
        return out

    return learner


def with_rates(rates: Callable[[Array], Array]) -> Callable[[Array, Rng], Array]:
    return lambda targets, rng: relax(targets, 1, rates(targets))


def through(change: Callable[[Array, Rng], Array], noise: float = 0.15) -> Callable:
    return lambda x, rng: noisy(noise=noise)(change(x, rng), rng)


def delayed(x: Array, samples: Array) -> Array:
    index = np.clip(np.arange(SAMPLES) - samples, 0, None)
    return np.take_along_axis(x, np.broadcast_to(index, x.shape), axis=-1)


def calcium(x: Array, rng: Rng) -> Array:
    for time in (0.06, 0.5):
        keep = np.exp(-STEP / time)
        x = x[..., :1] + lfilter([1 - keep], [1, -keep], x - x[..., :1])
    return x


def latency_falls_with_contrast(x: Array, rng: Rng) -> Array:
    return delayed(x, np.repeat([14, 6, 0], 2)[:, None])


def band_limited(rng: Rng) -> Array:
    return gaussian_filter1d(ornstein_uhlenbeck(rng), 0.1 / STEP)


def held_frames(rng: Rng) -> Array:
    return ornstein_uhlenbeck(rng)[:, np.arange(SAMPLES) // 8 * 8]


READOUTS = {
    "gain-control-2": through(lambda x, rng: x * 0.5 / SIGMAS),
    "baselines-2": through(lambda x, rng: x + 0.3 * rng.standard_normal((6, 1))),
    "bleaching-2": through(lambda x, rng: (x + 3) * (0.6 + 0.4 * np.exp(-TIME / 60))),
    "calcium-2": through(calcium),
    "calcium-curved-2": through(lambda x, rng: np.exp(0.6 * calcium(x, rng))),
    "noisy-calcium-2": through(calcium, noise=1.0),
    "long-latency-2": through(latency_falls_with_contrast),
    "jitter-2": through(lambda x, rng: delayed(x, rng.integers(0, 9, (len(x), 6, 1)))),
}
CASES = {
    **{name: Case("safe", 2, CUBIC, readout=readout) for name, readout in READOUTS.items()},
    "long-latency-1": Case("safe", 1, LINEAR, readout=through(latency_falls_with_contrast)),
    "band-limited-context-2": Case("safe", 2, context_driven(2, 8.0), band_limited),
    "frames-2": Case("safe", 2, CUBIC, held_frames),
    "fresh-stimulus-2": Case("class", 2, CUBIC, fresh=True),
    "short-1": Case("safe", 1, LINEAR, samples=300),
    "two-conditions-2": Case(
        "safe", 2, CUBIC, partial(ornstein_uhlenbeck, sigmas=(0.25, 1.0), taus=(4.0,))
    ),
    "noisier-stimulus-2": Case(
        "safe", 2, CUBIC, logged=lambda s, rng: s + 0.08 * rng.standard_normal(s.shape)
    ),
    "change-detector": Case("decline", None, stepwise(lambda e: e * (np.abs(e) > 0.3))),
    "dead-zone": Case("decline", None, stepwise(lambda e: 0.2 * (e - np.clip(e, -0.1, 0.1)))),
    "speed-limit": Case(
        "decline", None, stepwise(lambda e: np.clip(0.15 * e, -0.8 * STEP, 0.8 * STEP))
    ),
    "anticipating": Case(
        "decline", None, with_rates(lambda s: 2.0 / np.tile([0.1, 0.6], 3)), sines
    ),
    "sigma-driven": Case("decline", None, with_rates(lambda s: 8.0 * SIGMAS[:, 0])),
    "levelling-off": Case(
        "decline", None, with_rates(lambda s: 2.5 * np.maximum(diffusion(s) / 0.125, 1) ** (2 / 3))
    ),
}

if __name__ == "__main__":
    sys.exit(main(known_answers.CASES | CASES))
