"""A group of traces' numbers, from those of its subjects that are usable."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from fdtlearn.fit.evidence import Evidence, Fitted, Pooling
from fdtlearn.fit.trace.mean_response import MeanResponse
from fdtlearn.fit.usable import Valid
from fdtlearn.pool.group import are_enough, names_of
from fdtlearn.pool.meta_analysis import combine_by_animal, per_subject
from fdtlearn.pool.summed_likelihoods import pool_evidence
from fdtlearn.stats.measured import Measured

_AVERAGED = "delay log_rate inverse_nu_scaling inverse_nu_sigma inverse_nu_tau dimension_slope"


def pool_traces(subjects: Sequence[Evidence]) -> Evidence:
    """m, β and ν come from the subjects' likelihoods together. Other numbers are averaged."""
    pooled = [each for each in subjects if each.profile]
    sound = [each for each in pooled if each.reaches(Valid.EXPONENT)]
    fits = [each.fitted for each in pooled]
    orders, betas = (
        combine_by_animal(per_subject(pooled or subjects, q)) for q in ("order", "beta")
    )
    means: dict = {q: combine_by_animal(per_subject(subjects, q)).mean for q in _AVERAGED.split()}
    fitted = Fitted(
        **means,
        order=orders.mean,
        beta=betas.mean,
        practice_shift=_practice_shift(subjects),
        order_spread=orders.spread,
        beta_spread=betas.spread,
        r2=_median(each.r2 for each in fits),
        relative_error=_median(each.relative_error for each in fits),
        smoothness=_median(each.smoothness for each in fits),
        in_samples=any(each.fitted.in_samples for each in subjects),
    )
    if not are_enough(sound, subjects):
        return Evidence(fitted=fitted, pooling=Pooling(names_of(pooled), names_of(sound)))
    law = pool_evidence(pooled)
    pooling = Pooling(
        names_of(pooled),
        names_of(sound),
        law.variation.spread,
        law.variation.p_alike,
        {"inverse_nu": law.inverse_nu},
        is_biased=law.bias > law.inverse_nu.error / math.sqrt(2),
        terms=_median(len(each.readout) for each in fits),
        inverse_nu_by_term=_by_term(pooled, law.inverse_nu),
    )
    fitted = replace(fitted, inverse_nu=law.inverse_nu, order=law.order, beta=law.beta)
    return Evidence(model="summed-likelihoods", fitted=fitted, pooling=pooling)


def as_mean_of(evidence: Evidence, mean: MeanResponse, subjects: Sequence[Evidence]) -> Evidence:
    """`evidence` is that of the fit to the subjects' `mean` response."""
    own, names = combine_by_animal(per_subject(subjects, "inverse_nu")), tuple(mean.subjects)
    pooling = Pooling(names, names, own.spread, own.p_alike, mean.quantities)
    return replace(evidence, model="mean-response", pooling=pooling)


def _practice_shift(subjects: Sequence[Evidence]) -> Measured:
    """The mean over subjects, in which opposite orders cancel and balanced ones count as none."""
    shifts = per_subject(subjects, "practice_shift")
    share = len(shifts) / max(len(per_subject(subjects, "beta")), len(shifts), 1)
    return combine_by_animal(shifts).mean.times(share)


def _median(values: Iterable[float]) -> float:
    known = [value for value in values if not math.isnan(value)]
    return float(np.median(known)) if known else math.nan


def _by_term(pooled: Sequence[Evidence], mean: Measured) -> dict[str, Measured]:
    """The group's 1/ν, moved as each read-out term moves the median subject's."""
    shifts: dict[str, list[float]] = {}
    for each in pooled:
        own = max(each.fitted.inverse_nu.value, 0)
        for term, inverse_nu in each.fitted.inverse_nu_by_term.items():
            shifts.setdefault(term, []).append(max(inverse_nu.value, 0) - own)
    return {
        term: replace(mean, value=mean.value + np.median(found + [0] * (len(pooled) - len(found))))
        for term, found in shifts.items()
    }
