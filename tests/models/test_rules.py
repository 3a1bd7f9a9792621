"""Each of the field's learners against independent truth, and what all of them must do."""

import inspect

import numpy as np
import pytest
from scipy.special import chdtri
from support import plain_rules
from support.sessions import WORLD, session, simulated

from fdtlearn.experiments.references import long_runs
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.fit.steps.learner_fit import fit_learner
from fdtlearn.models.answers.model import model_of
from fdtlearn.models.learners import LEARNERS
from fdtlearn.models.learners.learner_model import OFF

EVERY = [(name, answers) for name, each in LEARNERS.items() for answers in each.answers]


def unanswered(outcomes):
    """With no reports to correct it, the estimate is the learner's alone."""
    return session(np.c_[outcomes], np.full(len(outcomes), np.nan))


def drawn(model, rng):
    return dict(list(model.named(rng.normal(model.typical, 0.5)).items())[model.nuisances :])


def plainly(name, *data, **parameters):
    function = getattr(plain_rules, name.replace("-", "_"))
    world = {k: v for k, v in WORLD.items() if k in inspect.signature(function).parameters}
    return list(function(*data, **parameters, **world))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", [n for n, kind in EVERY if kind == "reports" and n != "hgf"])
def test_an_estimate_follows_the_papers_equations(name, seed):
    rng, model = np.random.default_rng(seed), model_of(LEARNERS[name], "reports")
    outcomes, own = rng.normal(np.repeat(rng.normal(0, 4, 4), 10)), drawn(model, rng)
    found = model.run(unanswered(outcomes), own).estimate
    assert found == pytest.approx(plainly(name, outcomes, 0.0, **own), abs=1e-4)


def test_the_hgf_gives_the_estimates_of_pyhgf():
    """From pyhgf 0.2.12 with its standard update; benchmarks/other_programs.py runs it again."""
    outcomes = [0.1, 0, 0.6, 0.7, 0.2, 0.6, 1.9, 2.8, 2.1, 0.8, 0.2, 0.3, 0.9, 0.7, -0.5, -1.3]
    theirs = [0, 0.04197, 0.02569, 0.23891, 0.40519, 0.33302, 0.42459, 0.91799, 1.54126, 1.72814]
    theirs += [1.42117, 1.02321, 0.79005, 0.82489, 0.78626, 0.39887]
    own = {"log_volatility": -1.5, "meta_volatility": 0.2, "noise_factor": 1.3}
    steps = model_of(LEARNERS["hgf"], "reports").run(unanswered(outcomes), own)
    assert steps.estimate == pytest.approx(theirs, abs=1e-5)


def test_the_change_point_observer_of_wins_is_the_exact_filter():
    wins = 1.0 * (np.random.default_rng(0).random(80) < np.repeat([0.8, 0.2, 0.7, 0.3], 20))
    model = model_of(LEARNERS["change-point"], "shown")
    found = model.run(session(np.c_[1 - wins, wins], wins, True), {"hazard": 0.07}).estimate
    assert found == pytest.approx(list(plain_rules.binary_change_point(wins, 0.07)), abs=0.003)


@pytest.mark.parametrize("options", [2, 4])
@pytest.mark.parametrize(
    "name", ["forgetting", "counterfactual", "win-and-loss", "win-stay", "hidden-state", "kalman"]
)
def test_the_values_of_options_follow_the_papers_equations(name, options):
    rng, model = np.random.default_rng(options), model_of(LEARNERS[name], "bandit")
    chosen, paid, own = rng.integers(options, size=60), rng.integers(2, size=60), drawn(model, rng)
    found = model.run(session(np.outer(paid, np.ones(options)), chosen), own).estimate
    plain = name.replace("kalman", "bandit_kalman")
    assert found == pytest.approx(
        plainly(plain, zip(chosen, paid, strict=True), options, **own), abs=1e-6
    )


@pytest.mark.parametrize(("name", "answers"), EVERY)
def test_every_learner_is_recovered_and_has_no_sight_of_the_future(name, answers):
    model = model_of(LEARNERS[name], answers)
    named = model.named(model.typical)
    steps = simulated(model, named, 500, np.random.default_rng(0))
    fit = fit_learner(model, steps).summary()
    precision = np.array(fit.information) + np.diag(model.prior.sds**-2)
    errors = np.sqrt(np.diag(np.linalg.inv(precision)))
    # A habit that is absent lies infinitely far off on the scale of the fit.
    # The likelihood of a rare lapse is far from Gaussian, so the likelihood ratio judges that.
    is_present = np.array([p.typical != OFF and p.name != "lapse" for p in model.parameters])
    gained = fit.log_likelihood - model.run(steps, named).log_likelihood.sum()
    assert 2 * gained < chdtri(len(fit.peak) + len(fit.departures), 0.001)
    assert (np.abs(fit.peak - model.typical) < 4 * errors)[is_present].all()

    later = np.arange(len(steps.answers))[:, None] >= 100
    changed = steps._replace(outcomes=np.where(later, 1 - steps.outcomes, steps.outcomes))
    before, after = (model.run(each, named).log_likelihood for each in (steps, changed))
    assert before[:101] == pytest.approx(after[:101]) and before[101:] != pytest.approx(after[101:])


@pytest.mark.parametrize("name", ["delta-rule", "retuned", "kalman", "two-rates"])
def test_a_long_run_measures_the_nu_that_theory_gives(name):
    rng, task, model = (
        np.random.default_rng(0),
        StepTask("estimate"),
        model_of(LEARNERS[name], "reports"),
    )
    course = long_runs.long_run(task.draw("s", 0, 0), task.settings, True, rng)
    named = model.named(model.typical)
    measured = long_runs.run_exponent(model, [(course, named)], rng)
    assert measured == pytest.approx(model.learner.inverse_nu(named), abs=0.05)
