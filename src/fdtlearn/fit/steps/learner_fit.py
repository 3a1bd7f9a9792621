"""One learner on one subject: the peak of its posterior, and Laplace's evidence.

The curvature is the outer product of the steps' scores (Berndt, Hall, Hall and Hausman 1974). A
condition's departure has its parameter's scores in that condition, so it costs no further pass.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.lanes import LANES
from fdtlearn.models.answers.model import Prior, StepModel, likelihoods_at
from fdtlearn.models.answers.session import Session
from fdtlearn.stats.linear import solve_symmetric
from fdtlearn.traces import Array, Flags

_NUDGE, _TOLERANCE, _LONGEST_MOVE, _MOST_ITERATIONS = 1e-7, 0.02, 1.5, 60
_CHAOTIC = 1e4  # A larger score comes from a learner whose path has come apart, and says nothing.
_STAND_INS, _FAR = ("inertia", "anchoring", "slow_habit"), 2.0  # In prior sds
_SECOND_START = 0.7  # Prior sds from the centre
_WITHIN_REACH = 5.0  # A second start that ends this much lower, with the answers held, is dropped.


@dataclass(frozen=True)
class LearnerFit:
    """`information` is the likelihood's own curvature at `peak`, without the prior's.

    It allows for the conditions' `departures`, which follow the peak in the model's point.
    `overfit` is the effective number of parameters, over the number of steps.
    """

    peak: list[float]
    departures: list[float]
    information: list[list[float]]
    log_likelihood: float
    log_evidence: float
    overfit: float = 0.0


@dataclass(frozen=True, eq=False)
class Peak:
    """`height` is the log posterior at `point`, and `scores` has a row for each of its numbers."""

    model: StepModel
    point: Array
    height: float
    scores: Array
    information: Array

    @property
    def prior_means(self) -> Array:
        return _spelt_out(self.model.prior, len(self.point))[0]

    @cached_property
    def prior_sds(self) -> Array:
        return _spelt_out(self.model.prior, len(self.point))[1]

    @property
    def curvature(self) -> Array:
        return self.information + np.diag(self.prior_sds**-2.0)

    @property
    def log_evidence(self) -> float:
        scaled = self.curvature * np.outer(self.prior_sds, self.prior_sds)
        return self.height - float(np.linalg.slogdet(scaled)[1]) / 2

    def summary(self) -> LearnerFit:
        size, means, sds = len(self.model.names), self.prior_means, self.prior_sds
        across = self.information[:size, size:]
        lost = across @ np.linalg.solve(self.curvature[size:, size:], across.T)
        return LearnerFit(
            self.point[:size].tolist(),
            self.point[size:].tolist(),
            (self.information[:size, :size] - lost).tolist(),
            self.height + float(np.sum(((self.point - means) / sds) ** 2)) / 2,
            self.log_evidence,
            float(np.trace(np.linalg.solve(self.curvature, self.information)) / len(self.scores.T)),
        )


def start_of(model: StepModel, session: Session, like: Peak | None = None) -> Array:
    """The prior's centre, but for whatever answers the peak of another model has found."""
    size, conditions = len(model.names), session.conditions.max() + 1
    start = np.append(model.prior.means, np.zeros(len(model.prior.varied) * conditions))
    if like:
        start[: model.nuisances] = like.point[: model.nuisances]
        start[size : size + conditions] = like.point[len(like.model.names) :][:conditions]
    return start


def climb(model: StepModel, session: Session, start: Array, held: Collection[str] = ()) -> Peak:
    """The parameters that are `held` stay at their start, and so do their departures."""
    free = np.array([name not in held for name in model.names])
    found = _climb(model.learner.pointer, model.way, session, model.prior, start, free)
    model.learner.raise_any_fault()
    return Peak(model, *found)


def or_afresh(peak: Peak, session: Session, start: Array, held: Collection[str] = ()) -> Peak:
    """Habits that stood in for a poorer learner at the `start` can trap a richer one."""
    model, (means, sds) = peak.model, peak.model.prior[:2]
    places = [n for n, name in enumerate(model.names) if name in _STAND_INS]
    if (np.abs(start[places] - means[places]) < _FAR * sds[places]).all():
        return peak
    other = climb(model, session, start_of(model, session), held)
    return max(peak, other, key=lambda each: each.height)


def fit_learner(model: StepModel, session: Session, like: Peak | None = None) -> Peak:
    """From the prior's centre, and then from the side of it that the first peak is not on.

    Given the answers of one `like` it, a learner first settles with those held.
    """
    start, answers = start_of(model, session, like), model.names[: model.nuisances]
    if like:
        start = climb(model, session, start, answers).point
    best = or_afresh(climb(model, session, start), session, start)
    own = slice(model.nuisances, len(model.names))
    if len(model.learner.parameters) < 2:
        return best
    start, (means, sds) = best.point.copy(), model.prior[:2]
    start[own] = means[own] - _SECOND_START * sds[own] * np.sign(best.point[own] - means[own])
    other = climb(model, session, start, answers)
    is_elsewhere = np.abs((other.point - best.point)[own] / sds[own]).max() > _SECOND_START / 2
    if not (is_elsewhere and other.height > best.height - _WITHIN_REACH):
        return best
    return max(best, climb(model, session, other.point), key=lambda each: each.height)


