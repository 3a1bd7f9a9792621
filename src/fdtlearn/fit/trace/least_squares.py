"""Fit a model's trajectory to the responses, with errors that survive correlated residuals."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dgesv

from fdtlearn.fit.trace.products import block_products
from fdtlearn.fit.trace.records import Record, Recording
from fdtlearn.models.trace.parameters import BASELINE, ORDER, VALUE, TraceModel
from fdtlearn.models.trace.prediction import learn, predict
from fdtlearn.models.trace.term import ModelledTrace
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array, Flags

# Blocks cannot show the error of a parameter on which none of them bears, so a variance is at
# least this share of what white residuals would give.
LEAST_OF_WHITE = 0.7
_LEAST_DAMPING = 1e-6  # At the start, and so until a step has failed
_SHORTER = 0.4  # The next step, over one that has failed


@dataclass(frozen=True, eq=False)
class TrajectoryFit:
    """A model at given values. `weights` are inverse noise variances, one per condition."""

    recording: Recording
    model: TraceModel
    values: Array
    weights: Array

    @cached_property
    def local(self) -> Array:
        """Each condition's parameter vector, indexed by row."""
        return self.model.design @ self.values

    def rows(self, index: int) -> Array:
        """One condition's predicted response and its derivatives."""
        drift, own = self.recording.records[index].drift, self.local[index]
        rows = predict(self._signal(index), own, self.model.terms)
        rows[BASELINE : BASELINE + len(drift)] = drift
        rows[VALUE] += own[BASELINE : BASELINE + len(drift)] @ drift
        return rows

    @cached_property
    def trajectories(self) -> list[Array]:
        """Each condition's estimate x before any read-out, with its rows for log rate and m."""
        learnt = (learn(self._signal(n), own, self.model.terms) for n, own in enumerate(self.local))
        return [rows[: ORDER + 1].copy() for rows in learnt]

    def _signal(self, index: int) -> ModelledTrace:
        record, free = self.recording.records[index], self.model.free[index]
        return ModelledTrace(
            np.empty((len(free), len(record.shown))),
            np.zeros(len(free), bool),
            free,
            record.shown,
            record.starts,
            record.step,
            record.error_scale,
            self.recording.spline,
        )

    @cached_property
    def products(self) -> Array:
        """Shape (blocks, rows, rows) for the model's used rows, weighted. This is one pass."""
        model, firsts = self.model, self.recording.first_blocks
        products = np.empty((firsts[-1], len(model.used), len(model.used)))
        for index, (each, own) in enumerate(zip(self.recording.records, self.local, strict=True)):
            block_products(
                predict(self._signal(index), own, model.terms),
                model.used,
                model.free[index],
                own,
                each.drift,
                each.response,
                each.root_weight,
                each.edges,
                each.whitening,
                self.weights[index],
                products[firsts[index] : firsts[index + 1]],
            )
        return products

    @cached_property
    def totals(self) -> Array:
        """The products of each condition."""
        flat = self.products.reshape(len(self.products), -1)
        return (self.recording.membership @ flat).reshape(-1, *self.products.shape[1:])

    @property
    def block_losses(self) -> Array:
        return self.products[:, VALUE, VALUE]

    @cached_property
    def loss(self) -> float:
        return float(self.block_losses.sum())

    @cached_property
    def noise(self) -> Array:
        """Each condition's residual variance, per trial."""
        counts = [record.count for record in self.recording.records]
        return self.totals[:, VALUE, VALUE] / self.weights / counts

    def information(self, row: int) -> Array:
        """What each condition knows of one row's parameter, were all others known."""
        place = np.searchsorted(self.model.used, row)
        return self.totals[:, place, place]

    def _design(self, model: TraceModel) -> Array:
        return model.used_design if model is self.model else model.design[:, self.model.used]

    def normal_equations(self, model: TraceModel) -> tuple[Array, Array]:
        """Curvature and gradient for `model`, which may share this fit's rows in another way."""
        design = self._design(model)
        flat = design.reshape(-1, len(model.parameters))
        curvature = flat.T @ (self.totals @ design).reshape(flat.shape)
        return curvature + model.ridge, flat.T @ self.totals[:, :, VALUE].ravel()

    def linearised(self, model: TraceModel) -> "Linearised":
        curvature, gradient = self.normal_equations(model)
        covariance = _inverse(curvature)
        step, design, owners = covariance @ gradient, self._design(model), self.recording.owners
        reach, blocks = design @ covariance, self.products
        scores = blocks[:, :, VALUE, None] - blocks @ (design @ step)[owners, :, None]
        # Woodbury's identity gives the fit without each block from a small local system.
        # The factor keeps it solvable for a block that alone fixes some parameter.
        leverage = blocks @ (reach @ design.transpose(0, 2, 1))[owners]
        solved = np.linalg.solve(np.eye(blocks.shape[1]) - 0.999 * leverage, scores)
        return Linearised(step, covariance, (solved.transpose(0, 2, 1) @ reach[owners])[:, 0])

    @property
    def fitted_model(self) -> TraceModel:
        """Its model, starting at the fitted values."""
        return self.model.starting_at(self.values)

    def starting(self, model: TraceModel) -> "TrajectoryFit":
        """Another model of the same records, at its starting values."""
        return replace(self, model=model, values=np.clip(model.start, *model.bounds))

    def with_records(self, records: list[Record]) -> "TrajectoryFit":
        return replace(self, recording=replace(self.recording, records=records))

    def knowing(self, products: Array) -> "TrajectoryFit":
        """This fit, spared its pass by products that follow from another fit's."""
        vars(self)["products"] = products
        return self

    def extrapolated(self, step: Array) -> "TrajectoryFit":
        """The fit after `step`, with the residuals that a linear model would have there."""
        change = (self.model.used_design @ step)[self.recording.owners]
        pulled, products = (self.products @ change[..., None])[..., 0], self.products.copy()
        losses = self.block_losses + np.sum(change * (pulled - 2 * products[:, VALUE]), axis=1)
        products[:, VALUE] = products[:, :, VALUE] = products[:, VALUE] - pulled
        products[:, VALUE, VALUE] = losses
        return replace(self, values=self.values + step).knowing(products)

    @cached_property
    def errors(self) -> "Linearised":
        return self.linearised(self.model)

    def measure(self, weights: Array) -> Measured:
        """A weighted sum of the parameters."""
        return self.errors.measure(weights, self.values)

    def is_pinned(self, row: int) -> bool:
        """Whether a parameter of the row lies at a bound, and so is no measurement."""
        return bool(self.pinned[self.model.rows == row].any())

    @cached_property
    def pinned(self) -> Flags:
        return np.asarray(np.isclose(self.values, self.model.bounds).any(axis=0))

    def reweighted(self) -> "TrajectoryFit":
        """Weigh each condition by its own noise, but let none take over the fit."""
        weights = 1 / (0.9 * self.noise + 0.1 * self.noise.mean() + 1e-10)
        factors = (weights / self.weights)[self.recording.owners, None, None]
        return replace(self, weights=weights).knowing(self.products * factors)


