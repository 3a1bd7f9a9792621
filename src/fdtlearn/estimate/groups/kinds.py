"""One kind of stimulus for each condition of a group, however chance made each subject's look."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from fdtlearn.estimate.groups.pooling import Loader
from fdtlearn.estimate.subjects.estimate import Estimate
from fdtlearn.estimate.subjects.estimating import estimate_subject
from fdtlearn.settings import Settings
from fdtlearn.traces import Kind

_RANDOM_KINDS = ("diffusing", "steps", "smooth")


def refit_dissenters(
    estimates: Sequence[Estimate], load: Loader, settings: Settings
) -> list[Estimate]:
    """New estimates of the subjects in which a condition read unlike that of most others."""
    votes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    read = [
        (each.labels, condition.name, condition.stimulus.kind)
        for each in estimates
        if not (each.steps and each.steps.is_declared)
        for condition in each.conditions
        if condition.stimulus and condition.stimulus.kind in _RANDOM_KINDS
    ]
    for labels, name, kind in read:
        votes[labels.input_group, name][kind] += 1
    usual = {key: max(sorted(count), key=count.__getitem__) for key, count in votes.items()}
    dissenters = {
        (labels.subject, labels.input_group): labels
        for labels, name, kind in read
        if kind != usual[labels.input_group, name]
    }
    refitted = []
    for subject in load(list(dissenters.values())) if dissenters else ():
        conditions = tuple(
            replace(
                each, kind=each.kind or cast(Kind | None, usual.get((subject.group, each.name)))
            )
            for each in subject.conditions
        )
        refitted += estimate_subject(replace(subject, conditions=conditions), settings)
    return refitted
