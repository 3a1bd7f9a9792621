"""Small studies, and the installed commands, for tests of whole runs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from fdtlearn.experiments.simulate.readouts import Gaussian
from fdtlearn.experiments.simulate.stimuli import crossed, draw_targets
from fdtlearn.experiments.simulate.subjects import simulate_subject, tidy_table
from fdtlearn.experiments.simulate.trackers import Langevin

CHECKOUT = Path(__file__).parents[2]
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


def cells(exponents, duration=40):
    """A tidy table of one cell for each name and ν."""
    targets = draw_targets(crossed("ou", (0.25, 1.0), (2.0, 8.0)), duration, step=0.02)
    return tidy_table(
        simulate_subject(name, Langevin(nu), targets, Gaussian(0.03))
        for name, nu in exponents.items()
    )


def execute(*command, status=0, cwd=None, **variables):
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=ENVIRONMENT | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=3600,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def tables(out):
    found = {path.name: path.read_bytes() for path in out.glob("*.tsv")}
    assert "summary.tsv" in found
    return found | {path.name: path.read_bytes() for path in out.glob("*.parquet")}


def finished_rules(log):
    return sorted(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", log))


def private(*namespaces):
    """The start of a command whose mounts or network no other process sees."""
    command = ["unshare", *([] if os.geteuid() == 0 else ["--map-root-user"]), *namespaces]
    if sys.platform != "linux" or subprocess.run([*command, "true"]).returncode:
        pytest.skip("This system does not allow private Linux namespaces.")
    return command
