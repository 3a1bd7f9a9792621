"""Estimate ν for one subject: the estimator's way in."""

import logging
import math
from dataclasses import dataclass, replace

import numpy as np

from fdtlearn.fit.design.settling import settle, why_a_trace
from fdtlearn.fit.drive.measuring import ROUGH_KINDS, Drive, measure_drives
from fdtlearn.fit.evidence import ConditionEstimate, Estimate, Fitted, Labels
from fdtlearn.fit.steps.subject import gather_evidence
from fdtlearn.fit.trace.adapting import with_learners
from fdtlearn.fit.trace.artefacts import mask_artefacts
from fdtlearn.fit.trace.curves import cycles, error_histogram, excerpts, fast_response, spectra
from fdtlearn.fit.trace.findings import Findings, fit_conditions
from fdtlearn.fit.trace.profile import ROUGH, profile_of
from fdtlearn.fit.trace.summarising import fitted_conditions, fitted_of, r2_of, unfitted_condition
from fdtlearn.settings import Settings
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Condition, Subject
from fdtlearn.verdict import table
from fdtlearn.verdict.checks import too_many_conditions
from fdtlearn.verdict.judgement import Judgement
from fdtlearn.verdict.sequence import Tests
from fdtlearn.verdict.table import Check, Stands, caution, refusal
from fdtlearn.verdict.trace_checks import judge

FEWEST_SAMPLES = 16
# Only these say something about a subject's data. Any other exception stops the study.
NUMERICAL_FAILURES = (ArithmeticError, np.linalg.LinAlgError)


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
    if subject.task is None:
        (subject,) = settle([subject])
    try:
        with np.errstate(all="ignore"):
            estimates = _estimates(subject, settings)
    except NUMERICAL_FAILURES as error:
        logging.getLogger(__name__).exception("The fit of %r failed", subject.name)
        finding = f"The fit failed ({type(error).__name__}: {error})."
        remedy = "Look at this subject's traces with `fdtlearn check`; the log has the details."
        whole = KindPart(subject.group, [], [], [], list(subject.conditions))
        estimates = [(subject.group, _declined(whole, refusal(table.FIT_FAILED, finding, remedy)))]
    except Exception as error:
        error.add_note(f"while fitting {subject.name}")
        raise
    return [
        replace(
            estimate,
            labels=Labels(subject.name, group, subject.group, subject.animal or ""),
            task=subject.task or "trace",
            covariates=dict(subject.covariates),
            noise_removed=subject.fast.removed if subject.fast else math.nan,
            curves=estimate.curves | {"fast_responses": fast_response(subject.fast)},
        )
        for group, estimate in estimates
    ]


def _estimates(subject: Subject, settings: Settings) -> list[tuple[str, Estimate]]:
    if subject.task in ("reports", "choices"):
        return [(subject.group, gather_evidence(subject))]
    return [(part.group, _estimate(part, subject, settings)) for part in split_by_kind(subject)]


def split_by_kind(subject: Subject) -> list[KindPart]:
    cautions = [caution(code, message) for code, message in subject.cautions.items()]
    if cause := why_a_trace(subject):
        finding = f"This task was fitted as a trace, and not step by step, because {cause}."
        cautions.append(caution("fitted-as-trace", finding))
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
    if kinds == sorted(ROUGH_KINDS) and all(each.step == 1 for each in usable):
        # Answer by answer, a target that jumps often is a random walk.
        usable = [replace(each, kind="diffusing") for each in usable]
        return [KindPart(subject.group, usable, measure_drives(usable), cautions, left_out)]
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


def describe(found: Findings, part: KindPart, of_group: Tests | None = None) -> Estimate:
    judgement = judge(found, part.cautions, of_group)
    failed = {check.code for check in judgement.checks if check.failed}
    is_fitted = judgement.stands > Stands.NOTHING and table.POOR_FIT.code not in failed
    curves = {"trajectories": excerpts(found, is_fitted), "spectra": spectra(found)}
    fitted, conditions = Fitted(r2=r2_of(found)), list(_unfitted(part))
    if is_fitted:
        fitted, histogram = fitted_of(found), error_histogram(found)
        conditions[: len(part.conditions)] = fitted_conditions(found)
        curves["cycles"] = cycles(found)
        curves["errors"] = [histogram] if histogram else []
    for index, error in enumerate(found.raw_errors):
        conditions[index] = replace(conditions[index], raw_error=error)
    return Estimate(judgement, fitted, tuple(conditions), curves=curves)


def _estimate(part: KindPart, subject: Subject, settings: Settings) -> Estimate:
    if subject.task == "unclear":
        finding = "These may be choices that learn from each outcome, and are too few to tell."
        remedy = (
            "If so, give `response_type: choices`, or `--response-type choices` on the command "
            "line. If they follow the stimulus itself, give `response_type: trace`."
        )
        return _declined(part, refusal(table.UNDECLARED_TYPE, finding, remedy))
    if not part.conditions:
        causes = "; ".join(dict.fromkeys(map(_fault, part.left_out))) or "there is none"
        remedy = "Check which columns or signals were read, with `fdtlearn check`."
        finding = f"No condition is usable: {causes}."
        return _declined(part, refusal(table.NO_USABLE_DATA, finding, remedy))
    if failure := too_many_conditions(len(part.conditions)):
        return _declined(part, failure)
    if all(map(_is_flat, part.conditions)):
        remedy = "Check that `response` is the right signal."
        return _declined(part, refusal(table.NOT_TRACKING, "The response never changes.", remedy))
    found = fit_conditions(part.conditions, part.drives, subject, settings.max_delay)
    estimate = with_learners(describe(found, part), found)
    judgement = estimate.judgement
    # A rough estimate fails these two checks by chance, and its group takes them again.
    is_rough = judgement.inverse_nu.error > ROUGH
    by_chance = is_rough and estimate.reason in (table.OUT_OF_RANGE.code, table.TWO_MECHANISMS.code)
    if judgement.inverse_nu.is_known and (judgement.stands == Stands.EXPONENT or by_chance):
        return replace(estimate, profile=profile_of(found.fit, found.law, judgement.inverse_nu))
    return estimate


def _declined(part: KindPart, check: Check) -> Estimate:
    return Estimate(Judgement(Measured(), [check, *part.cautions]), conditions=_unfitted(part))


def _unfitted(part: KindPart) -> tuple[ConditionEstimate, ...]:
    usable = map(unfitted_condition, part.conditions, part.drives)
    return (*usable, *map(unfitted_condition, part.left_out))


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
