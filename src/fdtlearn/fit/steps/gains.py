"""ν, m and β of a task in steps, from the gains in its cells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fdtlearn.fit.design.cells import DesignCell
from fdtlearn.fit.design.levels import levels_of
from fdtlearn.fit.law.rate_law import RateLaw
from fdtlearn.fit.trace.motion import Motion
from fdtlearn.models.kernels import at_other_error, gain_of, log_rate_of
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array

_NOISE_LEVELS = 1.5  # Cells whose outcomes' variances differ by this factor differ by design.
HELD_ORDER = Measured(0.0, 1e-6)  # log m for choices, since a binary outcome has no size


def moving_alike(cells: Sequence[DesignCell]) -> list[int]:
    """The cells whose target moves, in the way that most do."""
    moving = [n for n, cell in enumerate(cells) if math.isfinite(cell.log_size)]
    is_rough = 2 * sum(cells[n].is_rough for n in moving) >= len(moving)
    return [n for n in moving if cells[n].is_rough == is_rough]


def noise_column(noise: Array) -> dict[str, Array]:
    """The log of the outcomes' variance as a regressor, where the design varies it."""
    return {"noise": np.log(noise)} if noise.max() > _NOISE_LEVELS * noise.min() > 0 else {}


@dataclass(frozen=True, eq=False)
class Gains:
    """`values` are each cell's log κ at its own size of error, and then log m.

    A population's `influences` have a row for each independent unit. Its `bias` is the error of log
    κ that all its subjects share.
    """

    cells: Sequence[DesignCell]
    values: Array
    covariance: Array
    log_scales: Array
    has_order: bool
    influences: Array | None = None
    bias: float = 0.0

    @cached_property
    def in_law(self) -> list[int]:
        return moving_alike(self.cells)

    @cached_property
    def motion(self) -> Motion:
        cells = [self.cells[n] for n in self.in_law]
        log_size, errors = np.array([(cell.log_size, cell.error) for cell in cells]).T
        return Motion(log_size, errors, 0.5 if cells[0].is_rough else 1.0)

    @cached_property
    def levels(self) -> int:
        return levels_of([self.cells[n] for n in self.in_law])

    @cached_property
    def law(self) -> RateLaw:
        """The line through the cells' κ, all restated at one size of error."""
        # Each result follows its own value and m alone, so all the cells are nudged at once.
        count, is_order = len(self.in_law), np.arange(len(self.values)) == len(self.values) - 1
        by_own, by_order = (
            (self._restated(self.values + n) - self._restated(self.values - n)) / 2e-4
            for n in (1e-4 * ~is_order, 1e-4 * is_order)
        )
        slopes = np.outer(is_order, by_order)
        slopes[self.in_law, np.arange(count)] = by_own[:count]
        influences = None if self.influences is None else self.influences @ slopes
        covariance = slopes.T @ self.covariance @ slopes + 1e-12 * np.eye(slopes.shape[1])
        noise = np.array([self.cells[n].noise for n in self.in_law])
        extra = noise_column(noise) if self.has_order else {}
        return RateLaw(self._restated(self.values), covariance, influences, self.motion, extra)

    def _restated(self, values: Array) -> Array:
        order, scales = math.exp(values[-1]), self.log_scales[self.in_law]
        return np.append(at_other_error(values[self.in_law], order, scales.mean() - scales), order)

    def measure(self, weights: Array) -> Measured:
        """A weighted sum of `values`."""
        value, variance = float(weights @ self.values), float(weights @ self.covariance @ weights)
        if self.influences is None:
            return Measured(value, math.sqrt(variance))
        return Measured.sandwich(value, self.influences @ weights, variance)

    def log_rate_weights(self, weights: Array) -> tuple[float, Array]:
        """The log rate at a weighted mean of the cells' log κ, and its gradient by `values`."""
        below, at, above = log_rate_of(weights @ self.values[:-1] + np.array([-1e-4, 0, 1e-4]))
        return float(at), np.append(weights, 0) * (above - below) / 2e-4

    def log_rate(self, weights: Array) -> Measured:
        value, gradient = self.log_rate_weights(weights)
        measured = replace(self.measure(gradient), value=value)
        return measured.widened_by("fitting bias", self.bias * float(gradient.sum()))

    @property
    def rise(self) -> Measured:
        """The gain in the cell of strongest drive, less that in the weakest."""
        ends = [self.in_law[int(pick(self.motion.log_size))] for pick in (np.argmin, np.argmax)]
        gains, gradient = gain_of(self.values[ends]), np.zeros(len(self.values))
        gradient[ends] = np.array([-1, 1]) / (1 / gains + 0.5 / (1 - gains))
        return replace(self.measure(gradient), value=float(gains[1] - gains[0]))

    @cached_property
    def typical(self) -> Array:
        """Weights for the gain over all cells, in which one that is hardly known counts less."""
        weights = 1 / (np.diag(self.covariance)[:-1] + 0.3**2)
        return weights / weights.sum()

    @property
    def order(self) -> Measured:
        if not self.has_order:
            return Measured(1.0)
        log = self.measure(np.eye(len(self.values))[-1])
        return Measured(math.exp(log.value), math.exp(log.value) * log.error, log.freedom)
