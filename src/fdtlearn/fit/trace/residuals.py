"""What a fit explains of each condition, and what it leaves over in each trial."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import chdtri

from fdtlearn.fit.trace.least_squares import TrajectoryFit
from fdtlearn.fit.trace.records import Record, finite_or_zero, lagged_products
from fdtlearn.models.trace.filters import whiten
from fdtlearn.models.trace.parameters import BASELINE, DELAY, DRIFT_TERMS, GAIN, LOG_RATE, VALUE
from fdtlearn.traces import Array


@dataclass(frozen=True, eq=False)
class FittedCondition:
    """In the recording's scaled units, with runs end to end as in `record`.

    `residuals` has one array (trials, samples) per run, NaN where the fit ignores a sample.
    `signal` is the prediction without its baseline, and `by_rate` its derivative by log rate.
    """

    record: Record
    stimulus: Array
    estimate: Array
    predicted: Array
    signal: Array
    by_rate: Array
    residuals: list[Array]
    gain: float
    delay: int

    @property
    def spans(self) -> list[slice]:
        return [slice(start, end) for start, end in pairwise(self.record.starts)]

    def by_block(self, values: Array) -> Array:
        """Sums over each block, along the last axis."""
        return np.add.reduceat(values, self.record.edges[:-1], axis=-1)

    @property
    def noise(self) -> float:
        """The sd of one trial's residual at one sample, in the stimulus's scaled units."""
        variance = np.nanmean(np.concatenate(self.residuals, axis=None) ** 2)
        return math.sqrt(variance) / abs(self.gain)

    def trial_errors(self, run: int) -> Array:
        """Δ in each trial of a run: the fitted error, plus the residual in stimulus units."""
        residuals, span = self.residuals[run], self.spans[run]
        later = np.arange(residuals.shape[1]) + self.delay
        inside = (later >= 0) & (later < len(later))
        aligned = np.where(inside, residuals[:, np.clip(later, 0, len(later) - 1)], np.nan)
        return (self.estimate - self.stimulus)[span] + aligned / self.gain


@dataclass(frozen=True)
class Explained:
    """The share of the repeatable response that a fit explains, and how far it beats chance."""

    share: float
    sureness: float
    is_known: bool  # It is not, where noise that no repeat measures is most of the response.


def explained(fit: TrajectoryFit, conditions: list[FittedCondition]) -> Explained:
    total = left = noise = 0.0
    products = []
    for each in conditions:
        record = each.record
        response, signal = record.detrended(record.response), record.detrended(each.signal)
        residual = record.residual(each.predicted)
        total += float(response @ response)
        left += float(residual @ residual)
        noise += record.count * _noise_variance(each)
        signal, response = _innovations(signal, response)
        products.append(each.by_block(signal * np.array([signal, response])))
    power, overlap = np.hstack(products)
    scatter = np.sum((overlap - power * overlap.sum() / max(power.sum(), 1e-300)) ** 2)
    # A Wald test. The search over delays and signs is worth a few parameters more, and a rate
    # that may take any time scale finds twice what one linear parameter would.
    freedom = 3 + np.count_nonzero(~np.isin(fit.model.rows, BASELINE + np.arange(DRIFT_TERMS)))
    sureness = float(overlap.sum() / (np.sqrt(2 * scatter * chdtri(freedom, 0.001)) + 1e-300))
    is_clear = sureness > 1
    # In pure noise, the repeatable part would be a ratio of two accidents.
    is_known = not is_clear or (noise < total / 2 or all(c.record.has_repeats for c in conditions))
    repeatable = max(total - is_clear * min(noise, left), 1e-300)
    return Explained(max((total - left) / repeatable, 0.0), sureness, is_known)


def agreement_of_trials(conditions: list[FittedCondition]) -> float:
    """In standard errors, how surely the changes of repeated trials' residuals go together."""
    blocks = []
    for each in (c for c in conditions if c.record.has_repeats):
        products = np.zeros(len(each.signal))
        for span, residuals in zip(each.spans, each.residuals, strict=True):
            changes = finite_or_zero(np.diff(residuals, prepend=residuals[:, :1]))
            products[span] = changes.sum(axis=0) ** 2 - (changes**2).sum(axis=0)
        sums = each.by_block(products)
        blocks.append(sums / (np.linalg.norm(sums) + 1e-300) * np.sqrt(len(sums)))
    joined = np.concatenate(blocks or [np.zeros(1)])
    return float(joined.mean() * np.sqrt(len(joined)) / (joined.std() + 1e-12))


