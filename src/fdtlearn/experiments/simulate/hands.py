"""A hand that follows a target on a screen: a late loop, inertia, and noise of its own.

Positions are in hundredths of the side of the square in which the target moves.
"""

import math
from dataclasses import dataclass

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.traces import Array


@dataclass(frozen=True)
class Hand:
    """It corrects the error of `delay` seconds ago at `rate` a second, on the `fastest` target.

    With `nu` above 1, it corrects slower targets more slowly. Its velocity follows with a time
    constant of `inertia`. Its `wobble` is a share of its rms error, and lasts `wobble_time`; its
    `tremor` is the same on any target. In Matić's (2022) recordings, the fitted lag is 0.13 s, and
    the noise is 0.55 to 0.9 of the error. Those set `delay` and `wobble`; the rest are guesses.
    """

    nu: float = 1
    rate: float = 3.5
    delay: float = 0.13
    inertia: float = 0.04
    wobble: float = 0.55
    wobble_time: float = 0.15
    tremor: float = 0.1

    @classmethod
    def drawn(cls, nu: float, rng: np.random.Generator) -> "Hand":
        """One of many who differ. A later loop must be gentler, or it would ring."""
        late, brisk = rng.lognormal(0, 0.2, 2).clip(0.7, 1.4)
        return cls(nu, cls.rate * brisk / late, cls.delay * late, wobble=rng.uniform(0.55, 0.9))

    def follow(
        self, target: Array, step: float, slowness: float, rng: np.random.Generator
    ) -> Array:
        """`slowness` is the fastest target's Ω over this one's."""
        rate = self.rate * slowness ** (1 / self.nu - 1)
        path = _loop(target, rate * step, self.delay / step, -math.expm1(-step / self.inertia))
        white = rng.normal(size=(2, len(target)))
        wobble = _smoothed(
            _smoothed(white[0], 2 * step / self.wobble_time), 2 * step / self.wobble_time
        )
        size = self.wobble * np.std(path - target) / wobble.std()
        return path + size * wobble + self.tremor * white[1]


@compiled
def _loop(target: Array, rate: float, delay: float, agility: float) -> Array:
    path, velocity = np.full(len(target), target[0]), 0.0
    for i in range(len(target) - 1):
        seen = max(i - round(delay), 0)
        velocity += agility * (rate * (target[seen] - path[seen]) - velocity)
        path[i + 1] = path[i] + velocity
    return path


@compiled
def _smoothed(values: Array, gain: float) -> Array:
    smooth = np.zeros(len(values))
    for i in range(1, len(values)):
        smooth[i] = smooth[i - 1] + gain * (values[i] - smooth[i - 1])
    return smooth
