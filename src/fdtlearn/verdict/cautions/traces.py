"""Cautions on the stimuli and the fit of a trace."""

import math
from collections.abc import Iterator

from fdtlearn.fit.evidence import Evidence
from fdtlearn.fit.law.classes import UNDETERMINED, band_of, classify, reciprocal
from fdtlearn.stats.measured import Measured
from fdtlearn.verdict import wording
from fdtlearn.verdict.check import Judgement, Outcome, caution, of_trace, raised

LARGE_RATE_CHANGE = 1.3  # As a factor. Smaller changes move ν by less than a band's width.
_FAST_TARGET = 0.3  # Δ/Σ, beyond which the scaling laws bend
_NO_MEASUREMENT = 10  # A log factor on the rate so large that the rate has no bearing on the fit


def _has_levels(evidence: Evidence) -> bool:
    return of_trace(evidence) and evidence.law.levels > 1


def _has_scaling(evidence: Evidence) -> bool:
    trace = evidence.trace
    return _has_levels(evidence) and trace.following.tracks and not trace.scaling_obstacle


@caution("periodic", lambda evidence: evidence.trace.is_periodic)
def periodic(case: Judgement) -> Iterator[Outcome]:
    yield raised(
        "The stimulus is periodic, so the subject may predict it instead of learning it. "
        "Confirm the result with a random stimulus."
    )


@caution("uneven-rest", _has_levels)
def uneven_rest(case: Judgement, limit: float = 1.5) -> Iterator[Outcome]:
    if (ratio := case.evidence.trace.rest_ratio) > limit:
        finding = (
            "The ramps rest for a different share of the time in each condition. A learner that "
            "tunes its rate on the whole trial then reads a wrong ν. Use ramps that never rest."
        )
        yield raised(finding, ratio, limit)


@caution("one-axis", _has_levels)
def one_axis(case: Judgement) -> Iterator[Outcome]:
    size, pace = case.evidence.trace.varied_axes
    if size and not pace:
        yield raised(
            "Only the stimulus's size was varied, and on such a sweep a dead zone passes for "
            "ν = 2. Vary its time scale too."
        )
    if pace and not size:
        yield raised("Only the stimulus's time scale was varied. Vary its size too.")


@caution("term-left-out", lambda e: e.trace.terms_left_out is not None, is_cause=True)
def term_left_out(case: Judgement) -> Iterator[Outcome]:
    names = ", ".join(f"`{name}`" for name in case.evidence.trace.terms_left_out or ())
    yield raised(
        f"The data need {names}, which `readout` leaves out. The interval allows for that."
    )


def _is_large(log_change: Measured) -> bool:
    least = max(math.log(LARGE_RATE_CHANGE), 1.7 * log_change.margin)
    return least < abs(log_change.value) < _NO_MEASUREMENT


@caution("rate-drift", lambda evidence: _is_large(evidence.trace.drift))
def rate_drift(case: Judgement) -> Iterator[Outcome]:
    factor = math.exp(case.evidence.trace.drift.value)
    yield raised(
        f"The rate changes by a factor of about {factor:.2g} from the start of a condition to its "
        "end. Interleave the conditions, and drop the first trials.",
        factor,
    )


@caution("asymmetric", lambda evidence: _is_large(evidence.trace.asymmetry))
def asymmetric(case: Judgement) -> Iterator[Outcome]:
    factor = math.exp(case.evidence.trace.asymmetry.value)
    finding = f"Rises are followed about {factor:.2g} times as fast as falls."
    yield raised(f"{finding} ν describes their average.", factor)


@caution("felt-drive", lambda evidence: evidence.trace.is_drive_felt)
def felt_drive(case: Judgement) -> Iterator[Outcome]:
    yield raised(
        "The rates miss a power law in Ω, so ν is measured against the motion at the "
        "subject's own time scale, which they follow far better. That is typical of a learner "
        "that tunes its rate on the stimulus. Longer, slower stimuli bring the two together."
    )


@caution("no-scaling-estimate", lambda evidence: evidence.trace.scaling_obstacle)
def no_scaling_estimate(case: Judgement) -> Iterator[Outcome]:
    yield raised(f"`nu_scaling` is empty: {case.evidence.trace.scaling_obstacle}.")


@caution("fast-target", _has_scaling)
def fast_target(case: Judgement, limit: float = _FAST_TARGET) -> Iterator[Outcome]:
    if (relative := case.evidence.fitted.relative_error) > limit:
        finding = (
            f"The target is fast (Δ/Σ = {relative:.2f}), which biases the scaling laws and "
            "`nu_scaling`, but not the trajectory fit."
        )
        yield raised(finding, relative, limit)


@caution("estimates-differ", _has_scaling)
def estimates_differ(case: Judgement, limit: float = 0.1) -> Iterator[Outcome]:
    fitted = case.evidence.fitted
    own, scaled = fitted.inverse_nu, fitted.inverse_nu_scaling
    least = max(limit * abs(own.value), math.hypot(own.margin, scaled.margin))
    if abs(own.value - scaled.value) > least and not fitted.relative_error > _FAST_TARGET:
        cause = (
            "in some conditions the target is too fast for the scaling laws"
            if case.evidence.trace.largest_relative_error > _FAST_TARGET
            else "the scaling laws need, in every condition, a time constant far longer than a "
            "sample and far shorter than the stimulus's time scale"
        )
        yield raised(
            f"By the scaling fit, ν is {wording.nu(scaled.value)}. The likely cause is that "
            f"{cause}. The verdict rests on the trajectory fit.",
            reciprocal(scaled.value),
        )


@caution("few-stimuli", lambda evidence: evidence.model == "mean-response")
def few_stimuli(case: Judgement) -> Iterator[Outcome]:
    own = case.evidence.law.inverse_nu
    if not case.failure and classify(own) == UNDETERMINED:
        yield raised(
            "The interval holds for these stimuli. Counting the misfit that all subjects share, "
            f"it is {wording.nu_span(own)}, which names no class. Use longer or fresh stimuli."
        )


@caution("leave-one-out", of_trace, of_law=True)
def leave_one_out(case: Judgement) -> Iterator[Outcome]:
    for name, (inverse_nu, _) in case.evidence.law.without.items():
        if not case.failure and band_of(reciprocal(inverse_nu)) != band_of(case.nu):
            yield carries_the_class(name, inverse_nu)
            return


def carries_the_class(condition: str, inverse_nu: float) -> Outcome:
    return raised(
        f"Without condition {condition}, ν is {wording.nu(inverse_nu)}: another class. Record "
        "more conditions near it.",
        reciprocal(inverse_nu),
    )
