"""Make a Bayesian density estimator follow an ordinary stimulus.

The stimulus becomes the cos 2πx coefficient of φ. At every step the learner gets a Poisson
number of samples from exp(−φ), and its own cos 2πx coefficient is the response.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from fdtlearn.learners import FiniteSetLearner, NestedLearner, ParametricLearner, QFTLearner
from fdtlearn.learners.learner import Learner, start
from fdtlearn.learners.model import DensityModel, State
from fdtlearn.learners.updates import feed_counts
from fdtlearn.stats.poisson import poisson_counts
from fdtlearn.theory.fourier import density_of, fourier_phi
from fdtlearn.traces import Array

LARGEST_SD = 0.5  # of the driven coefficient
QFT_SCALE = 0.5
CANDIDATES = 9
MEMORY_OCTAVES = (-1, 13)  # memories from half a step to 8192 steps
# Histograms held at once, in values: while following, and while comparing memories.
_CHUNK_VALUES, _SELECTION_VALUES = 2**18, 2**23


@dataclass(frozen=True)
class DrivenDensity:
    """A learner in front of a density with one moving coefficient.

    `order` is the highest Fourier mode of a parametric or nested learner, and `background` holds
    the density's coefficients, of which all but the first stay still.
    """

    learner: str
    order: int
    background: tuple[float, ...]
    grid: int
    samples_per_step: float

    def follow(self, target: Array, memory: float, rng: np.random.Generator | None) -> Array:
        """The learner's coefficient before each step. Without `rng`, free of sampling noise."""
        model, state = self._settled(target[0], memory)
        chunks = np.array_split(target, 1 + target.size * self.grid // _CHUNK_VALUES)
        return np.concatenate(
            [feed_counts(model, state, self._counts(chunk, rng), memory)[0] for chunk in chunks]
        )

    def best_memory(self, trials: Sequence[Array], guess: float, rng: np.random.Generator) -> float:
        """The memory, in steps, with the least predictive loss over all trials.

        Walk downhill over memories an octave apart, then interpolate on a parabola. Following
        the leader from step to step instead would triple the spread of ν.
        """
        drawn, room = [], _SELECTION_VALUES // self.grid
        for trial in trials:
            if room > 0:
                drawn.append((trial[0], self._counts(trial[:room], rng)))
                room -= trial.size

        @cache
        def loss(octave: int) -> float:
            total, memory = 0.0, 2.0**octave
            for first, counts in drawn:
                model, state = self._settled(first, memory)
                total += feed_counts(model, state, counts, memory)[1]
            return total

        lowest, highest = MEMORY_OCTAVES
        best = int(np.clip(np.round(np.log2(guess)), lowest, highest))
        for direction in (-1, 1):
            while lowest <= best + direction <= highest and loss(best + direction) < loss(best):
                best += direction
        if best in MEMORY_OCTAVES:
            return 2.0**best
        below, above = loss(best - 1) - loss(best), loss(best + 1) - loss(best)
        shift = (below - above) / (2 * (below + above)) if below + above else 0.0
        return float(2.0 ** (best + shift))

    def _counts(self, target: Array, rng: np.random.Generator | None) -> Array:
        """Samples in each bin at each step, (steps, grid); without `rng`, their expectation."""
        background = fourier_phi(self.background, self.grid)
        mean = np.outer(target, -fourier_phi([1.0], self.grid))
        np.exp(np.subtract(mean, background, out=mean), out=mean)  # In place, as it is large.
        mean *= self.samples_per_step / mean.sum(axis=1, keepdims=True)
        return mean if rng is None else poisson_counts(mean, rng)

    def _settled(self, first: float, memory: float) -> tuple[DensityModel, State]:
        """The learner as it would be had the stimulus always held its first value."""
        model, state = start(_learner(self.learner, self.order, self.grid))
        history = self._counts(np.array([first]), None) / -np.expm1(-1 / memory)
        feed_counts(model, state, history, memory)
        return model, state


@cache
def _learner(name: str, order: int, grid: int) -> Learner:
    if name == "qft":
        return QFTLearner(1.0, QFT_SCALE, grid=grid)
    if name == "finite-set":
        levels = np.linspace(-2, 2, CANDIDATES) * LARGEST_SD
        return FiniteSetLearner(density_of(fourier_phi(levels[:, None], grid)))
    return (NestedLearner if name == "nested" else ParametricLearner)(order, grid=grid)
