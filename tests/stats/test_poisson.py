import numpy as np
from scipy.stats import poisson

from fdtlearn.stats.poisson import poisson_counts


def test_small_counts_are_the_quantiles_of_their_draws():
    means = np.geomspace(1e-3, 50, 4000).reshape(100, 40).T.copy()
    found = poisson_counts(means, np.random.default_rng(0))
    assert np.array_equal(found, poisson.ppf(np.random.default_rng(0).random(means.shape), means))


def test_large_counts_have_their_mean_as_their_variance():
    means = np.tile([2.0, 60, 5000], (20_000, 1))
    found = poisson_counts(means, np.random.default_rng(0))
    np.testing.assert_allclose([found.mean(axis=0), found.var(axis=0)], means[:2], rtol=0.04)
