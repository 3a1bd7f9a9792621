"""Subjects × learners, for either task: each one's evidence, parameters and own ν."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from fdtlearn.fit.evidence import Labels, OwnExponent
from fdtlearn.pool.ranking import Ranking
from fdtlearn.stats.measured import Measured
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

    def ends(self, measured: Measured) -> list[float]:
        """The value and its interval, in the user's units, unless the data leave it open."""
        if self.scale is np.exp and not measured.is_determined:
            return [np.nan] * 3
        return self.scale(measured.value + measured.margin * np.array([0, -1, 1])).tolist()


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
