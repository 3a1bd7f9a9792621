"""β as the early and the late halves of the blocks show it, for one subject or for many."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fdtlearn.fit.design.cells import Cells
from fdtlearn.fit.evidence import Evidence
from fdtlearn.fit.steps.gains import moving_alike, noise_column
from fdtlearn.models.kernels import log_kappa_of
from fdtlearn.stats.measured import UNKNOWN, Measured
from fdtlearn.traces import Array

_FEWEST_TO_RESAMPLE = 5
_GAINS = (0.01, 0.98)  # Beyond these, a gain's error says nothing of that of log κ.


@dataclass(frozen=True)
class HalvesReading:
    """`beta` has no model in it, and `late_gain` is β in the late halves less β in the early ones.

    Both are net of what a stimulus that everyone shares does to learners that never retune.
    """

    beta: Measured = UNKNOWN
    late_gain: Measured = UNKNOWN


def read_halves(subjects: Sequence[Evidence], design: Cells) -> HalvesReading:
    parts = [
        (n, design[s.labels, c.name], c)
        for n, s in enumerate(subjects)
        if s.steps
        for c in s.steps.conditions
    ]
    cells = list({cell.name: cell for _, cell, _ in parts}.values())
    cells = [cells[index] for index in moving_alike(cells)]
    places = {cell.name: place for place, cell in enumerate(cells)}
    sizes = np.array([cell.log_size for cell in cells])
    if len(cells) < 2 or not np.ptp(sizes):
        return HalvesReading()
    # Learners (the subjects, then each twin) × subjects × cells × halves × sums
    sums = np.zeros((1 + len(parts[0][2].halves.twins), len(subjects), len(cells), 2, 3))
    used = [(n, places[cell.name], part.halves) for n, cell, part in parts if cell.name in places]
    owners, columns, halves = zip(*used, strict=True)
    np.add.at(np.moveaxis(sums, 0, 2), (owners, columns), [[e.own, *e.twins] for e in halves])
    are_gains = subjects[0].task == "reports"
    is_shared = len({part.schedule.digest for _, _, part in parts}) <= len(parts) / 2
    if not (sums[0, ..., 1].sum(axis=0) > 0).all() or (is_shared and not are_gains):
        return HalvesReading()
    drive = sizes * (2 if cells[0].is_rough else 1)
    noise = np.array([cell.noise for cell in cells]) if are_gains else np.zeros(len(cells))

    def reading(table: Array, contrast: list[int]) -> Measured:
        learners = table if is_shared else table[:1]
        own, *twins = (_slope(each, drive, noise, contrast, are_gains) for each in learners)
        nulls = [0.0, *(twin.value for twin in twins)]
        if len(contrast) == 1:
            return own.widened_by("fixed-gain twins", max(map(abs, nulls)))
        return replace(own, value=own.value - float(np.clip(own.value, min(nulls), max(nulls))))

    whole = reading(sums.sum(axis=3, keepdims=True), [1]) if are_gains else UNKNOWN
    return HalvesReading(whole, reading(sums, [-1, 1]))


def _slope(
    sums: Array, drive: Array, noise: Array, contrast: list[int], are_gains: bool
) -> Measured:
    """Of a contrast of log κ between halves, on the log drive, at the same outcomes' noise."""
    above, below, squares = np.moveaxis(sums.sum(axis=0), -1, 0)
    ratios = above / below
    logs, steepness = ratios, np.ones_like(ratios)
    if are_gains:
        gains = np.clip(ratios, *_GAINS)
        logs, steepness = log_kappa_of(gains), 1 / gains + 0.5 / (1 - gains)
    scale = contrast * steepness / below
    variances = np.sum(scale**2 * squares, axis=1) + 1e-12
    columns = [drive, np.ones(len(drive)), *noise_column(noise).values()]
    roots = (variances + np.median(variances)) ** -0.5
    weights = np.linalg.pinv(np.transpose(columns) * roots[:, None])[0] * roots
    value, variance = float(weights @ logs @ contrast), float(weights**2 @ variances)
    if len(sums) < _FEWEST_TO_RESAMPLE:
        return Measured(value, variance**0.5)
    shares = np.einsum("c,ch,sch->s", weights, scale, sums[..., 0] - ratios * sums[..., 1])
    scale_up = (len(sums) / (len(sums) - 1)) ** 0.5
    return Measured.sandwich(value, scale_up * shares, variance, np.inf)
