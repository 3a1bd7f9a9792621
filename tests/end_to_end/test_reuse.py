"""A subject is fitted once, whoever else is added or corrected."""

import subprocess
import sys

import pandas as pd
import pytest
from generators import stray_values
from support.runs import cells


def run(table, out):
    table.to_parquet(path := out.parent / "a.parquet")
    typed = ["--response-type", "choices"] * ("reward" in table)
    command = [sys.executable, "-m", "fdtlearn", "run", path, "--out", out, "--tables-only", *typed]
    subprocess.run(command, check=True, capture_output=True)
    return "".join(each.read_text() for each in out.glob("logs/*/*.log"))


@pytest.mark.parametrize("in_steps", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_changed_study_refits_only_who_changed_and_gives_a_first_runs_tables(tmp_path, in_steps):
    if in_steps:
        table = pd.DataFrame(stray_values.gamblers(3))
        before = table.assign(reward=table["reward"].mask(table.index == 200))
        told = ["Fitting s01 in all\n", "Fitted the learners to 1 subjects"]
    else:
        table = cells({"a": 1, "b": 2, "c": 3})
        before, told = table[table["subject"] != "b"], ["Fitting b in all\n"]
    run(before, tmp_path / "again")
    logs = run(table, tmp_path / "again")
    assert [each for each in told if each not in logs] == []
    run(table, tmp_path / "first")
    for path in (tmp_path / "first").glob("*.[tp][sa]*"):
        assert path.read_bytes() == (tmp_path / "again" / path.name).read_bytes(), path.name
