"""Subjects of known class from a generator that was written apart from this package."""

import sys

import pytest
from support.runs import execute


@pytest.mark.slow
def test_one_subject_of_every_case_meets_the_goals(shared, tmp_path):
    generator, table = shared / "hard_cases.py", tmp_path / "study.csv"
    execute(sys.executable, "-B", generator, "write", table, "--seed", 7001, "--repeats", 1)
    execute("fdtlearn", "run", table, "--out", tmp_path / "out", "--tables-only", "--cores", 1)
    score = execute(sys.executable, "-B", generator, "score", table, tmp_path / "out/summary.tsv")
    assert "not wrong 47/47" in score.stdout
