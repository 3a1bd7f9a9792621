"""The learner's trajectory under equation 4.3, with its exact sensitivities."""

import math

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.estimate.models.filters import TINY
from fdtlearn.estimate.models.parameters import Indices
from fdtlearn.traces import Array

# One exact step costs four logarithms and exponentials in a chain, so long records read it from
# a table instead. A float's top bits index the table: 32 rows to each doubling of the error.
_SHIFT = 47
_SMALLEST = 2.0**-10
_FIRST_ROW = int(np.float64(_SMALLEST).view(np.int64)) >> _SHIFT
_SIZES = (np.arange(_FIRST_ROW, _FIRST_ROW + 16 * 32 + 1) << _SHIFT).view(np.float64)
_LARGEST = float(_SIZES[-1])


@compiled
def _exact_step(size: float, rate: float, power: float) -> tuple[float, float, float, float]:
    """The share of an error that survives one sample, and how the new error depends on the old
    one; then the share's derivatives by log rate and by m. `power` is 2m − 2."""
    log_size = math.log(size)
    pull = rate * math.exp(power * log_size)
    bend = power * pull
    if bend <= -1:  # For m < 1 the error reaches zero in finite time.
        return 0.0, 0.0, 0.0, 0.0
    if abs(bend) < 1e-4:
        ratio, curvature = 1 - bend / 2, 0.5
    else:
        logarithm = math.log1p(bend)
        ratio, curvature = logarithm / bend, (logarithm - bend / (1 + bend)) / bend**2
    share = math.exp(-pull * ratio)
    by_rate = -share * pull / (1 + bend)
    by_order = 2 * (by_rate * log_size + share * pull**2 * curvature)
    return share, share / (1 + bend), by_rate, by_order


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
    power = 2 * order - 2
    use_table = len(shown) > len(_SIZES)
    table = np.empty((len(_SIZES) if use_table else 0, 4))
    for entry in range(len(table)):
        table[entry] = _exact_step(_SIZES[entry], rate, power)
    for run in range(len(starts) - 1):
        x, by_rate, by_order, by_offset = shown[starts[run]] + offset, 0.0, 0.0, 1.0
        for i in range(starts[run], starts[run + 1]):
            out[0, i], out[1, i], out[2, i], out[3, i] = x, by_rate, by_order, by_offset
            error = x - shown[i]
            size = max(abs(error) / error_scale, _SMALLEST)
            if use_table and size < _LARGEST:
                bits = np.float64(size).view(np.int64)
                row = (bits >> _SHIFT) - _FIRST_ROW
                part = (bits & (2**_SHIFT - 1)) * 2.0**-_SHIFT
                share = table[row, 0] + part * (table[row + 1, 0] - table[row, 0])
                carry = table[row, 1] + part * (table[row + 1, 1] - table[row, 1])
                from_rate = table[row, 2] + part * (table[row + 1, 2] - table[row, 2])
                from_order = table[row, 3] + part * (table[row + 1, 3] - table[row, 3])
            else:
                share, carry, from_rate, from_order = _exact_step(size, rate, power)
            x = shown[i] + (error + TINY) * share
            by_rate = carry * by_rate + error * from_rate + TINY
            by_order = carry * by_order + error * from_order + TINY
            by_offset = carry * by_offset + TINY
