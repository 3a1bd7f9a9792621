"""Failures and the progress bar, with a two-line workflow in place of the real one."""

import io

import pytest
from support.runs import CHECKOUT

from fdtlearn.cli import launch
from fdtlearn.errors import InputError, RunFailed


@pytest.fixture
def run_script(tmp_path, monkeypatch):
    (tmp_path / "workflow").symlink_to(CHECKOUT / "workflow")
    (tmp_path / "Snakefile").write_text(
        'rule fit:\n    output: "done"\n    log: "logs/fit.log"\n    script: "fit.py"\n'
    )
    monkeypatch.setattr(launch, "snakefile", lambda: str(tmp_path / "Snakefile"))

    def run(statement, *arguments):
        script = f"from fdtlearn.cli.job import job\nwith job(snakemake):\n    {statement}\n"
        (tmp_path / "fit.py").write_text(script)
        with launch.launcher(tmp_path / "out", 1, arguments) as start:
            start("fit", {})

    return run


def test_a_failed_job_names_its_log(run_script, tmp_path):
    with pytest.raises(RunFailed, match=r"fit job failed: ZeroDiv.*out/logs/fit.log$"):
        run_script("1 / 0")
    assert "Traceback" in (tmp_path / "out/logs/fit.log").read_text()


def test_a_job_killed_from_outside_points_at_memory(run_script):
    with pytest.raises(RunFailed, match=r"fit job failed.*memory.*fdtlearn-snakemake.log$"):
        run_script("import os; os.kill(os.getpid(), 9)")


def test_a_wrong_argument_for_snakemake_is_bad_input(run_script):
    with pytest.raises(InputError, match="refused the arguments"):
        run_script("pass", "--no-such-flag")


def test_a_terminal_gets_a_progress_bar(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    lines = "Job 3: Fitting subjects\n2 of 7 steps (29%) done\n"
    launch._follow(io.StringIO(lines), tmp_path / "log", echo=False)
    shown = capsys.readouterr().err
    assert all(part in shown for part in ("━", "2/7", "Fitting subjects"))
    assert (tmp_path / "log").read_text() == lines
