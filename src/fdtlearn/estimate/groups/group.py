"""What the estimator says of a group."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from fdtlearn.estimate.groups.mean_response import Resampled
from fdtlearn.estimate.subjects.estimate import Estimate


@dataclass(frozen=True, eq=False)
class Group:
    """`members` are all its subjects, and `pooled` those that its estimate speaks for.

    `spread` is the sd of 1/ν between subjects. `resampled` comes with a mean response.
    """

    estimate: Estimate
    members: Sequence[Estimate]
    pooled: Sequence[Estimate]
    pooling: str
    spread: float = math.nan
    resampled: dict[str, Resampled] = field(default_factory=dict)
