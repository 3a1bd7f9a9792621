"""A subject's conditions as the trajectory fit sees them: averaged, scaled and cut in blocks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.fft import irfft, next_fast_len, rfft

from fdtlearn.fit.drive.measuring import Drive
from fdtlearn.models.terms.curve import spline_for
from fdtlearn.models.trace.parameters import DRIFT_TERMS
from fdtlearn.traces import Array, Condition, Indices, Trial

_RARE = 0.15


@dataclass(frozen=True, eq=False)
class Record:
    """One condition. Trials that were shown the same values are averaged into one run.

    Runs lie end to end, split at `starts`. `root_weight` is the square root of the number of
    trials behind each sample, and 0 where there is none or the learner is still settling.
    `whitening` is the share and the keep of `filters.whiten`.
    """

    condition: Condition
    drive: Drive
    runs: list[list[Trial]]
    starts: Indices
    shown: Array
    response: Array
    root_weight: Array
    drift: Array
    step: float
    edges: Indices
    error_scale: float = 1.0
    is_settled: bool = True
    whitening: tuple[float, float] = (0.0, 0.0)

    @cached_property
    def longest_run(self) -> int:
        return int(np.diff(self.starts).max())

    @property
    def duration(self) -> float:
        """Of the longest run, in the recording's time unit."""
        return self.longest_run * self.step

    @property
    def has_repeats(self) -> bool:
        return any(len(run) > 1 for run in self.runs)

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.root_weight))

    def residual(self, predicted: Array) -> Array:
        return (self.response - predicted) * self.root_weight

    def detrended(self, values: Array) -> Array:
        """Weighted `values`, less the baseline that fits them best."""
        (basis, inverse), weighted = self.baseline_basis, values * self.root_weight
        weighted -= (weighted @ basis.T @ inverse) @ basis
        return weighted

    @cached_property
    def baseline_basis(self) -> tuple[Array, Array]:
        """The weighted `drift`, and the inverse of its rows' products."""
        basis = self.drift * self.root_weight
        return basis, np.linalg.pinv(basis @ basis.T, hermitian=True).astype(float)


@dataclass(frozen=True, eq=False)
class Recording:
    """Records in units that make stimulus, response and sample interval of order one."""

    records: list[Record]
    time_unit: float
    stimulus_centre: float
    stimulus_unit: float
    response_centre: float
    response_unit: float
    spline: Array

    @cached_property
    def first_blocks(self) -> Indices:
        """Where each record's blocks start among those of all, and then their number."""
        return np.cumsum([0, *(len(record.edges) - 1 for record in self.records)])

    @cached_property
    def owners(self) -> Indices:
        """The record that each block belongs to."""
        return np.repeat(np.arange(len(self.records)), np.diff(self.first_blocks))

    @cached_property
    def membership(self) -> Array:
        """Shape (records, blocks): one where the record holds the block."""
        return np.eye(len(self.records))[:, self.owners]

    @cached_property
    def trials(self) -> Array:
        """Per record, its samples, each counted once for each trial behind it."""
        return np.array([record.root_weight @ record.root_weight for record in self.records])


def prepare(conditions: Sequence[Condition], drives: Sequence[Drive]) -> Recording:
    raw = [_average(condition, drive) for condition, drive in zip(conditions, drives, strict=True)]
    shown = np.concatenate([record.shown for record in raw])
    response = np.concatenate([record.response[record.root_weight > 0] for record in raw])
    time_unit = math.exp(np.mean(np.log([record.step for record in raw])))
    centre, unit = float(shown.mean()), float(shown.std()) or 1.0
    response_centre, response_unit = float(response.mean()), float(response.std()) or 1.0
    records = [
        replace(
            record,
            shown=(record.shown - centre) / unit,
            response=(record.response - response_centre) / response_unit * (record.root_weight > 0),
            step=record.step / time_unit,
        )
        for record in raw
    ]
    spline = spline_for((shown - centre) / unit)
    return Recording(records, time_unit, centre, unit, response_centre, response_unit, spline)


def settle(record: Record, time_constant: float, delay: float, error_scale: float) -> Record:
    """Ignore each run's start, where the learner's state is unknown, and cut the rest in blocks.

    Blocks span many time constants, so that their residuals are close to independent.
    """
    needed = math.ceil((3 * time_constant + max(delay, 0)) / record.step)
    root_weight = record.root_weight.copy()
    for start, end in pairwise(record.starts):
        length = end - start
        root_weight[start : start + min(max(needed, length // 100), length // 10)] = 0
    if np.count_nonzero(root_weight) < record.count / 2:
        root_weight = record.root_weight
    used = np.flatnonzero(root_weight)
    blocks = int(np.clip(len(used) * record.step / (8 * time_constant), 8, 24))
    cuts = used[np.arange(1, blocks) * len(used) // blocks]
    moving = (record.shown != np.median(record.shown[:: 1 + len(used) // 999]))[used]
    if 0 < moving.mean() < _RARE:
        # Rare pulses hold all the information, so most of the blocks are cut from them.
        shares = np.cumsum(_RARE / len(used) + (1 - _RARE) * moving / moving.sum())
        cuts = np.unique(used[np.searchsorted(shares, np.arange(1, blocks) / blocks)])
    return replace(
        record,
        root_weight=root_weight,
        edges=np.concatenate([[0], cuts, [len(root_weight)]]),
        error_scale=error_scale,
        is_settled=needed <= record.longest_run // 10,
    )


def _average(condition: Condition, drive: Drive) -> Record:
    by_stimulus: dict[tuple[bytes, bytes], list[Trial]] = {}
    for trial in condition.trials:
        observed = b"" if trial.observed is None else trial.observed.tobytes()
        by_stimulus.setdefault((trial.stimulus.tobytes(), observed), []).append(trial)
    runs = list(by_stimulus.values())
    lengths = [len(run[0].shown) for run in runs]
    shown = np.concatenate([run[0].shown for run in runs])
    counts = np.concatenate([sum(np.isfinite(t.response) * 1.0 for t in run) for run in runs])
    totals = np.concatenate([sum(finite_or_zero(t.response) for t in run) for run in runs])
    position = np.concatenate([np.arange(length) for length in lengths]) / max(lengths)
    record = Record(
        condition,
        drive,
        runs,
        starts=np.concatenate([[0], np.cumsum(lengths)]),
        shown=shown,
        response=totals / np.maximum(counts, 1),
        root_weight=np.sqrt(counts),
        drift=np.ascontiguousarray(legvander(2 * position - 1, DRIFT_TERMS - 1).T),
        step=condition.step,
        edges=np.array([0, len(shown)]),
    )
    level = replace(record, drift=record.drift[:1])
    if min(max(lengths), record.count) < 400:
        return level
    # A drifting baseline must not swallow a stimulus that is itself one slow sweep.
    if drive.kind == "diffusing":
        return record
    survives = np.var(record.detrended(shown)) > 0.5 * np.var(level.detrended(shown))
    return record if survives else level


def finite_or_zero(values: Array) -> Array:
    return np.where(np.isfinite(values), values, 0.0)


def lagged_products(response: np.ndarray, signals: np.ndarray, padding: int) -> Array:
    """Σ response[i + lag] × signal[i] at each lag. Those beyond `padding` wrap round."""
    size = next_fast_len(len(response) + padding, real=True)
    return irfft(rfft(response, size) * rfft(signals, size).conj(), size)
