"""Where a fit starts, for a learner or an adapting cell: scans over filters and delays."""

import math
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from fdtlearn.fit.trace.least_squares import TrajectoryFit, evidence, minimise
from fdtlearn.fit.trace.records import Record, Recording, lagged_products, settle
from fdtlearn.models.trace.filters import low_pass
from fdtlearn.models.trace.parameters import (
    BASELINE,
    DELAY,
    GAIN,
    LOG_RATE,
    OFFSET,
    ORDER,
    Coefficient,
    TraceModel,
)
from fdtlearn.traces import Array

ORDER_BOUNDS = (0.55, 6.0)
FASTEST_RATE = 20.0  # Per sample: the estimate has then caught up within the sample.
_ROUGHLY = 0.3  # χ², for fits that are only compared
_SAME_DELAY = 1.0  # In the recording's time unit, which is about a sample
_LAGS = (0.8, 3.0, 12.0)  # In the recording's time unit, which is about a sample
_TIMES, _DELAYS = 6, 40
_MORE_THAN_NOISE = 40  # χ²: the best of all these filters explains less of white noise.


def fit_plain(
    recording: Recording, max_delay: float | None, is_estimate: bool = False
) -> TrajectoryFit:
    """The fit with one gain, one delay and no other read-out term. An estimate's gain is 1."""
    shortest = min(record.duration for record in recording.records)
    longest_delay = shortest / 10 if max_delay is None else max_delay / recording.time_unit
    earliest, latest = -max(shortest / 10, 2), min(longest_delay, shortest / 2)
    delays = np.unique([0, *np.linspace(earliest, latest, int(min(latest - earliest, 2000)) + 2)])
    scans = [_scan(record, delays) for record in recording.records]
    scores = np.array([_scores(recording, scans, sign) for sign in (1, -1)])
    best = int(scores.max(axis=0).argmax())

    def time_constants(column: int) -> Array:
        sign = (1, -1)[int(scores[:, column].argmax())]
        return np.array([lags[(sign * fits[:, column]).argmax()] for lags, fits in scans])

    records = [
        settle(record, lag, delays[best], _tracking_error(record, lag))
        for record, lag in zip(recording.records, time_constants(best), strict=True)
    ]
    recording = replace(recording, records=records)

    def fit_from(column: int) -> TrajectoryFit:
        delay = Coefficient(
            DELAY, np.ones(len(records)), delays[column], earliest, latest, shortest
        )
        model = plain_model(recording, time_constants(column), delay)
        if is_estimate:
            unit = recording.stimulus_unit / recording.response_unit
            model = model.changing(GAIN, start=unit, lower=unit, upper=unit, span=1e-6)
        start = TrajectoryFit(recording, model, model.start, np.ones(len(records)))
        return minimise(start if is_estimate else _with_linear_terms(start), tolerance=_ROUGHLY)

    # A slow or periodic stimulus leaves the scan ambiguous, so no delay is tried first.
    fit = fit_from(none := int(np.abs(delays).argmin()))
    if best != none and abs(fit.local[0, DELAY] - delays[best]) > _SAME_DELAY:
        other = fit_from(best)
        fit = other if evidence(fit, other) > 4 else fit
    return minimise(fit.reweighted())


def _filtered(record: Record, time_constant: float) -> Array:
    """What a linear learner would report; sample i depends on the stimulus up to i − 1."""
    estimate = np.roll(record.shown, 1)
    estimate[record.starts[:-1]] = record.shown[record.starts[:-1]]
    low_pass(estimate, record.starts, 1 / math.expm1(record.step / time_constant))
    return estimate


def _tracking_error(record: Record, time_constant: float) -> float:
    error = _filtered(record, time_constant) - record.shown
    return max(math.sqrt(error @ error / len(error)), 1e-9)


