"""The checks and cautions that only a group can raise."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from fdtlearn.estimate.exponent.classes import PARAMETRIC_OR_NESTED, UNDETERMINED, classes_touched
from fdtlearn.estimate.groups.meta_analysis import Combined, count_units, per_subject
from fdtlearn.estimate.measured import nu_interval, reciprocal
from fdtlearn.estimate.subjects.estimate import Estimate
from fdtlearn.estimate.verdict import table
from fdtlearn.estimate.verdict.table import Check, Stands, against, caution

_NAMED_BY_CHANCE = 0.05


def enough_subjects(subjects: Sequence[Estimate], pooled: Sequence[Estimate]) -> Check:
    """Subjects that pass by luck, where most fail for one cause, must not speak for the group."""
    tracking = [each for each in subjects if each.judgement.stands > Stands.NOTHING]
    if len(pooled) < len(tracking) / 2 or not tracking:
        passed = {each.labels for each in pooled}
        failing = [each for each in tracking or subjects if each.labels not in passed]
        reason, count = Counter(each.reason for each in failing).most_common(1)[0]
        example = next(each for each in failing if each.reason == reason)
        finding = f"{count} of the {len(subjects)} subjects are undetermined as `{reason}`."
        detail = example.judgement.explanation.removeprefix(f"{UNDETERMINED.capitalize()}. ")
        return Check(reason, True, finding, f"For {example.labels.subject}: {detail}", count)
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
    check = against(
        table.HETEROGENEOUS,
        combined.p_alike,
        f"The subjects {'disagree' if failed else 'do not disagree'} across classes beyond their "
        f"errors: {tally}.",
        "Their pooled ν describes none of them. Read each subject's own verdict, or split the "
        "group by something other than ν, such as cell type.",
    )
    return replace(check, failed=bool(failed))


def left_out(count: int, cause: str) -> list[Check]:
    finding = f"The group's ν leaves out the subjects that {cause}: {count}."
    return [caution("subjects-left-out", finding, count)] if count else []


def one_animal(subjects: Sequence[Estimate]) -> list[Check]:
    finding = "All subjects come from one animal, so the interval holds for that animal alone."
    is_one = len(subjects) > 1 and count_units(subjects) == 1
    return [caution("one-animal", finding)] if is_one else []


def shared_cautions(subjects: Sequence[Estimate], but: Sequence[str] = ()) -> list[Check]:
    """The cautions that at least half of the subjects carry."""
    counts = Counter(code for each in subjects for code in each.judgement.cautions)
    return [
        caution(code, f"{count} of {len(subjects)} subjects carry this caution.", count)
        for code, count in counts.items()
        if count >= math.ceil(len(subjects) / 2) and code not in but
    ]
