"""Whether a group's subjects are alike enough for one class."""

from collections import Counter
from itertools import permutations

from fdtlearn.fit.law.classes import PARAMETRIC_OR_NESTED, classes_touched, nu_interval, reciprocal
from fdtlearn.fit.usable import Usable, Valid
from fdtlearn.verdict.check import CLEAR, MECHANISM, Judgement, Outcome, at_least, check, outcome

_BY_CHANCE = 0.01  # One group in a hundred of like subjects differs this much.
_NAMED_BY_CHANCE = 0.05  # The share of subjects who get a wrong class


@check(
    "heterogeneous",
    "The subjects share a class",
    "the subjects belong to different classes",
    Usable(Valid.RATE, MECHANISM),
    lambda evidence: evidence.pooling and evidence.model != "none",
)
def heterogeneous(case: Judgement) -> Outcome | None:
    """`mixed` needs subjects of a class, and others that are surely not of it."""
    assert case.evidence.pooling
    differ, is_split = _differ(case)
    if differ and not is_split:
        return None
    return outcome(
        differ,
        f"The subjects {'disagree' if differ else 'do not disagree'} across classes beyond their "
        f"errors: {_tally(case)}.",
        "Their pooled ν describes none of them. Read each subject's own verdict, or split the "
        "group by something other than ν, such as cell type.",
        case.evidence.pooling.p_alike,
    )


@check(
    "subjects-differ",
    "The subjects are alike enough for one class",
    "the subjects differ too much for one class",
    Usable(Valid.RATE, MECHANISM),
    lambda evidence: (
        heterogeneous.applies(evidence)
        and evidence.pooling
        and evidence.pooling.p_alike < _BY_CHANCE
    ),
)
def subjects_differ(case: Judgement, limit: float = _BY_CHANCE) -> Outcome | None:
    pooling = case.evidence.pooling
    if not pooling or _differ(case) != (True, False):
        return None
    return at_least(
        pooling.p_alike,
        limit,
        f"Beyond their errors, the subjects' 1/ν has an sd of {pooling.spread:.2f}, which spans "
        f"more than one class, but too few have a class of their own to say which: {_tally(case)}.",
        "Record more from each subject.",
    )


def _differ(case: Judgement) -> tuple[bool, bool]:
    """Whether the subjects surely span classes, and whether some are surely of different ones."""
    pooling, subjects = case.evidence.pooling, case.pooled
    if not (pooling and pooling.p_alike < _BY_CHANCE):
        return False, False
    least = max(_NAMED_BY_CHANCE * len(subjects), 1)
    classes = Counter(
        PARAMETRIC_OR_NESTED if each.verdict in ("nested", "parametric") else each.verdict
        for each in subjects
        if each.reason == CLEAR
    )
    common = [name for name, count in classes.items() if count >= least]
    exponents = [each.evidence.sound("inverse_nu").normal for each in subjects]
    allowed = [classes_touched(*nu_interval(each)[1:]) for each in exponents if each.is_known]
    is_split = len(common) > 1 or any(
        sum(bool(own) and name not in own for own in allowed) >= least for name in common
    )
    # So are two sets of subjects that each rule out all that the others allow.
    kinds = [
        set(own) for own, count in Counter(map(tuple, allowed)).items() if own and count > least
    ]
    is_split = is_split or any(not a & b for a, b in permutations(kinds, 2))
    # Errors from a mean response's short records are too rough to go by their spread alone.
    spread = 0.0 if case.evidence.model == "mean-response" else pooling.spread
    mean = case.evidence.fitted.inverse_nu.value
    straddles = len(classes_touched(reciprocal(mean + spread), reciprocal(mean - spread))) > 1
    return straddles or len(common) > 1, is_split


def _tally(case: Judgement) -> str:
    verdicts = Counter(each.verdict for each in case.pooled)
    return ", ".join(f"{count} {name}" for name, count in verdicts.most_common())
