"""The small studies in FDTLEARN_SHARED of which an earlier release said something false."""

import pytest
from support.generators import generator

QUICK = (
    "readout_hides_feedback forgetful_reports not_settled unequal_precision drive_between_subjects "
    "weak_alone_but_together released_choices_table undeclared_bandit clean_group "
    "real_hands real_lead"
).split()
SLOW = ["readout_hides_adaptation", "anchored_reports", "short_mixture", "change_point_choosers"]


@pytest.mark.parametrize("name", [*QUICK, *(pytest.param(n, marks=pytest.mark.slow) for n in SLOW)])
def test_nothing_false_is_said(name, shared):
    module = generator(shared, "false_statements")
    assert module.run(module.CASES, 0, f"^{name}$") == {name: True}
