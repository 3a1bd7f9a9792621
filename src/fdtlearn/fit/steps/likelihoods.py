"""What one subject's answers say of the gain in each condition, and of the order m.

The learner is equation 4.3 with a gain of its own in each condition. It answers by the same model
as every other learner.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.fit.steps.learner_fit import (
    Peak,
    climb,
    fit_learner,
    log_product,
    or_afresh,
    start_of,
)
from fdtlearn.models.answers.model import Prior, StepModel, likelihoods_at, model_of
from fdtlearn.models.answers.session import Session
from fdtlearn.models.kernels import LOG_KAPPA_RANGE, delta_step, share_left, steady_gain
from fdtlearn.models.learners.learner_model import (
    EVERY,
    GUESSING,
    Answers,
    LearnerModel,
    Named,
    Step,
    real,
)
from fdtlearn.stats.likelihood import Curve
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array

_FLOORS = (0.2, 0.5)  # As shares of the typical gain
_WIDE = 1.0  # The sd between conditions of log noise or sensitivity, too wide to pull on a gain
# A prior that suits one subject would pull all of a group the same way, so these are loosened.
_PULL_ON_GAINS = (
    "inertia jitter anchoring leak skipping pull sway gain_drift "
    "sensitivity fading opposite log_order"
).split()
# With one gain for all conditions, these take up the differences between them.
_ABSORBING = ("pull", "sway", "gain_drift", "update_noise")
_LOOSER = 3.0
_DEPTH = 14  # Likelihoods this far below the peak, in nats, carry no weight.
_MOST_NODES, _FIRST_STRIDE, _LONGER = 14, 0.6, 1.25  # On each side; in sds; from node to node
_SLOW = -1.5  # The log κ of a gain of 0.2
_PROBE = 0.15  # In log noise or sensitivity


def _update(values: Array, state: Named, parameters: Named, step: Step) -> None:
    """κ holds at an error of the step's `unit`. A share `floor` of that gain holds at any error."""
    if step.is_first:
        state.power = power = 2 * math.exp(min(parameters.log_order, 2.0)) - 2
        state.gain = steady_gain(math.exp(2 * min(parameters.log_kappa, 8.0)))
        state.growth = ((1 - state.gain) / (1 - parameters.floor * state.gain)) ** -power - 1
    chosen, power = int(step.chosen), state.power
    gain, error = state.gain, step.outcome - values[chosen]
    if abs(power) > 1e-9:
        bend = max(state.growth * (abs(error) / step.unit + 1e-9) ** power, -1 + 1e-9)
        gain = 1 - (1 - parameters.floor * gain) * share_left(bend, power)
    # In a bandit the other options may stay, fade, or learn the opposite of the reward.
    for option in range(int(step.options)):
        if option != chosen:
            lesson = parameters.opposite * (1 - step.outcome) - parameters.fading * values[option]
            values[option] += gain * lesson
    values[chosen] = delta_step(values[chosen], step.outcome, gain)


GAINS = LearnerModel(
    "gains",
    "Nemenman (2005), equation 4.3",
    "Its gain follows the error, and is free in each condition.",
    EVERY,
    (
        real("log_kappa", -0.7, 1.5),
        real("log_order", 0.0, 0.7),
        real("floor", 0.0, 1.0),
        real("fading", 0.5, 0.6),
        real("opposite", 0.2, 0.6),
    ),
    _update,
    states={"gain": 1, "growth": 1, "power": 1},
)


@dataclass(frozen=True, eq=False)
class GainFit:
    """The `curves` are over each condition's log κ, with what the conditions share held.

    `shared` is the covariance that the error of those shared parameters adds. For pooling, the
    curves move by `pooled_shifts`, and that covariance is `pooled_shared`. `tracking` is the log
    Bayes factor against a subject who ignores the outcomes, and
    `tracking_score` Rao's z for the same, which adds up over weak learners. `floor` is twice the
    log likelihood ratio of a gain with a floor against one without, and `order` is log m. Choices
    have neither.
    """

    peak: Peak
    curves: list[Curve]
    shared: Array
    pooled_shifts: Array
    pooled_shared: Array
    tracking: float
    tracking_score: float
    order: Measured | None
    floor: float

    def value(self, name: str) -> float:
        return float(self.peak.model.named(self.peak.point)[name])


