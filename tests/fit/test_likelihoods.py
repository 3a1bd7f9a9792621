"""The likelihoods of the gain and the population model, against closed forms and plain code."""

import numpy as np
import pytest
from support.sessions import session, simulated

from fdtlearn.fit.steps.carry_over import carry_over_odds
from fdtlearn.fit.steps.likelihoods import GAINS, fit_gains, fit_one_gain
from fdtlearn.models.answers.model import model_of
from fdtlearn.models.answers.session import carrying_over
from fdtlearn.models.answers.slider import slider_of
from fdtlearn.models.kernels import gain_of, log_kappa_of
from fdtlearn.models.learners import LEARNERS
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


@pytest.mark.parametrize(
    ("name", "own", "as_gains"),
    [
        ("delta-rule", {}, {"fading": 0.0, "opposite": 0.0}),
        ("forgetting", {"fading": 0.15}, {"fading": 0.5, "opposite": 0.0}),
        ("counterfactual", {}, {"fading": 1.0, "opposite": 1.0}),
    ],
)
def test_the_learner_behind_nu_spans_the_ways_in_which_a_reward_teaches(name, own, as_gains):
    chosen, paid = np.random.default_rng(0).integers(2, size=(2, 50))
    given, gain = session(np.c_[paid, paid], chosen), {"log_kappa": float(log_kappa_of(0.3))}
    theirs = model_of(LEARNERS[name], "bandit").run(given, own | {"gain": 0.3})
    found = model_of(GAINS, "bandit").run(given, as_gains | gain)
    assert found.log_likelihood == pytest.approx(theirs.log_likelihood)


@pytest.mark.parametrize("answers", ["reports", "shown", "bandit"])
def test_each_conditions_curve_holds_its_planted_gain(answers):
    gains, rng = [0.15, 0.3, 0.45, 0.6], np.random.default_rng(0)
    given = simulated(model_of(LEARNERS["delta-rule"], answers), {"gain": gains}, 600, rng)
    fit = fit_gains(given, fit_one_gain(given, answers))
    for gain, curve, shared in zip(gains, fit.curves, np.diag(fit.shared), strict=True):
        grid = np.linspace(curve.nodes[0], curve.nodes[-1], 500)
        spread = np.cov(grid, aweights=np.exp(np.interp(grid, curve.nodes, curve.logs)))
        assert abs(curve.peak - log_kappa_of(gain)) < 3 * np.sqrt(spread + shared) < 1


@pytest.mark.parametrize("answers", ["reports", "shown"])
@pytest.mark.parametrize("carries_over", [False, True])
def test_the_answers_say_whether_beliefs_carry_over(answers, carries_over):
    rng, model = np.random.default_rng(0), model_of(LEARNERS["delta-rule"], answers)
    wins = rng.random(600) < np.repeat([0.9, 0.1] * 3, 100)
    outcomes = np.c_[1 - wins, wins] if answers == "shown" else np.c_[rng.normal(8 * wins)]
    afresh = session(outcomes, np.zeros(600), answers == "shown", trials=30)
    afresh = afresh._replace(conditions=np.zeros(30, int))
    said = model.simulate(carrying_over(afresh) if carries_over else afresh, {"gain": 0.2}, rng)
    slider = slider_of(said.answer, outcomes[:, 0], 1.0)
    afresh = afresh._replace(answers=said.answer, slider=slider)
    assert (carry_over_odds(afresh, fit_one_gain(afresh, answers)) > 0) == carries_over


def test_gaussian_likelihoods_give_the_mean_and_variance_of_their_peaks():
    peaks, nodes = np.random.default_rng(0).normal(1, 0.8, 40), np.linspace(-6, 8, 701)
    curves = [Curve.through(nodes, -(((nodes - peak) / 0.3) ** 2) / 2) for peak in peaks]
    found = fit_mixed_model(curves, np.arange(40), np.ones((40, 1)), np.zeros(40), [0.3, 0, 0])
    assert found.means[0] == pytest.approx(peaks.mean(), abs=0.005)
    assert found.variances[LEVEL] == pytest.approx(peaks.var(ddof=1) - 0.3**2, rel=0.02)
