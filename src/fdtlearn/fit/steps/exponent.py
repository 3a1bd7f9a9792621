"""From the gains in a design's cells to ν, for one subject or for a population."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fdtlearn import tuned
from fdtlearn.fit.evidence import ConditionEstimate, Evidence, Fitted
from fdtlearn.fit.law.classes import LINEAR_ORDER
from fdtlearn.fit.law.summary import LawSummary, summarise_law
from fdtlearn.fit.steps.evidence import GainDiagnostics
from fdtlearn.fit.steps.gains import Gains
from fdtlearn.stats.measured import Measured

_SURELY_LATE = 3.0  # Standard errors, which about one settled learner in a thousand shows
_LEAST_LATE_BETA = 0.03
_LEAST_GAP_ERROR = 0.6  # Of the raw β's error


def with_gains(evidence: Evidence, gains: Gains, given: GainDiagnostics) -> Evidence:
    """The first of its conditions are the cells. `given` holds what needs no gains."""
    fitted = Fitted(order=gains.order, log_rate=gains.log_rate(gains.typical))
    summary, given = LawSummary(gains.levels), replace(given, order=gains.order)
    if gains.levels > 1:
        law, names = gains.law, [gains.cells[index].name for index in gains.in_law]
        summary = summarise_law(law, gains.levels, list(enumerate(names)))
        inverse_nu = summary.inverse_nu
        if summary.is_off_line:
            freedom = max(inverse_nu.freedom, fitted.log_rate.freedom)
            inverse_nu = replace(inverse_nu, freedom=freedom)
        fitted = replace(
            fitted,
            inverse_nu=inverse_nu,
            order=law.order if gains.has_order else gains.order,
            beta=law.slope.times(0.5 if law.motion.smoothness == 0.5 else 1),
            smoothness=law.motion.smoothness,
            gain_rise=gains.rise,
        )
        moving = (cell.name for cell in gains.cells if math.isfinite(cell.log_size))
        given = replace(given, other_motion=tuple(name for name in moving if name not in names))
        # Reports have the raw gains as a check, and choices do not.
        fitted, given = _allowing_for_misfit(fitted, given, gains.bias * (not gains.has_order))
    count = len(gains.cells)
    conditions = (*_with_rates(evidence.conditions[:count], gains), *evidence.conditions[count:])
    return replace(evidence, fitted=fitted, law=summary, gains=given, conditions=conditions)


def _allowing_for_misfit(
    fitted: Fitted, given: GainDiagnostics, bias: float
) -> tuple[Fitted, GainDiagnostics]:
    """A real learner is not the fitted one, so the intervals reach to what the raw gains show."""
    inverse_nu, beta, raw, late = fitted.inverse_nu, fitted.beta, given.raw_beta, given.late_beta
    misread, is_misread = max(tuned.MISREAD_SHARE, bias), False
    # The fit and the raw gains see the same answers, so their gap varies less than the raw β does.
    gap_error = math.sqrt(max(raw.error**2 - beta.error**2, (_LEAST_GAP_ERROR * raw.error) ** 2))
    inverse_nu, beta = (
        each.widened_by("unlike the model", math.hypot(tuned.LEAST_STEP_ERROR, misread * size))
        for each, size in ((inverse_nu, 1 - inverse_nu.value), (beta, beta.value))
    )
    if raw.is_known and fitted.order.value < LINEAR_ORDER and fitted.smoothness == 0.5:
        gap = 1 - raw.value - inverse_nu.value
        is_misread = abs(gap) > inverse_nu.margin + raw.margin
        widest = max(abs(gap), abs(raw.value - beta.value))
        share = float(np.interp(widest / gap_error, tuned.RAW_GAIN_DISAGREES, (0, 1)))
        inverse_nu, beta = (
            each.covering("raw gain", Measured(each.value + share * by, share * raw.error))
            for each, by in ((inverse_nu, gap), (beta, raw.value - beta.value))
        )
    # Few settled learners stop halfway to a class, so there it takes less to show.
    is_halfway = tuned.HALFWAY_BETA[0] < beta.value < tuned.HALFWAY_BETA[1]
    needed = late.margin if is_halfway else _SURELY_LATE * late.error
    if retunes_late := late.value > max(needed, _LEAST_LATE_BETA):
        # Half of the difference lies beyond the whole block's β, and as much again may follow.
        later = Measured(inverse_nu.value - late.value, 0.0)
        inverse_nu = inverse_nu.covering("late retuning", later)
    return (
        replace(fitted, inverse_nu=inverse_nu, beta=beta),
        replace(given, is_misread=is_misread, retunes_late=retunes_late),
    )


def _with_rates(conditions: Sequence[ConditionEstimate], gains: Gains) -> list[ConditionEstimate]:
    fitted = [
        replace(each, log_rate=gains.log_rate(alone))
        for each, alone in zip(conditions, np.eye(len(gains.cells)), strict=True)
    ]
    if gains.levels > 1:
        for index, (constant, line) in zip(gains.in_law, gains.law.rate_constants(), strict=True):
            on_line = math.exp(min(line, 700))
            fitted[index] = replace(
                fitted[index], log_rate_constant=constant, rate_constant_line=on_line
            )
    return fitted
