"""What the estimator says of a group."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from fdtlearn.fit.evidence import Estimate
from fdtlearn.stats.measured import Measured


@dataclass(frozen=True, eq=False)
class Group:
    """`members` are all its subjects, and `pooled` those that its estimate speaks for.

    `spread` is the sd of 1/ν between subjects. A group that is fitted as one has `shared`
    quantities, and may have the log rate of each condition in `rates`, and who `met` it.
    """

    estimate: Estimate
    members: Sequence[Estimate]
    pooled: Sequence[Estimate]
    pooling: str
    spread: float = math.nan
    shared: dict[str, Measured] = field(default_factory=dict)
    rates: dict[str, Measured] = field(default_factory=dict)
    met: dict[str, set[str]] = field(default_factory=dict)