@compiled
def _spelt_out(prior: Prior, size: int) -> tuple[Array, Array]:
    """The mean and sd of each number of a point."""
    means, sds, count = np.zeros(size), np.empty(size), len(prior.means)
    means[:count], sds[:count] = prior.means, prior.sds
    for n in range(size - count):
        sds[count + n] = prior.varied_sds[n * len(prior.varied) // (size - count)]
    return means, sds


@compiled
def log_product(likelihoods: Array) -> float:
    """With few logarithms, which cost as much as a lane of the filter."""
    total, product = 0.0, 1.0
    for each in likelihoods:
        product *= each
        if not product > 1e-150:
            total, product = total + math.log(product), 1.0
    return total + math.log(product)


@compiled
def _height(update: Any, way: int, session: Session, prior: Prior, at: Array, out: Array) -> float:
    """The log posterior, up to a constant. `out` gets each step's likelihood."""
    likelihoods = likelihoods_at(update, way, session, prior, at.reshape(1, -1))
    for i in range(len(out)):
        out[i] = likelihoods[i, 0]
    height, (means, sds) = log_product(out), _spelt_out(prior, len(at))
    for n in range(len(at)):
        height -= ((at[n] - means[n]) / sds[n]) ** 2 / 2
    return -1e100 if math.isnan(height) else height


@compiled
def _climb(
    update: Any, way: int, session: Session, prior: Prior, start: Array, free: Flags
) -> tuple[Array, float, Array, Array]:
    size, count, shared = len(start), len(session.answers), len(free)
    conditions, (means, sds) = (size - shared) // len(prior.varied), _spelt_out(prior, size)
    at, here, there = start.copy(), np.empty(count), np.empty(count)
    height, information = _height(update, way, session, prior, at, here), np.zeros((size, size))
    scores, gradient, is_free = np.zeros((size, count)), np.zeros(size), np.zeros(size, np.bool_)
    is_free[:shared], matters = free, free.copy()
    for v, a in enumerate(prior.varied):
        is_free[shared + v * conditions : shared + (v + 1) * conditions] = free[a]
    for iteration in range(_MOST_ITERATIONS):
        waiting = np.flatnonzero(matters)
        for begin in range(0, len(waiting), LANES):
            nudged = waiting[begin : begin + LANES]
            points = np.empty((len(nudged), size))
            for lane, a in enumerate(nudged):
                for b in range(size):
                    points[lane, b] = at[b] + _NUDGE * (a == b)
            likelihoods = likelihoods_at(update, way, session, prior, points)
            for lane, a in enumerate(nudged):
                for i in range(count):
                    score = (likelihoods[i, lane] - here[i]) / (here[i] * _NUDGE)
                    scores[a, i] = score if abs(score) < _CHAOTIC else 0.0
                # One that changes nothing is left out. A weight of zero may hide one, at first.
                matters[a] = scores[a].any() or iteration < 2
        for v, a in enumerate(prior.varied):
            for trial, k in enumerate(session.conditions):
                for i in range(session.starts[trial], session.starts[trial + 1]):
                    scores[shared + v * conditions + k, i] = scores[a, i]
        for a in np.flatnonzero(is_free):
            gradient[a] = scores[a].sum() - (at[a] - means[a]) / sds[a] ** 2
            for b in range(a + 1):
                product = 0.0
                for i in range(count):
                    product += scores[a, i] * scores[b, i]
                information[a, b] = information[b, a] = product
        curvature = information.copy()
        for a in range(size):
            curvature[a, a] += sds[a] ** -2
        move = solve_symmetric(curvature, gradient)
        if not (move * gradient).sum() > 2 * _TOLERANCE:
            break
        # Far from the peak the scores overstate the curvature, so a longer move is tried too.
        length, gained = min(1.0, _LONGEST_MOVE / np.abs(move / sds).max()), 0.0
        origin, base = at.copy(), height
        for _ in range(10):
            tried = _height(update, way, session, prior, origin + length * move, there)
            if tried > height:
                at, height, gained = origin + length * move, tried, tried - base
                here, there = there, here
                if (
                    gained < 0.75 * length * (move * gradient).sum()
                    or length * np.abs(move / sds).max() > _LONGEST_MOVE / 2
                ):
                    break
                length *= 2.5
            elif gained > 0:
                break
            else:
                length /= 3
        if gained < _TOLERANCE:
            return origin, base, scores, information  # Where the scores were taken
    return at, height, scores, information
