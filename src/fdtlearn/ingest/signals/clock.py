"""From time stamps to an even grid, telling shuffled rows from restarts and coarse stamps."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdtlearn.errors import InputError
from fdtlearn.ingest.cautions import Cautions, ReadingCaution
from fdtlearn.ingest.formats.tree import MAX_SAMPLES
from fdtlearn.traces import Array

_JITTER = 0.35  # of a step: a stamp this near to the grid is on it
_STAMP_JUMP = 5  # Usual gaps between stamps. Jitter and rounding give less.
_MOST_SKIPPED = 1000  # Numbers for each step. More are time stamps, or a stray one.

OFF_THE_CLOCK = "rows without values, written twice or between samples"

Index = NDArray[np.intp]
Locate = Callable[[int], str]


@dataclass(frozen=True)
class Grid:
    """Sample `take[i]` belongs at `start + step * slots[i]`. With one sample, `step` is NaN."""

    start: float
    step: float
    take: Index
    slots: Index
    cautions: Cautions = field(default_factory=dict)

    def omitted(self, rows: int) -> Counter[str]:
        return Counter({OFF_THE_CLOCK: rows - 1 - int(np.count_nonzero(np.diff(self.take)))})

    def place(self, values: Array) -> Array:
        """Values (..., samples) on the grid, with NaN where no sample fell."""
        placed = np.full((*values.shape[:-1], self.slots[-1] + 1), np.nan)
        placed[..., self.slots] = values[..., self.take]
        return placed


def counted_grid(times: Array, values: Array) -> Grid | None:
    """A slot for every whole number, if the rows are numbered with no number twice."""
    take = np.flatnonzero(np.isfinite(times) | ~np.isnan(values).all(axis=0))
    take = take[np.argsort(times[take], kind="stable")]
    numbers = times[take]
    if len(take) < 2 or (numbers % 1).any() or not np.diff(numbers).all():
        return None
    if np.ptp(numbers) > _MOST_SKIPPED * len(take):
        return None
    return Grid(float(numbers[0]), 1.0, take, (numbers - numbers[0]).astype(np.intp))


def find_grid(times: Array, values: Array, locate: Locate, restart_remedy: str) -> Grid:
    """The grid of one trial's `times`, given in the file's order.

    `values` (signals, samples) settle doubtful cases: a signal is smoother in its true order
    than when two trials are interleaved. `locate` names a sample's place in its file.
    A row with no value, such as an instruction or an event, counts only where it fits the clock.
    """
    has_value = np.asarray(~np.isnan(values).all(axis=0))
    if len(timeless := np.flatnonzero(has_value & ~np.isfinite(times))):
        raise InputError(
            f"{locate(int(timeless[0]))}: the time is missing. Every sample needs one: fill it in, "
            "or remove the row."
        )
    kept = np.flatnonzero(np.isfinite(times))
    if not has_value[kept].all() and has_value.any():
        stamps = np.sort(times[kept])
        own = np.unique(times[has_value])
        fits = (np.diff(stamps) > 0).all() and _even_slots(stamps) is not None
        if not fits or (len(own) > 1 and np.diff(stamps).min() < np.diff(own).min() / 2):
            kept = np.flatnonzero(has_value)
    if len(kept) == len(times):
        return _grid_of(times, values, locate, restart_remedy)
    if not len(kept):
        return Grid(0.0, np.nan, np.zeros(1, np.intp), np.zeros(1, np.intp))
    grid = _grid_of(times[kept], values[:, kept], lambda n: locate(int(kept[n])), restart_remedy)
    return replace(grid, take=kept[grid.take])


def _grid_of(times: Array, values: Array, locate: Locate, restart_remedy: str) -> Grid:
    rising = bool((times[1:] > times[:-1]).all())
    order = np.arange(len(times)) if rising else np.argsort(times, kind="stable")
    repeats = np.diff(times[order]) == 0
    if repeats.any():
        first, second = order[:-1][repeats], order[1:][repeats]
        copies = np.array_equal(values[:, first], values[:, second], equal_nan=True)
        if not copies or repeats.mean() > 0.05:
            return _repeated_stamps(times, values, first, second, locate, restart_remedy)
        order = order[np.r_[True, ~repeats]]  # a few rows written twice lose nothing
    ordered = times[order]
    if len(order) == 1:
        return Grid(float(times[0]), np.nan, order, np.zeros(1, np.intp))
    _refuse_stray_stamp(ordered, order, locate)
    even = _even_slots(ordered)
    if not rising and _interleaves(times, values, order, is_even=even is not None):
        raise _restart(times, int(np.argmax(np.diff(times) < 0)) + 1, locate, restart_remedy)
    # Ticks of float32 look like an even clock with dropped samples.
    if even is None or (even[-1] >= len(even) and _are_float32_fractions(ordered)):
        _refuse_float32(ordered, locate)
    if even is None:
        return _nearest_samples(ordered, order)
    return Grid(float(ordered[0]), tidy_step((ordered[-1] - ordered[0]) / even[-1]), order, even)


def skipped_rows(rows: Any) -> Cautions:
    """A caution, if rows were skipped among samples that only their count places in time."""
    jumps = np.flatnonzero(np.diff(rows) > 1)
    # Rows that alternate with others, blank or another trial's, show no sign of a gap.
    if not 0 < len(jumps) < len(rows) / 4:
        return {}
    caution = (
        f"After row {rows[jumps[0]]}, rows that are empty or hold other things were skipped, and "
        "the clock did not count them. If they are missing samples, write NaN in them."
    )
    return {ReadingCaution.SKIPPED_ROWS: caution}


def uneven_stamps(stamps: Array, locate: Callable[[int], str]) -> Cautions:
    """A caution, if stamps that `rate` overrules go back, or jump by far more than their grain."""
    known = np.flatnonzero(np.isfinite(stamps))
    gaps = np.diff(stamps[known]) / np.diff(known)
    if not gaps.any():
        return {}
    odd = np.flatnonzero((gaps < 0) | (gaps > _STAMP_JUMP * np.median(np.abs(gaps[gaps != 0]))))
    if not len(odd):
        return {}
    caution = (
        f"`rate` spaces the rows evenly, but `time` goes back or jumps at "
        f"{locate(known[odd[0] + 1])}. If rows are missing or out of order, remove `rate`, so that "
        "`time` places them."
    )
    return {ReadingCaution.UNEVEN_STAMPS: caution}


def tidy_step(step: float) -> float:
    """Drop rounding error, so that clocks that are meant to be equal are."""
    return float(f"{step:.10g}")


def _even_slots(times: Array) -> Index | None:
    gaps = np.diff(times)
    for guess, jitter in ((np.quantile(gaps, 0.5, method="lower"), _JITTER), (gaps.min(), 0.01)):
        step = gaps[np.abs(gaps / guess - 1) < 0.5].mean()
        counts = np.rint(gaps / step)
        # After a long gap the phase may be anything, and matters little.
        on_grid = (np.abs(gaps / step - counts) <= jitter) | (counts > 10)
        if counts.min() >= 1 and on_grid.all() and np.median(counts) <= 10:
            slots = np.r_[0, np.cumsum(counts)]
            span = times[-1] - times[0]
            if np.abs((times - times[0]) / span - slots / slots[-1]).max() < 0.01 + 1 / slots[-1]:
                return slots.astype(np.intp)
    return None


def _nearest_samples(times: Array, order: Index) -> Grid:
    """Each grid point takes its nearest sample, since interpolating would smooth the response."""
    gaps = np.diff(times)
    step = tidy_step(gaps[gaps <= 3 * np.median(gaps)].mean())
    points = times[0] + step * np.arange(round((times[-1] - times[0]) / step) + 1)
    nearest = np.searchsorted((times[1:] + times[:-1]) / 2, points)
    close = np.abs(times[nearest] - points) <= step
    caution = (
        "Samples are unevenly spaced in time, so each point of an even grid took its nearest "
        "sample. Time constants of a few samples are unreliable."
    )
    cautions = {ReadingCaution.UNEVEN_CLOCK: caution}
    return Grid(float(times[0]), step, order[nearest[close]], np.flatnonzero(close), cautions)


def _refuse_stray_stamp(times: Array, order: Index, locate: Locate) -> None:
    gaps = np.diff(times)
    step = np.quantile(gaps, 0.5, method="lower")
    implied = (times[-1] - times[0]) / step
    if implied > min(MAX_SAMPLES, max(20 * len(times), 10_000)):
        if gaps.max() < 10 * step:
            raise InputError(
                f"{locate(0)}: this trial has {implied:.3g} samples, and the limit is "
                f"{MAX_SAMPLES:,}. Split it into trials, or save it at a lower rate."
            )
        jump = int(gaps.argmax())
        stray, other = (jump + 1, jump) if jump + 1 >= len(times) / 2 else (jump, jump + 1)
        raise InputError(
            f"{locate(int(order[stray]))}: the time {times[stray]:.10g} is far from its neighbour, "
            f"{times[other]:.10g}. At a step of {step:.6g} that implies {implied:.3g} samples, "
            "nearly all missing. Correct the stamp, or make the parts separate trials."
        )


def _roughness(later: Array, earlier: Array) -> Array:
    """Mean squared difference of each signal, ignoring gaps."""
    squares = (later - earlier) ** 2
    known = np.isfinite(squares)
    return np.where(known, squares, 0).sum(axis=1) / np.maximum(known.sum(axis=1), 1)


def _interleaves(times: Array, values: Array, order: Index, is_even: bool) -> bool:
    """Whether long rising stretches of the file cover the same time, and do not fit together."""
    falls = np.diff(times) < 0
    stretch = np.r_[0, np.cumsum(falls)]
    crossings = np.count_nonzero(np.diff(stretch[order]))
    if falls.mean() > 0.1 or crossings < max(4 * falls.sum(), 10):
        return False
    sorted_up = _roughness(values[:, order[1:]], values[:, order[:-1]])
    as_written = _roughness(values[:, 1:][:, ~falls], values[:, :-1][:, ~falls])
    # Rows sorted by another column form stretches too, but those skip irregularly.
    steps = np.diff(times)[~falls]
    steady = np.mean(np.abs(steps / np.median(steps) - 1) < 0.5) > 0.95
    zigzag = sorted_up > 2 * _roughness(values[:, order[2:]], values[:, order[:-2]])
    return bool(steady and (not is_even or (zigzag & (sorted_up > 2 * as_written)).any()))


def _restart(times: Array, at: int, locate: Locate, remedy: str) -> InputError:
    return InputError(
        f"{locate(at)}: time goes back from {times[at - 1]:.10g} to {times[at]:.10g}, so the clock "
        f"restarts within one trial. {remedy}"
    )


def _are_float32_fractions(times: Array) -> bool:
    return bool((times % 1).any() and np.allclose(times, times.astype(np.float32), 1e-12, 0))


def _refuse_float32(times: Array, locate: Locate) -> None:
    """Sorted times whose smallest step near their largest value is that of 32-bit floats."""
    largest = np.abs(times).max()
    tick = float(np.spacing(np.float32(min(largest, 1e38))))
    gaps = np.diff(times)
    step = (times[-1] - times[0]) / len(gaps)
    if gaps.any() and step < 3 * tick and gaps[gaps > 0][-20:].min() > tick / 3:
        raise InputError(
            f"{locate(len(times) - 1)}: times near {largest:.8g} move in ticks of {tick:.3g}, as "
            f"float32 (single precision) numbers do, which is too coarse for their step of "
            f"{step:.3g}. Save time as float64, or counted from the trial's start, or give the "
            "sampling `rate` in study.yaml."
        )


def _repeated_stamps(
    times: Array, values: Array, first: Index, second: Index, locate: Locate, remedy: str
) -> Grid:
    """Repair a clock that is coarser than the sampling, or say why stamps repeat."""
    earliest = int(second.argmin())
    at, before = int(second[earliest]), int(first[earliest])
    gaps = np.diff(times)
    if (gaps < 0).any():
        if gaps[at - 1] < 0 and np.mean(gaps < 0) < 0.4:
            raise _restart(times, at, locate, remedy)
    else:
        _refuse_float32(times, locate)
        if (step := _step_under_coarse_stamps(times, values[:1])) is not None:
            caution = (
                f"Time stamps repeat, since they are coarser than the sampling. Rows were taken "
                f"in the file's order, {step:.4g} apart. Give the sampling `rate` to confirm it."
            )
            every, cautions = np.arange(len(times)), {ReadingCaution.REPEATED_STAMPS: caution}
            return Grid(float(times[0]), step, every, every, cautions)
    raise InputError(
        f"{locate(at)}: the time {times[at]:.10g} repeats within one trial (first at "
        f"{locate(before).rsplit(', ', 1)[-1]}). {remedy} If instead the stamps are coarser than "
        "the sampling, keep the rows in order and give the sampling `rate` in study.yaml."
    )


def _step_under_coarse_stamps(times: Array, signal: Array) -> float | None:
    """The true step, if the signal moves on within a stamp just as it does between stamps."""
    gaps = np.diff(times)
    same = gaps == 0
    if len(times) < 50 or not 0.05 < same.mean() < 0.98:
        return None
    later, earlier = signal[:, 1:], signal[:, :-1]
    within = _roughness(later[:, same], earlier[:, same])[0]
    between = _roughness(later[:, ~same], earlier[:, ~same])[0]
    two_apart = _roughness(signal[:, 2:], signal[:, :-2])[0]
    if within <= 0.5 * between or two_apart <= 1.5 * _roughness(later, earlier)[0]:
        return None
    index = np.arange(len(times))
    step, start = np.polyfit(index, times - times[0], 1)
    if np.abs(times - times[0] - start - step * index).max() > gaps[~same].min():
        return None
    return float(f"{step:.4g}")
