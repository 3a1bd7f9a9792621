"""One subject's evidence from a task in steps. It is judged later, with the whole study."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fdtlearn.fit.drive.measuring import ROUGH_KINDS, Drive, distinct_stimuli, measure_drives
from fdtlearn.fit.evidence import ConditionEstimate, Estimate, Stimulus
from fdtlearn.fit.steps import raw
from fdtlearn.fit.steps.choices import fit_choices
from fdtlearn.fit.steps.cleaning import Reports, clean_reports
from fdtlearn.fit.steps.evidence import LikelihoodFit, StepCondition, StepEvidence, StepStimulus
from fdtlearn.fit.steps.regressors import without_regressors
from fdtlearn.fit.steps.reports import fit_reports
from fdtlearn.fit.steps.screening import is_in_other_units, scale_and_offset
from fdtlearn.fit.trace.summarising import stimulus_of, unfitted_condition
from fdtlearn.models.answers.outcomes import outcomes_vary
from fdtlearn.models.answers.session import centred_regressors
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Condition, Subject
from fdtlearn.verdict import table
from fdtlearn.verdict.checks import no_stimulus, too_many_conditions
from fdtlearn.verdict.judgement import Judgement
from fdtlearn.verdict.table import Check, caution, refusal

_FEWEST_STEPS = 8
_BATCHES = 20
_LEAST_NOISE = 0.05  # Of the outcomes' mean squared change


def gather_evidence(subject: Subject) -> Estimate:
    """An estimate whose checks are those that need no other subject."""
    cautions = [
        caution(code, message)
        for code, message in subject.cautions.items()
        if code != "white-stimulus"  # A target that jumps often is no fault in such a task.
    ]
    if not subject.response_kind:
        cautions.append(_type_assumed(subject))
    usable: list[Condition] = []
    unused: list[ConditionEstimate] = []
    for condition in subject.conditions:
        if fault := _fault(condition):
            finding = f"Condition {condition.name} is left out, because {fault}."
            cautions.append(caution("condition-left-out", finding))
            unused.append(unfitted_condition(condition))
        else:
            usable.append(condition)
    if failure := _refusal(subject, usable):
        conditions = tuple(map(unfitted_condition, subject.conditions))
        return Estimate(Judgement(Measured(), [failure, *cautions]), conditions=conditions)
    drives = _drives(usable)
    schedules = list(map(partial(_schedule, subject), usable, drives))
    described = list(map(partial(_described, subject), usable, drives, schedules))
    regressors = centred_regressors([trial for each in usable for trial in each.trials])
    units = np.sqrt(np.mean(regressors**2, axis=(1, 2)))
    checks = [] if subject.has_stimulus else [no_stimulus()]
    if subject.task == "choices":
        answers = fit_choices(usable, subject.options)
        sums = [{"reversals": raw.reversal_sums(c)} if subject.options == 2 else {} for c in usable]
    else:
        reports = clean_reports(usable)
        if len(regressors):
            reports = without_regressors(reports, regressors[:, 0])
        answers = fit_reports(reports)
        units /= np.mean(answers.error_scales)
        checks += _other_units(reports)
        cautions += _left_alone(answers)
        pairs = zip(reports, schedules, strict=True)
        sums = [{"updates": raw.update_sums(each, its.noise)} for each, its in pairs]
        described = list(map(partial(_with_raw_error, subject), described, reports))
    names = [each.name for each in usable]
    fits = (answers.curves, answers.error_scales, answers.halves)
    evidence = StepEvidence(
        list(map(StepCondition, names, schedules, *fits, sums)),
        answers.tracking,
        answers.order,
        answers.floor,
        answers.biases,
        subject.has_stimulus,
        dict(zip(usable[0].trials[0].regressors, units.tolist(), strict=True)),
    )
    judgement = Judgement(Measured(), [*checks, *cautions])
    return Estimate(judgement, conditions=(*described, *unused), steps=evidence)


def _refusal(subject: Subject, usable: Sequence[Condition]) -> Check | None:
    if subject.misreading:
        reason, finding, remedy = subject.misreading
        return refusal(table.RULES[reason], finding, remedy)
    remedy = "Check which columns were read, with `fdtlearn check`."
    if not usable:
        return refusal(
            table.NO_USABLE_DATA, "No condition has enough answers and outcomes.", remedy
        )
    if subject.task == "choices" and not outcomes_vary(usable):
        return refusal(table.NO_USABLE_DATA, "`reward` or `observed` never varies.", remedy)
    return too_many_conditions(len(usable))


def _type_assumed(subject: Subject) -> Check:
    name = "choices" if subject.task == "choices" else "estimate"
    return caution(
        "type-assumed",
        f"Each answer follows the last outcome, so they were read as `response_type: {name}`, in "
        "steps. Give that key to confirm it, or `response_type: trace`.",
    )


def _fault(condition: Condition) -> str:
    answers = sum(max(np.isfinite(t.response).sum() - 1, 0) for t in condition.trials)
    if answers < _FEWEST_STEPS:
        return "it has too few answers"
    seen = [trial.shown if trial.reward is None else trial.reward for trial in condition.trials]
    if not _varies(seen) and not _varies([trial.shown for trial in condition.trials]):
        return "neither its stimulus nor its outcomes ever change within a trial"
    return ""


def _varies(traces: Sequence[np.ndarray]) -> bool:
    return any(len(np.unique(trace[np.isfinite(trace)])) > 1 for trace in traces)


def _drives(conditions: Sequence[Condition]) -> list[Drive | None]:
    """None where the target stays still."""
    moving = [each for each in conditions if _varies([trial.stimulus for trial in each.trials])]
    found = dict(zip(moving, measure_drives(moving), strict=True))
    return [found.get(each) for each in conditions]


def _schedule(subject: Subject, condition: Condition, drive: Drive | None) -> StepStimulus:
    stimuli = distinct_stimuli(condition)
    squares = np.concatenate([np.diff(stimulus) ** 2 for stimulus in stimuli])
    motion = float(squares.mean())
    # From batches, since blocks of regular length leave less to chance than single steps suggest.
    batches = [each.mean() for each in np.array_split(squares, min(_BATCHES, len(squares)))]
    error = float(np.std(batches)) / math.sqrt(max(len(batches) - 1, 1)) / (motion or 1.0)
    is_rough = drive is None or drive.kind in ROUGH_KINDS
    if drive and drive.is_declared:
        motion, error = drive.value ** (1 if is_rough else 2), 0.0
    orders = [trial.order for trial in condition.trials if trial.order]
    return StepStimulus(
        motion,
        error,
        len(squares),
        is_rough,
        _noise(subject, condition),
        float(np.mean(orders)) if orders else math.nan,
        hashlib.sha256(b"".join(map(np.ndarray.tobytes, stimuli))).hexdigest()[:16],
        float(np.mean(squares > 0)),
    )


def _noise(subject: Subject, condition: Condition) -> float:
    """With no true values, from the outcomes alone: noise makes each change undo the last."""
    if subject.has_stimulus or subject.task == "choices":
        return float(
            np.nanmean(np.concatenate([t.shown - t.stimulus for t in condition.trials]) ** 2)
        )
    changes = np.concatenate([np.diff(trial.shown, append=np.nan) for trial in condition.trials])
    return float(
        max(-np.nanmean(changes[1:] * changes[:-1]), _LEAST_NOISE * np.nanmean(changes**2))
    )


def _described(
    subject: Subject, condition: Condition, drive: Drive | None, schedule: StepStimulus
) -> ConditionEstimate:
    nan = math.nan
    still = Stimulus("constant", 0.0, nan, 0.0, nan, nan, nan, "diffusion", 0.0)
    if not subject.has_stimulus:
        still = replace(still, kind="", sigma=nan, diffusion=nan, drive=nan)
    stimulus = stimulus_of(drive) if drive else still
    if drive and schedule.is_rough:
        stimulus = replace(stimulus, diffusion=schedule.motion, drive=schedule.motion)
    return replace(unfitted_condition(condition), stimulus=stimulus)


def _with_raw_error(
    subject: Subject, described: ConditionEstimate, reports: Reports
) -> ConditionEstimate:
    squares = (reports.given - reports.stimulus) ** 2
    blocks = np.array([b.mean() for b in np.array_split(squares[np.isfinite(squares)], 6)])
    mean = float(np.nanmean(squares)) * subject.has_stimulus or math.nan
    masked = {"careless": int(reports.careless.sum()), "left alone": int(reports.left_alone.sum())}
    return replace(
        described,
        log_error=Measured(math.log(mean) / 2, float(blocks.std()) / math.sqrt(5) / (2 * mean), 5),
        raw_error=math.sqrt(mean),
        masked=described.masked | masked,
        n_recorded=int(np.isfinite(reports.reports).sum()),
    )


def _other_units(reports: list[Reports]) -> Iterator[Check]:
    if is_in_other_units(reports):
        slope, offset, correlation = scale_and_offset(reports)
        yield refusal(
            table.OTHER_UNITS,
            f"The response follows the outcomes (r = {correlation:.2f}), but at {slope.value:.3g} "
            f"times their size and {offset:+.2g} of their sds away.",
            "An `estimate` has the units of the stimulus, and settles on it. If the units differ, "
            "convert them. If the subject settles short of the target, as in motor adaptation, "
            "give `response_type: trace`, which fits the gain.",
        )


def _left_alone(answers: LikelihoodFit) -> list[Check]:
    share = answers.left_alone
    finding = (
        f"The report was left as it was on {share:.0%} of steps. Those are not scored, so the gain "
        "is that of the updates that were made."
    )
    limit = table.OFTEN_LEFT_ALONE
    return [caution("left-alone", finding, share, limit)] if share > limit else []
