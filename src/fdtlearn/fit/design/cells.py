"""The design of a study in steps, settled once for all its subjects.

A few dozen steps measure a drive poorly, and chance would make two levels out of one. So the
conditions that share a label share one drive, unless they differ by more than chance.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri

from fdtlearn.fit.evidence import Evidence, Labels
from fdtlearn.fit.steps.evidence import StepStimulus

MOST_CELLS = 24
_BINS = 8
_MOST_NOISE = 3  # Times the median variance, so that one subject cannot set the noise of all
_SAME_DRIVE = 0.15  # An sd of log Ω within one label that no design would call two levels


@dataclass(frozen=True)
class DesignCell:
    """Conditions of one design. `log_size` is log √Ω, which is NaN if the target stays still."""

    name: str
    log_size: float
    error: float
    is_rough: bool
    noise: float
    hazard: float


Cells = dict[tuple[Labels, str], DesignCell]
_Conditions = dict[tuple[Labels, str], StepStimulus]


def settle_cells(subjects: Sequence[Evidence]) -> Cells:
    by_label: dict[str, _Conditions] = defaultdict(dict)
    for subject in subjects:
        for each in subject.steps.conditions if subject.steps else ():
            by_label[each.name][subject.labels, each.name] = each.schedule
    design: Cells = {}
    odd_groups = set()
    for name, conditions in by_label.items():
        for part in [conditions] if _are_alike(conditions) else _by_group(conditions).values():
            design |= dict.fromkeys(part, _cell(name, part))
            if not _are_alike(part):
                odd_groups |= {labels.group for labels, _ in part}
    everything = {key: each for part in by_label.values() for key, each in part.items()}
    for group, conditions in _by_group(everything).items():
        if group in odd_groups or len({name for _, name in conditions}) > MOST_CELLS:
            design |= _binned(conditions)
    return design


def _by_group(conditions: _Conditions) -> dict[str, _Conditions]:
    groups: dict[str, _Conditions] = defaultdict(dict)
    for key, schedule in conditions.items():
        groups[key[0].group][key] = schedule
    return groups


def _distinct(conditions: _Conditions) -> list[StepStimulus]:
    """A stimulus that many subjects saw tells of its drive only once."""
    return list({each.digest: each for each in conditions.values()}.values())


def _are_alike(conditions: _Conditions) -> bool:
    schedules = _distinct(conditions)
    motion, errors, steps = np.array([(s.motion, s.relative_error, s.steps) for s in schedules]).T
    mean = np.average(motion, weights=steps)
    if len(schedules) < 2 or not mean:
        return True
    per_step = np.average((motion * errors) ** 2 * steps, weights=steps)
    misfit = np.sum((motion - mean) ** 2 / (per_step / steps + (_SAME_DRIVE * mean) ** 2))
    return bool(misfit < 1.5 * chdtri(len(schedules) - 1, 0.001))


def _cell(name: str, conditions: _Conditions) -> DesignCell:
    schedules = _distinct(conditions)
    motion, errors, steps = np.array([(s.motion, s.relative_error, s.steps) for s in schedules]).T
    total, noise = float(steps @ motion), np.array([each.noise for each in schedules])
    return DesignCell(
        name,
        math.log(total / steps.sum()) / 2 if total else math.nan,
        float(np.linalg.norm(steps * motion * errors)) / (2 * total) if total else math.nan,
        2 * sum(each.is_rough for each in schedules) >= len(schedules),
        float(np.minimum(noise, _MOST_NOISE * np.median(noise) or np.inf).mean()),
        float(np.average([each.hazard for each in schedules], weights=steps)),
    )


def _binned(conditions: _Conditions) -> Cells:
    """Where labels do not stand for drives, conditions of like drive are taken together."""
    motion = np.array([each.motion for each in conditions.values()])
    edges = np.quantile(motion[motion > 0], np.arange(_BINS) / _BINS) if motion.any() else [1.0]
    bins: dict[int, _Conditions] = defaultdict(dict)
    for (key, each), place in zip(
        conditions.items(), np.searchsorted(edges, motion, side="right"), strict=True
    ):
        bins[int(place)][key] = each
    design: Cells = {}
    for place, part in bins.items():
        cell = _cell(f"drive level {place}", part)
        if len(_distinct(part)) > 1:
            # Sorting by a noisy drive spreads the levels, and no number of subjects undoes that.
            own = float(np.median([each.relative_error for each in part.values()])) / 2
            cell = replace(cell, error=own)
        design |= dict.fromkeys(part, cell)
    return design
