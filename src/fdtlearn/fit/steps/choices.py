"""The likelihood of choices: a delta rule on the outcomes, read through a softmax.

Biases, sensitivity, habit and regressors are free in every condition, so the gain rests on the
shape of the memory alone. Variants of the model differ in what a bandit's reward teaches, and in
whether habit reaches further back than the last choice.
"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.special import softmax

from fdtlearn.compiled import compiled
from fdtlearn.fit.steps.cleaning import starts_of
from fdtlearn.fit.steps.evidence import Halves, LikelihoodFit
from fdtlearn.fit.steps.halves import is_late, ratio_sums
from fdtlearn.models.answers.outcomes import are_shown, scaled_outcomes
from fdtlearn.models.answers.session import centred_regressors, forced_steps
from fdtlearn.models.kernels import LOG_KAPPA_RANGE, delta_step, gain_of
from fdtlearn.stats.likelihood import Curve, log_mean, log_sum, trace, weigh_variants
from fdtlearn.stats.linear import solve_symmetric
from fdtlearn.traces import Array, Condition, Indices

# What a reward teaches: that the chosen option pays, while the others fade; only what the chosen
# option pays; or that the others would have paid if this one did not.
FADING, CHOSEN_ONLY, OPPOSITE = range(3)
PRIOR_SD = 4.0  # Of each bias and habit, and of the weight of a value or regressor of unit spread
_SLOW_HABIT = 0.25  # The gain of the running mean of past choices
_NUDGE = 1e-3


@compiled
def learned_values(
    choices: Array, outcomes: Array, starts: Indices, gain: float, rule: int, out: Array
) -> None:
    """Each option's value before each step. Outcomes run from 0 to 1."""
    for run in range(len(starts) - 1):
        for option in range(len(out)):
            value = 0.5
            for i in range(starts[run], starts[run + 1]):
                out[option, i], outcome = value, outcomes[i]
                if math.isnan(outcome + choices[i]):
                    continue
                if option == choices[i]:
                    value = delta_step(value, outcome, gain)
                elif rule != CHOSEN_ONLY:
                    value = delta_step(value, 0.0 if rule == FADING else 1 - outcome, gain)


@compiled
def _softmax_peak(leads: Array, weights: Array) -> float:
    """The log posterior at its peak, by Newton's method. `weights` start it, and are updated.

    `leads` is steps × other options × features: how far each is ahead of the chosen one.
    """
    size, others = len(weights), leads.shape[1]
    best, last, step = -math.inf, weights.copy(), np.zeros(size)
    odds, mean = np.empty(others), np.empty(size)
    for _ in range(40):
        gradient, curvature = -weights / PRIOR_SD**2, np.eye(size) / PRIOR_SD**2
        value, product = (weights * gradient).sum() / 2, 1.0
        for i in range(len(leads)):
            total = 1.0
            for k in range(others):
                log_odds = 0.0
                for a in range(size):
                    log_odds += weights[a] * leads[i, k, a]
                odds[k] = math.exp(min(log_odds, 50.0))
                total += odds[k]
            product /= total
            if product < 1e-250:
                value, product = value + math.log(product), 1.0
            for a in range(size):
                mean[a] = 0.0
                for k in range(others):
                    weighted = odds[k] / total * leads[i, k, a]
                    mean[a] += weighted
                    for b in range(a + 1):
                        curvature[a, b] += weighted * leads[i, k, b]
                gradient[a] -= mean[a]
                for b in range(a + 1):
                    curvature[a, b] -= mean[a] * mean[b]
        value += math.log(product)
        if value < best:
            step /= 2
            weights[:] = last + step
            continue
        best, last, step = value, weights.copy(), solve_symmetric(curvature, gradient)
        weights += step
        to_gain = np.sum(step * gradient) / 2
        if to_gain < 0.05:
            return value + to_gain
    return best


