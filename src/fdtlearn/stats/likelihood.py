"""A log likelihood over one parameter, traced finely where it is high."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fdtlearn.traces import Array

_DEPTH = 12  # Likelihoods this far below the peak, in nats, carry no weight.


@dataclass(frozen=True)
class Curve:
    """Straight between `nodes`, which rise, and level beyond them."""

    nodes: list[float]
    logs: list[float]

    @classmethod
    def through(cls, nodes: Array, logs: Array) -> "Curve":
        return cls(nodes.tolist(), (logs - logs.max()).tolist())

    @property
    def peak(self) -> float:
        return self.nodes[int(np.argmax(self.logs))]


def trace(
    logs_at: Callable[[Array], Array], ends: tuple[float, float], count: int
) -> tuple[Array, Array]:
    """Nodes, and the log likelihood of each variant of a model (variants × nodes)."""
    nodes = np.linspace(*ends, count)
    logs = logs_at(nodes)
    for _ in range(4):
        best = logs.max(axis=0)
        high = np.flatnonzero(best > best.max() - _DEPTH)
        if len(high) >= count * 0.7:
            break
        ends = nodes[max(high[0] - 1, 0)], nodes[min(high[-1] + 1, len(nodes) - 1)]
        added = np.linspace(*ends, count + 2)[1:-1]
        nodes, first = np.unique(np.append(nodes, added), return_index=True)
        logs = np.hstack([logs, logs_at(added)])[:, first]
    return nodes, logs


def log_sum(logs: Array, axis: int = -1) -> Array:
    """SciPy's logsumexp, for finite arrays so small that its checks would take most of the time."""
    most = logs.max(axis=axis, keepdims=True)
    return np.log(np.exp(logs - most).sum(axis=axis)) + most.squeeze(axis)


def log_mean(nodes: Array, logs: Array) -> Array:
    """The log of the mean likelihood over the nodes' range."""
    widths = np.gradient(nodes)
    return log_sum(logs + np.log(widths / widths.sum()))


def weigh_variants(traced: Sequence[tuple[Array, Array]], own_way: float) -> list[Array]:
    """Each condition's table, with each variant weighed by how it fares in the other conditions.

    `own_way` is the chance that a condition has a variant of its own.
    """
    evidence = np.array([log_mean(nodes, logs) for nodes, logs in traced])
    weighed = []
    for own, (_, logs) in zip(evidence, traced, strict=True):
        others = evidence.sum(axis=0) - own
        weights = others - log_sum(others)
        if own_way:
            weights = np.log((1 - own_way) * np.exp(weights) + own_way / len(own))
        weighed.append(logs + weights[:, None])
    return weighed
