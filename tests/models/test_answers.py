"""The model of answers against plain code, closed forms and planted habits."""

import numpy as np
import pytest
from scipy import special, stats
from support.sessions import session, simulated

from fdtlearn.fit.steps.learner_fit import fit_learner
from fdtlearn.models.answers.model import model_of
from fdtlearn.models.answers.session import carrying_over
from fdtlearn.models.answers.slider import Slider, slider_of
from fdtlearn.models.learners import LEARNERS

REPORTER = model_of(LEARNERS["delta-rule"], "reports")
HAND = {"gain": 0.4, "noise": 0.5, "pull": 0.4, "inertia": 0.3, "sway": 0.3, "anchoring": 0.1}
HAND |= {"leak": 0.05, "offset": 0.2, "update_bias": -0.1, "jitter": 0.6}
TEN_POINTS = Slider(1.0, 5.0, 0.1, 0.1**2 / 24, 0.0, 10.0, 0.0, 10.0)


def plain_choices(steps, options, p):
    """The chance of each choice, with the two states of attention kept apart."""
    values, (last, habits, biases) = np.full(options, 0.5), np.zeros((3, options))
    begins = p["spells"] / (1 - p["spells"]) / 15
    moves = np.array([[1 - begins, begins], [1 / 15, 14 / 15]])
    states = np.array([1 - p["spells"], p["spells"]])
    for choice, reward, is_forced, regressor in steps:
        odds = p["sensitivity"] * values + p["habit"] * last + p["slow_habit"] * habits + biases
        odds += p["weight 0"] * regressor + p["bias"] * np.eye(options)[-1]
        attentive = (1 - p["lapse"]) * special.softmax(odds) + p["lapse"] / options
        by_state = np.array([attentive, np.full(options, 1 / options)])
        chances, last = states @ by_state, np.eye(options)[choice]
        yield 1.0 if is_forced else chances[choice]
        habits, biases = habits + p["habit_rate"] * (last - habits), 0.975 * biases
        if not is_forced:
            biases += p["bias_drift"] * (last - chances)
            states = states * by_state[:, choice] / chances[choice]
        states = states @ moves
        values[choice] += p["gain"] * (reward - values[choice])


@pytest.mark.parametrize("options", [2, 3, 5])
@pytest.mark.parametrize("carries_over", [False, True])
def test_choices_have_the_chances_of_plain_code(options, carries_over):
    rng, model = np.random.default_rng(options), model_of(LEARNERS["delta-rule"], "bandit", 1)
    named = model.named(rng.normal(model.prior.means, 0.5)) | {"spells": 0.2, "bias_drift": 0.3}
    chosen, paid, forced = rng.integers(options, size=80), rng.random(80), rng.random(80) < 0.1
    regressor = rng.normal(size=(1, options, 80))
    given = session(np.outer(paid, np.ones(options)), chosen, trials=2)
    given = given._replace(forced=forced, regressors=regressor)
    found = model.run(carrying_over(given) if carries_over else given, named).log_likelihood
    steps = list(zip(chosen, paid, forced, regressor[0].T, strict=True))
    trials = [steps] if carries_over else [steps[:40], steps[40:]]
    plain = [chance for each in trials for chance in plain_choices(each, options, named)]
    assert np.exp(found) == pytest.approx(plain)


@pytest.mark.parametrize("seed", range(3))
def test_the_filter_predicts_reports_with_gaps_as_their_joint_gaussian_does(seed):
    rng, count, p = np.random.default_rng(seed), 30, HAND
    outcomes, said = rng.normal(size=(2, count))
    said[rng.choice(np.arange(1, count), 5)] = np.nan
    lags, steady = np.subtract.outer(np.arange(count), np.arange(count)), p["noise"] ** 2 + 0.005**2
    carried = np.tril(((1 - p["leak"]) * (1 - p["gain"])) ** np.abs(lags))
    beliefs = carried @ np.append(0, (1 - p["leak"]) * p["gain"] * outcomes[:-1] + p["update_bias"])
    slips = np.diag([1e7] + [p["pull"] * steady] * (count - 1))  # Nothing is known of the first.
    last = np.append(np.nan, said[:-1])
    inertia = p["inertia"] * np.isfinite(last)
    reach = (1 - inertia) * (1 - p["anchoring"])
    mean = reach * beliefs + (1 - inertia) * p["offset"] + inertia * np.nan_to_num(last)
    of_hand = (1 - p["pull"]) * steady
    covariance = np.outer(reach, reach) * (carried @ slips @ carried.T)
    covariance += p["sway"] ** 2 * 0.87 ** np.abs(lags) + of_hand * (1 - p["jitter"]) * np.eye(
        count
    )
    undone = np.eye(count) - inertia[:, None] * (lags == 1)
    covariance += of_hand * p["jitter"] * undone @ undone.T

    seen = np.flatnonzero(np.isfinite(said))
    root = np.linalg.cholesky(covariance[np.ix_(seen, seen)])
    misses = np.linalg.solve(root, (said - mean)[seen])
    expected = stats.t.logpdf(misses, 4) + np.log(Slider().grid / np.diag(root))
    found = REPORTER.run(session(outcomes[:, None], said), p | {"update_noise": 0.0})
    assert found.log_likelihood[seen[1:]] == pytest.approx(expected[1:], abs=1e-4)


