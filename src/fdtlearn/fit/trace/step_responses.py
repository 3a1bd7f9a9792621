"""The mean response after the stimulus's steps, by their size, and its decay after rises and falls.

The averages and the decays have no learner in them.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fdtlearn.fit.evidence import Columns
from fdtlearn.fit.trace.findings import Findings
from fdtlearn.fit.trace.residuals import FittedCondition
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array

_SMALLEST = 0.1  # Of the largest change in one sample, for a change to be part of a step
_FEWEST_SAMPLES, _FEWEST_STEPS, _MOST_SIZES, _FOLDS = 6, 4, 4, 8
_FINE, _GROWTH = 40, 1.05  # Bins of one sample, and then the factor by which their edges grow


class _Steps(NamedTuple):
    """A row for each step, from where it starts to where the next usually does."""

    sizes: Array
    response: Array
    fitted: Array


def step_curves(found: Findings) -> dict[str, list[Columns]]:
    averages: list[Columns] = []
    decays: list[Columns] = []
    for each in found.conditions:
        if each.record.drive.kind == "steps" and (steps := _steps(each, found)):
            name, step = {"condition": each.record.condition.name}, each.record.drive.step
            averages += [name | part for part in _by_size(steps, step)]
            for way, sign in (("rise", 1), ("fall", -1)):
                own = steps.response[sign * steps.sizes > 0]
                if (log := _log_decay(own)).is_determined:
                    ends = step * np.exp([[log.value], [log.low], [log.high]])
                    row = zip(("", "_low", "_high"), ends, strict=True)
                    counted = {"direction": way, "n_steps": np.array([len(own)])}
                    decays.append(name | counted | {f"time_constant{k}": v for k, v in row})
    return {"step_responses": averages, "step_decays": decays}


def _steps(each: FittedCondition, found: Findings) -> _Steps | None:
    record, recording = each.record, found.fit.recording
    changes = np.diff(record.shown, prepend=0)
    changes[record.starts[:-1]] = 0
    moving = np.diff(1 * (np.abs(changes) > _SMALLEST * np.abs(changes).max()), prepend=0, append=0)
    starts, ends = np.flatnonzero(moving == 1), np.flatnonzero(moving == -1)
    last = record.starts[np.searchsorted(record.starts, starts, side="right")]
    room = np.minimum(np.append(starts[1:], last[-1:]), last) - starts
    if not len(room) or (length := int(np.median(room))) < _FEWEST_SAMPLES:
        return None
    places = np.minimum(np.add.outer(starts, np.arange(length)), len(changes) - 1)
    is_known = (np.arange(length) < room[:, None]) & (record.root_weight[places] > 0)
    response, fitted = (
        np.where(
            is_known, recording.response_centre + recording.response_unit * own[places], np.nan
        )
        for own in (record.response, each.predicted)
    )
    sizes = recording.stimulus_unit * (record.shown[ends - 1] - record.shown[starts - 1])
    kept = is_known.any(axis=1)
    return _Steps(sizes[kept], response[kept], fitted[kept]) if kept.any() else None


def _means(rows: Array) -> Array:
    return np.nansum(rows, axis=0) / np.isfinite(rows).sum(axis=0)


def _by_size(steps: _Steps, step: float) -> Iterator[Columns]:
    length = steps.response.shape[1]
    grown = _FINE * _GROWTH ** np.arange(max(math.log(length / _FINE, _GROWTH), 0))
    edges = np.unique([*range(min(_FINE, length)), *grown.astype(int)])
    widths = np.diff(edges, append=length)
    classes = np.rint(steps.sizes / np.abs(steps.sizes).max() * (_MOST_SIZES - 1))
    classes += np.sign(steps.sizes) / 2
    for rows in (classes == each for each in np.unique(classes)):
        response, fitted = (np.add.reduceat(_means(e[rows]), edges) / widths for e in steps[1:])
        yield {
            "size": np.full(len(edges), steps.sizes[rows].mean()),
            "n_steps": np.full(len(edges), rows.sum()),
            "time": step * (edges + (widths - 1) / 2),
            "response": response,
            "fitted": fitted,
        }


def _log_decay(rows: Array) -> Measured:
    """Of one exponential from the mean's extreme on, in samples, with a jackknife over steps."""
    if len(rows) < _FEWEST_STEPS or np.isnan(mean := _means(rows)).any():
        return Measured()
    peak = int(np.abs(mean - mean[-len(mean) // 4 :].mean())[1 : len(mean) // 2].argmax()) + 1
    logs = np.linspace(math.log(0.5), math.log(len(mean)), 300)
    shapes = np.exp(-np.outer(np.exp(-logs), np.arange(len(mean) - peak)))
    shapes -= shapes.mean(axis=1, keepdims=True)
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True)
    folds = np.arange(len(rows)) % min(_FOLDS, len(rows))
    means = np.array([mean, *(_means(rows[folds != n]) for n in np.unique(folds))])
    best = np.abs(np.where(np.isnan(means), mean, means)[:, peak:] @ shapes.T).argmax(axis=1)
    if best.min() == 0 or best.max() == len(logs) - 1:
        return Measured()
    found = Measured.jackknife(logs[best[0]], logs[best[1:]], list(map(str, best[1:])))
    return found.widened_by("grid", logs[1] - logs[0])
