"""Whether the fit of a trace describes how it follows its stimulus."""

import math
from dataclasses import replace

from fdtlearn.fit.trace.diagnostics import EARLIEST_SAMPLES, LEAST_SHARE
from fdtlearn.fit.usable import Usable, Valid
from fdtlearn.models.learners import ADAPTING
from fdtlearn.verdict.check import (
    Judgement,
    Outcome,
    at_least,
    at_most,
    check,
    of_trace,
    outcome,
    refusal,
    untested,
)
from fdtlearn.verdict.checks.law import MOST_LOGGING_NOISE

_UNDOES_A_SUM = 0.5  # A depth of adaptation


@check(
    "leads",
    "The response comes after the stimulus",
    "the response leads the stimulus",
    Usable(Valid.TRACKING),
    of_trace,
)
def leads(case: Judgement, limit: float = -EARLIEST_SAMPLES) -> Outcome:
    lag = case.evidence.trace.latest_lag
    return at_least(
        lag,
        limit,
        f"The response runs ahead of the stimulus, by {-lag:.1f} samples."
        if lag < limit
        else f"The response lags the stimulus by up to {lag:.1f} samples."
        if math.isfinite(lag)
        else "The response's lag could not be measured.",
        "Check that the clocks agree. If the subject predicts the target, use one that cannot be "
        "predicted, such as filtered noise. If it follows the rate of change, give that "
        "as `stimulus`.",
    )


@check(
    "poor-fit",
    "The fit agrees with the raw data",
    "the response follows the stimulus, but the fit failed to describe it",
    Usable(Valid.TRACKING, ("fit",)),
    of_trace,
)
def poor_fit(case: Judgement, limit: float = 0.3, most_over_raw: float = 1.5) -> Outcome:
    """A fit that misses a third of the response in some condition has the wrong model.

    Δ leaves out delay and noise, so it should be smaller than the raw error.
    """
    trace, share = case.evidence.trace, case.evidence.trace.following.share
    remedy = "So the fit failed, and its rates and errors are withheld. Look at the raw data."
    if not trace.is_estimate:
        remedy += " For a cursor or an eye, give `response_type: estimate`."
    if share < LEAST_SHARE:
        finding = f"The fit explains only {share:.0%} of the response."
        return at_least(share, LEAST_SHARE, finding, remedy)
    if trace.logging_noise < MOST_LOGGING_NOISE and not math.isnan(trace.negative_delay):
        finding = f"The fit needs a delay of {trace.negative_delay:.2g}, which is negative"
        unless = "" if case.fails(leads.code) else ", yet the raw response does not lead"
        return refusal(f"{finding}{unless}.", remedy)
    name, ratio = trace.error_over_raw
    if math.isinf(ratio):
        finding = f"In condition {name}, the response is the stimulus."
        return refusal(finding, "Check that `response` is the right signal.")
    if ratio > most_over_raw:
        finding = (
            f"In condition {name}, the fit's error is at least {ratio:.2g} times the raw distance "
            "between response and stimulus."
        )
        return at_most(ratio, most_over_raw, finding, remedy)
    # On a periodic stimulus, a lag, a delay and a gain can each stand in for the others.
    if trace.is_periodic and trace.error_not_found:
        name, raw = trace.error_not_found
        finding = f"In condition {name} the raw error is {raw:.3g}, yet the fit finds none."
        return refusal(finding, remedy)
    name, misfit = trace.spectral_misfit
    finding = (
        f"Beyond noise, the fit misses the measured gain and phase by at most {misfit:.0%}, in "
        f"condition {name}."
    )
    return at_most(misfit, limit, finding, remedy)


@check(
    "adapts",
    "Any adaptation is a fixed stage",
    "learning cannot be told from adaptation",
    Usable(Valid.TRACKING),
    of_trace,
)
def adapts(case: Judgement) -> Outcome:
    """A fixed linear stage changes no exponent, and the fit allows for one."""
    if "adaptation" in case.evidence.fitted.readout:
        return outcome(False, "The response adapts, and ν was fitted behind that stage.")
    why = "`readout` leaves it out" if case.evidence.trace.is_narrowed else "none was called for"
    return untested(f"No adaptation was fitted, since {why}.")


@adapts.also(lambda evidence: evidence.model == "adapting")
def only_adaptation_fits(case: Judgement) -> Outcome:
    learners = case.evidence.learners
    if learners and ADAPTING[learners.best].stage.rescales:
        return refusal(
            "The response adapts, and how fast it does changes with the stimulus, so no one stage "
            "can be taken off it.",
            "Report the adaptation. For a ν, vary the stimulus's size at one time scale.",
        )
    return refusal(
        "The response adapts, and too little of a learner's lag is left behind that to fit.",
        "Report the adaptation. For a ν, use a target that wanders at several sizes, keep the "
        "rate above zero, and sample faster than the response rises.",
    )


@check(
    "too-fast",
    "The samples resolve the memory",
    "the response is too fast for the sampling rate",
    Usable(Valid.TRACKING),
    of_trace,
)
def too_fast(case: Judgement, limit: float = 0.5) -> Outcome:
    """A time constant under half a sample cannot be told from a pure delay."""
    samples = case.evidence.trace.time_constant
    finding = f"The median time constant is {samples:.3g} samples"
    if case.evidence.trace.is_pure_delay and not samples < limit:
        remedy = "Add a condition in which the target moves abruptly, or record for longer."
        return outcome(True, f"{finding}, but a pure delay fits as well.", remedy, samples)
    remedy = (
        "Under half a sample, it cannot be told from a pure delay. Sample faster, or make the "
        "target harder to see so that the subject must average for longer."
    )
    return at_least(samples, limit, f"{finding}.", remedy)


@check(
    "too-slow",
    "The memory fades within a trial",
    "the memory outlasts the trials",
    Usable(Valid.TRACKING),
    of_trace,
)
def too_slow(case: Judgement, limit: float = 0.5) -> Outcome:
    """A memory of over half a trial cannot be told from a running sum."""
    share = case.evidence.trace.memory_share
    if share > limit and case.evidence.trace.adaptation > _UNDOES_A_SUM:
        # The stage undoes the sum, so the two together may stand in for something else.
        cancelled = refusal(
            "The response fades while the stimulus holds. The fit explains that by a memory and "
            "an adaptation that nearly cancel, so neither is measured.",
            "For a ν, use a stimulus that wanders at random, by more in some conditions than in "
            "others, in trials that last many times as long as the response.",
        )
        return replace(cancelled, code="adapts")
    return at_most(
        share,
        limit,
        f"The median memory lasts {share:.2g} of a trial.",
        "So the response cannot be told from a running sum of the stimulus. Use longer trials "
        "and a slower target.",
    )
