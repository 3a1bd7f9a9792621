"""A population of subjects, from their likelihoods.

Each subject's values are Gaussian about the population's. Expectation propagation (Minka 2001)
replaces each likelihood by the Gaussian that acts as it does there, which leaves a linear mixed
model. So a weak subject counts for what it holds, and none is left out for being imprecise.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from fdtlearn.stats.likelihood import Curve
from fdtlearn.traces import Array, Indices

_NODES = np.linspace(-7, 7, 57)
_LEAST_PRECISION = 0.02
_LEAST_VARIANCE = 1e-5
_MEAN_PRECISION = 0.01  # Keeps a mean finite where no likelihood bounds it.
_MOST_BULGE = 1.0  # In nats: a cubic beside a cliff would make a peak of its own.
_ODD = 2.5  # Sds of the level
LEVEL, SLOPE, SCATTER = range(3)


@dataclass(frozen=True, eq=False)
class MixedModel:
    """One value for each curve, with its `subject` numbered from 0 in order.

    A value is `design` × the means, plus its subject's level, its subject's slope × `drive`, and
    its own scatter; `variances` are those of the three. `values` and `errors` are the Gaussians.
    `shared` is the covariance of each subject's own errors beyond those. An odd subject's level has
    a variance that is wider by its `stretch`, so that it cannot carry the means.
    """

    subject: Indices
    design: Array
    drive: Array
    variances: Array
    values: Array
    errors: Array
    shared: Array | float = 0.0
    stretch: Array | float = 1.0

    def padded(self, rows: Array) -> Array:
        """With an axis for subjects, and one for their values."""
        table = np.zeros((self.subject[-1] + 1, self._places[1].max() + 1, *rows.shape[1:]))
        table[self._places] = rows
        return table

    @cached_property
    def _places(self) -> tuple[Indices, Indices]:
        first = np.searchsorted(self.subject, self.subject)
        return self.subject, np.arange(len(first)) - first

    @cached_property
    def _patterns(self) -> Array:
        """The covariance that each variance brings, per subject."""
        present, drive = self.padded(np.ones(len(self.drive))), self.padded(self.drive)
        products = [each[:, :, None] * each[:, None] for each in (present, drive)]
        products[LEVEL] *= np.reshape(self.stretch, (-1, 1, 1))
        return np.array([*products, present[:, None] * np.eye(present.shape[1])])

    @cached_property
    def _weights(self) -> Array:
        own = self.padded(self.errors**2 - 1) + 1
        shared = np.tensordot(self.variances, self._patterns, 1) + self.shared
        return np.linalg.inv(shared + own[:, None] * np.eye(own.shape[1])).astype(float)

    @cached_property
    def _weighted_design(self) -> Array:
        return self._weights @ self.padded(self.design)

    @cached_property
    def _information(self) -> Array:
        return self.padded(self.design).transpose(0, 2, 1) @ self._weighted_design

    @cached_property
    def covariance(self) -> Array:
        """Of the means, if the model is right."""
        information = self._information.sum(axis=0)
        return np.linalg.inv(information + _MEAN_PRECISION * np.eye(len(information)))

    @cached_property
    def means(self) -> Array:
        return self.covariance @ np.einsum(
            "sjp,sj", self._weighted_design, self.padded(self.values)
        )

    @cached_property
    def _pulls(self) -> Array:
        residuals = self.padded(self.values - self.design @ self.means)
        return np.einsum("sij,sj->si", self._weights, residuals)

    @property
    def log_likelihood(self) -> float:
        """Restricted, and up to a constant."""
        misfit = (self.values - self.design @ self.means) @ self._pulls[self._places]
        volumes = np.linalg.slogdet(self._weights)[1].sum() + np.linalg.slogdet(self.covariance)[1]
        return float(volumes - misfit) / 2

    def influences(self, units: Indices) -> Array:
        """What each unit adds to the means; the squares sum to a sandwich covariance (HC2).

        `units` numbers the independent unit of each subject.
        """
        member = np.eye(units.max() + 1)[units].T
        scores = member @ np.einsum("sjp,sj->sp", self.padded(self.design), self._pulls)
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

    def with_better_gaussians(self, curves: "_Curves") -> "MixedModel":
        """Match each value's mean and variance under its true likelihood, given all the others."""
        own = np.einsum("sjj->sj", self._weights)[self._places]
        mean = self.values - self._pulls[self._places] / own
        precision = 1 / np.maximum(1 / own - self.errors**2, _LEAST_VARIANCE)
        old, old_shift = self.errors**-2, self.values / self.errors**2
        centre = (precision * mean + old_shift) / (precision + old)
        nodes = centre[:, None] + np.outer((precision + old) ** -0.5, _NODES)
        tilted, variance = _moments(
            nodes, curves.at(nodes) - precision[:, None] * (nodes - mean[:, None]) ** 2 / 2
        )
        new = np.maximum(1 / variance - precision, _LEAST_PRECISION)
        shift = tilted * (precision + new) - precision * mean
        damped = (old + new) / 2
        return replace(self, values=(old_shift + shift) / 2 / damped, errors=damped**-0.5)


