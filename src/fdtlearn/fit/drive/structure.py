"""The structure function S(j) = ⟨(s[i+j] − s[i])²⟩ of a condition's stimuli."""

import math
from collections.abc import Sequence

import numpy as np

from fdtlearn.traces import Array


class Structure:
    """Lags are in samples. Values are net of white logging noise."""

    def __init__(self, stimuli: Sequence[Array]) -> None:
        self.stimuli = stimuli
        joined = np.concatenate(stimuli)
        self.count = len(joined)
        self.longest_lag = max(1, max(map(len, stimuli)) // 4)
        self._raw: dict[int, float] = {}
        self.frame = self._frame_length()
        self.noise_variance = self._logging_noise(float(joined.var()))
        self.variance = float(joined.var()) - self.noise_variance

    def increments(self, lag: int) -> Array:
        return np.concatenate([s[lag:] - s[:-lag] for s in self.stimuli])

    def __call__(self, lag: int) -> float:
        if lag not in self._raw:
            increments = self.increments(lag)
            self._raw[lag] = float(increments @ increments) / max(len(increments), 1)
        return max(self._raw[lag] - 2 * self.noise_variance, 1e-12 * self.variance)

    def unsaturated(self, lag: int) -> float:
        """S without the pull towards the mean: exactly Ω × lag for an OU process."""
        ceiling = 2 * self.variance
        return -ceiling * math.log1p(-min(self(lag) / ceiling, 0.9))

    def exponent(self, lag: int) -> float:
        """The local H of S ∝ lag^2H, between `lag` and twice that."""
        return math.log(self(2 * lag) / self(lag), 4)

    def exponent_error(self, lag: int) -> float:
        """The standard error of `exponent` on a random walk (a variance-ratio test)."""
        return math.sqrt(lag / self.count) / math.log(4)

    def relative_error(self, lag: int) -> float:
        """How far S of a random walk strays from its expectation in a record of this length."""
        return math.sqrt((4 * lag + 2 / lag) / (3 * self.count))

    def lag_reaching(self, level: float) -> int:
        """Roughly the first whole number of frames at which S reaches `level`."""
        frames = 1
        while self(frames * self.frame) < level and 2 * frames * self.frame <= self.longest_lag:
            frames = math.ceil(1.4 * frames)
        return frames * self.frame

    def shortest_lag(self) -> int:
        """The first lag at which motion stands clear of frames and logging noise."""
        return self.lag_reaching(2 * self.noise_variance)

    def _frame_length(self) -> int:
        """Samples between updates of a stimulus that is held; 1 for one that steps rarely."""
        changes = np.flatnonzero(self.increments(1))
        if len(changes) < 3:
            return 1
        frame = int(np.median(np.diff(changes)))
        return frame if 8 * frame <= self.longest_lag else 1

    def _logging_noise(self, variance: float) -> float:
        """White noise anticorrelates neighbouring increments, and no others."""
        increments = self.increments(1)
        if len(increments) < 20:
            return 0.0
        terms = increments[:-2] * (increments[2:] - increments[1:-1])
        noise = float(terms.mean())
        is_clear = noise > 4 * float(terms.std()) / math.sqrt(len(terms))
        # Past half of the variance, the white part is the stimulus itself.
        return noise if is_clear and noise < variance / 2 else 0.0
