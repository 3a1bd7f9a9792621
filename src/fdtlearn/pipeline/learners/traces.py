"""A group of traces' comparison of learners, from the evidence that each subject's fit left."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fdtlearn.fit.evidence import Estimate, Labels
from fdtlearn.fit.trace.learners import TraceEvidence, rate_laws
from fdtlearn.models.learners import ADAPTING, LEARNERS
from fdtlearn.pipeline.learners import words
from fdtlearn.pipeline.learners.choosing import OF_TRACES, Wanted
from fdtlearn.pool.group import Group
from fdtlearn.pool.meta_analysis import combine_by_animal
from fdtlearn.pool.ranking import Ranking
from fdtlearn.stats.measured import Measured
from fdtlearn.verdict.table import Stands

_NOT_TRIED = -10.0  # Against the best: the fit had no room for it.
_NONE_ADAPTS = "Every learner that was asked for adapts, and the response is not seen to."


@dataclass(frozen=True, eq=False)
class TraceLearners:
    """`members` are the subjects who track, whether or not any learner describes them."""

    name: str
    members: Sequence[Estimate]
    wanted: Wanted
    seed: int

    @cached_property
    def evidence(self) -> dict[Labels, TraceEvidence]:
        return {each.labels: each.learners for each in self.members if each.learners}

    @cached_property
    def ranking(self) -> Ranking | None:
        """Of those with evidence, in their order."""
        tried = {name for each in self.evidence.values() for name in each.log_evidence}
        asked = OF_TRACES if self.wanted.names is None else self.wanted.names
        asked = [name if name in tried else LEARNERS[name].simpler or name for name in asked]
        if not (names := [name for name in OF_TRACES if name in asked and name in tried]):
            return None
        logs = np.transpose([_logs(each.log_evidence, names) for each in self.evidence.values()])
        return Ranking(self.name, names, logs, np.ones(len(self.evidence), bool), self.seed)

    @property
    def _is_forced(self) -> bool:
        """Whether only learners that adapt were asked for, so that one of them must win."""
        return bool(self.ranking and set(self.ranking.names) <= ADAPTING.keys())

    def subjects(self, learner: str) -> dict[str, dict[Labels, Measured]]:
        """Each of a learner's parameters, in the subjects where it was measured."""
        found: dict[str, dict[Labels, Measured]] = {}
        for labels, evidence in self.evidence.items():
            for name, measured in evidence.parameters.get(learner, {}).items():
                if measured.is_known:
                    found.setdefault(name, {})[labels] = measured
        return found

    def means(self, learner: str) -> dict[str, Measured]:
        """Over the subjects who follow the learner or, where none does, over all."""
        ranking, means = self.ranking, {}
        its = {s for n, s in enumerate(self.evidence) if ranking and learner in ranking.best_for(n)}
        for name, own in self.subjects(learner).items():
            chosen = [labels for labels in own if labels in its] or own
            means[name] = combine_by_animal({s: own[s].normal for s in chosen}).mean
        return means

    def applied_to(self, group: Group) -> Group:
        if not (ranking := self.ranking):
            return group
        changed = {each.labels: each for each in group.members}
        for n, (labels, evidence) in enumerate(self.evidence.items()):
            best = tuple(name for name in ranking.best_for(n) if name in evidence.log_evidence)
            best = best or (evidence.best,)
            finding = f"{words.of_subject(best)} {_adaptation(best, evidence.parameters)}".strip()
            if self._is_forced and evidence.best not in ADAPTING:
                best, finding = (), _NONE_ADAPTS
            changed[labels] = replace(changed[labels], best_learners=best, learner_finding=finding)
        members, estimate = list(changed.values()), replace(group.estimate, learners=None)
        if len(members) == 1:
            best, finding = members[0].best_learners, members[0].learner_finding
        else:
            best, finding = self._of_group(ranking, estimate)
        estimate = replace(estimate, best_learners=best, learner_finding=finding)
        pooled = [changed[each.labels] for each in group.pooled]
        return replace(group, estimate=estimate, members=members, pooled=pooled)

    def _of_group(self, ranking: Ranking, pooled: Estimate) -> tuple[tuple[str, ...], str]:
        if 2 * len(self.evidence) < len(self.members) or not ranking.best:
            return (), ""
        adapts = [each.best in ADAPTING for each in self.evidence.values()]
        if self._is_forced and 2 * sum(adapts) < len(adapts):
            return (), _NONE_ADAPTS
        best = tuple(ranking.names[index] for index in ranking.best.learners)
        order, beta = pooled.sound("order"), pooled.sound("beta")
        if ranking.best.kind != "mixture" and order.is_known and best[0] not in ADAPTING:
            # Weak cells each read an m that is too low, and their summed likelihoods do not.
            logs = rate_laws(order, beta).log_evidence
            names = [name for name in logs if name in ranking.names]
            together = Ranking(
                "", names, np.c_[[logs[n] for n in names]], np.ones(1, bool), self.seed
            )
            if (own := together.best_for(0)) != best:
                return own, words.of_subject(own)
        means = {name: self.means(name) for name in best if ranking.best.kind != "mixture"}
        return best, f"{words.of_group(ranking)} {_adaptation(best, means)}".strip()


def _logs(logs: Mapping[str, float], names: Sequence[str]) -> list[float]:
    """A learner that adapts has the best law of the rate, but only of those that are compared."""
    laws = [_log(logs, name) for name in names if name not in ADAPTING]
    best = max(log for name, log in logs.items() if name not in ADAPTING)
    lost = best - max(laws, default=best)
    return [_log(logs, name) - lost * (name in ADAPTING) for name in names]


def _log(logs: Mapping[str, float], name: str) -> float:
    return logs.get(name, logs.get(LEARNERS[name].simpler, max(logs.values()) + _NOT_TRIED))


def _adaptation(best: Sequence[str], parameters: Mapping[str, Mapping[str, Measured]]) -> str:
    """What the best learner says of how much, and how."""
    own = parameters.get(best[0], {}) if set(best) <= ADAPTING.keys() else {}
    return LEARNERS[best[0]].in_words(own)


def trace_learners(group: Group, wanted: Wanted, seed: int) -> TraceLearners:
    tracking = [each for each in group.members if each.judgement.stands > Stands.NOTHING]
    return TraceLearners(group.estimate.labels.group, tracking, wanted, seed)
