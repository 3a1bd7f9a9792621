"""Whether one power law gives the rates, at every drive and every error."""

import math

from fdtlearn.fit.law.classes import RISING_ORDER
from fdtlearn.fit.law.summary import LawSummary
from fdtlearn.fit.trace.findings import MOST_NOISE_IF_LINEAR
from fdtlearn.fit.usable import Usable, Valid
from fdtlearn.models.kernels import gain_per_step
from fdtlearn.verdict.check import (
    MECHANISM,
    Judgement,
    Outcome,
    at_least,
    at_most,
    check,
    of_rates,
    of_steps,
    of_trace,
    outcome,
    refusal,
    untested,
)
from fdtlearn.verdict.wording import late_retuning

MOST_LOGGING_NOISE = 0.1  # Of the error's variance. More blurs a nonlinear law.
_ONE_SIDE = (
    "So the fit finds no one exponent for this range. Look at the rates against the drive: if "
    "they show a threshold or a ceiling, record more conditions on one side of it."
)


@check(
    "no-stimulus",
    "The true values were logged",
    "the true values were not given",
    Usable(Valid.RATE),
    lambda evidence: of_steps(evidence) and not evidence.gains.has_stimulus,
    ends=True,
)
def no_stimulus(case: Judgement) -> Outcome:
    return refusal(
        "With no `stimulus`, the drive is not known.",
        "For a ν, log the true values, in blocks where they move at different rates.",
    )


@check(
    "too-few-conditions",
    "The drive has several levels",
    "the stimulus had only one level of drive",
    Usable(Valid.RATE),
    of_rates,
    ends=True,
)
def too_few_conditions(case: Judgement, limit: int = 2) -> Outcome:
    levels = case.evidence.law.levels
    how = (
        "with blocks whose target drifts at different rates. If blocks with few switches or none "
        "do differ in hazard, declare each one's `diffusion`"
        if of_steps(case.evidence)
        else "by crossing the stimulus's size with its time scale"
    )
    is_still = (c.stimulus.kind == "constant" for c in case.evidence.conditions if c.stimulus)
    besides = ", besides a target that stays still" * (of_steps(case.evidence) and any(is_still))
    return at_least(
        levels,
        limit,
        f"The conditions hold {levels} level{'s' * (levels != 1)} of drive{besides}.",
        f"ν compares levels, so record at least three, spanning a factor of ten or more, {how}.",
    )


@check(
    "gain-floor",
    "One power law gives the gain at all errors",
    "the gain has a floor, so no one exponent holds",
    Usable(Valid.RATE),
    of_steps,
)
def gain_floor(case: Judgement, limit: float = 10) -> Outcome:
    """In simulation, change-point observers lie above the limit, and true power laws below."""
    gains = case.evidence.gains
    if not gains.order.low > RISING_ORDER:
        return untested("It shows only where the gain rises with the error.")
    return at_most(
        gains.floor,
        limit,
        f"The likelihood ratio for a floor under the gain is {gains.floor:.3g}, as a χ².",
        "Small errors are corrected at a steady gain and large ones far more, as by an observer "
        "that looks out for changes. No one exponent describes that. To measure ν, use a target "
        "that drifts and never jumps.",
    )


@check(
    "ignores-large-errors",
    "Larger errors are corrected more",
    "large errors are corrected less than small ones, so no one exponent holds",
    Usable(Valid.RATE),
    lambda evidence: of_steps(evidence) and evidence.task == "reports",
)
def ignores_large_errors(case: Judgement, limit: float = -2.5) -> Outcome:
    """Under any power law the move grows with the error, so even a weak learner's z is above 0.

    Where a group surely has the habit, a member must be as surely free of it.
    """
    (score, name), of_group = case.evidence.gains.least_growth, case.evidence.gains.growth_in_group
    in_group = f" In its group it shrinks (z = {of_group:.1f})." * (of_group < limit <= score)
    return at_least(
        score,
        -limit if in_group else limit,
        f"The move {'shrinks most' if score < 0 else 'grows least'} with the error in condition "
        f"{name} (z = {score:.1f}).{in_group}",
        "So large errors are discounted, as by someone who takes them for not their own. Report "
        "the gain against the error. For a ν, use a target that keeps the errors small.",
    )


