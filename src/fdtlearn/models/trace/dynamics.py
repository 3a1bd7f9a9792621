"""The learner's trajectory under equation 4.3, with its exact sensitivities."""

import math

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.models.trace.filters import TINY
from fdtlearn.traces import Array, Indices

# One exact step costs four logarithms and exponentials in a chain, so long records read it from
# a table instead. A float's top bits index the table: 32 rows to each doubling of the error.
_SHIFT, _ROWS_PER_DOUBLING = np.uint64(47), 32
_NO_SIGN = np.uint64(2**16 - 1)
_SMALLEST = 2.0**-10
_FIRST_ROW = np.float64(_SMALLEST).view(np.uint64) >> _SHIFT
_SIZES = (_FIRST_ROW + np.arange(16 * _ROWS_PER_DOUBLING + 1, dtype=np.uint64) << _SHIFT).view(
    float
)
_LOG_SIZES = np.log(_SIZES)
_INVERSE_WIDTHS = 1 / np.diff(_SIZES)


@compiled
def _exact_step(log_size: float, pull: float, power: float) -> tuple[float, float, float, float]:
    """The share of an error that survives one sample, and how the new error depends on the old
    one; then the share's derivatives by log rate and by m.

    `power` is 2m − 2, and `pull` is the rate times the error's size to that power.
    """
    bend = power * pull
    if bend <= -1:  # For m < 1 the error reaches zero in finite time.
        return 0.0, 0.0, 0.0, 0.0
    if abs(bend) < 1e-3:
        ratio, curvature = 1 - bend * (1 / 2 - bend / 3), 1 / 2 - 2 * bend / 3
    else:
        logarithm = math.log1p(bend)
        ratio, curvature = logarithm / bend, (logarithm - bend / (1 + bend)) / bend**2
    share = math.exp(-pull * ratio)
    by_rate = -share * pull / (1 + bend)
    by_order = 2 * (by_rate * log_size + share * pull**2 * curvature)
    return share, share / (1 + bend), by_rate, by_order


@compiled
def _tabulate(table: Array, rate: float, power: float) -> None:
    """Each row is a line in the error's size: four intercepts of `_exact_step`, then slopes."""
    pulls, doubled = np.empty(len(_SIZES)), 2**power
    for row in range(len(_SIZES)):
        if row < _ROWS_PER_DOUBLING:
            pulls[row] = rate * math.exp(power * _LOG_SIZES[row])
        else:
            pulls[row] = doubled * pulls[row - _ROWS_PER_DOUBLING]
    below = _exact_step(_LOG_SIZES[0], pulls[0], power)
    for row in range(len(table)):
        above = _exact_step(_LOG_SIZES[row + 1], pulls[row + 1], power)
        for column in range(4):
            table[row, 4 + column] = slope = (above[column] - below[column]) * _INVERSE_WIDTHS[row]
            table[row, column] = below[column] - slope * _SIZES[row]
        below = above


@compiled
def follow(
    shown: Array,
    starts: Indices,
    rate: float,
    order: float,
    error_scale: float,
    offset: float,
    out: Array,
) -> None:
    """Integrate dx/dt = −rate · (x − s) · |(x − s) / error_scale|^(2·order − 2), time in samples.

    `shown` holds runs end to end, split at `starts`; each begins `offset` from its first value.
    The rows of `out` receive x and its derivatives by log rate, order and offset.
    """
    power, table = 2 * order - 2, np.empty((len(_INVERSE_WIDTHS), 8))
    tabulated = np.uint64(len(table) if len(shown) > len(table) else 0)
    if tabulated:
        _tabulate(table, rate, power)
    for run in range(len(starts) - 1):
        span = slice(starts[run], starts[run + 1])
        seen, estimates, last = shown[span], out[0, span], starts[run + 1] - starts[run] - 1
        by_rates, by_orders, by_offsets = out[1, span], out[2, span], out[3, span]
        # Each sample waits for the one before, so that chain is kept short: it holds the scaled
        # error, and not the estimate.
        scaled, by_rate, by_order, by_offset = offset / error_scale, 0.0, 0.0, 1.0
        for i in range(len(seen)):
            error, size = scaled * error_scale, max(abs(scaled), _SMALLEST)
            estimates[i] = seen[i] + error
            by_rates[i], by_orders[i], by_offsets[i] = by_rate, by_order, by_offset
            top_bits = (np.float64(scaled).view(np.uint64) >> _SHIFT) & _NO_SIGN
            row = max(top_bits, _FIRST_ROW) - _FIRST_ROW
            if row < tabulated:
                share = table[row, 0] + size * table[row, 4]
                carry = table[row, 1] + size * table[row, 5]
                from_rate = table[row, 2] + size * table[row, 6]
                from_order = table[row, 3] + size * table[row, 7]
            else:
                log_size = math.log(size)
                pull = rate * math.exp(power * log_size)
                share, carry, from_rate, from_order = _exact_step(log_size, pull, power)
            moved = (seen[i] - seen[min(i + 1, last)]) / error_scale
            scaled = share * scaled + (moved if moved else TINY)
            by_rate = carry * by_rate + (error * from_rate + TINY)
            by_order = carry * by_order + (error * from_order + TINY)
            by_offset = carry * by_offset + TINY
