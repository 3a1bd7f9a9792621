"""The checks and the estimate of a subject or a population in a task in steps."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri

from fdtlearn.fit.evidence import ConditionEstimate, Fitted
from fdtlearn.fit.law.block_order import CONFOUNDED
from fdtlearn.fit.law.classes import FIXED_RATE, band_of, reciprocal
from fdtlearn.fit.steps.gains import Gains
from fdtlearn.fit.steps.retuning import HalvesReading
from fdtlearn.models.kernels import gain_per_step
from fdtlearn.stats.measured import Measured
from fdtlearn.verdict import table
from fdtlearn.verdict.checks import (
    enough_levels,
    one_mechanism,
    plausible_range,
    precision,
    rates_on_a_line,
)
from fdtlearn.verdict.judgement import Judgement
from fdtlearn.verdict.sequence import Tests, run_checks
from fdtlearn.verdict.table import Check, Stands, against, caution, outcome, untested

_LEAST_ERROR = 0.015  # Relative, in 1/ν: what learners that are not quite the fitted one leave
_DISAGREES = (1.5, 3.5)  # Errors of the raw gain: from a gap that is chance to one that is sure
_HALFWAY = (0.1, 0.42)  # A β that no class has
_LEAST_LATE_GAIN = 0.03  # Of β
_MOST_LATE_SHARE = 0.15  # Of β: a learner that gains less than this late has nearly settled.
_BALANCE = "Balance the order within each subject, or give subjects different orders."


def tracking_check(log_bayes_factor: float) -> Check:
    return against(
        table.NOT_TRACKING,
        log_bayes_factor,
        "The log Bayes factor for answers that follow the outcomes, against answers that ignore "
        f"them, is {log_bayes_factor:,.1f}.",
        "That is too little evidence that they do: the steps may be too few, or something else may "
        "bear on the answers. Check that `observed` or `reward` holds what each step showed, in "
        "the row of the answer made before it. If so, record more steps.",
        table.LEAST_LOG_BAYES_FACTOR,
    )


@dataclass(frozen=True)
class CheckInputs:
    """What the checks need besides the gains.

    `floor` is the evidence for one under the gain, and `confounding` the correlation of the
    blocks' order with their drive, unless it was fitted. `more` would narrow the interval.
    """

    floor: float
    confounding: float
    halves: HalvesReading
    more: str = "as many steps"


def judge_gains(
    gains: Gains, given: CheckInputs, earlier: Tests, cautions: Sequence[Check]
) -> tuple[Judgement, Fitted]:
    """`earlier` are the tests that need no gains, or that only a group takes."""
    fitted = Fitted(order=gains.order, log_rate=gains.log_rate(gains.typical))
    inverse_nu, cautions = Measured(), list(cautions)
    if gains.levels > 1:
        law = gains.law
        beta = law.slope.times(0.5 if law.motion.smoothness == 0.5 else 1)
        order = law.order if gains.has_order else gains.order
        fitted = replace(
            fitted, order=order, beta=beta, smoothness=law.motion.smoothness, gain_rise=gains.rise
        )
        inverse_nu = law.inverse_nu()
        if rates_on_a_line(law).failed:
            inverse_nu = replace(
                inverse_nu, freedom=max(inverse_nu.freedom, fitted.log_rate.freedom)
            )
        inverse_nu, fitted, misread = _allowing_for_misfit(inverse_nu, fitted, given.halves)
        cautions += [*misread, *_cautions(gains), *_order_caution(given.confounding)]
    checks = run_checks(
        {
            table.TOO_FEW_CONDITIONS: enough_levels(gains.levels, in_steps=True),
            table.GAIN_FLOOR: lambda: _floor(gains.order, given.floor),
            table.NO_MEMORY: lambda: _saturation(gains),
            table.NOT_SETTLED: lambda: _settled(fitted.beta, given.halves),
            table.NO_LINE_IN_STEPS: lambda: rates_on_a_line(gains.law, table.NO_LINE_IN_STEPS),
            table.IMPRECISE: lambda: precision(inverse_nu, given.more),
            table.OUT_OF_RANGE: lambda: plausible_range(inverse_nu, beta=fitted.beta),
            table.TWO_MECHANISMS: lambda: one_mechanism(fitted.order, fitted.beta),
            table.MODEL_DEPENDENT: lambda: _floor_not_excluded(gains.order, given.floor),
            table.ORDER_EFFECT: lambda: _order(given.confounding, inverse_nu, fitted.beta),
            **earlier,
        }
    )
    judgement = Judgement(inverse_nu, checks)
    if judgement.stands < Stands.RATE:
        cautions = [each for each in cautions if each.code not in table.OF_THE_LAW]
    cautions = [each for each in cautions if each.code != judgement.reason]
    return Judgement(inverse_nu, [*checks, *cautions]), fitted


def _allowing_for_misfit(
    inverse_nu: Measured, fitted: Fitted, halves: HalvesReading
) -> tuple[Measured, Fitted, list[Check]]:
    """A real learner is not the fitted one, so the intervals reach to what the raw gains show."""
    inverse_nu = inverse_nu.widened_by("unlike the model", _LEAST_ERROR * abs(inverse_nu.value))
    beta, raw, late, cautions = fitted.beta, halves.beta, halves.late_gain, []
    if raw.is_known and fitted.order.value < table.LINEAR_ORDER and fitted.smoothness == 0.5:
        gap = 1 - raw.value - inverse_nu.value
        if abs(gap) > inverse_nu.margin + raw.margin:
            nu = reciprocal(1 - raw.value)
            finding = (
                f"The gain that has no model in it gives ν = {nu:.2f}, so the fit misses "
                "something of these learners. The interval holds both readings."
            )
            cautions.append(caution("gain-misread", finding, nu))
        share = float(np.interp(abs(gap) / raw.error, _DISAGREES, (0, 1)))
        inverse_nu = inverse_nu.covering(
            "raw gain", Measured(inverse_nu.value + share * gap, share * raw.error)
        )
        beta = beta.covering(
            "raw gain", Measured(beta.value + share * (raw.value - beta.value), share * raw.error)
        )
    if _retunes_late(late, beta):
        # Half of the difference lies beyond the whole block's β, and as much again may follow.
        inverse_nu = inverse_nu.covering(
            "late retuning", Measured(inverse_nu.value - late.value, 0.0)
        )
        finding = f"{_late_finding(late)} The interval allows for that."
        cautions.append(caution("not-settled", finding, late.value))
    return inverse_nu, replace(fitted, beta=beta), cautions


def _retunes_late(late: Measured, beta: Measured) -> bool:
    """Few settled learners stop halfway to a class, so there it takes less to show."""
    needed = (
        late.margin
        if _HALFWAY[0] < beta.value < _HALFWAY[1]
        else table.NOT_SETTLED.limit * late.error
    )
    return late.value > max(needed, _LEAST_LATE_GAIN)


def _late_finding(late: Measured) -> str:
    return (
        f"β is larger by {late.value:z.2f} ({late.low:z.2f} to {late.high:z.2f}) in the late "
        "halves of the blocks than in the early ones."
    )


def _settled(beta: Measured, halves: HalvesReading) -> Check:
    late = halves.late_gain
    if not late.is_known:
        why = "It needs noise in `observed` or, for choices, stimuli that differ between subjects."
        return untested(table.NOT_SETTLED, why)
    whole = halves.beta.value if halves.beta.is_known else beta.value
    return outcome(
        table.NOT_SETTLED,
        _retunes_late(late, beta) and late.value > _MOST_LATE_SHARE * whole,
        _late_finding(late),
        "So a ν would hold only for blocks of this length, and the long run's may be far larger. "
        "Use blocks several times as long, or tell the subjects how fast the target moves.",
        late.value / late.error,
    )


def with_gains(conditions: Sequence[ConditionEstimate], gains: Gains) -> list[ConditionEstimate]:
    """`conditions` are in the order of the cells."""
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


def _confounded(confounding: float) -> str:
    return (
        f"The order of the blocks goes with their drive (r = {confounding:+.2f}), so practice or "
        "fatigue would pass for an effect of the drive."
    )


def _order(confounding: float, inverse_nu: Measured, beta: Measured) -> Check:
    """Practice passes for β, so a class must not rest on a β that goes with the order."""
    rule = table.ORDER_EFFECT
    if abs(confounding) <= CONFOUNDED:
        return untested(rule, "The blocks are not known to come in order of drive.")
    rests_on_beta = abs(beta.value) > max(beta.margin, table.MOST_CONFOUNDED_BETA)
    failed = rests_on_beta and band_of(reciprocal(inverse_nu.value)) != FIXED_RATE
    return outcome(rule, failed, _confounded(confounding), _BALANCE, abs(confounding))


def _order_caution(confounding: float) -> Iterator[Check]:
    if abs(confounding) > CONFOUNDED:
        finding = f"{_confounded(confounding)} {_BALANCE}"
        yield caution("order-confounded", finding, abs(confounding), CONFOUNDED)


def _floor(order: Measured, evidence: float) -> Check:
    if not order.low > table.RISING_ORDER:
        return untested(table.GAIN_FLOOR, "It shows only where the gain rises with the error.")
    return against(
        table.GAIN_FLOOR,
        evidence,
        f"The likelihood ratio for a floor under the gain is {evidence:.3g}, on the scale of χ².",
        "Small errors are corrected at a steady gain and large ones far more, as by an observer "
        "that looks out for changes. No one exponent describes that. To measure ν, use a target "
        "that drifts and never jumps.",
    )


def _floor_not_excluded(order: Measured, evidence: float) -> Check:
    """A class that rests on m needs the floor ruled out, and not merely unproven."""
    if not order.value > table.LINEAR_ORDER:
        return untested(
            table.MODEL_DEPENDENT, "The class does not rest on m, so needs no floor ruled out."
        )
    return against(
        table.MODEL_DEPENDENT,
        evidence,
        f"The gain rises with the error, and the likelihood ratio for a floor is {evidence:.3g}.",
        "A gain with a floor has no exponent, and these data cannot rule one out. Record more "
        "steps.",
        table.FLOOR_EXCLUDED,
        "above",
    )


def _saturation(gains: Gains) -> Check:
    """Where every outcome is copied, κ is unbounded, and its slope is that of noise."""
    gain = gain_per_step(gains.log_rate(gains.typical).value)
    return against(
        table.NO_MEMORY,
        gain,
        f"The gain is {gain:.3f} a step.",
        "So each answer follows the last outcome alone. Make the outcomes noisier or the target "
        "slower, so that it pays to average.",
    )


def _cautions(gains: Gains) -> Iterator[Check]:
    law, names = gains.law, [gains.cells[index].name for index in gains.in_law]
    moving = [cell.name for cell in gains.cells if math.isfinite(cell.log_size)]
    if others := [name for name in moving if name not in names]:
        finding = f"ν leaves out {', '.join(others)}, where the target moves in another way."
        yield caution("condition-left-out", finding)
    if gains.levels == 2:
        yield caution(
            "two-levels", "With two levels of drive, the power law cannot be tested. Add a third."
        )
    if law.freedom < 1:
        return
    rest = [law.without(index) for index in range(len(names))]
    odd = int(np.argmin([each.misfit for each in rest]))
    band = band_of(reciprocal(law.inverse_nu().value))
    nus = [reciprocal(each.inverse_nu().value) for each in rest]
    if law.freedom > 1 and law.misfit - rest[odd].misfit > max(
        chdtri(1, 0.01 / len(names)), law.misfit / 2
    ):
        finding = (
            f"Condition {names[odd]} lies off the line of the others. Without it, ν is "
            f"{nus[odd]:.2f}."
        )
        yield caution("odd-condition", f"{finding} Check what else sets it apart.", nus[odd])
    elif changed := [n for n, nu in enumerate(nus) if band and band_of(nu) not in (band, None)]:
        finding = (
            f"Without condition {names[changed[0]]}, ν is {nus[changed[0]]:.2f}: another class."
        )
        yield caution(
            "leave-one-out", f"{finding} Record more conditions near it.", nus[changed[0]]
        )
