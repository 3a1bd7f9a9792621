"""Cautions on a task in steps."""

import math
from collections.abc import Iterator

from scipy.special import chdtri

from fdtlearn.fit.law.block_order import CONFOUNDED
from fdtlearn.fit.law.classes import band_of, reciprocal
from fdtlearn.fit.law.summary import LawSummary
from fdtlearn.verdict import wording
from fdtlearn.verdict.cautions.traces import LARGE_RATE_CHANGE, carries_the_class
from fdtlearn.verdict.check import Judgement, Outcome, caution, of_steps, raised

_MISSED = {
    "memory": "Much of that is in the shape of memory: older outcomes weigh otherwise than in it.",
    "sign": "Much of that is because errors upwards and downwards are corrected unequally.",
    "size": "Much of that is in how the share that is corrected goes with the error's size.",
    "habit": "Much of that is in how choices follow earlier choices.",
    "staying": "Much of that is in when the report is left alone.",
    "": "No one simple pattern holds much of that.",
}


@caution("left-alone", lambda evidence: evidence.steps)
def left_alone(case: Judgement, limit: float = 0.25) -> Iterator[Outcome]:
    assert case.evidence.steps
    if (share := case.evidence.steps.left_alone) > limit:
        finding = (
            f"The report was left as it was on {share:.0%} of steps. The model allows for that by "
            "`staying`, so the gain is that of the updates that were made."
        )
        yield raised(finding, share, limit)


@caution("gain-misread", lambda evidence: evidence.gains.is_misread, of_law=True)
def gain_misread(case: Judgement) -> Iterator[Outcome]:
    inverse_nu = 1 - case.evidence.gains.raw_beta.value
    yield raised(
        f"By the gain that has no model in it, ν is {wording.nu(inverse_nu)}, so the fit misses "
        "something of these learners. The interval holds both readings.",
        reciprocal(inverse_nu),
    )


@caution("not-settled", lambda evidence: evidence.gains.retunes_late, of_law=True)
def retunes_late(case: Judgement) -> Iterator[Outcome]:
    late = case.evidence.gains.late_beta
    if case.reason != "not-settled":
        yield raised(f"{wording.late_retuning(late)} The interval allows for that.", late.value)


def _odd_one(law: LawSummary) -> str | None:
    """The condition that holds most of the misfit, and more than chance gives any of them."""
    if law.freedom < 2 or not law.without:
        return None
    name = min(law.without, key=lambda name: law.without[name][1])
    least = max(chdtri(1, 0.01 / len(law.without)), law.misfit / 2)
    return name if law.misfit - law.without[name][1] > least else None


@caution("odd-condition", of_steps, of_law=True)
def odd_condition(case: Judgement) -> Iterator[Outcome]:
    if (name := _odd_one(case.evidence.law)) is not None:
        inverse_nu = case.evidence.law.without[name][0]
        yield raised(
            f"Condition {name} lies off the line of the others. Without it, ν is "
            f"{wording.nu(inverse_nu)}. Check what else sets it apart.",
            reciprocal(inverse_nu),
        )


@caution("leave-one-out", lambda e: of_steps(e) and _odd_one(e.law) is None, of_law=True)
def leave_one_out(case: Judgement) -> Iterator[Outcome]:
    band = band_of(reciprocal(case.evidence.law.inverse_nu.value))
    for name, (inverse_nu, _) in case.evidence.law.without.items():
        if band and band_of(reciprocal(inverse_nu)) not in (band, None):
            yield carries_the_class(name, inverse_nu)
            return


@caution("order-confounded", lambda evidence: evidence.law.levels > 1, of_law=True)
def order_confounded(case: Judgement, limit: float = CONFOUNDED) -> Iterator[Outcome]:
    if abs(correlation := case.evidence.gains.confounding) > limit:
        finding = f"{wording.confounded(correlation)} {wording.BALANCE}"
        yield raised(finding, abs(correlation), limit)


@caution("order-effect", of_steps)
def order_effect(case: Judgement, limit: float = LARGE_RATE_CHANGE) -> Iterator[Outcome]:
    effect = case.evidence.gains.order_effect
    if abs(effect.value) > max(math.log(limit), 3 * effect.error):
        factor = math.exp(effect.value)
        finding = f"κ changes by a factor of {factor:.2g} from the first block to the last."
        yield raised(f"{finding} The fit allows for that.", factor)


@caution("between-subjects", lambda evidence: evidence.law.levels > 1)
def between_subjects(case: Judgement, limit: float = 0.3) -> Iterator[Outcome]:
    """The limit is the share of the drive's variance that must lie within subjects."""
    if case.evidence.gains.drive_within_subjects < limit:
        yield raised(
            "Different subjects met different drives, so ν rests on a difference between "
            "them. It holds only if they were assigned at random. Show each subject several."
        )


@caution("no-learner-fits", lambda evidence: evidence.best.explained)
def no_learner_fits(case: Judgement, limit: float = 0.06) -> Iterator[Outcome]:
    """More than `limit` must be missed, and half as much even by the end of the interval."""
    explained = case.evidence.best.explained
    assert explained
    if (missed := 1 - explained.share.value) > limit and 1 - explained.share.high > limit / 2:
        yield raised(
            f"The best learner misses {min(missed, 1):.0%} of what can be predicted, so it is only "
            f"the best of those tried. {_MISSED[explained.missed]}",
            missed,
            limit,
        )
