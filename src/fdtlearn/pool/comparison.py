"""Subjects × learners, for either task: each one's evidence, parameters and own ν."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from fdtlearn.fit.evidence import Labels, OwnExponent
from fdtlearn.pool.ranking import Ranking
from fdtlearn.stats.measured import UNKNOWN, Measured
from fdtlearn.traces import Array


@dataclass(frozen=True, eq=False)
class FittedParameter:
    """On the scale where errors are Gaussian, from which `scale` leads to the user's units.

    `subjects` may be shrunken towards the group, and `own` are not.
    """

    name: str
    scale: Callable[[Array], Array]
    group: Measured
    subjects: Mapping[Labels, Measured]
    own: Mapping[Labels, Measured]

    def ends(self, measured: Iterable[Measured]) -> list[list[float]]:
        """Each value and its interval, in the user's units, unless the data leave it open."""
        known = (e if self.scale is not np.exp or e.is_determined else UNKNOWN for e in measured)
        values, margins = np.reshape([(each.value, each.margin) for each in known], (-1, 2)).T
        return self.scale(values[:, None] + np.outer(margins, [0, -1, 1])).tolist()


@dataclass(frozen=True, eq=False)
class Comparison:
    """The arrays have a row for each of the `ranking`'s learners, and a column for each subject.

    They are NaN where a subject's own fit gave no such number.
    """

    ranking: Ranking
    subjects: Sequence[Labels]
    log_evidence: Array
    log_likelihood: Array
    sources: Mapping[str, str]
    exponents: Mapping[str, OwnExponent]
    parameters: Mapping[str, Sequence[FittedParameter]] = field(default_factory=dict)
