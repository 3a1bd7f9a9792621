"""A group's numbers in a task in steps, from a mixed model of its subjects' likelihoods."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag
from scipy.special import chdtrc

from fdtlearn import tuned
from fdtlearn.fit.design.cells import Cells, DesignCell
from fdtlearn.fit.evidence import ConditionEstimate, Evidence, Labels, Pooling
from fdtlearn.fit.law.block_order import order_correlation
from fdtlearn.fit.law.classes import LINEAR_ORDER
from fdtlearn.fit.steps.evidence import (
    LEAST_LOG_BAYES_FACTOR,
    GainDiagnostics,
    StepEvidence,
    least_growth,
)
from fdtlearn.fit.steps.exponent import with_gains
from fdtlearn.fit.steps.gains import HELD_ORDER, Gains
from fdtlearn.fit.steps.retuning import read_halves
from fdtlearn.labels import natural
from fdtlearn.pool.group import are_enough, names_of
from fdtlearn.pool.meta_analysis import Combined, combine_by_animal, independent_units
from fdtlearn.stats.likelihood import Curve
from fdtlearn.stats.measured import Measured
from fdtlearn.stats.mixed_model import (
    LEVEL,
    SLOPE,
    MixedModel,
    fit_mixed_model,
    slope_spread_evidence,
)
from fdtlearn.traces import Array

_WOULD_SHOW = 5  # Times a decisive factor: where a typical subject gives this, any learner shows.
_SCORE_PRICE = 2.0  # So that a decisive factor needs a z of 3.2
_BLOCK_ORDER_VARIES = 0.3  # The share of its spread that must lie within cells, to fit its effect


def pool_steps(subjects: Sequence[Evidence], design: Cells) -> Evidence:
    pooled = _trackers(subjects)
    if not are_enough(pooled, subjects):
        return Evidence(pooling=Pooling(sound=names_of(pooled)))
    model, halves = _Model(pooled, design), read_halves(pooled, design)
    given = GainDiagnostics(
        max(sum(each.tracking for each in model.evidence), _learning(model.evidence)),
        any(each.has_stimulus for each in model.evidence),
        sum(each.floor for each in model.evidence),
        0.0 if model.fits_block_order else order_correlation(model.places, model.drive),
        model.order_effect,
        model.drive_within_subjects,
        halves.beta,
        halves.late_gain,
        least_growth(model.evidence),
    )
    found = with_gains(Evidence(conditions=tuple(model.conditions())), model.gains, given)
    inverse_nu, names = found.fitted.inverse_nu, names_of(pooled)
    varied, rates = model.heterogeneity(inverse_nu), model.cell_rates()
    return replace(
        found,
        model="mixed-model",
        fitted=replace(
            found.fitted, order_spread=model.order_spread, beta_spread=model.beta_spread
        ),
        conditions=tuple(replace(each, log_rate=rates[each.name]) for each in found.conditions),
        pooling=Pooling(
            names, names, varied.spread, varied.p_alike, model.shared(inverse_nu), model.met()
        ),
    )


def _learning(subjects: Sequence[StepEvidence]) -> float:
    """The log Bayes factor that a group learns. No one subject counts for more than a decisive one.

    Each subject's own factor asks for brisk learning, so weak learners show only in their scores.
    """
    sure = LEAST_LOG_BAYES_FACTOR
    factors = np.clip([each.tracking for each in subjects], -sure, sure)
    score = np.clip([each.tracking_score for each in subjects], -sure, sure).sum()
    return float(max(factors.sum(), max(score, 0) ** 2 / (2 * len(subjects) or 1) - _SCORE_PRICE))


def _trackers(subjects: Sequence[Evidence]) -> list[Evidence]:
    """If the group learns, each counts for what it holds, unless its answers say otherwise."""
    candidates = [each for each in subjects if each.steps and not each.steps.other_units]
    factors = np.array([each.gains.tracking for each in candidates])
    is_in = factors >= (sure := LEAST_LOG_BAYES_FACTOR)
    if _learning([each.steps for each in candidates if each.steps]) >= sure:
        steps = np.array([sum(c.n_recorded for c in each.conditions) for each in candidates])
        would_show = np.median(factors / steps) * steps > _WOULD_SHOW * sure
        is_in |= (factors > -sure) & ~would_show
    return [each for each, counts in zip(candidates, is_in, strict=True) if counts]


class _Model:
    """The populations of log κ and of log m."""

    def __init__(self, subjects: Sequence[Evidence], design: Cells) -> None:
        self.subjects = subjects
        self.evidence: list[StepEvidence] = [each.steps for each in subjects if each.steps]
        self.parts = [part for evidence in self.evidence for part in evidence.conditions]
        self.owner = np.repeat(np.arange(len(subjects)), [len(e.conditions) for e in self.evidence])
        pairs = zip(self.owner.tolist(), self.parts, strict=True)
        own = [design[subjects[n].labels, part.name] for n, part in pairs]
        self.cells: list[DesignCell] = sorted(
            {c.name: c for c in own}.values(), key=lambda c: natural(c.name)
        )
        self.in_cell = np.array([[a.name == b.name for b in self.cells] for a in own], float)
        self.unit_names, self.units = independent_units(subjects)
        sizes = np.array([cell.log_size for cell in own])
        moves = np.isfinite(sizes)
        self.drive = np.where(moves, sizes - sizes[moves].sum() / max(moves.sum(), 1), 0)
        self.places = np.array([part.schedule.block_order for part in self.parts])
        self.kappas = self._fit_kappas()
        self.orders = self._fit_orders()
        self.gains = self._gains()

    def _cell_means(self, values: Array) -> Array:
        return values @ self.in_cell / self.in_cell.sum(axis=0)

    def _fit_kappas(self) -> MixedModel:
        columns, places = self.in_cell, self.places - self.places.mean()
        within = places - self.in_cell @ self._cell_means(places)
        if within.std() > _BLOCK_ORDER_VARIES * places.std():
            columns = np.column_stack([columns, places / np.ptp(places)])
        shifts = [shift for each in self.evidence for shift in each.pooled_shifts]
        curves = [part.curve.moved(by) for part, by in zip(self.parts, shifts, strict=True)]
        return fit_mixed_model(
            curves,
            self.owner,
            columns,
            self.drive,
            (0.2, 0.05, 0.03),
            shared=self._typical_shared(),
        )

    def _typical_shared(self) -> list[list[list[float]]]:
        """Between each subject's own, and the typical one of those who met the same cells.

        Its own grows with its luck, so weighing by that reads a high gain too low. But the lucky
        also lie furthest out, so weighing all alike reads it too high.
        """
        met = [self.in_cell[self.owner == n].tobytes() for n in range(len(self.evidence))]
        found: list = [None] * len(met)
        share = tuned.OWN_COVARIANCE if self.evidence[0].order else 0.0
        for cells in set(met):
            alike = [n for n, each in enumerate(met) if each == cells]
            covariances = np.array([self.evidence[n].pooled_shared for n in alike])
            sizes = np.trace(covariances, axis1=1, axis2=2)[:, None, None] + 1e-12
            shapes = share * covariances / sizes + (1 - share) * np.mean(
                covariances / sizes, axis=0
            )
            for n, each in zip(
                alike, shapes * sizes**share * np.median(sizes) ** (1 - share), strict=True
            ):
                found[n] = each.tolist()
        return found

    def _fit_orders(self) -> MixedModel | None:
        curves = [Curve.gaussian(each.order) for each in self.evidence if each.order]
        if len(curves) < len(self.evidence):
            return None
        count = len(curves)
        return fit_mixed_model(
            curves, np.arange(count), np.ones((count, 1)), np.zeros(count), (0.03, 0, 0)
        )

    def _gains(self) -> Gains:
        count, orders = len(self.cells), self.orders
        influences = self.kappas.influences(self.units)[:, :count]
        covariance = orders.covariance if orders else HELD_ORDER.error**2
        return Gains(
            self.cells,
            np.append(self.kappas.means[:count], orders.means if orders else 0.0),
            block_diag(self.kappas.covariance[:count, :count], covariance),
            self._cell_means(np.log([part.error_scale for part in self.parts])),
            orders is not None,
            np.hstack(
                [influences, orders.influences(self.units) if orders else 0 * influences[:, :1]]
            ),
            tuned.HABIT_BIAS * float(np.median([np.mean(each.shared) for each in self.evidence])),
        )

    @property
    def order_spread(self) -> float:
        if not self.orders:
            return math.nan
        return self.gains.order.value * math.sqrt(self.orders.variances[LEVEL])

    @property
    def beta_spread(self) -> float:
        if self.gains.levels < 2:
            return math.nan
        per_drive = 0.5 if self.gains.motion.smoothness == 0.5 else 1
        return per_drive * math.sqrt(self.kappas.variances[SLOPE])

    def heterogeneity(self, inverse_nu: Measured) -> Combined:
        """Subjects may differ in ν by their β, or by their m."""
        if not inverse_nu.is_known:
            return Combined()
        # Half of χ², since a variance is tested at the edge of its range.
        p_alike = float(chdtrc(1, slope_spread_evidence(self.kappas))) / 2
        by_slope = Combined(inverse_nu, self.beta_spread, p_alike)
        own = {each.labels: each.sound("inverse_nu").normal for each in self.subjects}
        if not self.order_spread > LINEAR_ORDER - 1:
            return by_slope
        by_order = combine_by_animal({k: each for k, each in own.items() if each.is_known})
        return replace(by_order, mean=inverse_nu) if by_order.spread > by_slope.spread else by_slope

    @property
    def fits_block_order(self) -> bool:
        return len(self.kappas.means) > len(self.cells)

    @property
    def order_effect(self) -> Measured:
        """On log κ, from the first block to the last."""
        if not self.fits_block_order:
            return Measured()
        shares = self.kappas.influences(self.units)[:, len(self.cells)]
        return Measured.sandwich(self.kappas.means[-1], shares)

    @property
    def drive_within_subjects(self) -> float:
        own_means = np.bincount(self.owner, self.drive) / np.bincount(self.owner)
        return float(np.var(self.drive - own_means[self.owner]) / self.drive.var())

    def _rate(self, weights: Array) -> Measured:
        assert self.gains.influences is not None
        gradient = self.gains.log_rate_weights(weights)[1]
        # All of a group's cells share its bias, so that cancels in their contrasts.
        units = [*self.unit_names, f"the habits of {self.subjects[0].labels.group}"]
        shares = np.append(self.gains.influences @ gradient, self.gains.bias * gradient.sum())
        return self.gains.log_rate(weights).with_influences(units, shares)

    def shared(self, inverse_nu: Measured) -> dict[str, Measured]:
        found = {"log_rate": self._rate(self.gains.typical)}
        if inverse_nu.is_known:
            found["inverse_nu"] = inverse_nu.with_influences(
                self.unit_names, self.gains.law.influences_on_inverse_nu
            )
        return found

    def cell_rates(self) -> dict[str, Measured]:
        alone = np.eye(len(self.cells))
        return {cell.name: self._rate(each) for cell, each in zip(self.cells, alone, strict=True)}

    def met(self) -> dict[str, list[str]]:
        return {
            cell.name: [self.subjects[n].labels.subject for n in np.unique(self.owner[inside > 0])]
            for cell, inside in zip(self.cells, self.in_cell.T, strict=True)
        }

    def conditions(self) -> list[ConditionEstimate]:
        """Each cell, described by its subjects' conditions together."""
        members: dict[int, list[tuple[Labels, ConditionEstimate]]] = defaultdict(list)
        pairs = zip(self.subjects, self.evidence, strict=True)
        own = [(s.labels, c) for s, e in pairs for c in s.conditions[: len(e.conditions)]]
        for cell, member in zip(self.in_cell.argmax(axis=1), own, strict=True):
            members[int(cell)].append(member)
        return [_together(cell, members[index]) for index, cell in enumerate(self.cells)]


