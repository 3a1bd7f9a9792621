import numpy as np
import pytest
from support.tracking import cell, changed, estimate, targets

from fdtlearn.experiments.simulate.trackers import Langevin
from fdtlearn.stats.measured import Measured
from fdtlearn.verdict import table
from fdtlearn.verdict.checks import one_mechanism, order_of_blocks
from fdtlearn.verdict.sequence import run_checks


def statuses(found):
    return {row["check"]: row["status"] for row in found.checks if row["role"] == "check"}


def test_tests_run_in_the_tables_order_and_never_after_a_failure_that_ends_it():
    checks = run_checks(
        {
            table.IMPRECISE: lambda: 1 / 0,
            table.TOO_FEW_CONDITIONS: table.refusal(table.TOO_FEW_CONDITIONS, "", ""),
            table.LEADS: lambda: table.refusal(table.LEADS, "", ""),
        }
    )
    assert [(check.code, check.status) for check in checks] == [
        ("leads", "failed"),
        ("too-few-conditions", "failed"),
        ("imprecise", "not-tested"),
    ]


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
    assert order_of_blocks(Measured(0.36, 0.01), Measured(0.01, error)).failed is failed


@pytest.mark.parametrize(
    ("beta", "failed"), [((0.15, 0.13), False), ((0.2, 0.07), True), ((0.35, 0.2), True)]
)
def test_a_beta_that_is_small_and_unsure_is_no_second_mechanism(beta, failed):
    assert one_mechanism(Measured(2.6, 0.3), Measured(*beta)).failed is failed
