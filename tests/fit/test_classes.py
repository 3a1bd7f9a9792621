import math

import pytest
from support.tracking import with_exponent

from fdtlearn.fit.law.classes import classify, nested_or_parametric, nu_interval
from fdtlearn.stats.measured import Z_95, Measured
from fdtlearn.verdict.checks.exponent import imprecise, model_dependent, out_of_range
from fdtlearn.verdict.statement import explanation


def between(low, high):
    """The 1/ν whose interval of ν has these ends."""
    return Measured((1 / low + 1 / high) / 2, (1 / low - 1 / high) / (2 * Z_95))


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.9, 1.1, "fixed-rate"),
        (0.8, 1.4, "fixed-rate"),
        (0.75, 1.7, "undetermined"),
        (0.75, 1.8, "undetermined"),
        (1.15, 1.5, "undetermined"),
        (1.3, 1.7, "other"),
        (1.7, 2.2, "parametric-or-nested"),
        (1.8, 2.3, "undetermined"),
        (2.2, 4.0, "undetermined"),
        (2.3, 3.5, "qft"),
        (2.3, 40.0, "undetermined"),
        (math.nan, math.nan, "undetermined"),
    ],
)
def test_a_class_needs_its_band_and_no_other(low, high, verdict):
    assert classify(between(low, high)) == verdict


def test_an_interval_through_zero_is_open_ended():
    assert nu_interval(Measured(0.1, 0.1)) == pytest.approx((10, 1 / 0.296, math.inf), rel=1e-3)


def test_few_degrees_of_freedom_give_students_interval():
    assert Measured(0, 1, freedom=4).margin == pytest.approx(2.776, abs=1e-3)


@pytest.mark.parametrize(
    ("slope", "error", "verdict"),
    [
        (-0.5, 0.05, "nested"),
        (0.02, 0.05, "parametric"),
        (-0.02, 0.005, "parametric"),
        (-0.15, 0.01, "parametric-or-nested"),
        (-0.2, 0.2, "parametric-or-nested"),
        (0.5, 0.05, "parametric-or-nested"),
        (math.nan, math.nan, "parametric-or-nested"),
    ],
)
def test_dimensions_split_nu_2(slope, error, verdict):
    assert nested_or_parametric(Measured(slope, error)) == verdict


def test_the_advised_recording_would_settle_the_class():
    wide = Measured(0.5, 0.08)
    check = imprecise.test(with_exponent(wide))
    factor = float(check.remedy.partition("about ")[2].split()[0])
    assert check.failed
    assert classify(Measured(0.5, 0.08 / math.sqrt(factor))) == "parametric-or-nested"
    assert classify(Measured(0.5, 0.08 / math.sqrt(factor / 3))) == "undetermined"


@pytest.mark.parametrize(("nu", "failed"), [(0.5, True), (0.7, False), (5, False), (7, True)])
def test_extreme_exponents_are_out_of_range(nu, failed):
    assert out_of_range.test(with_exponent(Measured(1 / nu, 0.001))).failed is failed


@pytest.mark.parametrize(
    ("own", "with_term", "failed"),
    [
        ((1.9, 2.1), (1.5, 3.0), False),
        ((1.9, 2.1), (2.3, 2.6), True),
        ((1.4, 1.6), (1.3, 1.7), False),
        ((1.4, 1.6), (1.3, 1.9), True),
    ],
)
def test_a_term_left_out_must_not_change_the_class(own, with_term, failed):
    case = with_exponent(between(*own), inverse_nu_by_term={"kernel": between(*with_term)})
    assert model_dependent.test(case).failed is failed


@pytest.mark.parametrize(
    ("low", "high", "is_near_miss"),
    [(0.75, 0.88, True), (0.75, 1.1, False), (1.02, 1.12, False), (2.5, 2.8, False)],
)
def test_a_class_that_is_only_the_nearest_says_so(low, high, is_near_miss):
    assert ("no exact match" in explanation(with_exponent(between(low, high)))) == is_near_miss
