"""What the data do show, whether or not they name a class."""

import math
from dataclasses import replace

from fdtlearn.fit.evidence import Estimate
from fdtlearn.fit.law.classes import BANDS, FIXED_RATE, classes_allowed
from fdtlearn.models.kernels import gain_per_step
from fdtlearn.stats.measured import Measured
from fdtlearn.verdict.checks import without_practice
from fdtlearn.verdict.table import (
    LEARNER_DISAGREES,
    LINEAR_ORDER,
    MODEL_DEPENDENT,
    RISING_ORDER,
    Stands,
)

# β is surely there above the first, and surely too small to make another class within the second.
_SOME_RETUNING, _LITTLE_RETUNING = 0.05, 0.2
_MECHANISMS = {
    (False, False): "fixed",
    (True, False): "error",
    (False, True): "context",
    (True, True): "both",
}


def excludes(estimate: Estimate) -> list[str]:
    """The classes that are ruled out, under every model that the data allow."""
    inverse_nu = estimate.judgement.inverse_nu
    if estimate.judgement.stands < Stands.BOUNDS or not inverse_nu.is_known:
        return []
    if estimate.judgement.fails(LEARNER_DISAGREES):
        return []
    readings, fitted = [inverse_nu], estimate.fitted
    if estimate.judgement.failure:
        readings += [replace(inverse_nu, value=each) for each in fitted.inverse_nu_by_term.values()]
    if estimate.judgement.failure and fitted.practice_shift.is_known:
        readings.append(without_practice(inverse_nu, fitted.practice_shift))
    allowed = {name for each in readings for name in classes_allowed(each)}
    if estimate.reason == MODEL_DEPENDENT.code and (estimate.in_steps or not allowed):
        return []  # The rival has no exponent at all, or the fit has the wrong model.
    return [name for name in BANDS if name not in allowed]


def follows_error(order: Measured) -> bool | None:
    if order.value == 1 and math.isnan(order.error):
        return False  # Held there, as for choices
    return True if order.low > RISING_ORDER else False if order.high < LINEAR_ORDER else None


def follows_context(beta: Measured) -> bool | None:
    if beta.low > -_LITTLE_RETUNING and beta.high < _LITTLE_RETUNING:
        return False
    return True if beta.low > _SOME_RETUNING else None


def _may_be_mixed(estimate: Estimate) -> bool:
    return "may-be-mixed" in estimate.judgement.cautions


def mechanism(estimate: Estimate) -> str:
    error, context = follows_error(estimate.sound("order")), follows_context(estimate.sound("beta"))
    if error is None or context is None or _may_be_mixed(estimate):
        return ""
    return _MECHANISMS[error, context]


def retuning(inverse_nu: Measured) -> Measured:
    """The share of an optimal parametric learner's: 0 at a fixed rate, and 1 at ν = 2."""
    return replace(inverse_nu.times(2), value=2 * (1 - inverse_nu.value))


def slight_retuning(estimate: Estimate) -> str:
    """A class is a band, so a learner at a fixed rate may still retune a little."""
    rise, share = estimate.sound("gain_rise"), retuning(estimate.judgement.inverse_nu)
    if estimate.verdict != FIXED_RATE or not rise.low > 0:
        return ""
    return (
        f"Yet the gain does rise from the weakest drive to the strongest, by {rise.value:.2f} "
        f"({rise.low:.2f} to {rise.high:.2f}). That is {share.value:.0%} of an optimal learner's "
        f"retuning ({share.low:z.0%} to {share.high:.0%})."
    )


def finding(estimate: Estimate) -> str:
    """The classes that are ruled out, what the rate follows, and how fast the subject learns."""
    fitted, sentences = estimate.vouched().fitted, []
    if estimate.judgement.stands < Stands.RATE:
        return ""
    if (ruled_out := excludes(estimate)) and estimate.judgement.failure:
        whom = " for the typical subject" * _may_be_mixed(estimate)
        sentences.append(f"The data rule out {' and '.join(ruled_out)}{whom}.")
    sentences += filter(None, [estimate.design_finding])
    rate = "gain" if estimate.in_steps else "rate"
    if fitted.order.is_known and (rises := follows_error(fitted.order)) is not None:
        verb = "rises" if rises else "does not rise much"
        sentences.append(f"The {rate} {verb} with the error (m = {_with_interval(fitted.order)}).")
    if (retunes := follows_context(fitted.beta)) is not None:
        verb = "rises" if retunes else "changes little"
        same = "At the same error, the" if fitted.order.is_known else "The"
        sentences.append(
            f"{same} {rate} {verb} with the drive (β = {_with_interval(fitted.beta)})."
        )
    log_rate = fitted.log_rate
    ends = (log_rate.value, log_rate.low, log_rate.high)
    if log_rate.is_determined and estimate.in_steps:
        gain, low, high = map(gain_per_step, ends)
        # The gain is stated at the size of error that weighs most in the fit.
        error = "a large error" if follows_error(estimate.sound("order")) else "an error"
        sentences.append(f"A step corrects {gain:.2f} of {error} ({low:.2f} to {high:.2f}).")
    elif log_rate.is_determined:
        time, high, low = (math.exp(-end) for end in ends)
        unit = "samples" if fitted.in_samples else "s"
        sentences.append(f"The time constant is {time:.3g} {unit} ({low:.3g} to {high:.3g}).")
    return " ".join(sentences)


def explanation(estimate: Estimate) -> str:
    """The verdict and its cause, then what the data do show, then what to record."""
    judgement = estimate.judgement
    shown = finding(estimate) if judgement.failure else slight_retuning(estimate)
    grounds = judgement.grounds
    if estimate.adapts and "The response adapts" not in grounds:
        verdict, _, rest = grounds.partition(". ")
        grounds = (
            f"{verdict}. The response adapts. {rest}"
            if judgement.failure
            else f"The response adapts, and {grounds}"
        )
    return " ".join(filter(None, (grounds, shown, judgement.remedy, estimate.learner_finding)))


def _with_interval(measured: Measured) -> str:
    return f"{measured.value:.2f}, {measured.low:.2f} to {measured.high:.2f}"