def _together(
    cell: DesignCell, members: Sequence[tuple[Labels, ConditionEstimate]]
) -> ConditionEstimate:
    conditions = [condition for _, condition in members]
    stimuli = [each.stimulus for each in conditions if each.stimulus]
    kinds = Counter(each.kind for each in stimuli)
    stimulus = max(stimuli, key=lambda each: kinds[each.kind])
    sigma = math.sqrt(np.mean([each.sigma**2 for each in stimuli]))
    if cell.is_rough and math.isfinite(cell.log_size):
        drive = math.exp(2 * cell.log_size)
        stimulus = replace(
            stimulus, sigma=sigma, tau=2 * sigma**2 / drive, diffusion=drive, drive=drive
        )
    shrink = len({each.sigma for each in stimuli}) ** -0.5
    stimulus = replace(
        stimulus, sigma_error=shrink * stimulus.sigma_error, tau_error=shrink * stimulus.tau_error
    )
    logs = np.array([each.log_error.value for each in conditions if each.log_error.is_known])
    error = Measured()
    if len(logs) > 1:
        error = Measured(logs.mean(), logs.std(ddof=1) / math.sqrt(len(logs)), len(logs) - 1)
    counts = ("n_trials", "n_samples", "n_recorded")
    trials, samples, recorded = (sum(getattr(c, name) for c in conditions) for name in counts)
    masked = sum((Counter(each.masked) for each in conditions if each.masked), Counter[str]())
    return ConditionEstimate(
        cell.name,
        1.0,
        None,
        trials,
        samples,
        recorded,
        dict(masked),
        stimulus,
        log_error=error,
        raw_error=math.exp(error.value),
    )
