"""The Kalman filter that gives the likelihood of one condition's reports."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.fit.steps.cleaning import Reports, running_mean
from fdtlearn.fit.steps.evidence import BiasKind
from fdtlearn.models.kernels import delta_step, share_left, steady_gain
from fdtlearn.traces import Array, Flags, Indices

_SLIP_RATIOS = np.array([0, 0.05, 0.1, 0.17, 0.27, 0.4, 0.6, 0.85, 1.2, 1.6, 2.2, 3, 5, 1e3])
SLIP_SHARES = _SLIP_RATIOS**2 / (1 + _SLIP_RATIOS**2)
LOG_ORDERS = (math.log(0.55), math.log(6))
_LEAST_NOISE = 0.01  # Of a typical error, so that a subject without noise has a smooth likelihood
_FINE = 0.1  # Twice the log likelihood that a parabola may add to what was computed
_STEPS_PER_LOG = 32  # No product of this many variances leaves the range of a float.
BIAS_KINDS: tuple[BiasKind, ...] = ("none", "leak", "anchoring", "inertia")
_LEAK, _ANCHORING, _INERTIA = 1, 2, 3

# Outcomes, reports, skipped steps, the trials' starts, then each step's retention and shift
Data = tuple[Array, Array, Flags, Indices, float, float]


@dataclass(frozen=True)
class ResponseBias:
    """How reports depart from the plain learner's. A share `kept` of each update survives.

    `leak` takes the estimate, at each step, to `kept` × itself + `shift`. `anchoring` does
    that to the report alone. With `inertia`, a report goes that share of the way from the last.
    """

    kind: BiasKind = "none"
    kept: float = 1.0
    shift: float = 0.0


@compiled
def _misses(
    data: Data, model: tuple[float, float, float, float], out: Array
) -> tuple[float, float, int]:
    """Σ miss²/variance, Σ log variance and their count. Errors are in units of the error scale.

    `model` is log κ, m, the floor and the slips' share. `out` gets each miss and its variance.
    """
    outcomes, reports, skipped, starts, retention, shift = data
    log_kappa, order, floor, slip = model
    gain, power = steady_gain(math.exp(2 * log_kappa)), 2 * order - 2
    above_floor = 1 - floor * gain
    bend = ((1 - gain) / above_floor) ** -power - 1
    squares, logs, product, count, noise = 0.0, 0.0, 1.0, 0, 1 - slip + 1e-9
    for run in range(len(starts) - 1):
        x, posterior_variance = math.nan, noise
        for i in range(starts[run], starts[run + 1]):
            if math.isnan(x):
                x, posterior_variance = reports[i], noise
            elif not math.isnan(reports[i]):
                miss, variance = reports[i] - x, posterior_variance + noise
                out[0, i], out[1, i] = miss, variance
                squares, product, count = (
                    squares + miss**2 / variance,
                    product * variance,
                    count + 1,
                )
                if not 1e-100 < product < 1e100:
                    logs, product = logs + math.log(product), 1.0
                x, posterior_variance = (
                    x + miss * posterior_variance / variance,
                    posterior_variance * noise / variance,
                )
            if skipped[i]:
                continue
            error, left, carry = outcomes[i] - x, 1 - gain, 1 - gain
            if math.isnan(error):
                posterior_variance += slip
                continue
            if abs(power) > 1e-9:
                bent = max(bend * (abs(error) + 1e-9) ** power, 1e-9 - 1)
                left = above_floor * share_left(bent, power)
                carry = min(left / (1 + bent), 1.0)
            x = retention * (outcomes[i] - left * error) + shift
            posterior_variance = (retention * carry) ** 2 * posterior_variance + slip
    return squares, logs + math.log(product), count


@compiled
def _log_likelihood(data: Data, model: tuple[float, float, float, float], out: Array) -> float:
    squares, logs, count = _misses(data, model, out)
    return -(count * math.log(squares / max(count, 1) + _LEAST_NOISE**2) + logs) / 2


@compiled
def likelihood_table(data: Data, log_kappas: Array, order: float) -> Array:
    if order == 1:
        return _linear_table(data, log_kappas)
    logs, out = np.empty((len(SLIP_SHARES), len(log_kappas))), np.empty((2, len(data[0])))
    for row, slip in enumerate(SLIP_SHARES):
        for column, log_kappa in enumerate(log_kappas):
            logs[row, column] = _log_likelihood(data, (log_kappa, order, 0.0, slip), out)
    return logs


@compiled
def _linear_table(data: Data, log_kappas: Array) -> Array:
    """The same filter at m = 1, with every cell of the table in a vector lane of its own."""
    outcomes, reports, skipped, starts, retention, shift = data
    size = len(SLIP_SHARES) * len(log_kappas)
    slips, lefts, xs, variances = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    squares, logs, products, count = np.zeros(size), np.zeros(size), np.ones(size), 0
    for n in range(size):
        slips[n] = SLIP_SHARES[n // len(log_kappas)]
        lefts[n] = 1 - steady_gain(math.exp(2 * log_kappas[n % len(log_kappas)]))
    for run in range(len(starts) - 1):
        has_started = False
        for i in range(starts[run], starts[run + 1]):
            report, outcome = reports[i], outcomes[i]
            if not has_started:
                if math.isnan(report):
                    continue
                for n in range(size):
                    xs[n], variances[n], has_started = report, 1 - slips[n] + 1e-9, True
            elif not math.isnan(report):
                count += 1
                for n in range(size):
                    miss, noise = report - xs[n], 1 - slips[n] + 1e-9
                    variance = variances[n] + noise
                    squares[n] += miss**2 / variance
                    products[n] *= variance
                    xs[n] += miss * variances[n] / variance
                    variances[n] *= noise / variance
                for n in range(size if count % _STEPS_PER_LOG == 0 else 0):
                    logs[n], products[n] = logs[n] + math.log(products[n]), 1.0
            if not skipped[i] and math.isnan(outcome):
                for n in range(size):
                    variances[n] += slips[n]
            elif not skipped[i]:
                for n in range(size):
                    xs[n] = retention * (outcome - lefts[n] * (outcome - xs[n])) + shift
                    variances[n] = (retention * lefts[n]) ** 2 * variances[n] + slips[n]
    for n in range(size):
        logs[n] += math.log(products[n])
        logs[n] = -(count * math.log(squares[n] / max(count, 1) + _LEAST_NOISE**2) + logs[n]) / 2
    return logs.reshape(len(SLIP_SHARES), len(log_kappas))


@compiled
def at_best_gain(data: Data, near: float, orders: Array, floor: float, slip: float) -> Array:
    """For each m, the log likelihood at the best log κ within 1.5 of `near`, by parabolas."""
    out, best = np.empty((2, len(data[0]))), np.empty(len(orders))
    for n, order in enumerate(orders):
        at, width, best[n] = near, 0.15, -math.inf
        for _ in range(8):
            below = _log_likelihood(data, (at - width, order, floor, slip), out)
            here = _log_likelihood(data, (at, order, floor, slip), out)
            above = _log_likelihood(data, (at + width, order, floor, slip), out)
            slope, bend = (above - below) / 2, max(2 * here - above - below, 1e-9)
            if abs(slope) < bend and (slope**2 < _FINE * bend or width < 0.1):
                best[n] = max(best[n], here + slope**2 / bend / 2)
                break
            best[n] = max(best[n], below, here, above)
            moved = at + min(max(width * slope / bend, -0.6), 0.6)
            if abs(moved - near) > 1.5:
                break
            at, width = moved, 0.05 if abs(slope) < bend else width
    return best


@compiled
def biased_data(plain: Data, kind: int, kept: float, shift: float) -> Data:
    """A linear change of the reports is the same as that change of the outcomes."""
    outcomes, reports, skipped, starts = plain[:4]
    if kind == _LEAK:
        return outcomes, reports, skipped, starts, kept, shift
    if kind == _ANCHORING:
        outcomes = kept * outcomes + shift
    elif kind == _INERTIA:
        before = running_mean(outcomes, starts, kept)
        outcomes = delta_step(before, outcomes, kept)
    return outcomes, reports, skipped, starts, 1.0, 0.0


@compiled
def scaled_innovations(data: Data, model: tuple[float, float, float, float]) -> tuple[Array, int]:
    """And their count. Scaled so that the log of their squares' sum holds the variances too."""
    out = np.zeros((2, len(data[0])))
    _, logs, count = _misses(data, model, out)
    typical = math.exp(logs / max(count, 1))
    for i in range(out.shape[1]):
        out[0, i] *= math.sqrt(typical / out[1, i]) if out[1, i] else 0.0
    return out[0], count


