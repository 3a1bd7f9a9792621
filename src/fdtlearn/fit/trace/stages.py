"""Fit a cell that adapts in each of the ways that it may: a learner, a stage, and a floor.

The learner keeps its own rate in each condition, and any m that it has shown, so that what it does
is not taken for adaptation.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fdtlearn.fit.drive.measuring import Drive
from fdtlearn.fit.trace.least_squares import TrajectoryFit, evidence, minimise
from fdtlearn.fit.trace.start import Overshoot, plain_model, scan_for_overshoot
from fdtlearn.models.learners import ADAPTING, adapting
from fdtlearn.models.terms.kernel import KERNEL
from fdtlearn.models.terms.stages import RECTIFIER
from fdtlearn.models.trace.parameters import (
    ADAPTATION,
    BASELINE,
    DELAY,
    DRIFT_TERMS,
    GAIN,
    HISTORY,
    LAG,
    LOG_ADAPTATION_TIME,
    LOG_RATE,
    ORDER,
    THRESHOLD,
    VALUE,
    Coefficient,
    TraceModel,
)
from fdtlearn.stats.measured import UNKNOWN, Measured
from fdtlearn.traces import Array

_VARIED = 1.6  # The factor over which sizes or time scales must range, for a power to be fitted
EXPONENTIAL = adapting.LEARNER  # It is fitted first, and the others start from it.
_VARIANCES = (0.1, 8.0)  # The limits of a sample's, over the mean. Misfit would make them wider.
_TOLERANCE = 0.2
_SLOWER = 3  # Adaptation, than the lag
_SURE = 8  # Standard errors


def time_scale(drive: Drive) -> float:
    """The period, or else the correlation time."""
    return drive.tau if math.isnan(drive.frequency) else 1 / drive.frequency


@dataclass(frozen=True, eq=False)
class Stages:
    """All its fits weigh the samples alike, so that their losses can be compared."""

    exponential: TrajectoryFit
    _fits: dict[str, TrajectoryFit] = field(default_factory=dict)

    @cached_property
    def drives(self) -> list[Drive]:
        return [record.drive for record in self.exponential.recording.records]

    @cached_property
    def _log_scales(self) -> Array:
        scales = np.log([time_scale(drive) for drive in self.drives])
        return scales - scales.mean()

    @cached_property
    def names(self) -> list[str]:
        """The learners that this design can tell. One that rescales needs several time scales."""
        has_scales = np.ptp(self._log_scales) > math.log(_VARIED)
        return [name for name, each in ADAPTING.items() if has_scales or not each.stage.rescales]

    def fit(self, learner: str) -> TrajectoryFit:
        """Where it rescales, its last parameter is γ."""
        if learner not in self._fits:
            stage, fit = ADAPTING[learner].stage, self.exponential
            if stage.respond is not EXPONENTIAL.stage.respond:
                fit = _with_stage(fit, learner)
            if stage.rescales:
                gamma = Coefficient(LOG_ADAPTATION_TIME, self._log_scales, 0.0, -1.0, 2.0, span=1.0)
                parameters = (*fit.fitted_model.parameters, gamma)
                fit = _refit(fit, replace(fit.model, parameters=parameters))
            self._fits[learner] = fit
        return self._fits[learner]

    @cached_property
    def richest_exponential(self) -> TrajectoryFit:
        respond = EXPONENTIAL.stage.respond
        return self.fit([n for n in self.names if ADAPTING[n].stage.respond is respond][-1])

    @cached_property
    def by_condition(self) -> TrajectoryFit:
        """With a strength, a time and a gain of its own in each condition."""
        near, count = self.richest_exponential, len(self.drives)
        if count == 1:
            return near
        model, freed = near.fitted_model, (ADAPTATION, LOG_ADAPTATION_TIME, GAIN)
        firsts = [next(each for each in model.parameters if each.row == row) for row in freed]
        own = [
            replace(first, loading=loading, start=local[first.row])
            for first in firsts
            for loading, local in zip(np.eye(count), near.local, strict=True)
        ]
        kept = [each for each in model.parameters if each.row not in freed]
        return _refit(near, TraceModel((*kept, *own), model.terms))

    @property
    def strength(self) -> Measured:
        """Where it trades off against other parameters, a fit with none shows how sure it is."""
        measured = mean_of(self.richest_exponential, ADAPTATION)
        if not 0 < measured.value < _SURE * measured.error:
            return measured
        model = self.exponential.fitted_model
        without = replace(self.exponential, model=model.changing(ADAPTATION, upper=0.0))
        values = np.where(without.model.rows == ADAPTATION, 0.0, without.values)
        values[without.model.rows == GAIN] *= max(1 - measured.value, 0.2)
        without = minimise(_with_floor(replace(without, values=values)), tolerance=_TOLERANCE)
        sureness = math.sqrt(evidence(without, self.exponential) / 2) + 1e-9
        return replace(measured, error=min(measured.error, measured.value / sureness))

    def lead(self, learner: str) -> float:
        """As a log likelihood ratio: how surely, block by block, it beats the exponential ones."""
        own, other = self.fit(learner), self.richest_exponential
        # Neither contains the other, so the squared t of their difference is a χ² (Vuong 1989).
        return (evidence(other, own) - evidence(own, other)) / 8


def _refit(like: TrajectoryFit, model: TraceModel) -> TrajectoryFit:
    return minimise(like.starting(model), tolerance=_TOLERANCE)


def _with_stage(exponential: TrajectoryFit, learner: str) -> TrajectoryFit:
    """One with no time of its own has its gain stated at that of the exponential fit."""
    stage, model = ADAPTING[learner].stage, exponential.fitted_model
    strength, log_time = exponential.local[0, [ADAPTATION, LOG_ADAPTATION_TIME]]
    amount, gain = stage.matching(strength)
    terms = tuple(learner if name == EXPONENTIAL.name else name for name in model.terms)
    model = replace(model, terms=terms)
    model = model.changing(ADAPTATION, start=min(amount, stage.most), upper=stage.most)
    if not stage.has_time:
        model = model.changing(LOG_ADAPTATION_TIME, lower=log_time, upper=log_time, span=1e-6)
    values = model.start
    values[model.rows == GAIN] *= gain
    start = replace(exponential, model=model, values=values)
    return minimise(_with_floor(start), tolerance=_TOLERANCE)


def mean_of(fit: TrajectoryFit, row: int) -> Measured:
    return fit.measure(fit.model.design[:, row].mean(axis=0))


def seen_strength(fit: TrajectoryFit, index: int) -> Measured:
    """The share of the answer to a step that fades, with what lies under the floor left out."""
    own, record = fit.local[index], fit.recording.records[index]
    way, strength = math.copysign(1, own[GAIN]), fit.measure(fit.model.design[index, ADAPTATION])
    ends = record.shown.mean() + record.shown.std() * np.array([-1, 1])
    if record.drive.kind == "steps":
        ends = np.array([record.shown.min(), record.shown.max()])
    low, high = np.sort(way * ends)
    kept = 1 - strength.value
    levels = [kept * low, kept * low + high - low, kept * high]
    before, peak, last = np.maximum(levels, way * own[THRESHOLD])
    if not peak > before:
        return UNKNOWN
    seen = strength.times((high - low) / (peak - before))
    return replace(seen, value=(peak - last) / (peak - before))


def gain_power(fit: TrajectoryFit) -> Measured:
    """The slope of log gain on the stimulus's log size: −1 if the cell divides by that size."""
    places = np.flatnonzero(fit.model.rows == GAIN)
    if len(places) < 2:
        return UNKNOWN
    (gain, by_size), weights = fit.values[places], np.zeros(len(fit.values))
    weights[places] = by_size / gain**2, -1 / gain
    return replace(fit.measure(weights), value=float(-by_size / gain))


