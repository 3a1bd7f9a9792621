"""The checks and the estimate of a subject or a population in a task in steps."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from fdtlearn.estimate.exponent.classes import FIXED_RATE, band_of
from fdtlearn.estimate.exponent.order import CONFOUNDED
from fdtlearn.estimate.groups.step_law import Gains
from fdtlearn.estimate.measured import Measured, reciprocal
from fdtlearn.estimate.subjects.estimate import ConditionEstimate, Fitted
from fdtlearn.estimate.verdict import table
from fdtlearn.estimate.verdict.checks import (
    enough_levels,
    one_mechanism,
    plausible_range,
    precision,
    rates_on_a_line,
)
from fdtlearn.estimate.verdict.judgement import Judgement
from fdtlearn.estimate.verdict.table import Check, Stands, against, caution, refusal


def tracking_check(log_bayes_factor: float) -> Check:
    return against(
        table.NOT_TRACKING,
        log_bayes_factor,
        "The log Bayes factor for answers that follow the outcomes, against answers that ignore "
        f"them, is {log_bayes_factor:,.1f}.",
        "So these may be guesses. Check that `observed` or `reward` holds what each step showed, "
        "in the row of the answer made before it. If so, record more steps.",
        table.LEAST_LOG_BAYES_FACTOR,
    )


def judge_gains(
    gains: Gains,
    floor: float,
    earlier: Sequence[Check],
    confounding: float,
    alike: Sequence[Check] = (),
    more: str = "",
) -> tuple[Judgement, Fitted]:
    """`earlier` are the checks that need no law, and `alike` those on a group's homogeneity.

    `confounding` is the correlation of the blocks' order with their drive, unless it was fitted.
    """
    judgement = Judgement(Measured(), _in_order(earlier))
    if judgement.stands < Stands.RATE:
        return judgement, Fitted()
    fitted = Fitted(order=gains.order, log_rate=gains.log_rate(gains.typical), in_steps=True)
    checks = [*earlier, enough_levels(gains.levels, in_steps=True), *_floor(gains.order, floor)]
    if gains.levels < 2:
        return Judgement(Measured(), _in_order(checks)), fitted
    law = gains.law
    inverse_nu = law.inverse_nu()
    if gains.has_order:
        fitted = replace(fitted, order=law.coefficient(0))
    beta = law.coefficient(2).times(0.5 if law.motion.smoothness == 0.5 else 1)
    fitted = replace(fitted, beta=beta, smoothness=law.motion.smoothness)
    on_a_line = rates_on_a_line(law)
    checks += [*_saturation(gains), on_a_line, *alike, *_order(confounding, inverse_nu, beta)]
    if on_a_line.failed:
        # With no law to vouch for, ν is the slope through these cells, at the scatter they show.
        inverse_nu = replace(inverse_nu, freedom=max(inverse_nu.freedom, fitted.log_rate.freedom))
    checks.append(precision(inverse_nu, more or "as many steps"))
    if not checks[-1].failed:
        checks += [plausible_range(inverse_nu), one_mechanism(fitted.order, beta)]
        checks += _floor_not_excluded(gains.order, floor)
    judgement = Judgement(inverse_nu, _in_order([*checks, *_cautions(gains)]))
    if judgement.reason == table.GAIN_FLOOR.code:
        return replace(judgement, inverse_nu=Measured()), fitted
    return judgement, fitted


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


def _in_order(checks: Sequence[Check]) -> list[Check]:
    return sorted(checks, key=lambda check: check.role == "caution")


def _order(confounding: float, inverse_nu: Measured, beta: Measured) -> Iterator[Check]:
    """Practice passes for β, so a class must not rest on a β that goes with the order."""
    if abs(confounding) <= CONFOUNDED:
        return
    finding = (
        f"The order of the blocks goes with their drive (r = {confounding:+.2f}), so practice or "
        "fatigue would pass for an effect of the drive."
    )
    remedy = "Balance the order within each subject, or give subjects different orders."
    rests_on_beta = abs(beta.value) > max(beta.margin, table.MOST_CONFOUNDED_BETA)
    if rests_on_beta and band_of(reciprocal(inverse_nu.value)) != FIXED_RATE:
        yield against(table.ORDER_EFFECT, abs(confounding), finding, remedy, CONFOUNDED, "above")
    else:
        yield caution("order-confounded", f"{finding} {remedy}", abs(confounding), CONFOUNDED)


def _floor(order: Measured, evidence: float) -> list[Check]:
    if not order.low > table.RISING_ORDER:
        return []
    return [
        against(
            table.GAIN_FLOOR,
            evidence,
            f"The likelihood ratio for a floor under the gain is {evidence:.3g}, on the "
            "scale of χ².",
            "Small errors are corrected at a steady gain and large ones far more, as by an "
            "observer that looks out for changes. No one exponent describes that. To measure ν, "
            "use a target that drifts and never jumps.",
        )
    ]


def _floor_not_excluded(order: Measured, evidence: float) -> list[Check]:
    """A class that rests on m needs the floor ruled out, and not merely unproven."""
    if not order.value > table.LINEAR_ORDER:
        return []
    return [
        against(
            table.MODEL_DEPENDENT,
            evidence,
            "The gain rises with the error, and the likelihood ratio for a floor is "
            f"{evidence:.3g}.",
            "A gain with a floor has no exponent, and these data cannot rule one out. Record more "
            "steps.",
            table.FLOOR_EXCLUDED,
            "above",
        )
    ]


def _saturation(gains: Gains) -> Iterator[Check]:
    """Where every outcome is copied, κ is unbounded, and its slope is that of noise."""
    gain = -math.expm1(-math.exp(gains.log_rate(gains.typical).value))
    if gain > table.MOST_GAIN:
        yield refusal(
            table.NO_MEMORY,
            f"The gain is {gain:.3f} a step: each answer follows the last outcome alone.",
            "Make the outcomes noisier or the target slower, so that it pays to average.",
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
