"""Which learner a group follows, from each subject's evidence, in steps or in traces alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.special import logsumexp

from fdtlearn.fit.evidence import BestLearner
from fdtlearn.stats.shares import Best, Shares, best_of, shares_of
from fdtlearn.traces import Array, generator_for

_TIED = 0.2  # Of the probability of a subject's likeliest learner


@dataclass(frozen=True, eq=False)
class Ranking:
    """`log_evidence` has a row for each learner. Only `counted` subjects speak for the group.

    A learner that is `counted_as` another hands it its evidence, and has no share of its own.
    """

    group: str
    names: Sequence[str]
    log_evidence: Array
    counted: np.ndarray
    seed: int
    counted_as: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def _logs(self) -> Array:
        logs = self.log_evidence.copy()
        for simpler in set(self.counted_as.values()):
            rows = [n for n, e in enumerate(self.names) if self.counted_as.get(e, e) == simpler]
            logs[rows] = -np.inf
            logs[self.names.index(simpler)] = logsumexp(self.log_evidence[rows], 0, 1 / len(rows))
        return logs

    @cached_property
    def shares(self) -> Shares:
        rng = generator_for(self.seed, "shares", self.group)
        return shares_of(self._logs, self.counted, rng)

    @cached_property
    def best(self) -> Best | None:
        """None where most subjects follow no learner."""
        is_most = 2 * self.counted.sum() >= len(self.counted)
        return best_of(self._logs[:, self.counted], self.shares.mean) if is_most else None

    def best_for(self, subject: int) -> tuple[str, ...]:
        chances = self.shares.probabilities[:, subject]
        near = (n for n in np.argsort(-chances) if chances[n] >= _TIED * chances.max())
        return tuple(self.names[n] for n in near)

    def share_of(self, learner: int) -> tuple[float, float, float]:
        shares = self.shares
        return shares.mean[learner], shares.low[learner], shares.high[learner]

    def of_subject(self, subject: int) -> BestLearner:
        names = self.best_for(subject)
        return BestLearner(tuple(self.names), names, "tie" if len(names) > 1 else "one")

    def of_group(self) -> BestLearner:
        if not self.best:
            return BestLearner(tuple(self.names), kind="guessing")
        best = self.best.learners
        shares = tuple(map(self.share_of, best)) if len(self.counted) > 1 else ()
        names = tuple(self.names[n] for n in best)
        return BestLearner(
            tuple(self.names),
            names,
            self.best.kind,
            shares,
            counted=int(self.counted.sum()),
            has_richer_forms=names[0] in self.counted_as.values(),
        )
