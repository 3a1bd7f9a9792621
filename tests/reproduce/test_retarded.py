import numpy as np
import pytest
from scipy.optimize import approx_fprime

from fdtlearn.report.reproduction.retarded import draw_bounds, draw_finite_size
from fdtlearn.reproduce import retarded
from fdtlearn.reproduce.direction_finding import _cost, pca_overlap, squared_overlaps
from fdtlearn.theory.retarded import first_order_range


def mean_overlaps(dimension, alpha):
    rng = np.random.default_rng(0)
    draws = [squared_overlaps(1, 0.5, dimension, alpha, rng) for _ in range(8)]
    return {method: np.mean([draw[method] for draw in draws]) for method in draws[0]}


def test_the_direction_is_found_above_the_bound_only():
    assert max(mean_overlaps(80, 2).values()) < 0.06
    above = mean_overlaps(40, 64)
    assert above["PCA"] == pytest.approx(pca_overlap(1.25, np.array(64.0)), abs=0.08)
    assert above["maximum likelihood"] > 0.95


def test_the_likelihood_has_the_gradient_that_it_states():
    rng = np.random.default_rng(0)
    data, vector = rng.standard_normal((50, 5)), rng.standard_normal(5)
    numerical = approx_fprime(vector, lambda v: _cost(v, data, 1.0, 0.5)[0])
    np.testing.assert_allclose(_cost(vector, data, 1.0, 0.5)[1], numerical, atol=1e-6)


def test_the_bounds_hold_and_each_inset_touches_zero_at_its_overlap():
    ends = first_order_range(0.5)
    assert [claim.claim for claim in retarded.bound_claims(*ends) if not claim.holds] == []
    insets = draw_bounds(retarded.bound_curves(*ends)).axes[0].child_axes
    for inset, q_1 in zip(insets, (0.9005, 0.8765), strict=True):
        [line] = [line for line in inset.lines if line.get_linewidth() > 1]
        q, risk = line.get_xydata()[100:].T
        assert (q[risk.argmax()], risk.max()) == pytest.approx((q_1, 0), abs=0.004)


def test_an_overlap_below_the_bound_would_fail_its_claim(monkeypatch):
    monkeypatch.setattr(retarded, "DIMENSIONS", (4, 6))
    monkeypatch.setattr(retarded, "DATA_SETS", 3)
    tiny = retarded.finite_size_overlaps(seed=0)
    assert not retarded.finite_size_claims(tiny)[0].holds
    assert len(draw_finite_size(tiny).axes) == 2
