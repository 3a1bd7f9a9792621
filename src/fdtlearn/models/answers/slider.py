"""What a subject's reports show of the scale that they were given on, with no model."""

import math
from typing import Any, NamedTuple

import numpy as np

from fdtlearn.compiled import inlined
from fdtlearn.traces import Array

_FINEST = 0.02  # Of a typical error. A finer grid is scored as no grid.
_ON_GRID = 0.9  # The share of the gaps between reports that must be whole cells
LEAST_NOISE = 0.01  # In sds of the outcomes
_AT_END = 3  # Separate arrivals at the extreme report, for it to be an end


class Slider(NamedTuple):
    """`unit` is the typical sd of the outcomes, and `middle` their mean.

    `rounding` is the variance that the `grid` adds to a report, or zero where it is too fine to
    matter. The reports and outcomes run from `lowest` to `highest`, and an end that no reports pile
    up at is infinite. The `typical_move` is that on the `typical_error`, where a report moves.
    """

    unit: float = 1.0
    middle: float = 0.0
    grid: float = 1e-3
    rounding: float = 0.0
    lowest: float = -1.0
    highest: float = 1.0
    low_end: float = -math.inf
    high_end: float = math.inf
    typical_error: float = 1.0
    typical_move: float = 0.5


@inlined
def on_slider(answer: Any, slider: Slider) -> Any:
    """The nearest place that a report can have, for one or for an array."""
    if slider.rounding:
        answer = slider.lowest + slider.grid * np.rint((answer - slider.lowest) / slider.grid)
    return np.minimum(np.maximum(answer, slider.low_end), slider.high_end)


def dithered(reports: Array, slider: Slider) -> Array:
    """With the least noise, since the misses of a subject who has none say nothing of its errors.

    A report that stays still does so, and one on a grid or at an end is left there.
    """
    moves = np.cumsum(np.diff(reports, prepend=np.nan) != 0)
    noise = LEAST_NOISE * slider.unit * np.random.default_rng(0).normal(size=len(moves) + 1)[moves]
    is_free = (slider.low_end < reports) & (reports < slider.high_end) & (not slider.rounding)
    return reports + is_free * noise


def slider_of(reports: Array, outcomes: Array, unit: float) -> Slider:
    seen, said = outcomes[np.isfinite(outcomes)], reports[np.isfinite(reports)]
    errors, moves = (outcomes - reports)[:-1], np.diff(reports)
    moved = np.isfinite(errors + moves) & (moves != 0) & (errors != 0)
    plain = Slider(unit, float(seen.mean()), 1e-3 * unit, 0.0, seen.min(), seen.max() + 1e-3 * unit)
    if moved.sum() < 2:
        return _of_floats(plain._replace(typical_error=unit, typical_move=unit / 2))
    error = float(np.nanmedian(np.abs(errors[errors != 0])))
    gain = float(np.clip(np.median(moves[moved] / errors[moved]), 0.1, 1.0))
    grid = _grid(said)
    if not grid > _FINEST * error:
        grid, rounding = max(grid, plain.grid), 0.0
    else:
        rounding = grid**2 / 24  # Student's t has twice the variance of its scale.
    below = math.ceil(max(said.min() - seen.min(), 0) / grid)  # So that it lies on the grid
    found = plain._replace(
        grid=grid,
        rounding=rounding,
        lowest=float(said.min() - below * grid),
        highest=float(max(said.max(), seen.max())),
        low_end=-_end(-said, grid),
        high_end=_end(said, grid),
        typical_error=error,
        typical_move=gain * error,
    )
    return _of_floats(found)


def _of_floats(slider: Slider) -> Slider:
    """Compiled code is made anew for each mix of types."""
    return Slider(*map(float, slider))


def _grid(said: Array) -> float:
    """The commonest small gap between the reports, if nearly all are whole numbers of it apart."""
    gaps = np.abs(np.diff(said))
    gaps = gaps[gaps > 1e-9 * np.ptp(said)]
    levels = np.diff(np.unique(said))
    for grid in np.quantile(levels[levels > 1e-9 * np.ptp(said)], [0.5, 0.1], method="lower"):
        if np.mean(np.abs(gaps / grid - np.rint(gaps / grid)) < 0.02) > _ON_GRID:
            return float(grid)
    return 0.0


def _end(said: Array, grid: float) -> float:
    """The highest report, if it is reached far more often than the cell below it."""
    arrivals = said[np.diff(said, prepend=np.nan) != 0]
    top, below = (
        np.count_nonzero(np.abs(said.max() - n * grid - arrivals) < grid / 2) for n in (0, 1)
    )
    return float(said.max()) if top >= max(_AT_END, 1.5 * below) else math.inf