def on_ten_points(level):
    outcomes, said = np.random.default_rng(0).normal(level, 1, (2, 8))
    cells = np.clip(np.rint(said / 0.1), 0, 100)
    return session(outcomes[:, None], 0.1 * cells)._replace(slider=TEN_POINTS)


def chances_of_the_last_report(given, named):
    each = (given._replace(answers=np.append(given.answers[:-1], 0.1 * n)) for n in range(101))
    return np.exp([REPORTER.run(one, named).log_likelihood[-1] for one in each])


@pytest.mark.parametrize("level", [0.5, 5, 9.5])
@pytest.mark.parametrize(
    "habits", [{}, {"staying": 0.4, "gain_drift": 0.2}, {"lapse": 0.1}, {"copying": 0.2}]
)
def test_the_chances_of_a_rounded_report_sum_to_one(level, habits):
    chances = chances_of_the_last_report(on_ten_points(level), HAND | habits)
    assert chances.sum() == pytest.approx(1)


def test_simulated_reports_come_as_often_as_the_likelihood_says():
    given, rng = on_ten_points(9), np.random.default_rng(0)
    named = HAND | {"staying": 0.3, "lapse": 0.1, "copying": 0.2}
    draws = np.array([rng.standard_t(4, 8), np.zeros(8), *rng.random((2, 8))])
    reports = []
    for draw in zip(rng.standard_t(4, 4000), np.zeros(4000), *rng.random((2, 4000)), strict=True):
        draws[:, -1] = draw
        answers = REPORTER.run(given, named, draws).answer
        reports.append(round(answers[-1] / 0.1))
    chances = chances_of_the_last_report(given._replace(answers=answers), named)
    shares = np.bincount(reports, minlength=101) / len(reports)
    assert np.cumsum(shares) == pytest.approx(np.cumsum(chances), abs=0.03)


def test_a_sliders_grid_and_ends_are_read_from_its_reports():
    outcomes = np.random.default_rng(0).normal(95, 12, 400)
    said = np.append(95, outcomes[:-1])
    found = slider_of(np.minimum(5 * np.rint(said / 5), 100), outcomes, 12.0)
    assert (found.grid, found.low_end, found.high_end) == (5, -np.inf, 100)
    free = slider_of(said, outcomes, 12.0)
    assert (free.rounding, free.low_end, free.high_end) == (0, -np.inf, np.inf)


@pytest.mark.parametrize(
    ("answers", "habit", "planted"),
    [
        ("reports", "staying", 0.4),
        ("reports", "inertia", 0.4),
        ("reports", "sway", 0.6),
        ("bandit", "slow_habit", 2.5),
        ("shown", "slow_habit", 2.5),
        ("shown", "spells", 0.3),
    ],
)
def test_a_planted_habit_is_recovered_and_leaves_the_gain(answers, habit, planted):
    model, truth = model_of(LEARNERS["delta-rule"], answers), {"gain": 0.35, habit: planted}
    peak = fit_learner(model, simulated(model, truth, 800, np.random.default_rng(0)))
    errors = np.sqrt(np.diag(np.linalg.inv(peak.curvature)))
    for name, value in truth.items():
        place = model.names.index(name)
        miss = peak.point[place] - model.parameters[place].unbounded(value)
        assert abs(miss) < 3 * errors[place] < model.prior.sds[place], name
