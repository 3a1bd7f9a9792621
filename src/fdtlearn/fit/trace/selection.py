"""The choice of the terms, and of the model of the noise, that the data call for."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, repeat

import numpy as np
from scipy.special import chdtri

from fdtlearn.fit.drive.measuring import count_levels
from fdtlearn.fit.trace.least_squares import TrajectoryFit, evidence, minimise
from fdtlearn.fit.trace.rates import time_constants
from fdtlearn.fit.trace.records import finite_or_zero
from fdtlearn.fit.trace.start import FASTEST_RATE
from fdtlearn.models.trace.parameters import (
    ADAPTATION,
    DELAY,
    INERTIA,
    LAG,
    LOG_RATE,
    ORDER,
    VALUE,
    TraceModel,
)
from fdtlearn.models.trace.registry import NOISE_MODELS, TERMS, term_named
from fdtlearn.models.trace.term import Standing, Term
from fdtlearn.traces import Array

# On the scale of χ²: a fit this much worse is ruled out, and a parameter must gain this much.
_DECISIVE_CHI_SQUARE = 6
_PRICE_OF_PARAMETER = 6
_FALSE_ALARMS, _SUGGESTIVE, _PROMISING = 0.001, 0.05, 0.1
_ITERATIONS = 15
_ROUGHLY, _FOR_LOSS = 1.0, 2.0  # Tolerances, in χ²
_FEWEST_SAMPLES = 400
_MOST_SAMPLES = 20_000
_LEAST_CHI_SQUARE = 30


@dataclass(frozen=True, eq=False)
class Selection:
    """The chosen fit, and that fit with each term that it lacks and the data allow.

    Where the user chose the terms and the data need others, `free_fit` has those too. `tried` has
    the fit with each term that it lacks, allowed or not.
    """

    fit: TrajectoryFit
    alternatives: dict[str, TrajectoryFit]
    free_fit: TrajectoryFit | None = None
    tried: dict[str, TrajectoryFit] = field(default_factory=dict)


def with_readout(
    fit: TrajectoryFit, families: Collection[str], rivals: Sequence[Term]
) -> Selection:
    """The fit with one term of each family that the user names. The rivals stay the same."""
    for family in dict.fromkeys(term.family for term in TERMS if term.family in families):
        terms = [term for term in TERMS if term.family == family]
        if candidates := list(_candidates(fit, terms).values()):
            fit = minimise(_best_of(candidates).reweighted())
    fit = select_readout(fit, [term for term in TERMS if term.family in families]).fit
    free = select_readout(fit, [term for term in rivals if term.family not in families])
    return Selection(fit, free.alternatives, None if free.fit is fit else free.fit, free.tried)


def _candidates(fit: TrajectoryFit, terms: Sequence[Term]) -> dict[str, TrajectoryFit]:
    candidates, standing, present = {}, standing_of(fit), set(fit.model.terms)
    for term in terms:
        applies = term.name not in present and present.issuperset(term.builds_on)
        if starts := term.propose(standing, term.name) if applies else []:
            # Of a rival's mildest start the values matter too, and of the others only the loss.
            tolerances = chain([_ROUGHLY if term.is_rival else _FOR_LOSS], repeat(_FOR_LOSS))
            screened = map(partial(_screened, fit, term), starts, tolerances)
            candidates[term.name] = _best_of(list(screened))
    return candidates


def _screened(fit: TrajectoryFit, term: Term, model: TraceModel, tolerance: float) -> TrajectoryFit:
    """Most terms gain nothing, so only one that a rough fit shows to be promising is converged."""
    start = fit.starting(model)
    is_same = np.array_equal(model.free, fit.model.free) and np.allclose(start.local, fit.local)
    if is_same and not term.effect:
        start = start.knowing(fit.products)
    rates = np.s_[:, [LOG_RATE, ORDER]]
    is_one_step = term.is_nearly_linear and np.allclose(start.local[rates], fit.local[rates])
    rough = minimise(start, _ITERATIONS, tolerance, math.inf if is_one_step else 0.0)
    if not _is_better(fit, rough, _PROMISING):
        return rough
    found = refit(fit, rough.fitted_model)
    needed = tuple(p for p in found.fitted_model.parameters if p.start or not p.is_optional)
    is_whole = len(needed) == len(found.values)
    return found if is_whole else refit(fit, replace(model, parameters=needed))


def select_readout(fit: TrajectoryFit, terms: Sequence[Term]) -> Selection:
    """Add the most helpful term while one lowers the loss surely, block by block."""
    while True:
        candidates = _candidates(fit, terms)
        helpful = [each for each in candidates.values() if _is_better(fit, each)]
        if not helpful:
            allowed = {
                name: each
                for name, each in candidates.items()
                if _is_better(fit, each, _SUGGESTIVE)
                or (term_named(name).is_rival and evidence(each, fit) < _DECISIVE_CHI_SQUARE)
            }
            return Selection(fit, allowed, None, candidates)
        best = min(helpful, key=lambda each: each.loss + _PRICE_OF_PARAMETER * len(each.values))
        fit = minimise(best.reweighted())


def pure_delay(fit: TrajectoryFit) -> TrajectoryFit:
    """The fit with no memory at all, in the learner or in a kernel."""
    model, values = fit.model, fit.values.copy()
    lag = float(np.mean(time_constants(fit) + fit.local[:, LAG]))
    values[np.flatnonzero(model.rows == DELAY)[0]] += lag
    model = model.starting_at(values).changing(DELAY, upper=math.inf).changing(ADAPTATION, lower=0)
    instant = math.log(FASTEST_RATE / min(record.step for record in fit.recording.records))
    for row, value in {LOG_RATE: instant, ORDER: 1.0, LAG: 0.0, INERTIA: 0.0}.items():
        model = model.changing(row, lower=value, upper=value)
    return refit(fit, model)


def refit(fit: TrajectoryFit, model: TraceModel) -> TrajectoryFit:
    return minimise(fit.starting(model), _ITERATIONS, tolerance=0.1)


def _is_better(simple: TrajectoryFit, rich: TrajectoryFit, chance: float = _FALSE_ALARMS) -> bool:
    unused = sum(
        p.is_optional and not v for p, v in zip(rich.model.parameters, rich.values, strict=True)
    )
    added = max(len(rich.values) - unused - len(simple.values), 1)
    return evidence(simple, rich) > chdtri(added, chance)


def _best_of(fits: list[TrajectoryFit]) -> TrajectoryFit:
    """The first start is the mildest change; another must earn its place."""
    best = min(fits, key=lambda fit: fit.loss)
    return best if evidence(fits[0], best) > _DECISIVE_CHI_SQUARE else fits[0]


def standing_of(fit: TrajectoryFit) -> Standing:
    records = fit.recording.records
    sizes = np.log([record.drive.sigma for record in records])
    return Standing(
        fit.fitted_model,
        time_constants(fit),
        sizes,
        count_levels(sizes, np.zeros(len(sizes))),
        np.array([record.step for record in records]),
        min(record.duration for record in records),
    )


def discount_noise(fit: TrajectoryFit) -> TrajectoryFit:
    """The fit with the filter that best whitens each condition's noise, if any does."""
    records, typical = fit.recording.records, float(np.median(time_constants(fit)))
    filters = [
        _best_filter(_noise(fit, index), typical / record.step)
        for index, record in enumerate(records)
    ]
    if not any(share for share, _ in filters):
        return fit
    records = [replace(record, whitening=its) for record, its in zip(records, filters, strict=True)]
    return minimise(fit.with_records(records).reweighted())


def _noise(fit: TrajectoryFit, index: int) -> Array:
    """Differences between repeats, which hold no misfit; without repeats, the residual."""
    record = fit.recording.records[index]
    pairs = [run[0].response - run[-1].response for run in record.runs if len(run) > 1]
    if pairs:
        return finite_or_zero(np.concatenate(pairs)[:_MOST_SAMPLES])
    return record.residual(fit.rows(index)[VALUE])[:_MOST_SAMPLES]


def _best_filter(noise: Array, time_constant: float) -> tuple[float, float]:
    """The share and the keep of the best filter that any noise model offers."""
    if len(noise) < _FEWEST_SAMPLES or not noise.any():
        return 0.0, 0.0
    best = max((model(noise, time_constant) for model in NOISE_MODELS), key=lambda each: each.gain)
    return (best.share, best.keep) if best.gain * len(noise) > _LEAST_CHI_SQUARE else (0.0, 0.0)