@check(
    "no-memory",
    "The answers use more than the last outcome",
    "each answer follows the last outcome alone",
    Usable(Valid.RATE, MECHANISM),
    of_steps,
)
def no_memory(case: Judgement, limit: float = 0.985) -> Outcome:
    """Nearer to 1, a gain cannot be told from 1. κ is then unbounded, and its slope is noise."""
    gain = gain_per_step(case.evidence.fitted.log_rate.value)
    return at_most(
        gain,
        limit,
        f"The gain is {gain:.3f} a step.",
        "So each answer follows the last outcome alone. Make the outcomes noisier or the target "
        "slower, so that it pays to average.",
    )


@check(
    "noise-in-loop",
    "The estimate follows from the stimulus",
    "noise inside the learner hides how its rate follows the error",
    Usable(Valid.RATE, MECHANISM),
    of_trace,
)
def noise_in_loop(case: Judgement, limit: float = 0.25) -> Outcome:
    """Noise of a quarter of the error's variance makes a nonlinear loop look more linear."""
    share = case.evidence.trace.loop_noise
    if math.isnan(share):
        return untested("It shows only where the rate rises with the error.")
    return at_most(
        share,
        limit,
        f"Noise that the learner itself corrects is {share:.0%} of its error's variance.",
        "The rate then follows an error that is not in the data, which biases m. Use a larger "
        "stimulus, so that the error stands clear of that noise.",
    )


@check(
    "not-settled",
    "The learner has settled before its blocks end",
    "the learner is still retuning when its blocks end",
    Usable(Valid.RATE, ("beta",)),
    of_steps,
)
def not_settled(case: Judgement, limit: float = 0.15) -> Outcome:
    """A learner that gains less than this share of its β late has nearly settled."""
    gains, late = case.evidence.gains, case.evidence.gains.late_beta
    if not late.is_known:
        return untested(
            "It needs noise in `observed` or, for choices, stimuli that differ between subjects."
        )
    whole = gains.raw_beta if gains.raw_beta.is_known else case.evidence.fitted.beta
    return outcome(
        gains.retunes_late and late.value > limit * whole.value,
        late_retuning(late),
        "So a ν would hold only for blocks of this length, and the long run's may be far larger. "
        "Use blocks several times as long, or tell the subjects how fast the target moves.",
        late.value / late.error,
    )


@check(
    "no-power-law",
    "The rates follow a power law",
    "the rates do not follow a power law",
    Usable(Valid.RATE, ("law",)),
    of_trace,
)
def no_power_law(case: Judgement, limit: float = 0.35) -> Outcome:
    """The limit is on m's relative change from the weakest drive to the strongest."""
    trend = case.evidence.trace.order_trend
    if abs(trend.value) > max(limit, 2 * trend.margin):
        finding = (
            f"The fitted m changes by {trend.value:+.0%} from the weakest drive to the strongest."
        )
        return at_most(abs(trend.value), limit, finding, _ONE_SIDE)
    return _on_a_line(case.evidence.law)


@no_power_law.also(of_steps, leaves=Usable(Valid.BOUNDS))
def gains_off_their_line(case: Judgement) -> Outcome:
    """ν is then the slope through these conditions, at the scatter that they show."""
    return _on_a_line(case.evidence.law)


def _on_a_line(law: LawSummary) -> Outcome:
    if law.freedom < 1:
        return untested("Too few conditions are left over to test the power law.")
    finding = f"Beyond their errors, the log rates scatter by {law.scatter:.2f} about a power law"
    if law.scatter > law.most_scatter and not law.is_off_line:
        excuse = "may be chance" if law.scatter_matters else "adds little to the error of ν"
        return outcome(False, f"{finding}, which {excuse}.", value=law.scatter)
    return at_most(law.scatter, law.most_scatter, f"{finding}.", _ONE_SIDE)


@check(
    "noisy-stimulus",
    "The stimulus is logged cleanly",
    "the record of the stimulus is too noisy",
    Usable(Valid.BOUNDS, (*MECHANISM, "delay")),
    of_trace,
)
def noisy_stimulus(case: Judgement, limit: float = MOST_LOGGING_NOISE) -> Outcome:
    trace = case.evidence.trace
    return at_most(
        trace.logging_noise,
        MOST_NOISE_IF_LINEAR if trace.is_linear else limit,
        f"White noise in the logged stimulus is {trace.logging_noise:.0%} of the error's variance.",
        "That biases ν. Give the commanded stimulus instead of a recording of it. If the subject "
        "really saw this noise, give these values as `observed`.",
    )
