import numpy as np
import pytest
from scipy.integrate import solve_ivp
from support.plain_fit import plain_nu
from support.tracking import cell, estimate, targets

from fdtlearn.experiments.simulate.trackers import Langevin
from fdtlearn.models.trace.dynamics import follow


def followed(shown, rate, order):
    out = np.empty((4, len(shown)))
    follow(shown, np.array([0, len(shown)]), rate, order, 1.0, 0.0, out)
    return out[0]


@pytest.mark.parametrize("order", [0.8, 1, 1.5, 3])
def test_each_step_solves_the_differential_equation(order):
    shown = np.random.default_rng(0).normal(size=12)

    def slope(time, x, target):
        return -0.3 * np.sign(x - target) * np.abs(x - target) ** (2 * order - 1)

    expected = [shown[0]]
    for target in shown[:-1]:
        solved = solve_ivp(slope, (0, 1), expected[-1:], args=(target,), rtol=1e-9, atol=1e-11)
        expected.append(solved.y[0, -1])
    assert followed(shown, 0.3, order) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("order", [1, 2, 4])
def test_long_records_read_the_same_steps_from_a_table(order):
    shown = np.cumsum(np.random.default_rng(1).normal(size=3000)) / 4
    exact = followed(shown[:400], 0.1, order)
    assert followed(shown, 0.1, order)[:400] == pytest.approx(exact, abs=1e-3)


@pytest.mark.parametrize("tracker", [Langevin(2, "error"), Langevin(3, "context")])
def test_the_fit_agrees_with_a_plain_scipy_one(tracker):
    subject = cell(tracker, targets(duration=30, repeats=1), noise=0.01, delay=0.04)
    assert estimate(subject).nu == pytest.approx(plain_nu(subject), rel=0.03)
