"""The interface that the four Bayesian learners share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax

from fdtlearn.errors import InputError
from fdtlearn.learners.memory_bank import Track, follow_best_memory
from fdtlearn.learners.model import FINITE_SET, DensityModel, State, blank_state
from fdtlearn.learners.updates import EXACT, refit
from fdtlearn.theory.parameters import require_above, require_count
from fdtlearn.traces import Array

DEFAULT_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Fit:
    """What a learner believes about a fixed target."""

    density: Array  # (grid,), with mean one over the grid
    weights: Array  # posterior of each candidate (finite set) or order (nested); else [1]


class Learner:
    """A Bayesian estimator of a density on the periodic interval [0, 1), binned to `grid` points.

    A learner holds only its prior, so one can be fitted or run any number of times.
    """

    def __init__(self, model: DensityModel) -> None:
        self._model = model

    @property
    def grid(self) -> int:
        return self._model.table.shape[1]

    def fit(self, samples: ArrayLike) -> Fit:
        """Learn a fixed target from samples in [0, 1), forgetting none."""
        return self.fit_counts(np.bincount(self._bins(samples), minlength=self.grid))

    def fit_counts(self, counts: ArrayLike) -> Fit:
        """The same as `fit`, from the number of samples in each of the `grid` bins."""
        if np.shape(counts) != (self.grid,):
            raise InputError(f"`counts` must have shape ({self.grid},), not {np.shape(counts)}.")
        require_above("counts", counts, or_equal=True)
        model, state = start(self)
        state.counts[:] = counts
        self._check_resolution(float(state.counts.sum()))
        refit(model, state, EXACT)
        return Fit(np.exp(-state.phi), softmax(-state.costs))

    def track(
        self, samples: ArrayLike, memories: ArrayLike | None = None, every: int | None = None
    ) -> Track:
        """Follow a moving target through samples in [0, 1), taken one at a time.

        The learner runs each exponential memory in `memories` (in samples; by default 2, 4, 8, …
        up to the number of samples), and uses the one that has predicted best so far. Its belief
        is noted before every `every`-th sample: by default, about 1000 times.
        """
        bins = self._bins(samples)
        if bins.size == 0:
            raise InputError("`samples` is empty. Give at least one sample.")
        if memories is None:
            memories = 2.0 ** np.arange(1, max(bins.size.bit_length(), 2))
        bank = np.unique(np.asarray(memories, dtype=float))
        require_count("number of memories", bank.size)
        require_above("memories", bank, 1, or_equal=True)
        every = max(bins.size // DEFAULT_ROWS, 1) if every is None else every
        require_count("every", every)
        track = follow_best_memory(*start(self), bins, bank, min(every, bins.size))
        self._check_resolution(min(track.memory[-1], bins.size))
        return track

    def _check_resolution(self, n_samples: float) -> None:
        """Warn if that many samples would show detail that the learner cannot hold."""

    def _bins(self, samples: ArrayLike) -> NDArray[np.int32]:
        values = np.asarray(samples, dtype=float)
        if values.ndim != 1:
            raise InputError(f"`samples` must be one-dimensional, but has shape {values.shape}.")
        outside = np.flatnonzero(~((values >= 0) & (values < 1)))
        if outside.size:
            raise InputError(
                f"Samples must lie in [0, 1), but sample {outside[0]} is {values[outside[0]]:g}. "
                "Rescale them to that interval."
            )
        return (values * self.grid).astype(np.int32)


def start(learner: Learner) -> tuple[DensityModel, State]:
    """A learner's prior, and its belief before any sample, for the compiled loops."""
    model = learner._model
    state = blank_state(model)
    if model.solver == FINITE_SET:
        state.densities[:] = np.exp(-model.table)
    refit(model, state, EXACT)
    return model, state
