import numpy as np
import pytest

from fdtlearn.errors import InputError
from fdtlearn.experiments.simulate.bayesian import Bayesian, BayesianSubject
from fdtlearn.experiments.simulate.driven_density import DrivenDensity
from fdtlearn.experiments.simulate.stimuli import crossed, draw_targets
from fdtlearn.learners import track_langevin

TARGETS = draw_targets(crossed("ou", [2, 6], [4]), duration=30, step=0.02, repeats=2)


@pytest.mark.parametrize("name", ["parametric", "nested", "qft"])
def test_a_tracker_lags_as_much_as_the_linear_filter_that_it_is_matched_to(name):
    estimates = Bayesian(name, 0.1)(TARGETS, np.random.default_rng(0))
    ratios = []
    for target, (first, second) in zip(TARGETS, estimates, strict=True):
        linear = track_langevin(target.values, 1, 10, target.step) - target.values
        # The product of two trials' errors leaves out their sampling noise.
        ratios.append(np.mean((first - target.values) * (second - target.values)) / linear.var())
    assert np.prod(ratios) ** (1 / 4) == pytest.approx(1, abs=0.15)
    assert ratios[1] < 0.8 * ratios[0], "the learner speeds up when the target does"


def test_the_chosen_memory_is_the_optimum_of_theory():
    diffusion, rate, size = 1e-4, 20, 4
    target = np.cumsum(np.random.default_rng(1).normal(0, diffusion**0.5, (8, 1500)), axis=1)
    density = DrivenDensity("parametric", size // 2, (0.0,), 16, rate)
    # KL ≈ K/4nT + ΩT/8
    best = np.sqrt(2 * size / (rate * diffusion))
    assert density.best_memory(target, 2, np.random.default_rng(2)) == pytest.approx(best, rel=0.2)


@pytest.mark.parametrize("name", ["finite-set", "nested"])
def test_the_stimulus_units_do_not_matter(name):
    def respond(scale, offset):
        subject = BayesianSubject(name, [[offset + scale * t.values[:300]] for t in TARGETS])
        rng = np.random.default_rng(3)
        return (np.array(subject.respond(subject.match_error(0.3, rng), rng)) - offset) / scale

    assert respond(1e-3, 5) == pytest.approx(respond(1, 0), abs=1e-5)


def test_an_unknown_learner_is_named():
    with pytest.raises(InputError, match="No learner 'oracle'"):
        Bayesian("oracle")(TARGETS, np.random.default_rng(0))
