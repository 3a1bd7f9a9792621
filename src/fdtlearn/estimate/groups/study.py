"""Every group of a study, from its subjects' estimates."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from fdtlearn.estimate.groups.design import Design, judge_design
from fdtlearn.estimate.groups.group import Group
from fdtlearn.estimate.groups.pooling import Loader, estimate_group
from fdtlearn.estimate.groups.step_groups import population_group
from fdtlearn.estimate.groups.step_members import judge_members
from fdtlearn.estimate.measured import Measured
from fdtlearn.estimate.subjects.estimate import Estimate, Fitted
from fdtlearn.estimate.verdict import table
from fdtlearn.estimate.verdict.judgement import Judgement
from fdtlearn.estimate.verdict.table import Stands, caution, refusal
from fdtlearn.labels import label_order
from fdtlearn.settings import Settings


def estimate_groups(estimates: Sequence[Estimate], load: Loader, settings: Settings) -> list[Group]:
    """In order of name. Subjects in steps get their verdicts here, and are the groups' members."""
    ordered = sorted(
        estimates, key=lambda each: label_order(each.labels.group, each.labels.subject)
    )
    design, groups = judge_design(ordered), []
    for _, found in groupby(ordered, key=lambda each: each.labels.group):
        members = list(found)
        in_steps = [each.steps for each in members if each.steps]
        with np.errstate(all="ignore"):
            if any(evidence.is_declared for evidence in in_steps):
                group = _group_in_steps(members, design)
            else:
                group = estimate_group(members, load, settings)
                if 2 * len(in_steps) > len(members):
                    group = _checked_as_steps(group, design)
        labels = replace(members[0].labels, subject="", animal="")
        estimate = replace(group.estimate, labels=labels, steps=None)
        groups.append(replace(group, estimate=estimate))
    return _noting_readouts(groups)


def _noting_readouts(groups: list[Group]) -> list[Group]:
    """A contrast between groups with different terms compares the terms too."""
    usual = {}
    for group in groups:
        sources = [group.estimate] if group.pooling == "mean-response" else group.members
        fits = [each.fitted for each in sources if each.judgement.stands >= Stands.RATE]
        terms = Counter(term for fitted in fits for term in fitted.readout)
        if fits:
            usual[group] = sorted(term for term, count in terms.items() if 2 * count > len(fits))
    if len(set(map(tuple, usual.values()))) < 2:
        return groups

    def noted(group: Group) -> Group:
        finding = (
            f"This group was fitted with {', '.join(usual[group]) or 'no added term'}, and another "
            "was not, so a contrast of their rates or delays is not of like with like. Give one "
            "`readout` for all."
        )
        judgement = group.estimate.judgement
        checks = [*judgement.checks, caution("different-readouts", finding)]
        return replace(
            group, estimate=replace(group.estimate, judgement=replace(judgement, checks=checks))
        )

    return [noted(group) if group in usual else group for group in groups]


def _group_in_steps(subjects: Sequence[Estimate], design: Design) -> Group:
    judged = iter(judge_members([each for each in subjects if each.steps], design))
    members = [next(judged) if each.steps else each for each in subjects]
    if len(members) == 1:
        return Group(replace(members[0], curves={}), members, members, "single-subject")
    return population_group(members, design)


def _checked_as_steps(group: Group, design: Design) -> Group:
    """Answers that were fitted as a trace keep a verdict only if their own likelihood agrees."""
    blank = Judgement(Measured(), [])
    kind = next(each.steps.response_kind for each in group.members if each.steps)
    as_steps = _group_in_steps(
        [_as_steps(each, blank) if each.steps else each for each in group.members], design
    )
    if as_steps.estimate.judgement.stands < Stands.RATE:
        return group
    members = [
        _unless_agreed(own, other, kind) if own.steps else own
        for own, other in zip(group.members, as_steps.members, strict=True)
    ]
    estimate = _unless_agreed(group.estimate, as_steps.estimate, kind)
    return replace(group, estimate=estimate, members=members)


def _as_steps(subject: Estimate, blank: Judgement) -> Estimate:
    assert subject.steps
    by_name = {each.name: each for each in subject.conditions}
    conditions = tuple(by_name[each.name] for each in subject.steps.conditions)
    return replace(subject, judgement=blank, conditions=conditions)


def _unless_agreed(as_trace: Estimate, as_steps: Estimate, kind: str) -> Estimate:
    agree = as_trace.verdict == as_steps.verdict and (
        as_trace.reason == as_steps.reason or not as_trace.judgement.failure
    )
    if agree:
        return as_trace
    what = "choices between two options" if kind == "choices" else "reports of an estimate"
    check = refusal(
        table.UNDECLARED_TYPE,
        f"These look like {what}, made once a step, and the fit for traces misreads them.",
        f"Give `response_type: {kind}`, or `--response-type {kind}` on the command line. If they "
        "are a trace after all, give `response_type: trace`.",
    )
    cautions = [each for each in as_trace.judgement.checks if each.role == "caution"]
    return replace(as_trace, judgement=Judgement(Measured(), [check, *cautions]), fitted=Fitted())
