"""A group's evidence, beside that of its subjects."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fdtlearn.fit.evidence import Evidence
from fdtlearn.fit.usable import Valid


class Group(NamedTuple):
    evidence: Evidence
    members: Sequence[Evidence]

    @property
    def name(self) -> str:
        return self.evidence.labels.group


def group_of(pooled: Evidence, members: Sequence[Evidence]) -> Group:
    """`pooled` is what the members give together, or a lone member's own."""
    labels = replace(members[0].labels, subject="", animal="")
    task = Counter(each.task for each in members).most_common(1)[0][0]
    curves = pooled.curves if len(members) > 1 else {}
    return Group(replace(pooled, labels=labels, task=task, curves=curves), members)


def names_of(subjects: Sequence[Evidence]) -> tuple[str, ...]:
    return tuple(each.labels.subject for each in subjects)


def are_enough(sound: Sequence[Evidence], subjects: Sequence[Evidence]) -> bool:
    """An interval needs two, and they must be half of those who track."""
    return len(sound) >= max(2, sum(each.reaches(Valid.TRACKING) for each in subjects) / 2)


def noting_readouts(groups: Sequence[Group]) -> list[Group]:
    """A contrast between groups with different terms compares the terms too."""
    usual = {}
    for group in groups:
        sources = [group.evidence] if group.evidence.model == "mean-response" else group.members
        if fits := [each.fitted for each in sources if each.reaches(Valid.RATE)]:
            terms = Counter(term for fitted in fits for term in fitted.readout)
            usual[group.name] = tuple(sorted(t for t, n in terms.items() if 2 * n > len(fits)))
    if len(set(usual.values())) < 2:
        return list(groups)
    return [Group(replace(g.evidence, odd_terms=usual.get(g.name)), g.members) for g in groups]
