"""The compiled likelihoods and the population model, against closed forms and plain code."""

import numpy as np
import pytest
from scipy import optimize, special, stats

from fdtlearn.fit.steps import choices, report_filter
from fdtlearn.models.kernels import gain_of, log_kappa_of
from fdtlearn.stats.likelihood import Curve
from fdtlearn.stats.mixed_model import LEVEL, fit_mixed_model


@pytest.mark.parametrize("ratio", [1e-3, 0.25, 1, 40])
def test_kappa_squared_is_a_kalman_filters_drive_over_its_noise(ratio):
    doubt = 1.0
    for _ in range(2000):
        gain = (doubt + ratio) / (doubt + ratio + 1)
        doubt = (1 - gain) * (doubt + ratio)
    assert gain_of(np.log(ratio) / 2) == pytest.approx(gain)
    assert log_kappa_of(gain) == pytest.approx(np.log(ratio) / 2, abs=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_the_filter_gives_the_gaussian_likelihood_of_reports_with_gaps(seed):
    rng, count = np.random.default_rng(seed), 30
    gain, slip = rng.uniform(0.1, 0.9, 2)
    retention, shift = rng.uniform(0.8, 1), rng.normal()
    outcomes, said = rng.normal(size=(2, count))
    said[rng.choice(np.arange(1, count), 5)] = np.nan
    lags = np.subtract.outer(np.arange(count), np.arange(count))
    carried = np.where(lags >= 0, (retention * (1 - gain)) ** np.abs(lags), 0)
    mean = carried @ np.append(said[0], retention * gain * outcomes[:-1] + shift)
    shocks = np.diag([1 - slip] + [slip] * (count - 1))
    covariance = carried @ shocks @ carried.T + (1 - slip) * np.eye(count)
    seen = np.flatnonzero(np.isfinite(said))[1:]
    expected = stats.multivariate_normal(mean[seen], covariance[np.ix_(seen, seen)])

    model = float(log_kappa_of(gain)), 1.0, 0.0, slip
    data = outcomes, said, np.zeros(count, bool), np.array([0, count]), retention, shift
    squares, logs, scored = report_filter._misses(data, model, np.empty((2, count)))
    found = -(squares + logs + scored * np.log(2 * np.pi)) / 2
    assert found == pytest.approx(expected.logpdf(said[seen]), rel=1e-6)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (choices.FADING, [0, 0.5, 0.25]),
        (choices.CHOSEN_ONLY, [0, 0.25, 0.5]),
        (choices.OPPOSITE, [0, 0.5, 0.75]),
    ],
)
def test_values_after_a_paid_first_choice_and_an_unpaid_second(rule, expected):
    values = np.empty((2, 3))
    chosen, outcomes = np.array([1.0, 0, 1]), np.array([1.0, 0, 0])
    choices.learned_values(chosen, outcomes, np.array([0, 3]), 0.5, rule, values)
    assert values[1] - values[0] == pytest.approx(expected)


@pytest.mark.parametrize("options", range(2, 7))
def test_the_softmax_fit_finds_the_peak_that_scipy_finds(options):
    rng = np.random.default_rng(options)
    features = rng.normal(size=(300, options, 3))
    order = np.argsort(-(features @ rng.normal(0, 2, 3) + rng.gumbel(size=(300, options))))
    features = np.take_along_axis(features, order[..., None], axis=1)  # The chosen comes first.

    def cost(weights):
        prior = weights @ weights / choices.PRIOR_SD**2 / 2
        return prior - special.log_softmax(features @ weights, axis=1)[:, 0].sum()

    peak, leads = -optimize.minimize(cost, np.zeros(3)).fun, features[:, 1:] - features[:, :1]
    assert choices._softmax_peak(leads, np.zeros(3)) == pytest.approx(peak, abs=0.01)


def test_gaussian_likelihoods_give_the_mean_and_variance_of_their_peaks():
    peaks, nodes = np.random.default_rng(0).normal(1, 0.8, 40), np.linspace(-6, 8, 701)
    curves = [Curve.through(nodes, -(((nodes - peak) / 0.3) ** 2) / 2) for peak in peaks]
    found = fit_mixed_model(curves, np.arange(40), np.ones((40, 1)), np.zeros(40), [0.3, 0, 0])
    assert found.means[0] == pytest.approx(peaks.mean(), abs=0.005)
    assert found.variances[LEVEL] == pytest.approx(peaks.var(ddof=1) - 0.3**2, rel=0.02)
