"""A log likelihood over one parameter."""

from dataclasses import dataclass

import numpy as np

from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array


@dataclass(frozen=True)
class Curve:
    """Straight between `nodes`, which rise, and level beyond them."""

    nodes: list[float]
    logs: list[float]

    @classmethod
    def through(cls, nodes: Array, logs: Array) -> "Curve":
        return cls(nodes.tolist(), (logs - logs.max()).tolist())

    @classmethod
    def gaussian(cls, measured: Measured) -> "Curve":
        scores = np.linspace(-8, 8, 17)
        return cls.through(measured.value + measured.error * scores, -(scores**2) / 2)

    def moved(self, by: float) -> "Curve":
        return Curve([node + by for node in self.nodes], self.logs)

    @property
    def peak(self) -> float:
        return self.nodes[int(np.argmax(self.logs))]
