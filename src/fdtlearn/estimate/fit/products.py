"""The sums that least squares needs, block by block, with slow noise filtered out."""

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.estimate.models.filters import whiten
from fdtlearn.estimate.models.parameters import VALUE, Flags, Indices
from fdtlearn.traces import Array


@compiled
def block_products(
    rows: Array,
    free: Flags,
    response: Array,
    root_weight: Array,
    edges: Indices,
    whitening: tuple[float, float],
) -> Array:
    """Per block, the weighted products of all pairs of rows, with the residual as row 0.

    They hold all that least squares and its block-robust errors need. `rows` is overwritten.
    """
    products, states = np.zeros((len(edges) - 1, len(free), len(free))), np.zeros(len(free))
    share, keep = whitening
    for block in range(len(edges) - 1):
        # Short stretches stay in the processor's cache while every pair is summed.
        for start in range(edges[block], edges[block + 1], 512):
            end = min(start + 512, edges[block + 1])
            weight, recorded = root_weight[start:end], response[start:end]
            for row in range(len(free)):
                if row != VALUE and not free[row]:
                    continue
                left = rows[row, start:end]
                if row == VALUE:
                    for i in range(len(left)):
                        left[i] = recorded[i] - left[i]
                for i in range(len(left)):
                    left[i] *= weight[i]
                if share > 0:
                    states[row] = whiten(left, weight, share, keep, states[row])
                for other in range(row + 1):
                    if other == VALUE or free[other]:
                        right, total = rows[other, start:end], 0.0
                        for i in range(len(left)):
                            total += left[i] * right[i]
                        products[block, row, other] += total
                        products[block, other, row] = products[block, row, other]
    return products
