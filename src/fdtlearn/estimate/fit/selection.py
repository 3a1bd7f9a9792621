"""The read-out terms, and the choice of those that the data call for."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from fdtlearn.estimate.drive.measuring import count_levels
from fdtlearn.estimate.fit.least_squares import CURVE_FIRST, TrajectoryFit, evidence, minimise
from fdtlearn.estimate.fit.rates import time_constants
from fdtlearn.estimate.fit.start import FASTEST_RATE
from fdtlearn.estimate.models.parameters import Model, Parameter
from fdtlearn.estimate.models.readout import (
    ADAPTATION,
    CURVE,
    DELAY,
    GAIN,
    INERTIA,
    LAG,
    LOG_ADAPTATION_TIME,
    LOG_RATE,
    ORDER,
)
from fdtlearn.traces import Array

# The family that the user reads, for each term that is a variant of another.
FAMILIES = {
    CURVE_FIRST: "curve",
    "inertia": "kernel",
    "jitter": "latency",
    "brief-adaptation": "adaptation",
}
_FALSE_ALARMS = 0.001


@dataclass(frozen=True, eq=False)
class Selection:
    """The chosen fit, and that fit with each term that it lacks and the data allow."""

    fit: TrajectoryFit
    alternatives: dict[str, TrajectoryFit]


def select_readout(fit: TrajectoryFit) -> Selection:
    """Add the most helpful term while one lowers the loss surely, block by block."""
    while True:
        candidates = {}
        for term, propose in _PROPOSALS.items():
            starts = [] if term in fit.model.terms else propose(fit, term)
            if starts:
                candidates[term] = _best_of([refit(fit, model) for model in starts])
        helpful = [each for each in candidates.values() if _is_better(fit, each)]
        if not helpful:
            # A free delay per condition would leave the rates of slow stimuli unknowable.
            candidates.pop("jitter", None)
            allowed = {term: each for term, each in candidates.items() if evidence(each, fit) < 6}
            return Selection(fit, allowed)
        best = min(helpful, key=lambda each: each.loss + 6 * len(each.values))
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


def refit(fit: TrajectoryFit, model: Model) -> TrajectoryFit:
    start = TrajectoryFit(fit.recording, model, np.clip(model.start, *model.bounds), fit.weights)
    return minimise(start, iterations=15, tolerance=0.1)


def _is_better(simple: TrajectoryFit, rich: TrajectoryFit) -> bool:
    added = max(len(rich.values) - len(simple.values), 1)
    return evidence(simple, rich) > chdtri(added, _FALSE_ALARMS)


def _best_of(fits: list[TrajectoryFit]) -> TrajectoryFit:
    """The first start is the mildest change; another must earn its place."""
    best = min(fits, key=lambda fit: fit.loss)
    return best if evidence(fits[0], best) > 6 else fits[0]


def _current(fit: TrajectoryFit) -> Model:
    return fit.model.starting_at(fit.values)


def _shared(fit: TrajectoryFit) -> Array:
    return np.ones(len(fit.recording.records))


def _duration(fit: TrajectoryFit) -> float:
    return min(record.longest_run * record.step for record in fit.recording.records)


def _each_but_one(fit: TrajectoryFit, row: int, span: float) -> list[Parameter]:
    count = len(fit.recording.records)
    return [Parameter(row, loading - 1 / count, span=span) for loading in np.eye(count)[1:]]


def _gain_control(fit: TrajectoryFit, term: str) -> list[Model]:
    gains = _each_but_one(fit, GAIN, 10.0)
    return [_current(fit).adding(term, gains)] if gains else []


def _latency(fit: TrajectoryFit, term: str) -> list[Model]:
    """A delay that is linear in the logarithm of the stimulus's size."""
    drives = [record.drive for record in fit.recording.records]
    sizes = np.log([drive.sigma for drive in drives])
    if "jitter" in fit.model.terms or count_levels(sizes, np.zeros(len(sizes))) < 2:
        return []
    slope = Parameter(DELAY, sizes - sizes.mean(), span=_duration(fit) / 10)
    return [_current(fit).adding(term, [slope])]


def _jitter(fit: TrajectoryFit, term: str) -> list[Model]:
    """A delay of its own for each condition."""
    delays = _each_but_one(fit, DELAY, _duration(fit) / 10)
    return [_current(fit).adding(term, delays)] if len(delays) > 1 else []


def _kernel(fit: TrajectoryFit, term: str) -> list[Model]:
    """The kernel may hold a little of the lag seen so far, or most of it."""
    shortest = float(np.quantile(time_constants(fit), 0.25))
    rows, models = fit.model.rows, []
    for share, speed_up in ((0.1, 1.0), (0.7, 2.5)):
        values = fit.values + math.log(speed_up) * (rows == LOG_RATE)
        if speed_up == 1:
            values[np.flatnonzero(rows == DELAY)[0]] -= share * shortest
        else:
            values[rows == ORDER] += values[rows == ORDER] - 1
        longest = _duration(fit) / 10
        lag = Parameter(LAG, _shared(fit), share * shortest, 0.0, longest, longest)
        models.append(fit.model.starting_at(values).adding(term, [lag]))
    return models


def _inertia(fit: TrajectoryFit, term: str) -> list[Model]:
    """A second stage of the kernel: an indicator's rise, or an eye or arm that rings."""
    if "kernel" not in fit.model.terms:
        return []
    most = (_duration(fit) / 10) ** 2
    return [_current(fit).adding(term, [Parameter(INERTIA, _shared(fit), 0.0, 0.0, most, most)])]


def _curve(fit: TrajectoryFit, term: str) -> list[Model]:
    """After the kernel, or before it. Without a kernel the two are one."""
    model = _current(fit)
    if term == CURVE_FIRST and "kernel" not in model.terms:
        return []
    if CURVE_FIRST in model.terms:
        return []
    if "curve" in model.terms:
        return [model.adding(term, [])]
    return [model.adding(term, [Parameter(row, _shared(fit)) for row in range(CURVE, DELAY)])]


def _adaptation(fit: TrajectoryFit, term: str) -> list[Model]:
    """A copy of the estimate, slower than the learner, taken from it."""
    fastest = max(2 * float(np.median(time_constants(fit))), 2.0)
    slowest = _duration(fit) / 5
    if slowest <= fastest:
        return []
    time = Parameter(
        LOG_ADAPTATION_TIME,
        _shared(fit),
        start=math.log(min(3 * fastest, math.sqrt(fastest * slowest))),
        lower=math.log(fastest),
        upper=math.log(slowest),
        span=1.0,
    )
    strength = Parameter(ADAPTATION, _shared(fit), 0.0, -1.0, 1.5)
    return [_current(fit).adding(term, [strength, time])]


def _brief_adaptation(fit: TrajectoryFit, term: str) -> list[Model]:
    """Adaptation that is surely there, and presses on its bound, may be as fast as the learner."""
    model = _current(fit)
    for time in model.parameters:
        if time.row == LOG_ADAPTATION_TIME and time.start <= time.lower:
            freed = model.changing(time.row, lower=min(time.lower, max(time.lower - 2, 0.7)))
            return [freed.adding(term, [])]
    return []


_PROPOSALS: dict[str, Callable[[TrajectoryFit, str], list[Model]]] = {
    "gain-control": _gain_control,
    "latency": _latency,
    "jitter": _jitter,
    "kernel": _kernel,
    "inertia": _inertia,
    "curve": _curve,
    CURVE_FIRST: _curve,
    "adaptation": _adaptation,
    "brief-adaptation": _brief_adaptation,
}
