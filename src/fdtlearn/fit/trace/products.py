"""The sums that least squares needs, block by block, with slow noise filtered out."""

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.models.trace.filters import whiten
from fdtlearn.models.trace.parameters import BASELINE, VALUE
from fdtlearn.traces import Array, Flags, Indices

_STRETCH = 256  # Samples, few enough to stay in the processor's cache while every pair is summed
_LANES = 16  # A stretch is padded to a multiple of this, which leaves no scalar remainder.


@compiled
def block_products(
    rows: Array,
    used: Indices,
    free: Flags,
    own: Array,
    drift: Array,
    response: Array,
    root_weight: Array,
    edges: Indices,
    whitening: tuple[float, float],
    weight: float,
    out: Array,
) -> None:
    """Per block, the weighted products of all pairs of `used` rows, with the residual first.

    They hold all that least squares and its block-robust errors need. `rows` lack the baseline,
    which is `drift` weighed by its parameters in `own`. A row that is not `free` counts as zero.
    """
    count, (share, keep) = len(used), whitening
    padded = (count + 2) // 3 * 3
    stretch, states = np.zeros((padded, _STRETCH)), np.zeros(count)
    sums = np.empty((padded, padded))
    for block in range(len(edges) - 1):
        sums[:] = 0.0
        for start in range(edges[block], edges[block + 1], _STRETCH):
            end = min(start + _STRETCH, edges[block + 1])
            roots, length = root_weight[start:end], (end - start + _LANES - 1) // _LANES * _LANES
            residual, recorded, value = stretch[0], response[start:end], rows[VALUE, start:end]
            for i in range(len(roots)):
                residual[i] = (recorded[i] - value[i]) * roots[i]
            for place in range(1, count):
                row, target = used[place], stretch[place]
                term = row - BASELINE
                if 0 <= term < len(drift):
                    source, level = drift[term, start:end], own[row]
                    for i in range(len(roots)):
                        target[i] = source[i] * roots[i]
                        residual[i] -= level * target[i]
                elif free[row]:
                    source = rows[row, start:end]
                    for i in range(len(roots)):
                        target[i] = source[i] * roots[i]
            for place in range(count):
                if share > 0:
                    values = stretch[place, : len(roots)]
                    states[place] = whiten(values, roots, share, keep, states[place])
                for i in range(len(roots), length):
                    stretch[place, i] = 0.0
            for first in range(0, padded, 3):
                for second in range(0, first + 1, 3):
                    _add_tile(stretch, first, second, length, sums)
        for place in range(count):
            for other in range(place + 1):
                out[block, place, other] = out[block, other, place] = weight * sums[place, other]


@compiled
def _add_tile(stretch: Array, first: int, second: int, length: int, sums: Array) -> None:
    """Three rows by three: nine sums that stay in vector registers, for six values read."""
    a, b, c = stretch[first], stretch[first + 1], stretch[first + 2]
    x, y, z = stretch[second], stretch[second + 1], stretch[second + 2]
    ax = ay = az = bx = by = bz = cx = cy = cz = 0.0
    for i in range(length):
        ax, ay, az = ax + a[i] * x[i], ay + a[i] * y[i], az + a[i] * z[i]
        bx, by, bz = bx + b[i] * x[i], by + b[i] * y[i], bz + b[i] * z[i]
        cx, cy, cz = cx + c[i] * x[i], cy + c[i] * y[i], cz + c[i] * z[i]
    for place, total in enumerate((ax, ay, az, bx, by, bz, cx, cy, cz)):
        sums[first + place // 3, second + place % 3] += total
