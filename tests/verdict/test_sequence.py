import numpy as np
import pytest
from support.tracking import cell, changed, estimate, targets, with_exponent

from fdtlearn.experiments.simulate.trackers import Langevin
from fdtlearn.fit.evidence import Evidence
from fdtlearn.fit.trace.diagnostics import Following, TraceDiagnostics
from fdtlearn.stats.measured import Measured
from fdtlearn.verdict.checks.exponent import order_decides, two_mechanisms
from fdtlearn.verdict.judgement import judge


def statuses(found):
    return {row["check"]: row["status"] for row in found.checks if row["role"] == "check"}


def test_checks_run_in_order_and_never_after_a_failure_that_ends_it():
    early = TraceDiagnostics(Following(0.9, 5.0), latest_lag=-9.0)
    outcomes = judge(Evidence(model="trace", trace=early)).outcomes
    assert [each.code for each in outcomes if each.failed] == ["leads", "too-few-conditions"]
    after = outcomes[[each.code for each in outcomes].index("too-few-conditions") + 1 :]
    assert "imprecise" in [each.code for each in after]
    assert {each.status for each in after} == {"not-tested"}


def test_what_could_not_be_tested_does_not_pass():
    subject = cell(Langevin(1), targets(sizes=(0.25, 1), timescales=[4]))
    found = statuses(estimate(changed(subject, response=lambda r: 10 * r)))
    assert (found["no-power-law"], found["adapts"]) == ("not-tested", "not-tested")
    assert found["imprecise"] == "passed"


def test_a_number_that_a_failed_check_undermines_is_blank():
    early = estimate(cell(Langevin(1, response_time=0.05), delay=-0.3))
    assert np.isnan([early.nu, early.m, early.delay, early.learning_rate]).all()
    assert np.isnan([row["delta_rms"] for row in early.conditions]).all()
    rough = estimate(cell(Langevin(2), targets(duration=30, repeats=1), noise=1.0))
    assert rough.reason == "imprecise" and rough.nu_low < 2 < rough.nu_high


def test_noise_in_the_stimulus_that_passes_its_check_still_widens_the_interval():
    clean, rng = cell(Langevin(2), targets(repeats=1)), np.random.default_rng(0)
    noisy = estimate(changed(clean, stimulus=lambda s: rng.normal(s, 0.025)))
    assert statuses(noisy)["noisy-stimulus"] == "passed"
    assert noisy.nu_low < 2 < noisy.nu_high
    assert noisy.inverse_nu_se > 1.5 * estimate(clean).inverse_nu_se


@pytest.mark.parametrize(("error", "failed"), [(0.005, False), (0.08, True)])
def test_a_class_must_hold_for_any_drift_that_blocks_in_order_allow(error, failed):
    assert (
        order_decides.test(
            with_exponent(Measured(0.36, 0.01), practice_shift=Measured(0.01, error))
        ).failed
        is failed
    )


@pytest.mark.parametrize(
    ("beta", "failed"), [((0.15, 0.13), False), ((0.2, 0.07), True), ((0.35, 0.2), True)]
)
def test_a_beta_that_is_small_and_unsure_is_no_second_mechanism(beta, failed):
    assert (
        two_mechanisms.test(
            with_exponent(Measured(), order=Measured(2.6, 0.3), beta=Measured(*beta))
        ).failed
        is failed
    )
