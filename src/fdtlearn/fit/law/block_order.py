"""Practice and fatigue: what the order of the blocks does to the rates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fdtlearn.fit.trace.records import Record
from fdtlearn.traces import Array

CONFOUNDED = 0.8  # From this correlation with the drive, order cannot be fitted beside it.
_INTERLEAVED = 0.25  # Conditions whose mean places lie this close met the same subject.


@dataclass(frozen=True, eq=False)
class BlockOrder:
    """Each condition's mean place in the recording, from 0 to 1, and the share that one spans."""

    places: Array
    span: float
    correlation: float

    @property
    def is_confounded(self) -> bool:
        return abs(self.correlation) > CONFOUNDED


def block_order_of(records: Sequence[Record]) -> BlockOrder | None:
    """None where the order is unknown, or the conditions are interleaved."""
    numbers = [[trial.order or 0 for trial in record.condition.trials] for record in records]
    distinct = np.unique(np.concatenate(numbers))
    if not distinct.all() or len(distinct) < 2:
        return None
    ranks = [np.searchsorted(distinct, each) / len(distinct) for each in numbers]
    places = np.array([each.mean() for each in ranks])
    motion = np.array([record.drive.log_motion for record in records])
    if np.ptp(places) < _INTERLEAVED or not np.ptp(motion):
        return None
    span = float(np.mean([np.ptp(each) for each in ranks])) + 1 / len(distinct)
    return BlockOrder(places, span, order_correlation(places, motion))


def order_correlation(places: Array, drive: Array) -> float:
    """Zero where the order is unknown, or either is constant."""
    varies = len(places) > 1 and places.std() > 0 and drive.std() > 0
    return float(np.corrcoef(places, drive)[0, 1]) if varies else 0.0
