"""Estimate ν for one subject: the estimator's way in."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fdtlearn.estimate.drive.measuring import Drive, measure_drives
from fdtlearn.estimate.exponent.findings import Findings, fit_conditions
from fdtlearn.estimate.measured import Measured
from fdtlearn.estimate.subjects.artefacts import mask_artefacts
from fdtlearn.estimate.subjects.curves import Columns, error_histogram, excerpts
from fdtlearn.estimate.subjects.rows import Row, condition_row, fit_row, fitted_condition_rows
from fdtlearn.estimate.verdict.checks import Check, caution
from fdtlearn.estimate.verdict.judgement import Judgement, judge
from fdtlearn.settings import Settings
from fdtlearn.traces import Condition, Subject

MOST_CONDITIONS = 100
FEWEST_SAMPLES = 16
UNUSABLE = "no-usable-data"


def _column(name: str, missing: Any = math.nan) -> Any:
    return property(lambda estimate: estimate.row.get(name, missing))


@dataclass(frozen=True, eq=False)
class Estimate:
    """One subject's rows of the result tables. Only `row` carries the subject's labels."""

    row: Row
    conditions: list[Row]
    checks: list[Row]
    trajectories: list[Columns] = field(default_factory=list)
    errors: Columns = field(default_factory=dict)

    nu, nu_low, nu_high = _column("nu"), _column("nu_low"), _column("nu_high")
    m, beta, delay = _column("m"), _column("beta"), _column("delay")
    verdict, reason = _column("verdict"), _column("reason")


@dataclass(frozen=True, eq=False)
class KindPart:
    """A subject's conditions of one kind, which are analysed as a group of their own."""

    group: str
    conditions: list[Condition]
    drives: list[Drive]
    cautions: list[Check]
    left_out: list[Condition]


def estimate_subject(subject: Subject, settings: Settings) -> list[Estimate]:
    """One estimate per kind of stimulus. A subject that cannot be analysed is `undetermined`."""
    try:
        with np.errstate(all="ignore"):
            estimates = [(part.group, _estimate(part, settings)) for part in split_by_kind(subject)]
    except Exception as error:  # One subject's numerical accident must not stop a study.
        logging.getLogger(__name__).exception("The fit of %r failed", subject.name)
        finding = f"The fit failed ({type(error).__name__}: {error})."
        remedy = "Look at this subject's traces with `fdtlearn check`; the log has the details."
        whole = KindPart(subject.group, [], [], [], list(subject.conditions))
        estimates = [(subject.group, _declined(whole, Check("fit-failed", True, finding, remedy)))]
    for group, estimate in estimates:
        estimate.row.update(subject=subject.name, group=group, animal=subject.animal or "")
    return [estimate for _, estimate in estimates]


def split_by_kind(subject: Subject) -> list[KindPart]:
    cautions = [caution(code, message) for code, message in subject.cautions.items()]
    usable: list[Condition] = []
    left_out: list[Condition] = []
    for condition in map(mask_artefacts, subject.conditions):
        fault = _fault(condition)
        (left_out if fault else usable).append(condition)
        if fault:
            finding = f"Condition {condition.name} is left out, because {fault}."
            cautions.append(caution("condition-left-out", finding))
    drives = measure_drives(usable)
    kinds = sorted({drive.kind for drive in drives})
    if len(kinds) < 2:
        return [KindPart(subject.group, usable, drives, cautions, left_out)]
    finding = (
        f"The stimuli are of several kinds ({', '.join(kinds)}), whose laws differ, so each kind "
        "is a group of its own. If they are meant to be one kind, set `kind` in study.yaml."
    )
    return [
        KindPart(
            f"{subject.group} ({kind})",
            [each for each, drive in zip(usable, drives, strict=True) if drive.kind == kind],
            [drive for drive in drives if drive.kind == kind],
            [*cautions, caution("split-by-kind", finding)],
            left_out if kind == kinds[0] else [],
        )
        for kind in kinds
    ]


def describe(found: Findings, part: KindPart, more_checks: Sequence[Check] = ()) -> Estimate:
    judgement = judge(found, [*more_checks, *part.cautions])
    is_tracking = judgement.reason != "not-tracking"
    row, conditions = judgement.row() | {"r2": found.explained.share}, _condition_rows(part)
    if is_tracking:
        row |= fit_row(found)
        for condition, fitted in zip(conditions, fitted_condition_rows(found), strict=False):
            condition |= fitted
    histogram = error_histogram(found) if is_tracking else {}
    return Estimate(
        row, conditions, judgement.check_rows(), excerpts(found, is_tracking), histogram
    )


def _estimate(part: KindPart, settings: Settings) -> Estimate:
    if not part.conditions:
        causes = "; ".join(dict.fromkeys(map(_fault, part.left_out))) or "there is none"
        remedy = "Check which columns or signals were read, with `fdtlearn check`."
        return _declined(part, Check(UNUSABLE, True, f"No condition is usable: {causes}.", remedy))
    if len(part.conditions) > MOST_CONDITIONS:
        finding = (
            f"There are {len(part.conditions)} conditions, and the limit is {MOST_CONDITIONS}."
        )
        remedy = "Give trials with the same kind, size and time scale of motion one `condition`."
        return _declined(part, Check("too-many-conditions", True, finding, remedy))
    if all(map(_is_flat, part.conditions)):
        remedy = "Check that `response` is the right signal."
        return _declined(part, Check("not-tracking", True, "The response never changes.", remedy))
    return describe(fit_conditions(part.conditions, part.drives, settings.max_delay), part)


def _declined(part: KindPart, check: Check) -> Estimate:
    judgement = Judgement(Measured(), [check, *part.cautions])
    return Estimate(judgement.row(), _condition_rows(part), judgement.check_rows())


def _condition_rows(part: KindPart) -> list[Row]:
    rows = list(map(condition_row, part.conditions, part.drives))
    return rows + [condition_row(condition, None) for condition in part.left_out]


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
