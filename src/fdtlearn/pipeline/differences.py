"""Every comparison that a study makes between its subjects, and the one correction over them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from fdtlearn.fit.evidence import Evidence, GainGap
from fdtlearn.fit.steps.by_condition import BETWEEN_CONDITIONS, ByCondition, fit_by_condition
from fdtlearn.pipeline.step_comparison import StepComparison
from fdtlearn.pool import contrasts
from fdtlearn.pool.comparison import Comparison
from fdtlearn.pool.covariates import Slope, slopes_of
from fdtlearn.pool.effect_design import Cell, EffectDesign
from fdtlearn.pool.effects import Effect, Estimates, Level, effects_of, steadied, unshrunken
from fdtlearn.pool.group import Group
from fdtlearn.pool.hierarchy import shrinkage_of
from fdtlearn.pool.meta_analysis import per_subject
from fdtlearn.stats.correction import CLEAR_BELOW, Correction

_LEAST_RELIABILITY = 0.05  # Of the mean subject, for the data to say anything of a parameter


@dataclass(frozen=True, eq=False)
class Differences:
    """The comparisons are by group. `formula` is the study's `effects`."""

    groups: Sequence[Group]
    comparisons: Mapping[str, Comparison]
    in_steps: Mapping[str, StepComparison]
    formula: str | None

    @cached_property
    def learner(self) -> str:
        """The one that most subjects follow, of those that are some group's best."""
        shares: Counter[str] = Counter()
        for each in (compared.ranking for compared in self.comparisons.values()):
            shares.update(dict(zip(each.names, each.shares.mean * each.counted.sum(), strict=True)))
        best = [name for each in self.groups for name in each.evidence.best.names if name in shares]
        return max(best, key=shares.__getitem__, default="")

    @cached_property
    def _regressed(self) -> tuple[list[Effect], list[Level]]:
        suited = [n for n, e in self.in_steps.items() if self.learner in e.fitted.models]
        found = self._of_steps([self.in_steps[n] for n in suited]) if suited else self._of_traces()
        return effects_of(list(found) if self.learner else [], self.formula)

    @property
    def effects(self) -> list[Effect]:
        return self._regressed[0]

    @property
    def levels(self) -> list[Level]:
        return self._regressed[1]

    @cached_property
    def between_groups(self) -> list[contrasts.Contrast]:
        return list(contrasts.between_groups(self.groups))

    @cached_property
    def between_conditions(self) -> dict[str, list[contrasts.Contrast]]:
        return {each.name: list(contrasts.between_conditions(each)) for each in self.groups}

    @cached_property
    def slopes(self) -> dict[str, list[Slope]]:
        def of_best(group: Group) -> dict:
            compared, names = self.comparisons.get(group.name), group.evidence.best.names[:1]
            return {name: compared.parameters.get(name, ()) for name in names if compared}

        return {each.name: list(slopes_of(each, of_best(each))) for each in self.groups}

    @cached_property
    def of_effects(self) -> Correction:
        return Correction(each.measured.p for each in self.effects)

    @cached_property
    def of_all(self) -> Correction:
        """For the contrasts and slopes, which add to the effects."""
        pairs = [*self.between_groups, *chain(*self.between_conditions.values())]
        return Correction(
            [each.measured.p for each in self.effects]
            + [each.difference.change.p for each in pairs]
            + [each.evidence.sound("gain_rise").p for each in self.groups]
            + [each.slope.p for own in self.slopes.values() for each in own]
        )

    def with_gain_gap(self, group: Group) -> Group:
        """Where there is no ν, the conditions with the lowest and highest gain are compared."""
        is_clear = self.of_all.adjusted(group.evidence.sound("gain_rise").p) < CLEAR_BELOW
        group = Group(replace(group.evidence, is_rise_clear=is_clear), group.members)
        gains = [each for each in self.between_conditions[group.name] if each.quantity == "gain"]
        if group.evidence.fitted.inverse_nu.is_known or not gains:
            return group
        widest = max(gains, key=lambda each: abs(each.difference.change.value))
        (value, low, high), a, b = widest.in_own_units, widest.a, widest.b
        if value < 0:
            value, low, high, a, b = -value, -high, -low, b, a
        is_clear = self.of_all.adjusted(widest.difference.change.p) < CLEAR_BELOW
        gap = GainGap(a, b, (value, low, high), len(gains), is_clear)
        return Group(replace(group.evidence, gain_gap=gap), group.members)

    @cached_property
    def _members(self) -> dict[Any, Evidence]:
        return {each.labels: each for group in self.groups for each in group.members}

    def _cell(self, labels: Any, condition: str = "") -> Cell:
        covariates = self._members[labels].covariates
        return Cell(labels.subject, labels.animal, labels.group, condition, covariates)

    def _of_traces(self) -> Iterator[Estimates]:
        found: dict[tuple, list] = {}
        for compared in self.comparisons.values():
            for each in compared.parameters.get(self.learner, ()):
                own = found.setdefault((each.name, each.scale), [])
                own += [(self._cell(labels), value) for labels, value in each.own.items()]
        members = list(self._members.values())
        delays = per_subject(members, "delay").items()
        found["delay", np.asarray] = [(self._cell(labels), value) for labels, value in delays]
        found["learning_rate", np.exp] = [
            (self._cell(labels, name), value)
            for name in dict.fromkeys(c.name for each in members for c in each.conditions)
            for labels, value in contrasts.in_condition(members, name, "log_rate").items()
        ]
        return (steadied(name, scale, own) for (name, scale), own in found.items() if len(own) > 2)

    def _of_steps(self, groups: Sequence[StepComparison]) -> Iterator[Estimates]:
        models = [each.fitted.models[self.learner] for each in groups]
        model = max(models, key=models.count)
        groups = [each for each, its in zip(groups, models, strict=True) if its == model]
        people = [(each, n) for each in groups for n in np.flatnonzero(each.counted).tolist()]
        cells = [
            [self._cell(group.fits[n].labels, each.name) for each in group.subjects[n].conditions]
            for group, n in people
        ]
        if len(people) < 2 or not (terms := EffectDesign([*chain(*cells)], self.formula).terms):
            return
        fits, size = [group.fits[n].fits[self.learner] for group, n in people], len(model.names)
        if any("condition" in term for term in terms):
            sessions = (group.session(n, self.learner) for group, n in people)
            parts = [fit_by_condition(model, *pair) for pair in zip(sessions, fits, strict=True)]
        else:
            parts = [ByCondition(e, np.zeros((1, size)), np.zeros((size, size))) for e in fits]
            cells = [[own[0]._replace(condition="")] for own in cells]
        owners, rows = np.repeat(np.arange(len(cells)), list(map(len, cells))), [*chain(*cells)]
        # Subjects who met other conditions were shrunk otherwise.
        kinds = np.array([repr([(c.group, c.condition) for c in own]) for own in cells])
        kinds = np.where(
            [np.sum(kinds == e) > 2 for e in kinds], kinds, [c[0].group for c in cells]
        )
        peaks, reliabilities = shrinkage_of(model, [each.common for each in parts])
        values, errors = (each[owners] for each in unshrunken(peaks, reliabilities, kinds))
        within = np.array([each.reliability for each in parts])[owners]
        departures = np.vstack([each.departures for each in parts])
        moves, own_errors = unshrunken(departures, within, kinds[owners], about_mean=False)
        values, own_errors = values + BETWEEN_CONDITIONS * moves, BETWEEN_CONDITIONS * own_errors
        overall = [own[0]._replace(condition="") for own in cells]
        firsts = np.searchsorted(owners, np.arange(len(cells)))
        for place, name, scale in groups[0].fitted.scales(self.learner, groups[0].units):
            if reliabilities[:, place, place].mean() < _LEAST_RELIABILITY:
                continue
            centre, sd = model.prior.means[place], model.prior.sds[place]
            own = [centre + sd * values[:, place], sd * errors[:, place], sd * own_errors[:, place]]
            if within[:, place, place].mean() > _LEAST_RELIABILITY or not within.any():
                yield Estimates(name, scale, rows, *own)
            else:
                means = np.bincount(owners, own[0]) / np.bincount(owners)
                yield Estimates(name, scale, overall, means, own[1][firsts], 0 * means)