def fit_one_gain(session: Session, answers: Answers, like: Peak | None = None) -> Peak:
    model = model_of(GAINS, answers, len(session.regressors))
    start = like.point if like else start_of(model, session)
    return climb(model, session, start, ("log_order", "floor"))


def fit_gains(session: Session, plain: Peak) -> GainFit:
    """From the `plain` fit, which has one gain."""
    answers, regressors = plain.model.answers, len(session.regressors)
    guessing = model_of(GUESSING, answers, regressors)
    guesses = fit_learner(guessing, session, plain)
    tracking = plain.log_evidence - guesses.log_evidence
    model = model_of(
        GAINS, answers, regressors, ((plain.model.precision, _WIDE), ("log_kappa", 1.5))
    )
    start = _gains_settled(model, session, plain)
    has_order = answers == "reports" and not session.is_binary
    held = ("floor",) if has_order else ("floor", "log_order")
    peak = or_afresh(climb(model, session, start, held), session, start, held)
    update, errors = model.learner.pointer, _errors(peak)
    nodes, logs = _profiles(update, model.way, session, model.prior, peak.point, errors)
    curves = list(map(_curve, nodes.T, logs.T))
    (_, alone, _), (shifts, pooled, order) = (_loosened(peak, by) for by in (1.0, _LOOSER))
    floor = _floor_evidence(peak, session) if has_order else math.nan
    score = 0.0 if answers == "reports" else _score(guesses, session)
    if answers != "reports":  # Values that fade can mimic a strong habit, which has no score.
        tracking = min(tracking, (max(score, 0) ** 2 - 1) / 2)
    return GainFit(
        peak, curves, alone, shifts, pooled, tracking, score, order if has_order else None, floor
    )


def _gains_settled(model: StepModel, session: Session, plain: Peak) -> Array:
    """A start at which what differs by condition has been fitted first."""
    start = np.append(plain.point, np.zeros(session.conditions.max() + 1))
    places = [n for n, name in enumerate(model.names) if name in _ABSORBING]
    start[places] = np.minimum(start[places], model.prior.means[places])
    return climb(model, session, start, set(model.names) - set(dict(model.varying))).point


def _score(guesses: Peak, session: Session) -> float:
    """How far choices lean towards what a slow learner values, beyond their habits and biases."""
    chances = guesses.model.look_inside(session, guesses.model.named(guesses.point))[1].chances
    slow = model_of(GAINS, guesses.model.answers, len(session.regressors))
    steps, (values, *_) = slow.look_inside(session, {"log_kappa": _SLOW})
    if guesses.model.answers == "shown":
        values = np.column_stack([1 - values[:, 0], values[:, 0]])
    values, made = values - np.sum(chances * values, axis=1)[:, None], steps.log_likelihood != 0
    variance = np.sum((chances * values**2)[made])
    return float(values[made, session.answers[made].astype(int)].sum() / (variance**0.5 or 1))


