"""What stimulus and response say of each other before any fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import ndtr, stdtr

from fdtlearn.fit.trace.records import Recording, lagged_products
from fdtlearn.traces import Condition

_SAME_UNITS = 0.8  # A raw error under this share of the stimulus's sd needs the same units.
_FEWEST_PIECES = 12  # Runs are cut up where they are fewer.


@dataclass(frozen=True)
class Peak:
    """The lag in the study's time at which the raw traces correlate best, and how well.

    `chance` is the p-value of so steady a correlation over runs or their pieces, and is no less
    than that of finding so large a one in white noise at any lag.
    """

    lag: float
    correlation: float
    chance: float


def raw_errors(conditions: Sequence[Condition], is_estimate: bool) -> list[float]:
    """The rms of response − stimulus in each condition, or NaN unless their units agree."""
    squares = [
        np.concatenate([(trial.response - trial.stimulus) ** 2 for trial in each.trials[:20]])
        for each in conditions
    ]
    errors = np.sqrt([np.nanmean(each) for each in squares])
    sizes = [np.concatenate([t.stimulus for t in each.trials[:20]]).std() for each in conditions]
    agree = is_estimate or np.median(errors / sizes) < _SAME_UNITS
    return [float(error) if agree else math.nan for error in errors]


def peak_correlation(recording: Recording, of_changes: bool = False) -> Peak:
    """Slow wanders blur the peak of the traces' correlation, and not that of their changes."""
    records = recording.records
    cuts = math.ceil(_FEWEST_PIECES / sum(len(record.runs) for record in records))
    reach = min(record.duration for record in records) / max(10, 4 * cuts)
    lags = np.linspace(-reach, reach, 2 * int(min(reach, 400)) + 3)
    curves = []
    for record in records:
        for start, end in pairwise(record.starts):
            for piece in np.array_split(np.arange(start, end), cuts):
                known = record.root_weight[piece] > 0
                if of_changes:
                    known = known & np.roll(known, 1)
                if known.sum() < 8:
                    continue
                pair = np.array([record.shown[piece], record.response[piece]])
                if of_changes:
                    pair = np.diff(pair, prepend=pair[:, :1])
                pair = (pair - pair[:, known].mean(axis=1, keepdims=True)) * known
                products = lagged_products(pair[1], pair[0], len(piece))
                at = np.clip(np.rint(lags / record.step), 1 - len(piece), len(piece) - 1)
                norm = np.linalg.norm(pair, axis=1).prod() + 1e-300
                curves.append(products[at.astype(int)] / norm)
    if len(curves) < 3:
        return Peak(math.nan, 0.0, 1.0)
    best = int(np.abs(np.mean(curves, axis=0)).argmax())
    each = np.array(curves)[:, best]
    ratio = abs(each.mean()) * math.sqrt(len(each)) / (each.std(ddof=1) + 1e-12)
    in_noise = len(lags) * ndtr(-abs(each.mean()) * math.sqrt(sum(r.count for r in records)))
    chance = min(2 * float(max(stdtr(len(each) - 1, -ratio), in_noise)), 1.0)
    return Peak(float(lags[best]) * recording.time_unit, float(each.mean()), chance)
