"""One kind of lean for a group, since each subject's own choice would scatter the gains."""

from collections.abc import Sequence
from dataclasses import replace

from fdtlearn.fit.evidence import Estimate
from fdtlearn.fit.steps.evidence import LeanKind, StepEvidence
from fdtlearn.stats.likelihood import Curve

_DECISIVE = 10.0  # χ²: a subject whose own kind fits this much better keeps it.


def with_common_lean(subjects: Sequence[Estimate]) -> list[Estimate]:
    """The subjects with their likelihoods moved to the kind that suits them best together."""
    costs = [_costs(each.steps) for each in subjects if each.steps and each.steps.leans]
    if not costs:
        return list(subjects)
    common = min(costs[0], key=lambda kind: sum(min(each[kind], _DECISIVE) for each in costs))
    return [
        replace(each, steps=_with_lean(each.steps, common))
        if each.steps and each.steps.leans
        else each
        for each in subjects
    ]


def _costs(evidence: StepEvidence) -> dict[LeanKind, float]:
    least = min(each.cost for each in evidence.leans.values())
    return {kind: each.cost - least for kind, each in evidence.leans.items()}


def _with_lean(evidence: StepEvidence, common: LeanKind) -> StepEvidence:
    costs = _costs(evidence)
    best = min(costs, key=costs.__getitem__)
    kind = common if costs[common] < _DECISIVE else best
    old, new = evidence.leans[best], evidence.leans[kind]

    def moved(curve: Curve, index: int) -> Curve:
        shift, share = new.values[index] - old.values[index], new.information_share[index]
        return Curve([node + shift for node in curve.nodes], [share * log for log in curve.logs])

    conditions = [
        replace(
            each,
            curve=moved(each.curve, index),
            halves=replace(
                each.halves, own=[[a / new.kept, b, c / new.kept**2] for a, b, c in each.halves.own]
            ),
        )
        for index, each in enumerate(evidence.conditions)
    ]
    order = moved(evidence.order, -1) if evidence.order else None
    follows = new.kept if kind == "inertia" else 1.0
    return replace(evidence, conditions=conditions, order=order, leans={}, follows=follows)