def _errors(peak: Peak) -> Array:
    """Of each log κ, with the shared parameters held."""
    size = len(peak.model.names)
    variances = np.diag(np.linalg.inv(peak.curvature[size:, size:]))
    return np.sqrt(variances[len(variances) // 2 :])


def _loosened(peak: Peak, factor: float) -> tuple[Array, Array, Measured]:
    """Under priors that are wider by a factor: how each log κ moves with the shared parameters, the
    covariance that those add, and log m."""
    names, sds, size = peak.model.names, peak.prior_sds.copy(), len(peak.model.names)
    sds[[n for n, name in enumerate(names) if name in _PULL_ON_GAINS]] *= factor
    # The peak may lie anywhere on a ridge, such as that of `leak` against `anchoring`.
    gradient = peak.scores.sum(axis=1) - (peak.point - peak.prior_means) / sds**2
    curvature = peak.information + np.diag(sds**-2.0)
    # The conditions' own log κ take the place of their common one.
    common, order = names.index("log_kappa"), names.index("log_order")
    curvature[common], curvature[:, common], curvature[common, common] = 0, 0, 1
    gradient[common], inverse = 0, np.linalg.inv(curvature)
    covariance = inverse[:size, :size]
    slopes = -np.linalg.solve(curvature[size:, size:], curvature[size:, :size])
    slopes, moves = slopes[len(slopes) // 2 :], inverse[:size] @ gradient
    log_order = Measured(peak.point[order] + moves[order], covariance[order, order] ** 0.5)
    return slopes @ moves, slopes @ covariance @ slopes.T, log_order


def _floor_evidence(peak: Peak, session: Session) -> float:
    """A floor takes over the small errors, so the m above it is larger."""
    names, heights = peak.model.names, []
    held = [name for name in names if name not in ("log_kappa", "log_order")]
    for floor in _FLOORS:
        start = peak.point.copy()
        start[names.index("floor")] = floor
        heights.append(climb(peak.model, session, start, held).height + floor**2 / 2)
    return 2 * (max(heights) - peak.height)


def _curve(nodes: Array, logs: Array) -> Curve:
    nodes, first = np.unique(nodes[np.isfinite(logs)], return_index=True)
    return Curve.through(nodes, logs[np.isfinite(logs)][first])


@compiled
def _profiles(
    update: Any, way: int, session: Session, prior: Prior, peak: Array, errors: Array
) -> tuple[Array, Array]:
    """Every condition's likelihood at once, on either side of its peak, until it is negligible.

    At each node the condition's own noise or sensitivity climbs by parabolas.
    """
    size, count = len(prior.means), len(errors)
    nodes, logs = (
        np.zeros((2 * _MOST_NODES + 1, count)),
        np.full((2 * _MOST_NODES + 1, count), np.nan),
    )
    common, (low, high) = peak[prior.varied[1]], LOG_KAPPA_RANGE
    for side in (-1, 1):
        at, kappas = peak.copy(), np.clip(common + peak[size + count :], low, high)
        strides, before = _FIRST_STRIDE * np.minimum(errors, 0.6), peak[size : size + count].copy()
        for n in range(side > 0, _MOST_NODES + 1):
            if n:
                kappas, strides = np.clip(kappas + side * strides, low, high), strides * _LONGER
            at[size + count :] = kappas - common
            # It is likely to move as it did on the last stride.
            own = at[size : size + count]
            trend, before[:] = own - before, own
            own += _LONGER * trend
            heights = _by_condition(update, way, session, prior, at)
            nodes[_MOST_NODES + side * n], logs[_MOST_NODES + side * n] = kappas, heights
            is_open = (heights > logs[_MOST_NODES] - _DEPTH) & (low < kappas) & (kappas < high)
            if n > 1 and not is_open.any():
                break
    return nodes, logs


@compiled
def _by_condition(update: Any, way: int, session: Session, prior: Prior, at: Array) -> Array:
    """Each condition's log posterior at its best noise or sensitivity, to which `at` is moved."""
    size = len(prior.means)
    own = at[size : size + (len(at) - size) // 2]
    heights, best = np.empty((3, len(own))), np.empty(len(own))
    for _ in range(4):
        points = np.stack((at, at, at))
        for n in range(3):
            for k in range(len(own)):
                points[n, size + k] += (n - 1) * _PROBE
                heights[n, k] = -((points[n, size + k] / prior.varied_sds[0]) ** 2) / 2
        likelihoods, starts = likelihoods_at(update, way, session, prior, points), session.starts
        for n in range(3):
            for trial, k in enumerate(session.conditions):
                heights[n, k] += log_product(likelihoods[starts[trial] : starts[trial + 1], n])
        slope = (heights[2] - heights[0]) / 2
        bend = np.maximum(
            2 * heights[1] - heights[0] - heights[2], (_PROBE / prior.varied_sds[0]) ** 2
        )
        probes = np.clip(slope / bend, -3.0, 3.0)
        best[:] = heights[1] + probes * (slope - bend * probes / 2)
        own += probes * _PROBE
        if np.abs(probes).max() < 1.5:
            break
    return best
