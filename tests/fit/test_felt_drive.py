"""A filter whose rate is the best for the very stimulus that it sees has ν = 2, exactly."""

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.signal import lfilter
from support.tracking import STEP, cautions, cell, estimate, targets

from fdtlearn.experiments.simulate.trackers import Langevin


def follow(values, rate):
    gain = -np.expm1(-rate * STEP)
    return values[0] + lfilter([0, gain], [1, gain - 1], values - values[0])


def self_tuning(shown, rng):
    """Trades its lag against a noise variance that is proportional to its rate."""

    def best(values):
        def cost(log_rate):
            rate = np.exp(log_rate)
            return np.mean((follow(values, rate) - values) ** 2) + 0.006 * rate

        return follow(values, np.exp(minimize_scalar(cost, bounds=(-2, 4)).x))

    return [best(target.values) for target in shown]


@pytest.mark.parametrize("seed", range(3))
def test_a_self_tuning_filter_is_named(seed):
    found = estimate(cell(self_tuning, targets(seed=seed), noise=0.01))
    assert found.row["verdict"] == "parametric-or-nested"
    assert found.row["nu"] == pytest.approx(2, abs=0.08)
    assert "felt-drive" in cautions(found)


def test_a_learner_that_follows_omega_is_read_against_omega():
    found = estimate(cell(Langevin(2, "context"), noise=0.01))
    assert found.row["nu"] == pytest.approx(2, abs=0.05)
    assert "felt-drive" not in cautions(found)
