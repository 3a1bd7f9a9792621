"""What the field's learners are told of a study's design."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from fdtlearn.fit.design.cells import DesignCell, settle_cells
from fdtlearn.fit.design.levels import levels_of
from fdtlearn.fit.evidence import Evidence, Labels
from fdtlearn.fit.steps.learners import SubjectDesign, has_ratios
from fdtlearn.models.answers.session import Setting, with_relatives

_CHOICE_NOISE = 0.2  # The variance of an outcome of 0 or 1, where none was shown to measure it
_SAME_TASK = 2.0  # The most by which chance alone changes the range of a subject's outcomes


def subject_designs(estimates: Sequence[Evidence]) -> dict[Labels, SubjectDesign]:
    """For each subject with evidence from steps. A condition that ν left out counts as typical."""
    settled, found = settle_cells(estimates), {}
    cells: dict[str, dict[str, DesignCell]] = defaultdict(dict)
    for (labels, _), cell in settled.items():
        cells[labels.group][cell.name] = cell
    for group, own in cells.items():
        members = [each for each in estimates if each.steps and each.labels.group == group]
        no_noise = _CHOICE_NOISE if members[0].task == "choices" else 0.0
        evidence = [each.steps for each in members if each.steps]
        still = 0.0 if all(each.has_stimulus for each in evidence) else math.nan
        units = {
            name: float(np.mean([each.regressor_units[name] for each in evidence])) or 1.0
            for name in evidence[0].regressor_units
        }
        carries_over = sum(each.carry_over for each in evidence) > 0
        # Each subject meets a chance part of the task's range, which would scatter its hazard.
        span = float(np.median([each.span for each in evidence]))
        settings = with_relatives(
            {
                name: Setting(
                    math.exp(2 * c.log_size) if math.isfinite(c.log_size) else still,
                    c.noise or no_noise,
                    c.hazard,
                )
                for name, c in own.items()
            }
        )
        levels = levels_of(list(own.values())) + any(math.isnan(c.log_size) for c in own.values())
        typical = min(settings.values(), key=lambda each: abs(each.relative_drive))
        for member in members:
            by_name = {
                each.name: settings[its.name]
                if (its := settled.get((member.labels, each.name)))
                else typical
                for each in member.conditions
            }
            found[member.labels] = SubjectDesign(
                by_name,
                levels > 1,
                levels > 1 or has_ratios(settings.values()),
                units,
                carries_over,
                span if member.steps and _is_like(member.steps.span, span) else None,
            )
    return found


def _is_like(own: float, typical: float) -> bool:
    return 1 / _SAME_TASK < own / typical < _SAME_TASK
