"""One subject's evidence from a task in steps. Its gains come later, on the study's design."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fdtlearn.fit.conditions import stimulus_of, unfitted_condition
from fdtlearn.fit.drive.measuring import (
    ROUGH_KINDS,
    Drive,
    batch_means,
    distinct_stimuli,
    measure_drives,
)
from fdtlearn.fit.evidence import (
    MOST_CONDITIONS,
    ConditionEstimate,
    Evidence,
    Obstacle,
    Reading,
    StimulusSummary,
)
from fdtlearn.fit.steps import raw
from fdtlearn.fit.steps.carry_over import carry_over_odds
from fdtlearn.fit.steps.cleaning import Reports, clean_reports
from fdtlearn.fit.steps.evidence import StepCondition, StepEvidence, StepStimulus
from fdtlearn.fit.steps.halves import choice_halves, report_halves
from fdtlearn.fit.steps.likelihoods import GainFit, fit_gains, fit_one_gain
from fdtlearn.fit.steps.screening import other_scale
from fdtlearn.models.answers.outcomes import outcomes_vary
from fdtlearn.models.answers.session import (
    Session,
    Setting,
    answers_of,
    carrying_over,
    centred_regressors,
    session_of,
    trials_of,
)
from fdtlearn.models.learners.learner_model import SPAN, UNIT
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Condition, Subject

_FEWEST_STEPS = 8
_BATCHES = 20
_RARE_MOVES = 0.2  # A target that moves on a smaller share of the steps jumps.
_LEAST_NOISE = 0.05  # Of the outcomes' mean squared change


def with_likelihoods(unfitted: Evidence, subject: Subject) -> Evidence:
    faults = {each.name: fault for each in subject.conditions if (fault := _fault(each))}
    usable = [each for each in subject.conditions if each.name not in faults]
    reading = Reading(
        # A target that jumps often is no fault in such a task.
        {code: words for code, words in subject.cautions.items() if code != "white-stimulus"},
        faults,
        is_type_assumed=not subject.response_kind,
        obstacle=_obstacle(subject, usable),
        detail=subject.misreading,
    )
    if reading.obstacle:
        conditions = tuple(map(unfitted_condition, subject.conditions))
        return replace(unfitted, reading=reading, conditions=conditions)
    drives = _drives(usable)
    schedules = list(map(partial(_schedule, subject), usable, drives))
    described = list(map(partial(_described, subject), usable, drives, schedules))
    regressors = centred_regressors([trial for each in usable for trial in each.trials])
    spreads = np.sqrt(np.mean(regressors**2, axis=(1, 2)))
    reports = clean_reports(usable) if subject.task == "reports" else []
    scales = [each.error_scale for each in reports] or [1.0] * len(usable)
    units = dict(
        zip(usable[0].trials[0].regressors, (spreads / np.mean(scales)).tolist(), strict=True)
    )
    session = _session(replace(subject, conditions=tuple(usable)), schedules, scales, units)
    fit, carry_over = _fit(subject, session)
    if reports:
        kept = math.prod(1 - fit.value(name) for name in ("inertia", "anchoring", "leak"))
        halves = [report_halves(each, kept) for each in reports]
        pairs = zip(reports, schedules, strict=True)
        sums = [{"updates": raw.update_sums(each, its.noise)} for each, its in pairs]
        described = list(map(partial(_with_raw_error, subject), described, reports))
    else:
        halves = choice_halves(fit.peak, session)
        sums = [{"reversals": raw.reversal_sums(c)} if subject.options == 2 else {} for c in usable]
    names = [each.name for each in usable]
    growths = list(map(raw.correction_growth, reports)) or [0.0] * len(usable)
    evidence = StepEvidence(
        list(map(StepCondition, names, schedules, fit.curves, scales, halves, sums, growths)),
        fit.shared.tolist(),
        fit.pooled_shifts.tolist(),
        fit.pooled_shared.tolist(),
        fit.tracking,
        fit.tracking_score,
        fit.order,
        fit.floor,
        carry_over,
        subject.has_stimulus,
        units,
        float(np.concatenate([each.left_alone for each in reports]).mean()) if reports else 0.0,
        other_scale(reports) if reports else None,
        float(session.settings[0, SPAN]),
    )
    unused = [unfitted_condition(each) for each in subject.conditions if each.name in faults]
    return replace(
        unfitted,
        model="choices" if subject.task == "choices" else "reports",
        reading=reading,
        conditions=(*described, *unused),
        steps=evidence,
    )


def _session(
    subject: Subject, schedules: Sequence[StepStimulus], scales: Sequence[float], units: dict
) -> Session:
    """In which each condition's κ holds at its own size of error."""
    settings = {
        condition.name: Setting(its.motion, its.noise, its.hazard)
        for condition, its in zip(subject.conditions, schedules, strict=True)
    }
    session = session_of(subject, settings, {name: unit or 1.0 for name, unit in units.items()})
    session.settings[:, UNIT] = np.take(scales, session.conditions)
    return session