class _Choices:
    """One condition. The features are value, last choice, biases, regressors and slow habit."""

    def __init__(self, condition: Condition, outcomes: Array, options: int) -> None:
        self.starts, self.outcomes, self.options = starts_of(condition), outcomes, options
        choices = np.concatenate([trial.response for trial in condition.trials])
        # A shown outcome is the first option's reward, whichever was chosen.
        self.taught = np.ones(len(choices)) if are_shown([condition]) else choices
        self.free = np.flatnonzero(np.isfinite(choices) & ~forced_steps(condition.trials))
        self.chosen = choices[self.free].astype(int)
        self.others = (self.chosen + np.arange(1, options)[:, None]) % options
        self.price = math.log(1 + len(self.free)) / 2  # Of one more parameter, by Schwarz
        last, slow = (
            self._values(choices, np.ones(len(choices)), gain, OPPOSITE)
            for gain in (1, _SLOW_HABIT)
        )
        biases = np.eye(options)[1:, :, None] * np.ones(len(self.free))
        regressors = [_unit(each[:, self.free]) for each in centred_regressors(condition.trials)]
        features = [last, last, *biases, *regressors, slow]
        self.leads = np.ascontiguousarray(np.transpose([self._leads(each) for each in features]))
        self.size = len(features)

    def _values(self, choices: Array, outcomes: Array, gain: float, rule: int) -> Array:
        values = np.empty((self.options, len(choices)))
        learned_values(choices, outcomes, self.starts, float(gain), rule, values)
        return values[:, self.free]

    def _leads(self, feature: Array) -> Array:
        steps = np.arange(len(self.free))
        return feature[self.others, steps] - feature[self.chosen, steps]

    def logs(self, rules: Sequence[int], log_kappas: Array) -> Array:
        logs = np.empty((len(rules), 2, len(log_kappas)))
        for row, rule in enumerate(rules):
            weights = np.zeros(self.size - 1), np.zeros(self.size)
            for column, gain in enumerate(gain_of(log_kappas)):
                self.learn(gain, rule)
                logs[row, :, column] = [self.fit(each) for each in weights]
        return logs.reshape(-1, len(log_kappas))

    def learn(self, gain: float, rule: int) -> None:
        """Fill in the value, at unit spread so that its prior favours no gain."""
        values = self._values(self.taught, self.outcomes, gain, rule)
        values -= values.sum(axis=1, keepdims=True) / max(len(self.free), 1)
        self.leads[..., 0] = self._leads(_unit(values - values.sum(axis=0) / self.options)).T

    def fit(self, weights: Array) -> float:
        return _softmax_peak(self.leads, weights) - self.price * (len(weights) == self.size)

    def halves(self, log_kappa: float, rule: int) -> Halves:
        """The score of log κ over its information, with the other weights free in each half."""
        self.learn(float(gain_of(log_kappa + _NUDGE)), rule)
        nudged = self.leads[..., 0].copy()
        self.learn(float(gain_of(log_kappa)), rule)
        weights, late = np.zeros(self.size), is_late(self.starts)[self.free]
        self.fit(weights)
        slope = weights[0] * (nudged - self.leads[..., 0]) / _NUDGE
        leads = np.pad(np.dstack([self.leads, slope]), ((0, 0), (1, 0), (0, 0)))
        chances = softmax(leads[..., :-1] @ weights, axis=1)
        centred = leads - np.einsum("ik,ika->ia", chances, leads)[:, None]
        rest = centred[..., -1].copy()
        for half in (late, ~late):
            rows = (centred * chances[..., None] ** 0.5)[half].reshape(-1, self.size + 1)
            shared = np.linalg.lstsq(rows[:, :-1], rows[:, -1], rcond=1e-6)[0]
            rest[half] -= centred[half][..., :-1] @ shared
        return Halves(ratio_sums(rest[:, 0], np.sum(chances * rest**2, axis=1), late))

    def ignoring_outcomes(self) -> float:
        """The best log likelihood without a value, plus what its free sensitivity costs."""
        self.leads[..., 0] = 0
        return max(self.fit(np.zeros(self.size - less)) for less in (0, 1)) + self.price


def _unit(centred: Array) -> Array:
    """Scaled so that two options differ by one, in the rms."""
    spread = math.sqrt(2 * np.vdot(centred, centred) / max(centred.size - centred.shape[1], 1))
    return centred / (spread or 1.0)


def fit_choices(conditions: Sequence[Condition], options: int) -> LikelihoodFit:
    rules = [OPPOSITE] if are_shown(conditions) else [FADING, CHOSEN_ONLY, OPPOSITE]
    tasks = list(map(partial(_Choices, options=options), conditions, scaled_outcomes(conditions)))
    traced = [trace(partial(task.logs, rules), LOG_KAPPA_RANGE, 21) for task in tasks]
    curves, best_rules, tracking = [], [], 0.0
    for task, (nodes, _), logs in zip(tasks, traced, weigh_variants(traced, 0), strict=True):
        curves.append(Curve.through(nodes, log_sum(logs, axis=0)))
        tracking += float(log_sum(log_mean(nodes, logs))) - task.ignoring_outcomes()
        best_rules.append(rules[int(logs.max(axis=1).argmax()) // 2])
    rule = max(best_rules, key=best_rules.count)
    # A peak at the edge of the range has no slope, so the halves are compared well inside it.
    typical = float(np.clip(np.median([curve.peak for curve in curves]), -3, 1.5))
    near = [float(np.clip(curve.peak, typical - 1, typical + 1)) for curve in curves]
    halves = [task.halves(at, rule) for task, at in zip(tasks, near, strict=True)]
    return LikelihoodFit(curves, [1.0] * len(tasks), halves, tracking)
