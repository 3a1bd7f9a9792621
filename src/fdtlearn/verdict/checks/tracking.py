"""Whether the response follows the stimulus, and whether enough of a group's subjects do."""

from collections import Counter
from dataclasses import replace

from fdtlearn.fit.evidence import Evidence
from fdtlearn.fit.steps.evidence import LEAST_LOG_BAYES_FACTOR
from fdtlearn.fit.trace.diagnostics import LEAST_SHARE, MOST_AGREEMENT, RAW_CORRELATION
from fdtlearn.fit.usable import Usable, Valid
from fdtlearn.verdict.check import (
    Judgement,
    Outcome,
    at_least,
    at_most,
    check,
    of_steps,
    of_trace,
    outcome,
    refusal,
)
from fdtlearn.verdict.checks.inputs import stopped_by


def _is_unexplained(evidence: Evidence) -> bool:
    return evidence.trace.following.agreement_of_trials > MOST_AGREEMENT


@check(
    "unexplained-response",
    "The stimulus explains what the trials share",
    "the trials share a response that the stimulus does not explain",
    Usable(Valid.NOTHING),
    _is_unexplained,
    ends=True,
)
def unexplained_response(case: Judgement, limit: float = MOST_AGREEMENT) -> Outcome:
    following = case.evidence.trace.following
    return at_most(
        following.agreement_of_trials,
        limit,
        f"Repeated trials agree, yet the fit explains only {following.share:.0%} of what they "
        "share.",
        "If the stimulus is the spread of a frozen waveform, the cell fires to that: give it as "
        "`waveform`. Otherwise check that `stimulus` is what this subject follows.",
    )


@check(
    "not-tracking",
    "The response follows the stimulus",
    "the response is not seen to follow the stimulus",
    Usable(Valid.NOTHING),
    lambda evidence: of_trace(evidence) and not _is_unexplained(evidence),
    ends=True,
)
def not_tracking(case: Judgement, limit: float = LEAST_SHARE) -> Outcome:
    following = case.evidence.trace.following
    remedy = (
        "Check that `stimulus` is the quantity that this subject follows (for a fast noisy "
        "waveform, that may be its spread) and that the clocks agree. If so, record more "
        "repeats or use a larger stimulus."
    )
    if following.by_raw_traces:
        correlation = following.raw_correlation
        finding = f"The raw response correlates with the stimulus at {correlation:.2f}, throughout."
        return at_least(abs(correlation), RAW_CORRELATION, finding)
    if following.stands_out:
        finding = "The response matches the stimulus far better than it does when shifted in time."
        return outcome(False, finding)
    if following.sureness > 1:
        finding = f"The fit explains {following.share:.0%} of the repeatable response."
        return at_least(following.share, limit, finding, remedy)
    if following.share < limit:
        finding = f"The fit explains {following.share:.0%} of the response, which noise could do."
        return at_least(following.sureness, 1, finding, remedy)
    return at_least(
        following.sureness,
        1,
        f"The fit explains {following.share:.0%} of the response, but too few separate changes "
        "of the stimulus lie behind that to rule out a chance likeness.",
        "If the response is real, record more repeats, or a stimulus that changes more often.",
    )


@not_tracking.also(stopped_by("flat"))
def flat_response(case: Judgement) -> Outcome:
    return refusal("The response never changes.", "Check that `response` is the right signal.")


@not_tracking.also(lambda evidence: evidence.model == "adapting")
def tracks_and_adapts(case: Judgement) -> Outcome:
    share = case.evidence.trace.following.share
    finding = f"An adapting learner explains {share:.0%} of the repeatable response."
    return outcome(False, finding, value=share)


@not_tracking.also(of_steps)
def ignores_outcomes(case: Judgement, limit: float = LEAST_LOG_BAYES_FACTOR) -> Outcome:
    factor = case.evidence.gains.tracking
    return at_least(
        factor,
        limit,
        "The log Bayes factor for answers that follow the outcomes, against answers that ignore "
        f"them, is {factor:,.1f}.",
        "That is too little evidence that they do: the steps may be too few, or something else may "
        "bear on the answers. Check that `observed` or `reward` holds what each step showed, in "
        "the row of the answer made before it. If so, record more steps.",
    )


@check(
    "too-few-subjects",
    "Enough subjects can be pooled",
    "too few subjects can be pooled",
    Usable(Valid.RATE),
    lambda evidence: evidence.pooling and evidence.model != "mean-response",
    ends=True,
)
def too_few_subjects(case: Judgement, limit: int = 2) -> Outcome:
    """Subjects that pass by luck, where most fail for one cause, must not speak for the group."""
    assert case.evidence.pooling
    sound, members = set(case.evidence.pooling.sound), case.members
    tracking = [each for each in members if each.evidence.reaches(Valid.TRACKING)]
    if sound and len(sound) >= len(tracking) / 2:
        return at_least(
            len(sound),
            limit,
            f"{len(sound)} of the {len(members)} subjects can be pooled.",
            "A group's interval comes from the variation between subjects, so record more of them.",
        )
    failing = [each for each in tracking or members if each.labels.subject not in sound]
    reason, count = Counter(each.reason for each in failing).most_common(1)[0]
    example = next(each for each in failing if each.reason == reason)
    found = outcome(
        True,
        f"{count} of the {len(members)} subjects are undetermined as `{reason}`.",
        f"For subject {example.labels.subject}: {example.failure and example.failure.message}",
        count,
    )
    leaves = replace(example.usable, level=min(example.usable.level, Valid.RATE))
    return replace(found, code=reason, leaves=leaves)