def fit_stages(like: TrajectoryFit, frees_order: bool, frees_lag: bool) -> Stages | None:
    """`like` gives the records, the limits of the delay and any kernel. None for mere noise.

    A lag as long as the adaptation trades off against it, so that needs `frees_lag`.
    """
    # Without repeats, what was filtered out as slow noise may be the adaptation itself.
    records = [
        r if r.has_repeats else replace(r, whitening=(0.0, 0.0)) for r in like.recording.records
    ]
    like = like.with_records(records)
    delay = next(each for each in like.model.parameters if each.row == DELAY)
    if not (overshoot := scan_for_overshoot(like.recording, delay.upper)):
        return None
    model = _first_model(like, overshoot, replace(delay, start=overshoot.delay))
    if not frees_lag:
        model = model.changing(LOG_RATE, lower=math.log(_SLOWER / overshoot.time))
    if not frees_order:
        model = model.changing(ORDER, lower=1.0, upper=1.0, span=1e-6)
    rough = like.starting(model)
    for _ in np.flatnonzero(model.rows == THRESHOLD):
        rough = minimise(_with_floor(rough), iterations=8, tolerance=5.0)
    return Stages(minimise(_weighed_by_rate(rough).reweighted(), tolerance=_TOLERANCE))


def _first_model(like: TrajectoryFit, overshoot: Overshoot, delay: Coefficient) -> TraceModel:
    records, shared = like.recording.records, np.ones(len(like.weights))
    model = plain_model(like.recording, overshoot.lag * shared, delay)
    longest = math.log(max(record.duration for record in records))
    added = [
        Coefficient(ADAPTATION, shared, overshoot.strength, 0.0, EXPONENTIAL.stage.most, span=1.0),
        Coefficient(LOG_ADAPTATION_TIME, shared, math.log(overshoot.time), 0.0, longest, span=3.0),
        Coefficient(HISTORY, shared, 0.5, -1.0, 2.0, span=1.0),
    ]
    sizes = np.log([np.fmax(each.drive.amplitude, each.drive.sigma) for each in records])
    floors = [Coefficient(THRESHOLD, shared, span=1.0)]
    if np.ptp(sizes) > math.log(_VARIED):  # Where the gain falls with the size, the floor recedes.
        added.append(Coefficient(GAIN, np.expm1(sizes.mean() - sizes)))
        floors.append(Coefficient(THRESHOLD, np.expm1(sizes - sizes.mean()), span=1.0))
    model = model.changing(GAIN, start=overshoot.gain).adding(EXPONENTIAL.name, added)
    model = model.adding(RECTIFIER.name, floors)
    kernel = [
        replace(each, start=like.local[0, LAG]) for each in like.model.parameters if each.row == LAG
    ]
    return model.adding(KERNEL.name, kernel) if kernel else model