@dataclass(frozen=True, eq=False)
class Linearised:
    """One Gauss-Newton step, and its covariance if residuals were independent.

    Each row of `influences` is the change on leaving out one block; their squares sum to the
    block-jackknife covariance.
    """

    step: Array
    covariance: Array
    influences: Array

    def measure(self, weights: Array, values: Array) -> Measured:
        """A weighted sum of `values`, which are the coefficients or their step."""
        blocks, least = (
            self.influences @ weights,
            LEAST_OF_WHITE * weights @ self.covariance @ weights,
        )
        return Measured.sandwich(float(weights @ values), blocks, float(least), len(blocks) / 2)


def minimise(
    fit: TrajectoryFit, iterations: int = 30, tolerance: float = 0.02, trusted: float = 0.0
) -> TrajectoryFit:
    """Levenberg-Marquardt within bounds, until χ² would fall by less than `tolerance`.

    A step that promises less than `trusted` is the last, and is extrapolated without a pass.
    """
    model = fit.model
    samples = sum(record.count for record in fit.recording.records)
    damping = _LEAST_DAMPING
    for _ in range(iterations):
        curvature, gradient = fit.normal_equations(model)
        room, unit = model.bounds - fit.values, fit.loss / samples
        step, scales = _step_within(room, curvature, gradient, damping), np.diag(curvature)
        for _ in range(8):
            promised = step @ (2 * gradient - curvature @ step)
            if damping <= _LEAST_DAMPING and 0 < promised < trusted * unit:
                return fit.extrapolated(step)
            if not promised > tolerance * unit:
                return fit
            values = (fit.values + step).clip(*model.bounds)
            trial = TrajectoryFit(fit.recording, model, values, fit.weights)
            if trial.loss < fit.loss:
                break
            # A little more damping may leave the step as it was, and waste a pass on it.
            longest = _SHORTER**2 * scales @ step**2
            while scales @ step**2 > longest:
                damping = max(4 * damping, 1e-4)
                step = _step_within(room, curvature, gradient, damping)
        else:
            return fit
        fit, gained, damping = trial, fit.loss - trial.loss, damping / 8
        if gained < tolerance * unit:
            break
    return fit


def _step_within(room: Array, curvature: Array, gradient: Array, damping: float) -> Array:
    """The damped Gauss-Newton step. Where it meets a bound, it goes on in the other parameters."""
    (down, up), step = room, np.zeros(len(gradient))
    system, wanted = curvature.copy(), gradient.copy()
    system.flat[:: len(step) + 1] *= 1 + damping
    held = np.flatnonzero(((down >= 0) & (gradient < 0)) | ((up <= 0) & (gradient > 0)))
    for _ in step:
        system[held], wanted[held] = 0.0, step[held]
        system[held, held] = 1.0
        way = dgesv(system, wanted)[2] - step
        way[held] = 0.0
        ahead = np.where(way > 0, up, down) - step
        shares = np.divide(ahead, way, out=np.ones(len(way)), where=way != 0)
        first = shares.argmin()
        if not shares[first] < 1:
            return step + way
        step += shares[first] * way
        held = np.append(held, first)
    return step


def evidence(simple: TrajectoryFit, rich: TrajectoryFit) -> float:
    """How surely `rich` fits better, block by block, on the scale of a likelihood-ratio χ²."""
    gains = simple.block_losses - rich.block_losses
    # Gains under a millionth of the response's variance are rounding, even if they are sure.
    if not gains.sum() > 1e-6 * simple.weights @ simple.recording.trials:
        return 0.0
    return float(4 * gains.sum() ** 2 / (len(gains) * gains.var(ddof=1) + 1e-300))


def _inverse(curvature: Array) -> Array:
    scale = np.outer(*2 * [np.diag(curvature) ** -0.5])
    return np.linalg.inv(curvature * scale + 1e-13 * np.eye(len(scale))) * scale
