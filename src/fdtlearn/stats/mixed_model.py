"""A population of subjects, from their likelihoods.

Each subject's values are Gaussian about the population's. Expectation propagation (Minka 2001)
replaces each likelihood by the Gaussian that acts as it does there, which leaves a linear mixed
model. So a weak subject counts for what it holds, and none is left out for being imprecise.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fdtlearn.stats.curve_moments import Curves, end_to_end, tilted_moments
from fdtlearn.stats.likelihood import Curve
from fdtlearn.traces import Array, Indices

_LEAST_PRECISION = 0.02
_LEAST_VARIANCE = 1e-5
_MEAN_PRECISION = 0.01  # Keeps a mean finite where no likelihood bounds it.
_ODD = 2.5  # Sds of the level
LEVEL, SLOPE, SCATTER = range(3)


class _Layout:
    """Gives the values an axis for subjects, and one for each subject's own."""

    def __init__(self, subject: Indices, design: Array, drive: Array) -> None:
        self.places = subject, np.arange(len(subject)) - np.searchsorted(subject, subject)
        self.shape = subject[-1] + 1, self.places[1].max() + 1
        self.design, present = self.padded(design), self.padded(np.ones(len(drive)))
        products = [each[:, :, None] * each[:, None] for each in (present, self.padded(drive))]
        self.identity = np.eye(self.shape[1])
        self.patterns = np.array([*products, present[:, None] * self.identity])

    def padded(self, rows: Array) -> Array:
        table = np.zeros(self.shape + rows.shape[1:])
        table[self.places] = rows
        return table


@dataclass(frozen=True, eq=False)
class MixedModel:
    """One value for each curve.

    A value is the design × the means, plus its subject's level, its subject's slope × the drive,
    and its scatter; `variances` are those of the three. `values` and `errors` are the Gaussians.
    `shared` is the covariance of each subject's own errors beyond those. An odd subject's level has
    a variance that is wider by its `stretch`, so that it cannot carry the means.
    """

    layout: _Layout
    variances: Array
    values: Array
    errors: Array
    shared: Array | float = 0.0
    stretch: Array | float = 1.0

    @cached_property
    def _patterns(self) -> Array:
        """The covariance that each variance brings, per subject."""
        patterns = self.layout.patterns.copy()
        patterns[LEVEL] *= np.reshape(self.stretch, (-1, 1, 1))
        return patterns

    @cached_property
    def _weights(self) -> Array:
        own = self.layout.padded(self.errors**2 - 1) + 1
        shared = np.einsum("k,ksij->sij", self.variances, self._patterns) + self.shared
        return np.linalg.inv(shared + own[:, None] * self.layout.identity)

    @cached_property
    def _weighted_design(self) -> Array:
        return self._weights @ self.layout.design

    @cached_property
    def _information(self) -> Array:
        return self.layout.design.transpose(0, 2, 1) @ self._weighted_design

    @cached_property
    def covariance(self) -> Array:
        """Of the means, if the model is right."""
        information = self._information.sum(axis=0)
        return np.linalg.inv(information + _MEAN_PRECISION * np.eye(len(information)))

    @cached_property
    def means(self) -> Array:
        return self.covariance @ np.einsum(
            "sjp,sj", self._weighted_design, self.layout.padded(self.values)
        )

    @cached_property
    def _pulls(self) -> Array:
        return np.einsum("sij,sj->si", self._weights, self._residuals)

    @property
    def _residuals(self) -> Array:
        return self.layout.padded(self.values) - self.layout.design @ self.means

    @property
    def log_likelihood(self) -> float:
        """Restricted, and up to a constant."""
        misfit = np.sum(self._residuals * self._pulls)
        volumes = np.linalg.slogdet(self._weights)[1].sum() + np.linalg.slogdet(self.covariance)[1]
        return float(volumes - misfit) / 2

    def influences(self, units: Indices) -> Array:
        """What each unit adds to the means; the squares sum to a sandwich covariance (HC2).

        `units` numbers the independent unit of each subject.
        """
        member = np.eye(units.max() + 1)[units].T
        scores = member @ np.einsum("sjp,sj->sp", self.layout.design, self._pulls)
        rest = np.linalg.inv(self.covariance) - np.tensordot(member, self._information, 1) / 2
        return np.linalg.solve(rest, scores[..., None])[..., 0]

    def with_better_variances(self) -> "MixedModel":
        """One multiplicative step towards their restricted maximum likelihood."""
        spent = self._weighted_design @ self.covariance @ self._weighted_design.transpose(0, 2, 1)
        expected = np.einsum("ksij,sij->k", self._patterns, self._weights - spent)
        seen = np.einsum("ksij,si,sj->k", self._patterns, self._pulls, self._pulls)
        moved = self.variances * np.clip((seen + 1e-12) / (expected + 1e-12), 0.2, 5)
        variances = np.clip(moved, _LEAST_VARIANCE, 9) * (self.variances > 0)
        squares = self.variances[LEVEL] * (self.stretch * self._pulls.sum(axis=1)) ** 2
        return replace(self, variances=variances, stretch=np.maximum(squares / _ODD**2, 1))

    def better_gaussians(self, curves: Curves) -> tuple[Array, Array]:
        """Values and errors that match each true likelihood's moments, given all the others."""
        own = np.einsum("sjj->sj", self._weights)[self.layout.places]
        mean = self.values - self._pulls[self.layout.places] / own
        precision = 1 / np.maximum(1 / own - self.errors**2, _LEAST_VARIANCE)
        old, old_shift = self.errors**-2, self.values / self.errors**2
        centre = (precision * mean + old_shift) / (precision + old)
        tilted, variance = tilted_moments(
            curves, centre, (precision + old) ** -0.5, mean, precision
        )
        new = np.maximum(1 / variance - precision, _LEAST_PRECISION)
        shift = tilted * (precision + new) - precision * mean
        damped = (old + new) / 2
        return (old_shift + shift) / 2 / damped, damped**-0.5


