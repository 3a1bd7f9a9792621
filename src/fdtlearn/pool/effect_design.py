"""The regression that a formula asks for, and the differences that each of its terms stands for."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, reduce
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.formula import FACTORS, terms_of
from fdtlearn.labels import natural
from fdtlearn.stats.sandwich import Sandwich
from fdtlearn.traces import Array, Subject

Term = tuple[str, ...]
MOST_CONDITIONS = 12  # With more, they are no factor unless a formula says so.
_ALL_PAIRS = 4  # With more levels than this, each is compared with the first alone.


class Cell(NamedTuple):
    """One subject in one condition, or in all of them if that is empty."""

    subject: str
    animal: str
    group: str
    condition: str
    covariates: Mapping[str, float]


class Comparison(NamedTuple):
    """`around` gives the level at which it is made. A slope holds over `reach` of its units."""

    term: str
    levels: str
    contrast: Array
    around: Array
    reach: float


def cells_of(subject: Subject) -> list[Cell]:
    labels = subject.name, subject.animal or "", subject.group
    return [Cell(*labels, each.name, subject.covariates) for each in subject.conditions]


class EffectDesign:
    """By default the terms are `group * condition` and each covariate, as far as they can be told.

    A covariate that a subject lacks is taken at the mean of the others.
    """

    def __init__(self, cells: Sequence[Cell], formula: str | None = None) -> None:
        self.levels = {f: sorted({getattr(c, f) for c in cells}, key=natural) for f in FACTORS}
        self._values = {
            f: np.array([own.index(getattr(c, f)) for c in cells]) for f, own in self.levels.items()
        }
        self._spreads = {}
        for name in dict.fromkeys(name for each in cells for name in each.covariates):
            values = np.array([each.covariates.get(name, np.nan) for each in cells])
            known = values[np.isfinite(values)]
            if len(known) and np.ptp(known):
                self._spreads[name] = known.std()
                self._values[name] = np.nan_to_num(values - known.mean()) / known.std()
        animals = [f"animal {c.animal}" if c.animal else c.subject for c in cells]
        self.units = np.unique(
            animals if len(set(animals)) > 1 else [c.subject for c in cells], return_inverse=True
        )[1]
        usual = [("group",), ("condition",), FACTORS, *((name,) for name in self._spreads)]
        if len(self.levels["condition"]) > MOST_CONDITIONS:
            usual = [term for term in usual if "condition" not in term]
        self.terms: list[Term] = []
        self.unsupported: list[Term] = []
        for term in terms_of(formula) if formula else usual:
            (self.terms if self._can_add(term) else self.unsupported).append(term)

    def _can_add(self, term: Term) -> bool:
        if any(len(np.unique(self._values.get(name, 0))) < 2 for name in term):
            return False
        design = self._columns([*self.terms, term], self._values)
        return bool(np.linalg.matrix_rank(design) == design.shape[1] < len(design))

    def _columns(self, terms: Sequence[Term], values: Mapping[str, np.ndarray]) -> Array:
        """Factors are coded to sum to zero, so a main effect is the mean over the other factor."""

        def coded(name: str) -> Array:
            if name not in FACTORS:
                return values[name][:, None]
            return np.eye(len(self.levels[name]))[values[name], 1:] - (values[name] == 0)[:, None]

        def crossed(first: Array, second: Array) -> Array:
            return (first[:, :, None] * second[:, None]).reshape(len(first), -1)

        parts = (reduce(crossed, map(coded, term)) for term in terms)
        return np.column_stack([np.ones(len(values["group"])), *parts])

    @cached_property
    def regression(self) -> Sandwich:
        return Sandwich(self._columns(self.terms, self._values), self.units)

    def at(self, **where: float) -> Array:
        """The mean of the design's rows over the levels of any factor that is not given."""
        ranges = {
            f: [where[f]] if f in where else range(len(own)) for f, own in self.levels.items()
        }
        grid = np.array(list(product(*ranges.values())), int).T
        values = {name: np.full(grid.shape[1], where.get(name, 0.0)) for name in self._spreads}
        return self._columns(self.terms, values | dict(zip(ranges, grid, strict=True))).mean(axis=0)

    def comparisons(self) -> Iterator[Comparison]:
        for term in self.terms:
            reach = float(np.prod([self._spreads.get(name, 1.0) for name in term]))
            for pairs in product(*map(self._pairs, term)):
                corners = [
                    self.at(**dict(zip(term, places, strict=True)))
                    for places in product(*(pair for pair, _ in pairs))
                ]
                signs = np.prod(list(product(*[(-1, 1)] * len(term))), axis=1)
                levels = [words for _, words in pairs if words]
                text = " × ".join(f"({e})" for e in levels) if len(levels) > 1 else "".join(levels)
                around = np.mean(corners, axis=0)
                yield Comparison(":".join(term), text, signs @ corners / reach, around, reach)

    def _pairs(self, name: str) -> list[tuple[tuple[float, float], str]]:
        if name not in FACTORS:
            return [((-0.5, 0.5), "")]
        own = self.levels[name]
        pairs = combinations(range(len(own)), 2)
        kept = (pair for pair in pairs if len(own) <= _ALL_PAIRS or pair[0] == 0)
        return [((a, b), f"{own[b]} - {own[a]}") for a, b in kept]


def require_supported(formula: str | None, cells: Sequence[Cell]) -> None:
    if not (formula and cells):
        return
    design = EffectDesign(cells, formula)
    values, fit = np.zeros(len(cells)), design.regression
    lone = (c.term for c in design.comparisons() if np.isnan(fit.measure(c.contrast, values).error))
    for term in (*map(":".join, design.unsupported), *lone):
        raise InputError(
            f"`effects` has more terms than the design supports. `{term}` needs each of its names "
            "to vary, every combination of their levels in two subjects or animals, and no other "
            "term that says the same. Leave it out."
        )
