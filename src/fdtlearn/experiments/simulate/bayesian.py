"""The Bayesian learners as subjects: tuned to a given error, and run on a set of conditions.

In each condition a learner keeps the memory that predicts its samples best. It is never told
the drive.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import gmean

from fdtlearn.errors import InputError
from fdtlearn.experiments.simulate.driven_density import (
    CANDIDATES,
    LARGEST_SD,
    QFT_SCALE,
    DrivenDensity,
)
from fdtlearn.experiments.simulate.kinds import BAYESIAN_LEARNERS
from fdtlearn.experiments.simulate.stimuli import Target
from fdtlearn.learners import track_langevin
from fdtlearn.learners.bayesian import lattice_size_for
from fdtlearn.learners.targets import STATIC_MODES, static_modes
from fdtlearn.theory.parameters import require_above
from fdtlearn.traces import Array

# A rare excursion must not make the density so sharp that the grid cannot hold it.
_LARGEST_VALUE = 3.0
_GRID, _QFT_GRIDS = 16, (32, 512)
_SAMPLE_RATES = (0.05, 1e7)
_MATCH_TOLERANCE, _MATCH_ROUNDS = 0.04, 6

Trials = Sequence[Array]


@dataclass(frozen=True)
class Bayesian:
    """A simulator's tracker that errs as much as a linear filter of `response_time` seconds."""

    name: str
    response_time: float = 0.2

    def __call__(self, targets: Sequence[Target], rng: np.random.Generator) -> list[Array]:
        require_above("response_time", self.response_time)
        stimuli = [[target.values] * target.repeats for target in targets]
        linear = [track_langevin(t.values, 1, 1 / self.response_time, t.step) for t in targets]
        subject = BayesianSubject(
            self.name, stimuli, [t.dimensions for t in targets if t.dimensions]
        )
        tuning = subject.match_error(relative_error_of(linear, stimuli), rng)
        return [np.array(trials) for trials in subject.respond(tuning, rng)]


@dataclass(frozen=True)
class Tuning:
    """A learner's samples per shortest step, and its memory in each condition's own steps."""

    samples_per_step: float
    memories: tuple[float, ...]


