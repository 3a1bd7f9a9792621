"""A subject's traces, sorted by their kind of stimulus, and whether each part can be fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fdtlearn.fit.conditions import unfitted_condition
from fdtlearn.fit.design.settling import why_a_trace
from fdtlearn.fit.drive.measuring import ROUGH_KINDS, Drive, measure_drives
from fdtlearn.fit.evidence import MOST_CONDITIONS, Evidence, Obstacle, Reading
from fdtlearn.fit.trace.artefacts import mask_artefacts
from fdtlearn.traces import Condition, Subject

FEWEST_SAMPLES = 16


@dataclass(frozen=True, eq=False)
class KindPart:
    """A subject's conditions of one kind, which are analysed as a group of their own."""

    group: str
    conditions: list[Condition]
    drives: list[Drive]
    reading: Reading
    left_out: list[Condition]

    def unfitted(self, subject: Evidence) -> Evidence:
        usable = map(unfitted_condition, self.conditions, self.drives)
        return replace(
            subject,
            labels=replace(subject.labels, group=self.group),
            reading=self.reading,
            conditions=(*usable, *map(unfitted_condition, self.left_out)),
        )


def split_by_kind(subject: Subject) -> list[KindPart]:
    conditions = list(map(mask_artefacts, subject.conditions))
    faults = {each.name: fault for each in conditions if (fault := _fault(each))}
    usable = [each for each in conditions if each.name not in faults]
    left_out = [each for each in conditions if each.name in faults]
    drives = measure_drives(usable)
    kinds = sorted({drive.kind for drive in drives})
    if kinds == sorted(ROUGH_KINDS) and all(each.step == 1 for each in usable):
        # Answer by answer, a target that jumps often is a random walk.
        usable = [replace(each, kind="diffusing") for each in usable]
        drives, kinds = measure_drives(usable), ["diffusing"]
    reading = Reading(
        dict(subject.cautions), faults, tuple(kinds), why_a_trace=why_a_trace(subject)
    )
    parts = []
    for place, kind in enumerate(kinds or [None]):
        own = [each for each, drive in zip(usable, drives, strict=True) if drive.kind == kind]
        parts.append(
            KindPart(
                f"{subject.group} ({kind})" if len(kinds) > 1 else subject.group,
                own,
                [drive for drive in drives if drive.kind == kind],
                replace(reading, obstacle=_obstacle(subject, own)),
                [] if place else left_out,
            )
        )
    return parts


def _obstacle(subject: Subject, conditions: Sequence[Condition]) -> Obstacle:
    if subject.task == "unclear":
        return "unclear-type"
    if not conditions:
        return "no-condition"
    if len(conditions) > MOST_CONDITIONS:
        return "too-many"
    return "flat" if all(map(_is_flat, conditions)) else ""


def _fault(condition: Condition) -> str:
    recorded = [int(np.isfinite(trial.response).sum()) for trial in condition.trials]
    if max(recorded, default=0) < FEWEST_SAMPLES / 2 or sum(recorded) < FEWEST_SAMPLES:
        return "it has too few samples of the response"
    if not any(np.ptp(trial.stimulus) for trial in condition.trials if len(trial.stimulus)):
        return "its stimulus never changes within a trial"
    return ""


def _is_flat(condition: Condition) -> bool:
    responses = np.concatenate([trial.response for trial in condition.trials])
    return bool(np.nanmin(responses) == np.nanmax(responses))