def _with_floor(fit: TrajectoryFit) -> TrajectoryFit:
    """At the best of several thresholds, each with its baselines. The loss is flat beyond them."""
    rows, gains = fit.model.rows, fit.local[:, GAIN]

    def with_thresholds(thresholds: Array) -> Array:
        values, loadings = fit.values.copy(), fit.model.design[:, THRESHOLD, rows == THRESHOLD]
        values[rows == THRESHOLD] = np.linalg.lstsq(loadings, thresholds, rcond=None)[0]
        return values

    bare = replace(fit, values=with_thresholds(np.full(len(gains), -1e3 * np.sign(gains.mean()))))
    signals = [gain * bare.rows(index)[GAIN] for index, gain in enumerate(gains)]
    joined, best, values = np.concatenate(signals), math.inf, fit.values
    for floor in np.quantile(joined, [0.001, 0.05, 0.25, 0.5]) - 0.02 * joined.std():
        loss, baselines = 0.0, []
        for record, signal in zip(fit.recording.records, signals, strict=True):
            rest = record.residual(np.maximum(signal, floor))
            basis, inverse = record.baseline_basis
            baselines.append(inverse @ (basis @ rest))
            loss += float(rest @ rest - baselines[-1] @ (basis @ rest))
        if loss < best:
            best, values = loss, with_thresholds(floor / (gains + 1e-300))
            values[(rows >= BASELINE) & (rows < BASELINE + DRIFT_TERMS)] = np.concatenate(baselines)
    return replace(fit, values=values)


def _weighed_by_rate(fit: TrajectoryFit) -> TrajectoryFit:
    """A count's variance grows with its mean, so a straight line in the prediction gives it."""
    records = fit.recording.records
    means = [fit.rows(index)[VALUE] for index in range(len(records))]
    used = np.concatenate([record.root_weight for record in records]) > 0
    residuals = [each.residual(mean) for each, mean in zip(records, means, strict=True)]
    squares, rates = np.concatenate(residuals)[used] ** 2, np.concatenate(means)[used]
    covariance = np.mean((rates - rates.mean()) * squares)
    slope = max(covariance / (rates.var() * squares.mean() + 1e-300), 0)

    def variance(mean: Array) -> Array:
        return np.clip(1 + slope * (mean - rates.mean()), *_VARIANCES)

    weighed = [
        replace(each, root_weight=each.root_weight / np.sqrt(variance(mean)))
        for each, mean in zip(records, means, strict=True)
    ]
    return fit.with_records(weighed)