def _scan(record: Record, delays: Array) -> tuple[Array, Array]:
    """Time constants, and the response's correlation with each filter at each delay."""
    longest = max(record.longest_run / 10, 2)
    lags = record.step * np.geomspace(0.6, longest, 2 + round(math.log(longest, 3)))
    # Single precision is twice as quick, and enough for a start.
    signals = record.detrended(np.array([_filtered(record, lag) for lag in lags])).astype(
        np.float32
    )
    response = record.detrended(record.response).astype(np.float32)
    reach = math.ceil(np.abs(delays).max() / record.step) + 1
    products = lagged_products(response, signals, reach)
    norms = np.linalg.norm(signals, axis=1, keepdims=True).astype(float) * np.linalg.norm(response)
    return lags, products[:, np.rint(delays / record.step).astype(int)] / (norms + 1e-300)


def _scores(recording: Recording, scans: list[tuple[Array, Array]], sign: int) -> Array:
    """Log likelihood at each delay, for a gain of this sign and each condition's best filter."""
    best = np.array([np.clip((sign * fits).max(axis=0), 0, 1) for _, fits in scans])
    return [record.count for record in recording.records] @ -np.log(1.01 - best**2)


def plain_model(recording: Recording, time_constants: Array, delay: Coefficient) -> TraceModel:
    records = recording.records
    alone, shared = np.eye(len(records)), np.ones(len(records))
    parameters = [
        Coefficient(
            LOG_RATE,
            loading,
            start=-math.log(time_constant),
            lower=math.log(0.01 / (record.duration)),
            upper=math.log(FASTEST_RATE / record.step),
        )
        for record, loading, time_constant in zip(records, alone, time_constants, strict=True)
    ]
    parameters += [Coefficient(ORDER, shared, 1.0, *ORDER_BOUNDS), delay, Coefficient(GAIN, shared)]
    for record, loading in zip(records, alone, strict=True):
        parameters += [Coefficient(BASELINE + term, loading) for term in range(len(record.drift))]
        if not record.is_settled:
            reach = 3 * float(record.shown.std())
            parameters.append(Coefficient(OFFSET, loading, 0.0, -reach, reach, span=reach))
    return TraceModel(tuple(parameters))


def _with_linear_terms(fit: TrajectoryFit) -> TrajectoryFit:
    """At zero gain only the gain and the baselines have a gradient, so one step solves them."""
    values = fit.values + np.linalg.solve(*fit.normal_equations(fit.model))
    return replace(fit, values=values)


@dataclass(frozen=True)
class Overshoot:
    lag: float
    time: float
    delay: float
    strength: float
    gain: float


def scan_for_overshoot(recording: Recording, longest_delay: float) -> Overshoot | None:
    """The best difference of two causal filters, if it explains more than it would of noise."""
    records = recording.records
    longest = max(min(record.duration for record in records) / 6, 8)
    times = np.append(_LAGS, np.geomspace(4, longest, _TIMES))
    delays = np.unique(np.geomspace(1, 1 + min(longest_delay, longest), _DELAYS).round()) - 1
    sums = zip(*(_sums(each, times, delays) for each in records), strict=True)
    gram, products, total = (np.sum(each, axis=0) for each in sums)
    best, found = _MORE_THAN_NOISE * total / sum(record.count for record in records), None
    for fast, slow in product(range(len(_LAGS)), range(len(_LAGS), len(times))):
        if times[slow] > 2 * times[fast]:
            pair = [fast, slow]
            weights = np.linalg.pinv(gram[np.ix_(pair, pair)]) @ products[pair]
            strengths = -weights[1] / weights[0]
            explained = np.sum(weights * products[pair], axis=0) * (np.abs(strengths - 0.5) < 0.9)
            if explained[at := int(explained.argmax())] > best:
                strength = float(np.clip(strengths[at], 0.1, 0.95))
                best = explained[at]
                found = Overshoot(times[fast], times[slow], delays[at], strength, weights[0, at])
    return found


def _sums(record: Record, times: Array, delays: Array) -> tuple[Array, Array, float]:
    signals = record.detrended(np.array([_filtered(record, time) for time in times]))
    response = record.detrended(record.response)
    products = lagged_products(response, signals, math.ceil(delays.max() / record.step) + 1)
    at = np.rint(delays / record.step).astype(int)
    return signals @ signals.T, products[:, at], float(response @ response)
