"""Which parameter differs: each one's unshrunken values, regressed on a study's design."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from fdtlearn.pool.effect_design import Cell, EffectDesign
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array

_UNRESOLVED = 0.1  # Below this reliability, a mix of parameters is left at its prior.
_LEFT_OPEN = 0.25  # In prior sds: the error of a group's mean along such a mix


@dataclass(frozen=True, eq=False)
class Estimates:
    """A parameter in each of the `cells`, on the scale where its errors are Gaussian.

    A subject's cells share `errors`, and each adds its `own_errors`.
    """

    name: str
    scale: Callable[[Array], Array]
    cells: Sequence[Cell]
    values: Array
    errors: Array
    own_errors: Array


class Effect(NamedTuple):
    """In the parameter's own units."""

    parameter: str
    term: str
    levels: str
    measured: Measured


class Level(NamedTuple):
    """A parameter's value and interval in one group and condition."""

    parameter: str
    group: str
    condition: str
    ends: list[float]


def unshrunken(
    peaks: Array, reliabilities: Array, groups: np.ndarray, about_mean: bool = True
) -> tuple[Array, Array]:
    """Values and errors, from peaks that a standard Gaussian prior has pulled in.

    Each row's `reliabilities` are the matrix by which it was shrunk. Its group's mean is undone,
    since a subject's own depends on its luck. The values then average to the group's estimate.
    """
    values, errors = np.empty_like(peaks), np.empty_like(peaks)
    for rows in (groups == each for each in np.unique(groups)):
        own = reliabilities[rows]
        kept, axes = np.linalg.eigh(own.mean(axis=0))
        factors = kept**3 / (kept**4 + _UNRESOLVED**4)
        undo = axes * factors @ axes.T
        mean = undo @ peaks[rows].mean(axis=0) * about_mean
        misses = peaks[rows] - own @ mean
        values[rows] = mean + (misses - misses.mean(axis=0) * about_mean) @ undo
        variances = np.einsum("ab,sbc,ca->sa", undo, own - own @ own, undo, optimize=True)
        left_open = axes**2 @ (_LEFT_OPEN * (1 - kept * factors)) ** 2 * len(own) * about_mean
        errors[rows] = (variances.clip(0) + left_open) ** 0.5
    return values, errors


def steadied(
    name: str, scale: Callable[[Array], Array], measured: Sequence[tuple[Cell, Measured]]
) -> Estimates:
    """Of values that had no prior, so that one with a vast error does no harm."""
    cells = [cell for cell, _ in measured]
    values, errors = np.array([(each.value, each.normal.error) for _, each in measured]).T
    centre = np.median(values)
    sd = 3 * np.hypot(np.median(np.abs(values - centre)), np.median(errors))
    kept, groups = (
        1 / (1 + (errors / sd) ** 2),
        np.array([f"{c.group}\0{c.condition}" for c in cells]),
    )
    found = unshrunken((kept * (values - centre) / sd)[:, None], kept[:, None, None], groups)
    values, errors = (sd * each[:, 0] for each in found)
    return Estimates(name, scale, cells, centre + values, errors, errors)


def _measure(design: EffectDesign, own: Estimates, contrast: Array) -> Measured:
    """Its error is no less than the fits' own, which scatter understates near a limit."""
    found, shares = (
        design.regression.measure(contrast, own.values),
        design.regression.shares(contrast),
    )
    owners = np.unique([f"{c.subject}\0{c.group}" for c in own.cells], return_inverse=True)[1]
    within = shares - (np.bincount(owners, shares) / np.bincount(owners))[owners]
    least = np.linalg.norm([*np.bincount(owners, shares * own.errors), *(within * own.own_errors)])
    return replace(found, error=float(np.maximum(found.error, least)))


def effects_of(
    parameters: Sequence[Estimates], formula: str | None
) -> tuple[list[Effect], list[Level]]:
    effects: list[Effect] = []
    levels: list[Level] = []
    designs: dict[int, tuple] = {}
    for own in parameters:
        if id(own.cells) not in designs:
            design = EffectDesign(own.cells, formula)
            designs[id(own.cells)] = design, list(design.comparisons())
        design, comparisons = designs[id(own.cells)]
        for each in comparisons:
            found = _measure(design, own, each.contrast)
            # The scale's slope between the two sides, so that a difference is that of their values
            half = abs(found.value) * each.reach / 2 + 1e-6
            centre = design.regression.shares(each.around) @ own.values
            slope = np.diff(own.scale(centre + np.array([-half, half])))[0] / (2 * half)
            effects.append(Effect(own.name, each.term, each.levels, found.times(slope)))
        levels += _levels(design, own) if comparisons else ()
    return effects, levels


def _levels(design: EffectDesign, own: Estimates) -> Iterator[Level]:
    used = {name for term in design.terms for name in term}
    factors = {f: list(enumerate(each)) for f, each in design.levels.items() if f in used}
    for chosen in product(*factors.values()):
        places = {factor: place for factor, (place, _) in zip(factors, chosen, strict=True)}
        names = {factor: design.levels[factor][place] for factor, place in places.items()}
        found = _measure(design, own, design.at(**places))
        ends = own.scale(np.array([found.value, found.low, found.high])).tolist()
        yield Level(own.name, names.get("group", ""), names.get("condition", ""), ends)
