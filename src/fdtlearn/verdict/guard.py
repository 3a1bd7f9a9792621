"""Withhold a class that the best of the field's learners contradicts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fdtlearn.fit.evidence import Estimate
from fdtlearn.fit.law.classes import BANDS, nu_interval, reciprocal
from fdtlearn.models.learners.learner_model import LearnerModel
from fdtlearn.stats.measured import Measured
from fdtlearn.stats.shares import DECISIVE_LOG_BAYES_FACTOR
from fdtlearn.verdict import table
from fdtlearn.verdict.statement import excludes
from fdtlearn.verdict.table import Check, caution, outcome

_GUARDED = (table.CLEAR.code, table.IMPRECISE.code)


@dataclass(frozen=True)
class OwnExponent:
    """A fitted learner's 1/ν in the long run, and as it reads in the study's own blocks."""

    learner: LearnerModel
    long_run: Measured
    here: float

    @property
    def in_words(self) -> str:
        if not self.learner.has_exponent:
            return "has no exponent"
        if not np.isfinite(self.long_run.value):
            return "has a ν that this design cannot give"
        nu, here = reciprocal(self.long_run.value), reciprocal(self.here)
        if np.isinf(nu):
            return "retunes so strongly that it has no finite ν"
        if not abs(self.here - self.long_run.value) > max(self.long_run.margin, 0.05):
            return f"has ν = {nu:.2g}"
        return f"reads ν = {here:.2g} in blocks this short, and tends to {nu:.2g}"


def guarded(
    estimate: Estimate, support: Mapping[str, float], exponents: Mapping[str, OwnExponent]
) -> Estimate:
    """`support` is each learner's log likelihood. The best must beat all that agree, decisively."""
    inverse_nu = estimate.judgement.inverse_nu
    if not (estimate.reason in _GUARDED or excludes(estimate)) or not inverse_nu.is_known:
        return estimate
    allowed = [band for name, band in BANDS.items() if name not in excludes(estimate)]
    allowed.append(nu_interval(inverse_nu)[1:])
    # One subject's own m or β is not the group's, so those learners always agree with it.
    is_free = {
        n: e.learner.spans_exponents for n, e in exponents.items() if estimate.labels.subject
    }
    agreeing = [
        support[name] for name in support if is_free.get(name) or _agrees(exponents[name], allowed)
    ]
    best = max(support, key=support.__getitem__)
    lead = support[best] - max(agreeing, default=support[best])
    check = outcome(
        table.LEARNER_DISAGREES,
        lead > 2 * DECISIVE_LOG_BAYES_FACTOR,
        f"ν reads {estimate.nu:.2f}, and the learner that fits best, `{best}`, "
        f"{exponents[best].in_words}.",
        "So this reading comes from the design, and is no class of theirs. Report the learner. "
        "Longer blocks, or a target that drifts and never jumps, may give a ν.",
        lead,
    )
    return _with_check(estimate, check)


def _agrees(own: OwnExponent, allowed: Sequence[tuple[float, float]]) -> bool:
    _, low, high = nu_interval(own.long_run)
    return own.learner.has_exponent and any(
        not (low > end or high < start) for start, end in allowed
    )


def with_poor_twins(estimate: Estimate, view: str, subjects: float, twins: float) -> Estimate:
    finding = (
        f"Twins of the best learner miss {view}: they give {twins:.2f} where the subjects give "
        f"{subjects:.2f}. So it is only the best of those tried."
    )
    return _with_check(estimate, caution("no-learner-fits", finding))


def _with_check(estimate: Estimate, check: Check) -> Estimate:
    """A check goes to its place in the sequence, and a caution to the end."""
    checks = estimate.judgement.checks
    if check.failed and check.role == "check":  # These qualify a ν that is now withheld.
        checks = [
            each
            for each in checks
            if each.code not in (*table.OF_THE_LAW, "may-be-mixed") or each.role == "check"
        ]
    place = next(
        (n for n, each in enumerate(checks) if each.code == table.IMPRECISE.code), len(checks)
    )
    place = len(checks) if check.role == "caution" else place
    judgement = replace(estimate.judgement, checks=[*checks[:place], check, *checks[place:]])
    return replace(estimate, judgement=judgement)