class _Curves:
    """Many curves laid end to end, so that one interpolation reads them all.

    It is cubic. Like subjects are read in a window narrower than the nodes' spacing, where
    straight pieces would show a kink for the curvature, or none.
    """

    def __init__(self, curves: Sequence[Curve]) -> None:
        self.ends = np.array([(curve.nodes[0], curve.nodes[-1]) for curve in curves]).T[..., None]
        self.offsets = 2 * np.ptp(self.ends) * np.arange(len(curves))[:, None]
        parts = []
        for curve, offset in zip(curves, self.offsets, strict=True):
            nodes, logs = _well_spaced(curve)
            parts.append([nodes + offset, logs, np.gradient(logs, nodes)])
        self.nodes, self.logs, slopes = np.hstack(parts)
        self.cubic = CubicHermiteSpline(self.nodes, self.logs, slopes)

    def at(self, nodes: Array) -> Array:
        places = np.clip(nodes, *self.ends) + self.offsets
        straight = np.interp(places, self.nodes, self.logs)
        return np.minimum(self.cubic(places), straight + _MOST_BULGE)


def _well_spaced(curve: Curve) -> tuple[Array, Array]:
    """Without nodes so close to the last that their slope is the optimiser's noise."""
    nodes = np.array(curve.nodes)
    gaps = np.diff(nodes)
    kept = np.append(True, gaps > np.median(gaps) / 10)
    return nodes[kept], np.array(curve.logs)[kept]


def _moments(nodes: Array, logs: Array) -> tuple[Array, Array]:
    widths = np.gradient(nodes, axis=-1)
    weights = np.exp(logs - logs.max(axis=-1, keepdims=True)) * widths
    weights /= weights.sum(axis=-1, keepdims=True)
    mean = (weights * nodes).sum(axis=-1, keepdims=True)
    variance, grain = ((weights * each**2).sum(axis=-1) for each in (nodes - mean, widths))
    return mean[..., 0], np.maximum(variance, 1e-3 * grain)


def _start(curve: Curve) -> tuple[float, float]:
    mean, variance = _moments(np.array(curve.nodes), np.array(curve.logs))
    return float(mean), float(variance) ** 0.5


def fit_mixed_model(
    curves: Sequence[Curve],
    subject: Indices,
    design: Array,
    drive: Array,
    variances: Sequence[float],
    learn_variances: bool = True,
    shared: Sequence[list[list[float]]] = (),
) -> MixedModel:
    """`variances` are where the three start. One that is zero stays so."""
    values, errors = np.array([_start(curve) for curve in curves]).T
    model = MixedModel(subject, design, drive, np.array(variances), values, errors)
    if shared:
        size = max(len(each) for each in shared)
        padded = [np.pad(each, (0, size - len(each))) for each in shared]
        model = replace(model, shared=np.array(padded))
    table = _Curves(curves)
    for _ in range(60 if learn_variances else 12):
        before = np.append(model.means, np.sqrt(model.variances))
        model = model.with_better_gaussians(table)
        if learn_variances:
            model = model.with_better_variances()
            after = np.append(model.means, np.sqrt(model.variances))
            if np.abs(after - before).max() < 2e-4:
                break
    return model


def slope_spread_evidence(model: MixedModel) -> float:
    """Twice the log likelihood that is lost if all subjects share one slope."""
    variances = model.variances + np.eye(3)[SCATTER] * model.variances[SLOPE]
    alike = replace(model, variances=variances * (np.arange(3) != SLOPE))
    for _ in range(25):
        alike = alike.with_better_variances()
    return max(2 * (model.log_likelihood - alike.log_likelihood), 0.0)
