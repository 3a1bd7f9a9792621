"""A group's raw answers in a task in steps, with errors from the spread between its subjects."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fdtlearn.fit.evidence import Evidence, Labels
from fdtlearn.fit.steps.raw import ERROR_EDGES, REVERSAL_STEPS
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array

_FEWEST_STEPS = 5
_ORDINARY_BINS = int(np.sum(ERROR_EDGES <= 2))
_UPDATE_SD = 0.5  # In errors. It only weighs subjects: a group's interval is from their scatter.


@dataclass(frozen=True)
class Bin:
    """The gain at a size of error, or the share of choices at a step from a reversal."""

    condition: str
    place: float
    ratio: Measured
    count: int


def raw_answers(subjects: Sequence[Evidence], name: str) -> Iterator[Bin]:
    """`name` is `updates` or `reversals`."""
    by_condition: dict[str, list[list[list[float]]]] = defaultdict(list)
    for subject in subjects:
        for each in subject.steps.conditions if subject.steps else ():
            if name in each.sums:
                by_condition[each.name].append(each.sums[name])
    for condition, sums in by_condition.items():
        for index, columns in enumerate(np.transpose(sums, (1, 2, 0))):
            count = int(columns[0].sum())
            if count >= _FEWEST_STEPS and columns[-2].any():
                place = columns[1].sum() / count if name == "updates" else REVERSAL_STEPS[index]
                yield Bin(condition, float(place), _ratio(columns[-1], columns[-2]), count)


def ordinary_corrections(subjects: Sequence[Evidence]) -> dict[Labels, Measured]:
    """Each one's update on error for errors under 2 sds, counting the steps with no move."""
    found = {}
    for subject in subjects:
        sums = [c.sums.get("updates") for c in subject.steps.conditions] if subject.steps else []
        if sums and all(sums):
            count, _, squares, products = np.sum(np.array(sums)[:, :_ORDINARY_BINS], axis=(0, 1))
            if count >= _FEWEST_STEPS and squares:
                found[subject.labels] = Measured(products / squares, _UPDATE_SD / count**0.5)
    return found


def _ratio(above: Array, below: Array) -> Measured:
    count = int(np.count_nonzero(below))
    if count < 3:
        return Measured(float(above.sum() / below.sum()))
    return Measured.ratio(above, below, count)
