"""Which learner a group follows, from each subject's evidence, in steps or in traces alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fdtlearn.stats.shares import Best, Shares, best_of, shares_of
from fdtlearn.traces import Array, generator_for

_TIED = 0.2  # Of the probability of a subject's likeliest learner


@dataclass(frozen=True, eq=False)
class Ranking:
    """`log_evidence` has a row for each learner. Only `counted` subjects speak for the group."""

    group: str
    names: Sequence[str]
    log_evidence: Array
    counted: np.ndarray
    seed: int

    @cached_property
    def shares(self) -> Shares:
        rng = generator_for(self.seed, "shares", self.group)
        return shares_of(self.log_evidence, self.counted, rng)

    @cached_property
    def best(self) -> Best | None:
        """None where most subjects follow no learner."""
        is_most = 2 * self.counted.sum() >= len(self.counted)
        return best_of(self.log_evidence[:, self.counted], self.shares.mean) if is_most else None

    def best_for(self, subject: int) -> tuple[str, ...]:
        chances = self.shares.probabilities[:, subject]
        near = (n for n in np.argsort(-chances) if chances[n] >= _TIED * chances.max())
        return tuple(self.names[n] for n in near)
