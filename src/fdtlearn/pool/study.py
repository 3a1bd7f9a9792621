"""Every group of a study, from its subjects' estimates."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from fdtlearn.fit.design.cells import Design, judge_design
from fdtlearn.fit.evidence import Estimate
from fdtlearn.fit.steps.common_bias import with_common_bias
from fdtlearn.fit.steps.members import judge_members
from fdtlearn.fit.steps.retuning import read_halves
from fdtlearn.labels import label_order
from fdtlearn.pool.contrasts import design_finding
from fdtlearn.pool.group import Group
from fdtlearn.pool.steps import population_group
from fdtlearn.pool.traces import Loader, estimate_group
from fdtlearn.settings import Settings
from fdtlearn.verdict.group_checks import hidden_minority
from fdtlearn.verdict.table import Stands, caution


def estimate_groups(estimates: Sequence[Estimate], load: Loader, settings: Settings) -> list[Group]:
    """In order of name. Subjects in steps get their verdicts here, and are the groups' members."""
    ordered = sorted(
        estimates, key=lambda each: label_order(each.labels.group, each.labels.subject)
    )
    design, groups = judge_design(ordered), []
    for _, found in groupby(ordered, key=lambda each: each.labels.group):
        members = list(found)
        task = Counter(each.task for each in members).most_common(1)[0][0]
        with np.errstate(all="ignore"):
            if any(each.steps for each in members):
                group = _group_in_steps(members, design)
            else:
                group = estimate_group(members, load, settings)
        judgement = group.estimate.judgement
        if len(members) > 1:
            checks = [*judgement.checks, *hidden_minority(group.pooled, judgement)]
            judgement = replace(judgement, checks=checks)
        labels = replace(members[0].labels, subject="", animal="")
        estimate = replace(
            group.estimate, judgement=judgement, labels=labels, steps=None, task=task
        )
        group = replace(group, estimate=estimate)
        groups.append(
            replace(group, estimate=replace(estimate, design_finding=design_finding(group)))
        )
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
    in_steps = with_common_bias([each for each in subjects if each.steps])
    halves = read_halves(in_steps, design)
    judged = iter(judge_members(in_steps, design, halves))
    members = [next(judged) if each.steps else each for each in subjects]
    if len(members) == 1:
        return Group(replace(members[0], curves={}), members, members, "single-subject")
    return population_group(members, design)