class BayesianSubject:
    """One learner in front of conditions of trials, which share one scale.

    `steps` are each condition's step over the shortest, so that it gets as many samples a second.
    """

    def __init__(
        self,
        name: str,
        stimuli: Sequence[Trials],
        dimensions: Sequence[int] = (),
        steps: Array | float = 1.0,
    ) -> None:
        if name not in BAYESIAN_LEARNERS:
            raise InputError(f"No learner {name!r}. Choose from {', '.join(BAYESIAN_LEARNERS)}.")
        pooled = [np.concatenate(trials) for trials in stimuli]
        self._name, self._centres = name, [values.mean() for values in pooled]
        size = max(
            max(values.std() / LARGEST_SD, np.abs(values - values.mean()).max() / _LARGEST_VALUE)
            for values in pooled
        )
        self._size = size or 1.0
        self._steps = steps * np.ones(len(stimuli))
        self._targets = [
            [(trial - centre) / self._size for trial in trials]
            for trials, centre in zip(stimuli, self._centres, strict=True)
        ]
        # On a flat background the nested learner's order would change with the drive.
        usual: tuple[float, ...] = STATIC_MODES if name in ("parametric", "nested") else (0.0,)
        self._backgrounds = [tuple(static_modes(count)) for count in dimensions] or (
            [usual] * len(stimuli)
        )
        self._order = (max(map(len, self._backgrounds)) + 1) // 2 + (name == "nested")

    def match_error(self, relative_error: float, rng: np.random.Generator) -> Tuning:
        """The tuning at which the geometric mean of Δ/Σ is `relative_error`, or comes nearest."""
        tuning = Tuning(100.0, (8.0,) * len(self._targets))
        # Δ ∝ n^(−1/power) behind a diffusing target. Other targets converge all the same.
        power = 6.0 if self._name == "qft" else 4.0
        best, least = tuning, np.inf
        for _ in range(_MATCH_ROUNDS):
            tuning = self._choose_memories(tuning, rng, [runs[:1] for runs in self._targets])
            miss = np.log(self.relative_error(tuning) / relative_error)
            if not abs(miss) < least - _MATCH_TOLERANCE / 4:
                break  # at the learner's floor or ceiling, or the stimulus never moves
            best, least = tuning, abs(miss)
            if least < _MATCH_TOLERANCE:
                break
            rate = float(np.clip(tuning.samples_per_step * np.exp(power * miss), *_SAMPLE_RATES))
            shrink = (rate / tuning.samples_per_step) ** (-2 / power)
            tuning = Tuning(rate, tuple(shrink * memory for memory in tuning.memories))
        return best

    def relative_error(self, tuning: Tuning) -> float:
        """Δ/Σ without sampling noise, which the estimator removes from a subject's Δ too."""
        parts = zip(self._densities(tuning), self._targets, tuning.memories, strict=True)
        estimates = [density.follow(trials[0], memory, None) for density, trials, memory in parts]
        return relative_error_of(estimates, self._targets)

    def respond(self, tuning: Tuning, rng: np.random.Generator) -> list[list[Array]]:
        """The estimates in every trial, in the stimulus's units."""
        targets = self._targets
        if self._name == "qft":  # Its many bins fix a memory to about 1% without repeats.
            targets = [list({run.tobytes(): run for run in runs}.values()) for runs in targets]
        if any(len(runs) > 1 for runs in targets):
            tuning = self._choose_memories(tuning, rng, targets)
        return [
            [centre + self._size * density.follow(trial, memory, rng) for trial in trials]
            for density, trials, centre, memory in zip(
                self._densities(tuning), self._targets, self._centres, tuning.memories, strict=True
            )
        ]

    def describe(self, tuning: Tuning) -> str:
        prior = {
            "finite-set": f"{CANDIDATES} candidates",
            "parametric": f"K = {2 * self._order}",
            "nested": f"Orders up to {self._order}",
            "qft": f"η = 1, ℓ = {QFT_SCALE}",
        }[self._name]
        return f"{prior}, {self._grid(tuning)} bins, {tuning.samples_per_step:.3g} samples per step"

    def _choose_memories(
        self, tuning: Tuning, rng: np.random.Generator, targets: Sequence[Trials]
    ) -> Tuning:
        parts = zip(self._densities(tuning), targets, tuning.memories, strict=True)
        memories = (density.best_memory(runs, guess, rng) for density, runs, guess in parts)
        return replace(tuning, memories=tuple(memories))

    def _densities(self, tuning: Tuning) -> list[DrivenDensity]:
        grid, rate = self._grid(tuning), tuning.samples_per_step
        return [
            DrivenDensity(self._name, self._order, still, grid, rate * step)
            for still, step in zip(self._backgrounds, self._steps, strict=True)
        ]

    def _grid(self, tuning: Tuning) -> int:
        if self._name != "qft":
            return max(_GRID, 3 * self._order)
        remembered = tuning.samples_per_step * max(self._steps * tuning.memories)
        needed = lattice_size_for(remembered, QFT_SCALE)
        return int(np.clip(32 * np.ceil(needed / 32), *_QFT_GRIDS))


def relative_error_of(estimates: Sequence[Array], stimuli: Sequence[Trials]) -> float:
    """The geometric mean of Δ/Σ, from each condition's estimates in its first trial."""
    ratios = [
        np.sqrt(np.mean((estimate - trials[0]) ** 2)) / np.concatenate(trials).std()
        for estimate, trials in zip(estimates, stimuli, strict=True)
        if np.ptp(trials[0]) > 0
    ]
    return float(gmean(ratios)) if ratios else np.nan
