import numpy as np
import pytest

from fdtlearn.stats.likelihood import Curve
from fdtlearn.stats.mixed_model import fit_mixed_model


@pytest.mark.parametrize("seed", range(5))
def test_like_subjects_pool_to_the_closed_form_however_coarse_their_curves(seed):
    rng, error, count = np.random.default_rng(seed), 0.2, 12
    peaks = error * rng.normal(size=count)
    nodes = [np.linspace(-1.2, 1.2, 21) + rng.uniform(-0.1, 0.1) for _ in peaks]
    curves = [
        Curve.through(at, -(((at - peak) / error) ** 2) / 2)
        for at, peak in zip(nodes, peaks, strict=True)
    ]
    ones = np.ones((count, 1))
    pooled = fit_mixed_model(curves, np.arange(count), ones, np.zeros(count), (1e-5, 0, 0), False)
    assert pooled.means[0] == pytest.approx(peaks.mean(), abs=0.002)
    assert pooled.covariance[0, 0] ** 0.5 == pytest.approx(error / count**0.5, rel=0.05)
