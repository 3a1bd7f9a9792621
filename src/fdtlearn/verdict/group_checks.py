"""The checks and cautions that only a group can raise."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import permutations

import numpy as np
from scipy.special import chdtri

from fdtlearn.fit.evidence import Estimate
from fdtlearn.fit.law.classes import (
    BANDS,
    PARAMETRIC_OR_NESTED,
    UNDETERMINED,
    classes_allowed,
    classes_touched,
    nu_interval,
    reciprocal,
)
from fdtlearn.pool.meta_analysis import Combined, count_units, per_subject
from fdtlearn.stats.measured import Measured
from fdtlearn.verdict import table
from fdtlearn.verdict.judgement import Judgement
from fdtlearn.verdict.table import Check, Stands, against, caution, outcome

CARRIED = "carry this caution."  # Ends a group's message that only counts its subjects
_NAMED_BY_CHANCE = 0.05
_IDEALS = dict(zip(BANDS, (1, 1 / 2, 1 / 3), strict=True))  # 1/ν
_SHARES = np.linspace(0.25, 0.75, 51)  # No study of usual size could rule out a smaller minority.


def enough_subjects(subjects: Sequence[Estimate], pooled: Sequence[Estimate]) -> Check:
    """Subjects that pass by luck, where most fail for one cause, must not speak for the group."""
    tracking = [each for each in subjects if each.judgement.stands > Stands.NOTHING]
    if len(pooled) < len(tracking) / 2 or not pooled:
        passed = {each.labels for each in pooled}
        failing = [each for each in tracking or subjects if each.labels not in passed]
        reason, count = Counter(each.reason for each in failing).most_common(1)[0]
        example = next(each for each in failing if each.reason == reason)
        finding = f"{count} of the {len(subjects)} subjects are undetermined as `{reason}`."
        detail = example.judgement.explanation.removeprefix(f"{UNDETERMINED.capitalize()}. ")
        remedy, stands = f"For subject {example.labels.subject}: {detail}", example.judgement.stands
        return Check(reason, "failed", finding, remedy, count, stands=min(stands, Stands.RATE))
    return against(
        table.TOO_FEW_SUBJECTS,
        len(pooled),
        f"{len(pooled)} of the {len(subjects)} subjects can be pooled.",
        "A group's interval comes from the variation between subjects, so record more of them.",
    )


def homogeneity(subjects: Sequence[Estimate], combined: Combined) -> Check:
    """`mixed` needs subjects of a class, and others that are surely not of it."""
    least = max(_NAMED_BY_CHANCE * len(subjects), 1)
    classes = Counter(
        PARAMETRIC_OR_NESTED if each.verdict in ("nested", "parametric") else each.verdict
        for each in subjects
        if each.reason == table.CLEAR.code
    )
    common = [name for name, count in classes.items() if count >= least]
    exponents = per_subject(subjects, "inverse_nu").values()
    allowed = [classes_touched(*nu_interval(each)[1:]) for each in exponents]
    is_split = len(common) > 1 or any(
        sum(bool(own) and name not in own for own in allowed) >= least for name in common
    )
    # So are two sets of subjects that each rule out all that the others allow.
    kinds = [
        set(own) for own, count in Counter(map(tuple, allowed)).items() if own and count > least
    ]
    is_split = is_split or any(not a & b for a, b in permutations(kinds, 2))
    mean, spread = combined.mean.value, combined.spread
    straddles = len(classes_touched(reciprocal(mean + spread), reciprocal(mean - spread))) > 1
    is_sure = combined.p_alike < table.HETEROGENEOUS.limit
    failed = is_sure and (straddles or len(common) > 1)
    verdicts = Counter(each.verdict for each in subjects)
    tally = ", ".join(f"{count} {name}" for name, count in verdicts.most_common())
    if failed and not is_split:
        return against(
            table.SUBJECTS_DIFFER,
            combined.p_alike,
            f"Beyond their errors, the subjects' 1/ν has an sd of {spread:.2f}, which spans more "
            f"than one class, but too few have a class of their own to say which: {tally}.",
            "Record more from each subject.",
        )
    return outcome(
        table.HETEROGENEOUS,
        failed,
        f"The subjects {'disagree' if failed else 'do not disagree'} across classes beyond their "
        f"errors: {tally}.",
        "Their pooled ν describes none of them. Read each subject's own verdict, or split the "
        "group by something other than ν, such as cell type.",
        combined.p_alike,
    )


def hidden_minority(subjects: Sequence[Estimate], judgement: Judgement) -> list[Check]:
    """Whether some subjects could be of a class that the group's interval rules out.

    Two classes in a mixture give 1/ν a mean and a variance, and the subjects must allow both.
    """
    mean = judgement.inverse_nu
    if judgement.stands < Stands.BOUNDS or not mean.is_known:
        return []
    own = [each.judgement.inverse_nu.normal for each in subjects]
    own = [each for each in own if each.is_known]
    allowed = classes_allowed(mean)
    for (hidden, theirs), (_, rest) in permutations(_IDEALS.items(), 2):
        shares = [
            share for share in _SHARES if mean.low < rest + share * (theirs - rest) < mean.high
        ]
        if hidden in allowed or not shares:
            continue
        if not _vary_less(own, shares[0] * (1 - shares[0]) * (theirs - rest) ** 2):
            finding = (
                f"Each subject's own ν is too rough to rule out that {shares[0]:.0%} of them are "
                f"{hidden}. So the group's ν and `excludes` hold for the typical subject only. "
                "Record more from each."
            )
            return [caution("may-be-mixed", finding, shares[0])]
    return []


def _vary_less(own: Sequence[Measured], variance: float) -> bool:
    """Whether Cochran's Q is too small, at 5%, for this variance between subjects."""
    if len(own) < 2:
        return False
    values, errors = np.array([(each.value, each.error) for each in own]).T
    weights = 1 / (errors**2 + variance)
    misfit = weights @ (values - np.average(values, weights=weights)) ** 2
    return bool(misfit < chdtri(len(own) - 1, 0.95))


def left_out(count: int, cause: str) -> list[Check]:
    finding = f"The group's estimates leave out {count:,} subject{'s' * (count != 1)} that {cause}."
    return [caution("subjects-left-out", finding, count)] if count else []


def one_animal(subjects: Sequence[Estimate]) -> list[Check]:
    finding = "All subjects come from one animal, so the interval holds for that animal alone."
    is_one = len(subjects) > 1 and count_units(subjects) == 1
    return [caution("one-animal", finding)] if is_one else []


def shared_cautions(subjects: Sequence[Estimate], but: Sequence[str] = ()) -> list[Check]:
    """The cautions that at least half of the subjects carry."""
    counts = Counter(code for each in subjects for code in each.judgement.cautions)
    return [
        caution(code, f"{count} of {len(subjects)} subjects {CARRIED}", count)
        for code, count in counts.items()
        if count >= math.ceil(len(subjects) / 2) and code not in but
    ]