def stands_out(conditions: list[FittedCondition]) -> float:
    """The match of fit and response, in sds of their match when shifted in time.

    It is large for a plain answer to a few pulses, which are too few for blocks to show it.
    """
    overlap = variance = 0.0
    for each in conditions:
        signal, response = each.record.detrended(np.array([each.signal, each.record.response]))
        products = lagged_products(response, signal, 0)
        overlap, variance = overlap + products[0], variance + products.var()
    return float(overlap / (np.sqrt(variance) + 1e-300))


def over_rest(conditions: list[FittedCondition], fewest: int = 8) -> float:
    """A typical trial's largest move once its stimulus moves, in sds of its response until then."""
    ratios = []
    for trial in (trial for each in conditions for trial in each.record.condition.trials):
        parts = np.split(trial.response, [np.argmax(trial.stimulus != trial.stimulus[0])])
        before, after = (part[np.isfinite(part)] for part in parts)
        if min(len(before), len(after)) >= fewest and before.std():
            ratios.append(np.abs(after - before.mean()).max() / before.std())
    return float(np.median(ratios)) if len(ratios) > 1 else 0.0


def _innovations(signal: Array, response: Array) -> tuple[Array, Array]:
    """Both, less the running mean that best predicts the response's next value.

    Two unrelated slow wanders often look alike, but their innovations do not.
    """
    candidates = []
    for keep in (0.0, 0.3, 0.55, 0.75, 0.9, 0.97, 0.99):
        mean = response - _less_running_mean(response, 1.0, keep)
        share = float(np.clip(mean @ response / (mean @ mean + 1e-300), 0, 1))
        candidates.append((share * float(2 * mean @ response - share * mean @ mean), share, keep))
    _, share, keep = max(candidates)
    return _less_running_mean(signal, share, keep), _less_running_mean(response, share, keep)


def _less_running_mean(values: Array, share: float, keep: float) -> Array:
    rest, used = values.copy(), values != 0
    first = int(used.argmax())
    whiten(rest[first:], used[first:] * 1.0, share, keep, values[first])
    return rest


def fitted_condition(fit: TrajectoryFit, index: int) -> FittedCondition:
    recording, local, rows = fit.recording, fit.local[index], fit.rows(index)
    record, centre = recording.records[index], recording.response_centre
    predicted = rows[VALUE].copy()
    expected = np.where(record.root_weight > 0, predicted, np.nan)
    residuals = [
        (np.array([trial.response for trial in run]) - centre) / recording.response_unit - part
        for run, part in zip(record.runs, np.split(expected, record.starts[1:-1]), strict=True)
    ]
    stimulus = np.concatenate([run[0].stimulus for run in record.runs])
    return FittedCondition(
        record,
        stimulus=(stimulus - recording.stimulus_centre) / recording.stimulus_unit,
        estimate=fit.trajectories[index][VALUE],
        predicted=predicted,
        signal=local[GAIN] * rows[GAIN],
        by_rate=rows[LOG_RATE].copy(),
        residuals=residuals,
        gain=float(local[GAIN]) or 1e-12,
        delay=round(local[DELAY] / record.step),
    )


def _noise_variance(condition: FittedCondition) -> float:
    """Per trial: from the spread between repeats or, without repeats, the residual's white part."""
    spread = freedom = 0.0
    for residuals in condition.residuals:
        counts, filled = np.isfinite(residuals).sum(axis=0), finite_or_zero(residuals)
        spread += np.sum(filled**2) - np.sum(filled.sum(axis=0) ** 2 / np.maximum(counts, 1))
        freedom += np.maximum(counts - 1, 0).sum()
    if freedom > condition.record.count / 4:
        return spread / freedom
    steps = np.concatenate([np.diff(residuals).ravel() for residuals in condition.residuals])
    steps = steps[np.isfinite(steps)]
    return float(steps @ steps) / max(2 * len(steps), 1)
