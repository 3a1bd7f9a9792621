"""Forget by predictive loss: run a bank of exponential memories, and follow the best so far.

The loss is cumulative. Discounting it would let noise choose the memory, and a parametric
learner would then read ν ≈ 3.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fdtlearn.learners.model import DensityModel, State
from fdtlearn.learners.updates import feed_samples
from fdtlearn.traces import Array

# Short memories cost the most. One is retired once it is this much shorter than the leader's,
# and this many nats behind.
RETIRE_RATIO, RETIRE_NATS = 4, 100.0
_FIRST_CHUNK, _CHUNK_VALUES = 1024, 2**18


@dataclass(frozen=True, eq=False)
class Track:
    """What a learner believed as it went. Row k rests on the first `seen[k]` samples."""

    seen: NDArray[np.int64]
    density: Array  # (rows, grid), with mean one over the grid
    memory: Array  # (rows,) the memory in use, in samples


def follow_best_memory(
    model: DensityModel, start: State, bins: NDArray[np.int32], memories: Array, every: int
) -> Track:
    """Feed `bins` to one copy of `start` per memory, noting the leader every `every` samples."""
    rows, grid = -(-bins.size // every), start.phi.size
    # The last block is scored after the last row is noted, so its padding has no effect.
    blocks = np.pad(bins, (0, rows * every - bins.size)).reshape(rows, every)
    states = [State(*(part.copy() for part in start)) for _ in memories]
    clocks = np.zeros((memories.size, 2), dtype=np.int64)
    totals, alive = np.zeros(memories.size), np.arange(memories.size)
    phi, chosen = np.empty((rows, grid)), np.empty(rows)
    first = 0
    while first < rows:
        count = min(max(_FIRST_CHUNK // every, first // 2), _CHUNK_VALUES // grid)
        chunk = slice(first, first + max(count, 1))
        fed = [feed_samples(model, states[m], clocks[m], blocks[chunk], memories[m]) for m in alive]
        phis, losses = (np.array(part) for part in zip(*fed, strict=True))
        after = totals[alive, None] + losses.cumsum(axis=1)
        leaders = np.column_stack([totals[alive], after[:, :-1]]).argmin(axis=0)
        phi[chunk], chosen[chunk] = phis[leaders, np.arange(leaders.size)], memories[alive[leaders]]
        totals[alive] = after[:, -1]
        leader = alive[totals[alive].argmin()]
        short = memories[alive] * RETIRE_RATIO < memories[leader]
        alive = alive[~(short & (totals[alive] > totals[leader] + RETIRE_NATS))]
        first = chunk.stop
    return Track(every * np.arange(rows, dtype=np.int64), np.exp(-phi), chosen)
