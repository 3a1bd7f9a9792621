import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline

from fdtlearn.stats.curve_moments import end_to_end, tilted_moments
from fdtlearn.stats.likelihood import Curve


def test_the_moments_are_those_under_scipys_cubic():
    rng = np.random.default_rng(0)
    nodes = [rng.uniform(0.3, 0.7, count).cumsum() - count / 4 for count in (9, 14, 20)]
    curves = [Curve.through(x, -np.logaddexp(x, -2 * x)) for x in nodes]
    means = rng.normal(0, 0.5, 3)
    found = tilted_moments(end_to_end(curves), means, np.full(3, 0.6), means, np.full(3, 2.0))
    for curve, mean, *moments in zip(curves, means, *found, strict=True):
        x, (own, logs) = np.linspace(-9, 9, 9001), map(np.array, (curve.nodes, curve.logs))
        cubic = CubicHermiteSpline(own, logs, np.gradient(logs, own))
        weights = np.exp(cubic(x.clip(own[0], own[-1])) - (x - mean) ** 2)
        centre = np.average(x, weights=weights)
        truth = centre, np.average((x - centre) ** 2, weights=weights)
        assert moments == pytest.approx(truth, abs=1e-3)
