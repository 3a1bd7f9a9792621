"""A group's verdict, from its subjects' estimates."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from fdtlearn.fit.evidence import Estimate, Fitted, Labels
from fdtlearn.fit.trace.mean_response import fit_mean_response
from fdtlearn.fit.trace.subject import describe, split_by_kind
from fdtlearn.pool.group import Group
from fdtlearn.pool.meta_analysis import Combined, combine_by_animal, count_units, per_subject
from fdtlearn.pool.summed_likelihoods import pool_evidence
from fdtlearn.settings import Settings
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Subject
from fdtlearn.verdict import group_checks, table
from fdtlearn.verdict.checks import (
    model_dependence,
    one_mechanism,
    order_of_blocks,
    plausible_range,
    precision,
)
from fdtlearn.verdict.judgement import Judgement
from fdtlearn.verdict.sequence import run_checks
from fdtlearn.verdict.table import Stands

SHORT_RECORD = 500
_HOPELESS = 0.2  # An error of 1/ν at which the bias of summed likelihoods outweighs their noise

# The traces of some subjects, which are read only where a group must be fitted as one.
Loader = Callable[[Sequence[Labels]], Iterable[Subject]]


def estimate_group(subjects: Sequence[Estimate], load: Loader, settings: Settings) -> Group:
    if len(subjects) == 1:
        return Group(replace(subjects[0], curves={}), subjects, subjects, "single-subject")
    mean = _mean_response(subjects, load, settings) if _are_too_short(subjects) else None
    return mean or population(subjects)


def _are_too_short(subjects: Sequence[Estimate]) -> bool:
    """Whether most say next to nothing alone. Only then does their mean response do better."""
    lengths = [c.n_samples / c.n_trials for each in subjects for c in each.conditions]
    useful = sum(
        bool(each.profile) and each.judgement.inverse_nu.error < _HOPELESS for each in subjects
    )
    is_short = max(lengths, default=0) <= SHORT_RECORD and not subjects[0].in_steps
    return is_short and useful < len(subjects) / 2


def _mean_response(subjects: Sequence[Estimate], load: Loader, settings: Settings) -> Group | None:
    traces, name = load([each.labels for each in subjects]), subjects[0].labels.group
    parts = [(each, part) for each in traces for part in split_by_kind(each) if part.group == name]
    mean = fit_mean_response(parts, settings) if parts else None
    if not mean:
        return None
    combined = combine_by_animal(per_subject(subjects, "inverse_nu"))
    cautions = [
        *group_checks.left_out(len(subjects) - len(mean.subjects), "saw other stimuli"),
        *group_checks.one_animal(subjects),
    ]
    # Errors from so few samples are too rough to call a group mixed by its spread alone.
    alike = group_checks.homogeneity(subjects, replace(combined, spread=0.0))
    pooled = [each for each in subjects if each.labels.subject in mean.subjects]
    part = replace(mean.part, cautions=[*cautions, *mean.part.cautions])
    estimate = describe(mean.found, part, {table.HETEROGENEOUS: alike})
    return Group(estimate, subjects, pooled, "mean-response", combined.spread, mean.quantities)


def population(subjects: Sequence[Estimate]) -> Group:
    """m, β and ν come from the subjects' evidence together. Their other numbers are averaged."""
    pooled = [each for each in subjects if each.profile]
    sound = [each for each in pooled if each.judgement.stands == Stands.EXPONENT]
    enough = group_checks.enough_subjects(subjects, sound)
    law = None if enough.failed else pool_evidence(pooled)
    inverse_nu = law.inverse_nu if law else Measured()
    variation = law.variation if law else Combined()

    def mean(quantity: str) -> Measured:
        return combine_by_animal(per_subject(subjects, quantity)).mean

    fits = [each.fitted for each in pooled]
    orders, betas = (
        combine_by_animal(per_subject(pooled or subjects, q)) for q in ("order", "beta")
    )
    fitted = Fitted(
        order=law.order if law else orders.mean,
        beta=law.beta if law else betas.mean,
        practice_shift=_practice_shift(subjects),
        order_spread=orders.spread,
        beta_spread=betas.spread,
        delay=mean("delay"),
        log_rate=mean("log_rate"),
        r2=_median(each.r2 for each in fits),
        relative_error=_median(each.relative_error for each in fits),
        smoothness=_median(each.smoothness for each in fits),
        inverse_nu_scaling=mean("inverse_nu_scaling"),
        inverse_nu_sigma=mean("inverse_nu_sigma"),
        inverse_nu_tau=mean("inverse_nu_tau"),
        in_samples=any(each.fitted.in_samples for each in subjects),
    )
    units = "animals" if 1 < count_units(pooled) < len(pooled) else "subjects"
    is_biased = law and law.bias > inverse_nu.error / math.sqrt(2)
    more = "as long in each subject" if is_biased else f"as many {units}"
    terms = _median(len(each.readout) for each in fits)
    # A subject too imprecise for the last checks is pooled all the same, so its group takes them.
    checks = run_checks(
        {
            table.TOO_FEW_SUBJECTS: enough,
            table.HETEROGENEOUS: lambda: group_checks.homogeneity(pooled, variation),
            table.IMPRECISE: lambda: precision(inverse_nu, more),
            table.OUT_OF_RANGE: lambda: plausible_range(inverse_nu, beta=fitted.beta),
            table.TWO_MECHANISMS: lambda: one_mechanism(fitted.order, fitted.beta),
            table.ORDER_EFFECT: lambda: order_of_blocks(inverse_nu, fitted.practice_shift),
            table.MODEL_DEPENDENT: lambda: model_dependence(
                inverse_nu, _by_term(pooled, inverse_nu), terms
            ),
        }
    )
    if Judgement(inverse_nu, checks).stands >= Stands.BOUNDS:
        checks += group_checks.left_out(len(subjects) - len(pooled), "failed a check")
    checks += [*group_checks.one_animal(pooled), *group_checks.shared_cautions(pooled or subjects)]
    # Nested and parametric subjects share an exponent, and together have only that in common.
    is_split = {"nested", "parametric"} <= {each.verdict for each in pooled}
    judgement = Judgement(inverse_nu, checks, Measured() if is_split else mean("dimension_slope"))
    shared = {"inverse_nu": law.inverse_nu} if law else {}
    return Group(
        Estimate(judgement, fitted), subjects, pooled, "population", variation.spread, shared
    )


def _practice_shift(subjects: Sequence[Estimate]) -> Measured:
    """The mean over subjects, in which opposite orders cancel and balanced ones count as none."""
    shifts = per_subject(subjects, "practice_shift")
    share = len(shifts) / max(len(per_subject(subjects, "beta")), len(shifts), 1)
    return combine_by_animal(shifts).mean.times(share)


def _median(values: Iterable[float]) -> float:
    known = [value for value in values if not math.isnan(value)]
    return float(np.median(known)) if known else math.nan


def _by_term(pooled: Sequence[Estimate], mean: Measured) -> dict[str, Measured]:
    """The group's 1/ν, moved as each read-out term moves the median subject's."""
    shifts: dict[str, list[float]] = {}
    for each in pooled:
        own = max(each.judgement.inverse_nu.value, 0)
        for term, inverse_nu in each.fitted.inverse_nu_by_term.items():
            shifts.setdefault(term, []).append(max(inverse_nu, 0) - own)
    return {
        term: replace(mean, value=mean.value + np.median(found + [0] * (len(pooled) - len(found))))
        for term, found in shifts.items()
    }
