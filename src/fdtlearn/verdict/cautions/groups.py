"""Cautions on whom a group's numbers speak for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np
from scipy.special import chdtri

from fdtlearn.fit.law.classes import BANDS, classes_allowed
from fdtlearn.fit.usable import Valid
from fdtlearn.stats.measured import Measured
from fdtlearn.verdict.check import Judgement, Outcome, caution, of_group, raised
from fdtlearn.verdict.checks import failure_of

OTHER_STIMULI = "other-stimuli"
_IDEALS = dict(zip(BANDS, (1, 1 / 2, 1 / 3), strict=True))  # 1/ν
_SHARES = np.linspace(0.25, 0.75, 51)  # No study of usual size could rule out a smaller minority.


def left_out(group: Judgement) -> dict[str, str]:
    """Why each subject is not among those whom the group's numbers speak for."""
    pooled = {each.labels for each in group.pooled}
    is_mean = group.evidence.model == "mean-response"
    return {
        each.labels.subject: OTHER_STIMULI if is_mean else each.reason
        for each in group.members
        if each.labels not in pooled
    }


@caution("subjects-left-out", lambda evidence: evidence.pooling and evidence.model != "none")
def subjects_left_out(case: Judgement) -> Iterator[Outcome]:
    # The rates of a group of traces are averaged over all who have one, so only its ν is meant.
    if case.evidence.model == "summed-likelihoods" and case.usable.level < Valid.BOUNDS:
        return
    if causes := Counter(left_out(case).values()):
        count = causes.total()
        each = "; ".join(
            f"{n:,} " * (len(causes) > 1)
            + f"because {failure_of(code) or 'the stimuli were not the same'}"
            for code, n in causes.most_common()
        )
        finding = f"The group's estimates leave out {count:,} subject{'s' * (count != 1)}"
        yield raised(f"{finding}{': ' if len(causes) > 1 else ', '}{each}.", count)


@caution("one-animal", of_group)
def one_animal(case: Judgement) -> Iterator[Outcome]:
    if len(case.pooled) > 1 and len({each.labels.unit for each in case.pooled}) == 1:
        yield raised("All subjects come from one animal, so the interval holds for it alone.")


@caution("may-be-mixed", of_group)
def may_be_mixed(case: Judgement) -> Iterator[Outcome]:
    """Two classes in a mixture give 1/ν a mean and a variance, and the subjects must allow both."""
    mean = case.evidence.fitted.inverse_nu
    if case.usable.level < Valid.BOUNDS or not mean.is_known or case.fails("learner-disagrees"):
        return
    own = [each.evidence.fitted.inverse_nu.normal for each in case.pooled]
    own, allowed = [each for each in own if each.is_known], classes_allowed(mean)
    low, high = mean.low, mean.high
    for (hidden, theirs), (_, rest) in permutations(_IDEALS.items(), 2):
        shares = [share for share in _SHARES if low < rest + share * (theirs - rest) < high]
        if hidden in allowed or not shares:
            continue
        if not _vary_less(own, shares[0] * (1 - shares[0]) * (theirs - rest) ** 2):
            yield raised(
                f"Each subject's own ν is too rough to rule out that {shares[0]:.0%} of them are "
                f"{hidden}. So the group's ν, and what it rules out, hold for a typical subject. "
                "Record more from each.",
                shares[0],
            )
            return


def _vary_less(own: Sequence[Measured], variance: float) -> bool:
    """Whether Cochran's Q is too small, at 5%, for this variance between subjects."""
    if len(own) < 2:
        return False
    values, errors = np.array([(each.value, each.error) for each in own]).T
    weights = 1 / (errors**2 + variance)
    misfit = weights @ (values - np.average(values, weights=weights)) ** 2
    return bool(misfit < chdtri(len(own) - 1, 0.95))


@caution("different-readouts", lambda evidence: evidence.odd_terms is not None)
def different_readouts(case: Judgement) -> Iterator[Outcome]:
    terms = ", ".join(case.evidence.odd_terms or ()) or "no added term"
    yield raised(
        f"This group was fitted with {terms}, and another was not, so a contrast of their rates "
        "or delays is not of like with like. Give one `readout` for all."
    )
