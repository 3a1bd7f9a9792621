"""The fork server, in a Python of its own."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It runs on Linux alone.")

SCRIPT = """
import os, signal, sys
from functools import partial
from fdtlearn.cli import warm

print(warm.hand_over("rule", partial(os.mkdir, "too early")))
warm.start_server({})
try:
    os.chdir(sys.argv[1])
    print(warm.hand_over("rule", partial(os.mkdir, "made")))
    print(warm.hand_over("rule", partial(int, "no number")))
    print(warm.hand_over("rule", partial(signal.raise_signal, signal.SIGSEGV)))
    print(warm.hand_over("rule", partial(os.mkdir, "made after a crash")))
    os.environ[warm.SOCKET] += "-gone"
    print(warm.hand_over("rule", partial(os.mkdir, "too late")), flush=True)
finally:
    os.killpg(0, signal.SIGKILL)
"""


def test_each_job_runs_in_its_folder_and_gives_its_own_end(tmp_path):
    command = [sys.executable, "-c", SCRIPT, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, start_new_session=True)
    assert done.stdout.split() == ["None", "0", "1", "-11", "0", "None"], done.stderr
    assert "ValueError: invalid literal for int() with base 10: 'no number'" in done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"made", "made after a crash"}
