"""Subjects of known class from a generator that was written apart from this package."""

import sys

import pytest
from support.runs import CHECKOUT, execute


@pytest.mark.slow
def test_one_subject_of_every_case_meets_the_goals(tmp_path):
    generator, table = (sys.executable, "-m", "generators.hard_cases"), tmp_path / "study.csv"
    execute(*generator, "write", table, "--seed", 7001, "--repeats", 1, cwd=CHECKOUT / "tests")
    execute("fdtlearn", "run", table, "--out", tmp_path / "out", "--tables-only", "--cores", 1)
    score = execute(
        *generator, "score", table, tmp_path / "out/summary.tsv", cwd=CHECKOUT / "tests"
    )
    assert "not wrong 47/47" in score.stdout
