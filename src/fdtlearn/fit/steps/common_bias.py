"""One kind of bias for a group, since each subject's own choice would scatter the gains."""

from collections.abc import Sequence
from dataclasses import replace

from fdtlearn.fit.evidence import Evidence
from fdtlearn.fit.steps.evidence import BiasKind, StepEvidence
from fdtlearn.stats.likelihood import Curve

_OWN_KIND_CHI_SQUARE = 10.0  # χ²: a subject whose own kind fits this much better keeps it.


def with_common_bias(subjects: Sequence[Evidence]) -> list[Evidence]:
    """The subjects with their likelihoods moved to the kind that suits them best together."""
    costs = [_costs(each.steps) for each in subjects if each.steps and each.steps.biases]
    if not costs:
        return list(subjects)
    common = min(
        costs[0], key=lambda kind: sum(min(each[kind], _OWN_KIND_CHI_SQUARE) for each in costs)
    )
    return [
        replace(each, steps=_with_bias(each.steps, common))
        if each.steps and each.steps.biases
        else each
        for each in subjects
    ]


def _costs(evidence: StepEvidence) -> dict[BiasKind, float]:
    least = min(each.cost for each in evidence.biases.values())
    return {kind: each.cost - least for kind, each in evidence.biases.items()}


def _with_bias(evidence: StepEvidence, common: BiasKind) -> StepEvidence:
    costs = _costs(evidence)
    best = min(costs, key=costs.__getitem__)
    kind = common if costs[common] < _OWN_KIND_CHI_SQUARE else best
    old, new = evidence.biases[best], evidence.biases[kind]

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
    return replace(
        evidence, conditions=conditions, order=order, biases={}, follows=follows, bias=kind
    )
