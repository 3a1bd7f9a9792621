"""A group of traces' comparison of learners, from the evidence that each subject's fit left."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fdtlearn.fit.evidence import BestLearner, Evidence, Labels, OwnExponent
from fdtlearn.fit.trace.learners import TraceEvidence, rate_laws
from fdtlearn.fit.usable import Valid
from fdtlearn.models.learners import ADAPTING, LEARNERS
from fdtlearn.pool.comparison import Comparison, FittedParameter
from fdtlearn.pool.group import Group
from fdtlearn.pool.meta_analysis import combine_by_animal
from fdtlearn.pool.ranking import Ranking
from fdtlearn.stats.measured import Measured

_NOT_TRIED = -10.0  # Against the best: the fit had no room for it.
_ByName = dict[str, dict[Labels, Measured]]


def compare_traces(
    group: Group, asked: Sequence[str] | None, seed: int
) -> tuple[Group, Comparison | None]:
    """The group with its own and its subjects' best learners, and the comparison behind them."""
    tracking = [each for each in group.members if each.reaches(Valid.TRACKING)]
    own = {each.labels: each.learners for each in tracking if each.learners}
    tried = [name for name in LEARNERS if any(name in each.log_evidence for each in own.values())]
    wanted = {n if n in tried else LEARNERS[n].simpler for n in (tried if asked is None else asked)}
    if not (names := [name for name in tried if name in wanted]):
        return group, None
    logs = np.transpose([_logs(each.log_evidence, names) for each in own.values()])
    ranking = Ranking(group.name, names, logs, np.ones(len(own), bool), seed)
    best = {labels: _of_subject(ranking, n, own[labels]) for n, labels in enumerate(own)}
    members = [replace(each, best=best.get(each.labels, each.best)) for each in group.members]
    parameters = {name: _parameters(own, name) for name in names}
    means = {name: _means(parameters[name], name, ranking, list(own)) for name in names}
    together = members[0].best
    if len(members) > 1:
        is_most = 2 * len(own) >= len(tracking)
        together = _of_group(group.evidence, ranking, own, means) if is_most else BestLearner()
    comparison = Comparison(
        ranking,
        list(own),
        np.array([[each.log_evidence.get(n, np.nan) for each in own.values()] for n in names]),
        np.full(logs.shape, np.nan),
        {name: LEARNERS[name].source for name in names},
        {name: OwnExponent(LEARNERS[name].trace_inverse_nu(means[name])) for name in names},
        {name: _reported(parameters[name], means[name]) for name in names},
    )
    return Group(replace(group.evidence, best=together), members), comparison


def _logs(logs: Mapping[str, float], names: Sequence[str]) -> list[float]:
    """A learner that adapts has the best law of the rate, but only of those that are compared."""
    laws = [_log(logs, name) for name in names if name not in ADAPTING]
    best = max(log for name, log in logs.items() if name not in ADAPTING)
    lost = best - max(laws, default=best)
    return [_log(logs, name) - lost * (name in ADAPTING) for name in names]


def _log(logs: Mapping[str, float], name: str) -> float:
    return logs.get(name, logs.get(LEARNERS[name].simpler, max(logs.values()) + _NOT_TRIED))


def _must_adapt(ranking: Ranking) -> bool:
    """Whether only learners that adapt were asked for, so that one of them has to win."""
    return set(ranking.names) <= ADAPTING.keys()


def _of_subject(ranking: Ranking, place: int, own: TraceEvidence) -> BestLearner:
    compared = tuple(name for name in ranking.names if name in own.log_evidence)
    if _must_adapt(ranking) and own.best not in ADAPTING:
        return BestLearner(compared, kind="none-adapts")
    if not (names := tuple(name for name in ranking.best_for(place) if name in compared)):
        compared, names = tuple(own.log_evidence), (own.best,)
    parameters = own.parameters.get(names[0], {})
    return BestLearner(compared, names, "tie" if len(names) > 1 else "one", parameters=parameters)


def _of_group(
    pooled: Evidence,
    ranking: Ranking,
    own: Mapping[Labels, TraceEvidence],
    means: Mapping[str, dict[str, Measured]],
) -> BestLearner:
    if _must_adapt(ranking) and 2 * sum(each.best in ADAPTING for each in own.values()) < len(own):
        return BestLearner(tuple(ranking.names), kind="none-adapts")
    best = ranking.of_group()
    if best.kind == "mixture":
        return best
    best = replace(best, parameters=means[best.names[0]])
    if not pooled.fitted.order.is_known or best.names[0] in ADAPTING:
        return best
    logs = rate_laws(pooled.fitted.order, pooled.fitted.beta).log_evidence
    names = [name for name in logs if name in ranking.names]
    together = Ranking("", names, np.c_[[logs[n] for n in names]], np.ones(1, bool), ranking.seed)
    return best if (its := together.best_for(0)) == best.names else replace(best, by_pooled_law=its)


def _parameters(own: Mapping[Labels, TraceEvidence], learner: str) -> _ByName:
    """Each of a learner's parameters, in the subjects where it was measured."""
    found: _ByName = {}
    for labels, evidence in own.items():
        for name, measured in evidence.parameters.get(learner, {}).items():
            if measured.is_known:
                found.setdefault(name, {})[labels] = measured
    return found


def _means(
    parameters: _ByName, learner: str, ranking: Ranking, subjects: Sequence[Labels]
) -> dict[str, Measured]:
    """Over the subjects who follow the learner or, where none does, over all."""
    its = {labels for n, labels in enumerate(subjects) if learner in ranking.best_for(n)}
    return {
        name: combine_by_animal(
            {s: own[s].normal for s in [s for s in own if s in its] or own}
        ).mean
        for name, own in parameters.items()
    }


def _reported(parameters: _ByName, means: Mapping[str, Measured]) -> list[FittedParameter]:
    return [
        FittedParameter(
            name.removeprefix("log_"),
            np.exp if name.startswith("log_") else np.asarray,
            means[name],
            own,
            own,
        )
        for name, own in parameters.items()
    ]
