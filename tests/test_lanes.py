import math

import numba
import numpy as np
import pytest
from support.sessions import session

from fdtlearn.lanes import LANES, exp, get, put
from fdtlearn.models.answers.model import likelihoods_at, model_of
from fdtlearn.models.learners import LEARNERS


def test_lanes_compute_as_numpy_does():
    @numba.njit
    def compute(table):
        a, b = get(table, 0), get(table, 1)
        put(table, 2, min(a, 0.5) * max(1 - b, a) / math.sqrt(2 + b**2) - -a)
        put(table, 3, exp(300 * a))

    table = np.random.default_rng(0).uniform(-2, 2, (4, LANES))
    table[0, 0] = np.nan
    a, b = table[:2]
    compute(table)
    mixed = np.minimum(a, 0.5) * np.maximum(1 - b, a) / np.sqrt(2 + b**2) + a
    np.testing.assert_allclose(table[2:], [mixed, np.exp(300 * a)], rtol=1e-12)


@pytest.mark.parametrize("answers", ["reports", "bandit"])
@pytest.mark.parametrize("count", [1, 3, LANES])
def test_each_lane_is_its_own_run(answers, count):
    rng, model = np.random.default_rng(count), model_of(LEARNERS["pearce-hall"], answers)
    outcomes = rng.random((50, 1 if answers == "reports" else 3))
    given = session(outcomes, rng.random(50) if answers == "reports" else rng.choice(3, 50))
    points = np.append(model.prior.means, 0) + rng.normal(0, 0.2, (count, len(model.names) + 1))
    together = likelihoods_at(model.learner.pointer, model.way, given, model.prior, points)
    alone = [model.run(given, model.named(point)).log_likelihood for point in points]
    np.testing.assert_allclose(np.log(together.T[:count]), alone, atol=1e-12)
