"""A subject's traces, sorted by their kind of stimulus, and whether each part can be fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fdtlearn.fit.conditions import unfitted_condition
from fdtlearn.fit.design.settling import why_a_trace
from fdtlearn.fit.drive.measuring import ROUGH_KINDS, Drive, measure_drives
from fdtlearn.fit.evidence import MOST_CONDITIONS, Evidence, Obstacle, Reading
from fdtlearn.traces import Array, Condition, Subject

FEWEST_SAMPLES = 16
_WIDTHS = 2.5  # Beyond the central 80%, in widths of it: 7.7 standard deviations of a Gaussian.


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
    conditions = list(map(_mask_artefacts, subject.conditions))
    faults = {each.name: fault for each in conditions if (fault := _fault(each))}
    usable = [each for each in conditions if each.name not in faults]
    left_out = [each for each in conditions if each.name in faults]
    drives = measure_drives(usable)
    if subject.misreading:  # Then its kinds are misread too.
        drives = [replace(drive, kind=drives[0].kind) for drive in drives]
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
                replace(reading, obstacle=_obstacle(subject, own), detail=subject.misreading),
                [] if place else left_out,
            )
        )
    return parts


def _mask_artefacts(condition: Condition) -> Condition:
    """Drop response samples far outside anything that the stimulus could explain."""
    responses = _thinned([trial.response for trial in condition.trials])
    responses = responses[np.isfinite(responses)]
    stimuli = _thinned([trial.shown for trial in condition.trials])
    if len(responses) < 20:
        return condition
    floor, low, quarter, high = np.quantile(responses, [0, 0.1, 0.25, 0.9])
    bulk = np.ptp(np.quantile(stimuli, [0.1, 0.9]))
    # Sparse events sit on a floor of equal values, and rare pulses earn rare responses.
    if floor == quarter or high == low or bulk == 0:
        return condition
    reach = (high - low) * max(_WIDTHS, 0.75 * np.ptp(stimuli) / bulk)
    trials, dropped = [], 0
    for trial in condition.trials:
        wild = (trial.response < low - reach) | (trial.response > high + reach)
        dropped += int(wild.sum())
        cleaned = np.where(wild, np.nan, trial.response) if wild.any() else trial.response
        trials.append(replace(trial, response=cleaned))
    if not dropped:
        return condition
    masked = {**condition.masked, "extreme outlier": dropped}
    return replace(condition, trials=tuple(trials), masked=masked)


def _thinned(traces: list[Array]) -> Array:
    """Enough samples for quantiles."""
    stride = 1 + sum(map(len, traces)) // 8000
    return np.concatenate([trace[::stride] for trace in traces])


def _obstacle(subject: Subject, conditions: Sequence[Condition]) -> Obstacle:
    if subject.task == "unclear":
        return "unclear-type"
    if subject.misreading:
        return "misread"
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
