"""The field's standard subjects, from a generator that was written apart from this package."""

import pytest
from generators import field_cases

NAMES = """late-feedback-1 late-feedback-smooth-1 quick-adaptation-2 shaken-2 threshold
small-threshold practice-1 fatigue-2 balanced-fatigue-2 person-1 quick-people-1 skipping-people-1
mixed-people habitual-1 q-learning-1""".split()
LONG = ("resting-people-1", "change-point-people", "bandit-2")
NAMES += [pytest.param(name, marks=pytest.mark.slow) for name in LONG]


@pytest.mark.parametrize("name", NAMES)
def test_the_verdict_is_right_or_withheld_where_the_case_is_hard(name):
    case = field_cases.CASES[name]
    verdicts = set(
        field_cases.product(field_cases.make(field_cases.CASES, name, 9000), case)["verdict"]
    )
    allowed = {case.answer} if case.expect == "class" else {case.answer, "undetermined"}
    assert verdicts <= allowed