def fit_mixed_model(
    curves: Sequence[Curve],
    subject: Indices,
    design: Array,
    drive: Array,
    variances: Sequence[float],
    learn_variances: bool = True,
    shared: Sequence[list[list[float]]] = (),
) -> MixedModel:
    """Each curve's `subject` is numbered from 0 in order. A variance that starts at 0 stays so."""
    table, layout = end_to_end(curves), _Layout(subject, design, drive)
    model = MixedModel(layout, np.array(variances), table.means, table.variances**0.5)
    if shared:
        padded = np.zeros_like(layout.patterns[LEVEL])
        for own, each in zip(padded, shared, strict=True):
            own[: len(each), : len(each)] = each
        model = replace(model, shared=padded)
    for _ in range(60 if learn_variances else 12):
        # Both steps start from one model, whose weights are most of their cost.
        before, (values, errors) = model, model.better_gaussians(table)
        model = model.with_better_variances() if learn_variances else model
        model = replace(model, values=values, errors=errors)
        if learn_variances and _has_settled(before, model):
            break
    return model


def _has_settled(before: MixedModel, after: MixedModel) -> bool:
    changes = after.means - before.means, after.variances**0.5 - before.variances**0.5
    return bool(np.abs(np.concatenate(changes)).max() < 2e-4)


def slope_spread_evidence(model: MixedModel) -> float:
    """Twice the log likelihood that is lost if all subjects share one slope."""
    variances = model.variances + np.eye(3)[SCATTER] * model.variances[SLOPE]
    alike = replace(model, variances=variances * (np.arange(3) != SLOPE))
    for _ in range(25):
        before, alike = alike, alike.with_better_variances()
        if _has_settled(before, alike):
            break
    return max(2 * (model.log_likelihood - alike.log_likelihood), 0.0)