def _fit(subject: Subject, afresh: Session) -> tuple[GainFit, float]:
    """With the log odds that beliefs carry over, as they do in the fit if those are above zero."""
    plain, answers = fit_one_gain(afresh, answers_of(subject)), answers_of(subject)
    declared = {True: math.inf, False: -math.inf, None: 0.0}[subject.carry_over]
    if (odds := declared or carry_over_odds(afresh, plain)) > 0:
        carried = carrying_over(afresh)
        return fit_gains(carried, fit_one_gain(carried, answers, plain)), odds
    return fit_gains(afresh, plain), odds


def _obstacle(subject: Subject, usable: Sequence[Condition]) -> Obstacle:
    if subject.misreading:
        return "misread"
    if not usable:
        return "no-condition"
    if subject.task == "choices" and not outcomes_vary(usable):
        return "no-outcomes"
    return "too-many" if len(usable) > MOST_CONDITIONS else ""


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
    batches = batch_means(squares, _BATCHES)
    error = float(np.std(batches)) / math.sqrt(max(len(batches) - 1, 1)) / (motion or 1.0)
    hazard = float(np.mean(squares > 0))
    # A few switches can look like a ramp or a wave.
    has_jumps = subject.has_stimulus and hazard < _RARE_MOVES and condition.kind in (None, "steps")
    is_rough = drive is None or has_jumps or drive.kind in ROUGH_KINDS
    if has_jumps and (declared := _declared_jumps(subject, condition)):
        (motion, hazard), error = declared, 0.0
    elif drive and drive.is_declared:
        motion, error = drive.value ** (1 if drive.kind in ROUGH_KINDS else 2), 0.0
    orders = [trial.order for trial in condition.trials if trial.order]
    return StepStimulus(
        motion,
        error,
        len(squares),
        is_rough,
        _noise(subject, condition),
        float(np.mean(orders)) if orders else math.nan,
        hashlib.sha256(b"".join(map(np.ndarray.tobytes, stimuli))).hexdigest()[:16],
        hazard,
    )


def _declared_jumps(subject: Subject, condition: Condition) -> tuple[float, float] | None:
    """Ω and the hazard. The sizes are those of all blocks, since this one may hold no switch."""
    given, stimuli = condition.declared, [trial.stimulus for trial in trials_of(subject)]
    moves = np.concatenate([np.diff(each) for each in stimuli])
    if not moves.any() or not {"diffusion", "tau"} & given.keys():
        return None
    sigma = given.get("sigma") or float(np.concatenate(stimuli).std())
    motion = given.get("diffusion") or 2 * sigma**2 / given["tau"]
    return motion, min(motion / float(np.mean(moves[moves != 0] ** 2)), 1.0)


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
    still = StimulusSummary("constant", 0.0, nan, 0.0, nan, nan, nan, "diffusion", 0.0)
    if not subject.has_stimulus:
        still = replace(still, kind="", sigma=nan, diffusion=nan, drive=nan)
    stimulus = stimulus_of(drive) if drive else still
    if schedule.motion and schedule.is_rough:
        stimulus = replace(stimulus, diffusion=schedule.motion, drive=schedule.motion)
    return replace(unfitted_condition(condition), stimulus=stimulus)


def _with_raw_error(
    subject: Subject, described: ConditionEstimate, reports: Reports
) -> ConditionEstimate:
    squares = (reports.given - reports.stimulus) ** 2
    blocks = batch_means(squares[np.isfinite(squares)], 6)
    mean = float(np.nanmean(squares)) * subject.has_stimulus or math.nan
    return replace(
        described,
        log_error=Measured(math.log(mean) / 2, float(blocks.std()) / math.sqrt(5) / (2 * mean), 5),
        raw_error=math.sqrt(mean),
    )
