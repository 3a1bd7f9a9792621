"""Search designs of Σ crossed with τ for the one that needs the least recording."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.stats import gmean

from fdtlearn.errors import InputError
from fdtlearn.experiments.planning.design import PlannedDesign
from fdtlearn.experiments.planning.information import (
    approximate_chances,
    fisher_information,
    influence,
)
from fdtlearn.experiments.planning.rig import HYPOTHESES, Rig
from fdtlearn.experiments.simulate.stimuli import Course, crossed
from fdtlearn.traces import Array

# Σ as a fraction of the largest, and τ in response times.
_SIZES = (1, 0.7, 0.5, 0.35, 0.25, 0.18)
_TIMESCALES = (6, 8, 10, 14, 20, 28, 40, 56, 80, 160)

# Limits of Δ/Σ for a slow target: the geometric mean, and any one condition.
SLOW, SLOW_AT_WORST = 0.3, 0.4
_FEWEST_STEPS = 1.5  # in the shortest time constant
FEWEST_REPEATS = 2  # to tell noise from error
# Of an equal share. The conditions that say least about ν are those that test the power law.
_LEAST_SHARE = 1 / 3
_SHORTLIST = 40


@dataclass(frozen=True, eq=False)
class _Layout:
    """Drives with their shares of the time; `seconds` of it would just reach the goal."""

    drives: tuple[Course, ...]
    shares: Array
    seconds: float
    shortest_trial: float


class Search:
    """All the designs that respect the precautions on one rig, ranked for a chance of `goal`."""

    def __init__(self, rig: Rig, goal: float) -> None:
        self.rig = rig
        self._fisher = {
            drive: fisher_information(drive, rig) for drive in self.drives_at(_SIZES, _TIMESCALES)
        }
        variances = np.geomspace(1e-7, 1, 2000)[:, None] * np.ones(len(HYPOTHESES))
        self._allowed = (variances * (approximate_chances(variances) >= goal)).max(axis=0)
        # Longer runs of one stimulus add nothing that repeats do not, and slow the analysis.
        ample = max(600 * rig.response_time, 40 * rig.delay)
        self.longest_trial = min(rig.longest_trial or ample, ample)
        layouts = [
            layout
            for count in (2, 3)
            for layout in self._allocate([d for d in self._grids(count) if self._is_slow(d)])
        ]
        shortest = min((layout.shortest_trial for layout in layouts), default=math.inf)
        if shortest > ample:
            raise InputError(
                f"At {rig.frame_rate:g} frames a second no design resolves the fastest learner's "
                f"lag. A --frame-rate of {10 / rig.response_time:.3g} would."
            )
        if shortest > self.longest_trial:
            raise InputError(
                f"No design works with trials of {self.longest_trial:g} s: the subject would "
                f"still be settling. A --longest-trial of {math.ceil(shortest)} s would."
            )
        fitting = (layout for layout in layouts if layout.shortest_trial <= self.longest_trial)
        self._layouts = sorted(fitting, key=lambda layout: layout.seconds)

    @property
    def least_minutes(self) -> float:
        """Of the shortest design."""
        return min(map(self._least_minutes, self._layouts))

    def best(self, minutes: float) -> PlannedDesign:
        """The best design that fills `minutes`, which must be at least `least_minutes`."""
        layouts = [layout for layout in self._layouts if self._least_minutes(layout) <= minutes]
        designs = (d for layout in layouts[:_SHORTLIST] for d in self._schedules(layout, minutes))
        return min(designs, key=self._shortfall)

    def minutes_needed(self) -> float:
        """To reach the goal in every class, by the approximation."""
        minutes = max(self._layouts[0].seconds / 60, self.least_minutes)
        for _ in range(2):
            minutes = max(minutes * self._shortfall(self.best(minutes)), self.least_minutes)
        return minutes

    def variances(self, design: PlannedDesign) -> Array:
        """Of 1/ν under each hypothesis. The start of a trial, spent settling, does not count."""
        information = sum(
            repeats
            * (design.duration - 3 * fisher.time_constant - self.rig.delay)[:, None, None]
            * fisher.information
            for fisher, repeats in zip(
                map(self._fisher.__getitem__, design.drives), design.repeats, strict=True
            )
        )
        return influence(np.asarray(information))[0]

    def relative_error(self, drives: Sequence[Course]) -> float:
        """The geometric mean of Δ/Σ, under the hypothesis for which it is largest."""
        return float(gmean([self._fisher[drive].relative_error for drive in drives]).max())

    def _shortfall(self, design: PlannedDesign) -> float:
        """By what factor the recording must grow to reach the goal under every hypothesis."""
        return float((self.variances(design) / self._allowed).max())

    def drives_at(self, sizes: Sequence[float], timescales: Sequence[float]) -> tuple[Course, ...]:
        """Each Σ, as a fraction of the largest, crossed with each τ, in response times."""
        sigmas = (float(f"{size * self.rig.largest_sigma:.3g}") for size in sizes)
        taus = (float(f"{time * self.rig.response_time:.3g}") for time in timescales)
        return tuple(crossed("ou", sigmas, taus))

    def _grids(self, n_sizes: int) -> Iterator[tuple[Course, ...]]:
        """Both axes vary widely, and the drive has at least three levels."""
        for smaller in combinations(_SIZES[1:], n_sizes - 1):
            for fast, slow in combinations(_TIMESCALES, 2):
                if smaller[-1] <= 0.5 and slow >= 4 * fast:
                    yield self.drives_at((1, *smaller), (fast, slow))

    def _time_constants(self, drives: Sequence[Course]) -> Array:
        return np.array([self._fisher[drive].time_constant for drive in drives])

    def _is_slow(self, drives: Sequence[Course]) -> bool:
        worst = max(self._fisher[drive].relative_error.max() for drive in drives)
        is_resolved = self._time_constants(drives).min() >= _FEWEST_STEPS * self.rig.step
        return is_resolved and worst <= SLOW_AT_WORST and self.relative_error(drives) <= SLOW

    def _allocate(self, grids: list[tuple[Course, ...]]) -> Iterator[_Layout]:
        """Share out each grid's time by the multiplicative algorithm of optimal design."""
        if not grids:
            return
        information = np.array([[self._fisher[d].information for d in grid] for grid in grids])
        count = information.shape[1]
        free = np.full((len(grids), count), 1 / count)
        for _ in range(40):
            shares = _LEAST_SHARE / count + (1 - _LEAST_SHARE) * free
            variances, solved = influence(np.einsum("gc,gchij->ghij", shares, information))
            seconds = variances / self._allowed
            # A high power attends to the hardest hypothesis, smoothly.
            attention = (seconds / seconds.max(axis=1, keepdims=True)) ** 7 / self._allowed
            free *= np.sqrt(
                np.einsum("gh,ghi,gchij,ghj->gc", attention, solved, information, solved)
            )
            free /= free.sum(axis=1, keepdims=True)
        for grid, share, needed in zip(grids, shares, seconds.max(axis=1), strict=True):
            settling = 3 * self._time_constants(grid).max() + self.rig.delay
            shortest = max(10 * settling, 5 * max(drive.timescale for drive in grid))
            yield _Layout(grid, share, needed, shortest)

    def _least_minutes(self, layout: _Layout) -> float:
        return FEWEST_REPEATS * len(layout.drives) * (layout.shortest_trial + self.rig.pause) / 60

    def _schedules(self, layout: _Layout, minutes: float) -> Iterator[PlannedDesign]:
        """Long trials lose the least to settling; short ones follow the shares more closely."""
        seconds, least = 60 * minutes, FEWEST_REPEATS * len(layout.drives)
        most = max(math.floor(seconds / (layout.shortest_trial + self.rig.pause)), least)
        fewest = max(math.ceil(seconds / (self.longest_trial + self.rig.pause) - 1e-9), least)
        for trials in sorted({min(round(fewest * more), most) for more in (1, 1.5, 2, 3)}):
            repeats = np.maximum(np.floor(layout.shares * trials), FEWEST_REPEATS).astype(int)
            while excess := int(np.sign(repeats.sum() - trials)):
                surplus = excess * (repeats - layout.shares * trials)
                repeats[np.where(repeats - excess < FEWEST_REPEATS, -np.inf, surplus).argmax()] -= (
                    excess
                )
            yield PlannedDesign(
                self.rig, layout.drives, tuple(repeats.tolist()), self.samples_in(seconds / trials)
            )

    def samples_in(self, slot: float) -> int:
        """In a trial that takes `slot` seconds with its pause."""
        return math.floor(min(slot - self.rig.pause, self.longest_trial) / self.rig.step + 1e-9)
