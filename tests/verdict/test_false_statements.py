"""Small studies that are easy to misread."""

import pytest
from generators import false_statements

QUICK = (
    "readout_hides_feedback forgetful_reports not_settled unequal_precision drive_between_subjects "
    "weak_alone_but_together choices_that_follow_the_chance "
    "undeclared_bandit clean_group"
).split()
SLOW = ["readout_hides_adaptation", "anchored_reports", "short_mixture", "change_point_choosers"]


@pytest.mark.parametrize("name", [*QUICK, *(pytest.param(n, marks=pytest.mark.slow) for n in SLOW)])
def test_nothing_false_is_said(name):
    assert false_statements.run(false_statements.CASES, 0, f"^{name}$") == {name: True}


@pytest.mark.usefixtures("shared")
@pytest.mark.parametrize("name", ["real_hands", "real_lead"])
def test_nothing_false_is_said_of_a_recording(name):
    assert false_statements.run(false_statements.CASES, 0, f"^{name}$") == {name: True}
