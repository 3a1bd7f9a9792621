"""What the report draws of a fit: an excerpt of each condition, and the error's histogram."""

import math
from itertools import pairwise

import numpy as np

from fdtlearn.fit.evidence import Columns
from fdtlearn.fit.trace.findings import Findings
from fdtlearn.fit.trace.rates import time_constants
from fdtlearn.fit.trace.records import Record
from fdtlearn.models.trace.parameters import ORDER
from fdtlearn.theory.langevin import error_density
from fdtlearn.traces import Array, FastSummary

_POINTS = 600
_WHOLE_POINTS = 5000  # For a subject. Longer recordings are averaged in bins.
_BINS = 41
_CYCLE_POINTS = 100
_RISEN = 0.005  # Of the stimulus's range, since doses may differ a hundredfold


def excerpts(found: Findings, is_tracking: bool) -> list[Columns]:
    """The start of each condition, in stimulus units, averaged in bins where it is long."""
    recording, parts = found.fit.recording, []
    lag = float(np.median(time_constants(found.fit)))
    for each, raw_error in zip(found.conditions, found.raw_errors, strict=True):
        record, drive = each.record, each.record.drive
        # Long enough to show the stimulus move, yet short enough to show the lag.
        periods = 1.5 / drive.frequency if math.isfinite(drive.frequency) else 0.0
        wanted = max(60 * lag / record.step, periods / drive.step, _POINTS)
        length = int(min(wanted, record.starts[1]))
        width = math.ceil(length / _POINTS)
        gain, baseline = each.gain, each.predicted - each.signal
        if math.isfinite(raw_error):  # The units agree, so the response is drawn as it is.
            gain = recording.stimulus_unit / recording.response_unit
            centre = recording.stimulus_centre - recording.response_centre
            baseline = np.full(len(baseline), centre / recording.response_unit)
        elif not is_tracking:  # There is no gain to convert by, so the spreads are matched.
            gain = math.copysign(np.std(record.response) / np.std(record.shown) or 1.0, gain)
        recorded = np.isfinite([trial.response for trial in record.runs[0]]).max(axis=0)
        counts = recorded[: length // width * width].reshape(-1, width).sum(axis=1)
        traces = np.array(
            [each.stimulus, *((np.array([record.response, each.predicted]) - baseline) / gain)]
        )
        traces = traces[:, : len(counts) * width] * recording.stimulus_unit
        traces[1] *= recorded[: traces.shape[1]]
        stimulus, response, fitted = traces.reshape(3, -1, width).sum(axis=2)
        means = stimulus / width, response / np.where(counts, counts, np.nan), fitted / width
        parts.append(_drawn(record, width, *(recording.stimulus_centre + np.array(means))))
    return parts


def whole_fit(found: Findings) -> list[Columns]:
    """In the response's own units. Trials of one stimulus are averaged, and named by the first."""
    recording, parts = found.fit.recording, []
    width = math.ceil(sum(len(each.shown) for each in recording.records) / _WHOLE_POINTS)
    for each in found.conditions:
        record, numbers = (
            each.record,
            {id(t): n for n, t in enumerate(each.record.condition.trials, 1)},
        )
        for trials, (start, stop) in zip(record.runs, pairwise(record.starts), strict=True):
            edges, own = np.arange(0, stop - start, width), slice(start, stop)
            seen = np.isfinite([trial.response for trial in trials]).max(axis=0)[: stop - start]
            rows = each.stimulus[own], record.response[own] * seen, each.predicted[own], seen
            stimulus, response, fitted, counts = np.add.reduceat(np.array(rows), edges, axis=1)
            sizes = np.diff(edges, append=stop - start)
            means = np.array([response / np.where(counts, counts, np.nan), fitted / sizes])
            stimulus = recording.stimulus_centre + recording.stimulus_unit * stimulus / sizes
            drawn = _drawn(
                record,
                width,
                stimulus,
                *(recording.response_centre + recording.response_unit * means),
            )
            parts.append(drawn | {"trial": str(numbers.get(id(trials[0]), 1))})
    return parts


def cycles(found: Findings) -> list[Columns]:
    """For a stimulus in steps: the mean after its rises, over a cycle or its longest pulses."""
    recording, parts = found.fit.recording, []
    for each in found.conditions:
        if each.record.drive.kind != "steps":
            continue
        rises, length = _rises(each.record)
        if not len(rises):
            continue
        width, record = math.ceil(length / _CYCLE_POINTS), each.record
        places = np.add.outer(rises, np.arange(length // width * width).reshape(-1, width))
        weights = record.root_weight[places] ** 2
        counts = weights.sum(axis=(0, 2))
        response, fitted = (
            recording.response_centre
            + recording.response_unit
            * np.sum(values[places] * weights, axis=(0, 2))
            / np.where(counts, counts, np.nan)
            for values in (record.response, each.predicted)
        )
        stimulus = each.stimulus[places].mean(axis=(0, 2))
        stimulus = recording.stimulus_centre + recording.stimulus_unit * stimulus
        parts.append(_drawn(record, width, stimulus, response, fitted))
    return parts


def _drawn(record: Record, width: int, stimulus: Array, response: Array, fitted: Array) -> Columns:
    """Each value is that of a bin of `width` samples."""
    time = record.drive.step * (width * np.arange(len(stimulus)) + (width - 1) / 2)
    traces: Columns = {"stimulus": stimulus, "response": response, "fitted": fitted}
    return {"condition": record.condition.name, "time": time, **traces}


def _rises(record: Record) -> tuple[np.ndarray, int]:
    """Where each stretch to average starts, and its length. Levels at random have none."""
    is_high = record.shown > record.shown.min() + _RISEN * np.ptp(record.shown)
    if is_periodic := math.isfinite(record.drive.frequency):
        is_high = record.shown > (record.shown.min() + record.shown.max()) / 2
    rises, falls = (
        np.flatnonzero(np.diff(is_high * 1, prepend=is_high[0], append=0) == way) for way in (1, -1)
    )
    if is_periodic:
        length = round(1 / (record.drive.frequency * record.drive.step))
    elif len(rises) and is_high.mean() < 0.5:
        widths = falls[np.searchsorted(falls, rises)] - rises
        rises = rises[widths > 0.8 * widths.max()]
        length = max(2 * int(widths.max()), _CYCLE_POINTS // 2)
    else:
        return rises[:0], 0
    ends = record.starts[np.searchsorted(record.starts, rises, side="right")]
    return rises[rises + length <= ends], length


def spectra(found: Findings) -> list[Columns]:
    """Gains are in the response's units over the stimulus's, and phases in degrees."""
    recording = found.fit.recording
    unit = recording.response_unit / recording.stimulus_unit
    return [
        {
            "condition": record.condition.name,
            "frequency": each.frequency / record.drive.step,
            "gain": unit * np.abs(each.data),
            "phase": np.angle(each.data, deg=True),
            "coherence": each.coherence,
            "fitted_gain": unit * np.abs(each.fitted),
            "fitted_phase": np.angle(each.fitted, deg=True),
        }
        for record, each in zip(recording.records, found.spectra, strict=True)
    ]


def fast_response(fast: FastSummary | None) -> list[Columns]:
    if not fast:
        return []
    return [
        {"part": "filter", "x": fast.lags, "y": fast.filter},
        {"part": "nonlinearity", "x": fast.outputs, "y": fast.factors},
    ]


def error_histogram(found: Findings) -> Columns:
    """Δ/Δ_rms over all conditions, and equation 4.5 blurred by each condition's noise.

    4.5 is for a diffusing target, so other kinds have no prediction.
    """
    samples = [error.samples for error in found.errors if math.isfinite(error.log_rms.value)]
    if not samples:
        return {}
    joined = np.concatenate(samples)
    edges = np.linspace(-1, 1, _BINS + 1) * 4 * math.sqrt(np.mean(joined**2))
    centres, width = (edges[1:] + edges[:-1]) / 2, edges[1] - edges[0]
    grid = np.linspace(-5, 5, 201)
    clean = error_density(grid, float(found.fit.local[0, ORDER]))
    predicted = np.zeros(_BINS)
    for each in samples:
        blur = max(np.mean(each**2) - 1, 0) + width**2 / 12
        kernel = np.exp(-(np.subtract.outer(centres, grid) ** 2) / (2 * blur))
        predicted += len(each) * (kernel @ clean) / (clean.sum() * math.sqrt(2 * math.pi * blur))
    return {
        "error": centres,
        "density": np.histogram(joined, edges)[0] / (len(joined) * width),
        "predicted": predicted / (len(joined) if found.drives[0].kind == "diffusing" else np.nan),
    }
