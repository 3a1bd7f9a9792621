"""A real Slurm, on one node that sees only its own loopback."""

import os
import re
import shutil

import pytest
from support.runs import CHECKOUT, execute, private, tables

pytestmark = pytest.mark.cluster

# This Slurm keeps no accounts. The other two options only shorten the wait.
OPTIONS = (
    "--slurm-status-command squeue --slurm-no-account "
    "--slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2"
).split()


def on_slurm(table, out, folder, *options, status=0):
    """What the command said, and the final state of each of Slurm's jobs."""
    assert os.geteuid() == 0, "Slurm's daemons need root."
    assert shutil.which("sbatch"), "Install slurmctld, slurmd, slurm-client, munge and iproute2."
    alone = private("--net", "--mount", "--pid", "--kill-child", "--mount-proc")
    slurm = ["bash", CHECKOUT / "tests/support/with_slurm.sh", folder]
    run = ["fdtlearn", "run", table, "--out", out, "--slurm", *options, "--", *OPTIONS]
    done = execute(*alone, *slurm, *run, status=status)
    return done.stderr, re.findall(r"JobState=(\w+)", (folder / "jobs.txt").read_text())


def test_the_tables_equal_the_local_ones(clean, tmp_path):
    _, states = on_slurm(clean.table, tmp_path / "on slurm", tmp_path / "slurm")
    execute("fdtlearn", "run", clean.table, "--out", tmp_path / "local")
    assert tables(tmp_path / "on slurm") == tables(tmp_path / "local")
    assert (tmp_path / "on slurm/report.html").exists()
    assert states == ["COMPLETED"] * len(list(tmp_path.glob("local/logs/*/*.log")))
    assert set(re.findall(r"ProcCnt=(\d+)", (tmp_path / "slurm/jobs.txt").read_text())) == {"1"}


def test_bad_input_found_on_a_node_comes_back_as_one_message(tmp_path):
    table = tmp_path / "cells.csv"
    table.write_text("time,stimulus,response\n0,1,1\n1,oops,1\n2,1,1\n")
    said, states = on_slurm(table, tmp_path / "out", tmp_path / "slurm", status=2)
    assert "oops" in said.splitlines()[-1]
    assert set(states) == {"FAILED"}