@dataclass(frozen=True, eq=False)
class ConditionFit:
    """One condition at its best variant and gain."""

    reports: Reports
    bias: ResponseBias = ResponseBias()
    skips: bool = False
    slip: float = 1.0
    log_kappa: float = 0.0

    @cached_property
    def plain(self) -> Data:
        """With no bias."""
        each, skipped = self.reports, np.append(self.reports.left_alone[1:], False) & self.skips
        scale = each.error_scale
        return each.outcomes / scale, each.reports / scale, skipped, each.starts, 1.0, 0.0

    @cached_property
    def data(self) -> Data:
        bias, scale = self.bias, self.reports.error_scale
        return biased_data(self.plain, BIAS_KINDS.index(bias.kind), bias.kept, bias.shift / scale)

    def misses(self, order: float, nudge: float = 0.0) -> Array:
        """Each scored step's miss, and its variance up to a common factor."""
        out = np.full((2, len(self.reports.outcomes)), np.nan)
        _misses(self.data, (self.log_kappa + nudge, order, 0.0, self.slip), out)
        return out[:, np.isfinite(out[0])]

    def variance(self, order: float) -> float:
        miss, variance = self.misses(order)
        return float(np.sum(miss**2 / variance)) / max(len(miss), 1) + _LEAST_NOISE**2
