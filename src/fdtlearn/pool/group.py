"""What the estimator says of a group."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from fdtlearn.fit.evidence import Estimate
from fdtlearn.stats.measured import Measured


@dataclass(frozen=True, eq=False)
class WithInfluences:
    """A quantity of a whole group, and what each unit adds to its error."""

    measured: Measured
    influences: dict[str, float]

    def change_to(self, other: "WithInfluences") -> Measured:
        """Paired, as far as the two share units."""
        start, end = self.measured, other.measured
        change = replace(end.widened_by(start), value=end.value - start.value)
        shared = sum(its * other.influences.get(unit, 0) for unit, its in self.influences.items())
        if not shared:
            return change
        error = math.sqrt(max(change.error**2 - 2 * shared, 0))
        return replace(change, error=error, freedom=min(start.freedom, end.freedom))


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
    shared: dict[str, WithInfluences] = field(default_factory=dict)
    rates: dict[str, WithInfluences] = field(default_factory=dict)
    met: dict[str, set[str]] = field(default_factory=dict)
