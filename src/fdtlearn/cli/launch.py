"""Running the Snakemake workflow on a results folder, with a progress bar and a short failure."""

import json
import os
import re
import runpy
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from fdtlearn.cli.failures import NO_ROOM, NO_ROOM_ERRORS, Symptoms, failure
from fdtlearn.cli.job import ONE_THREAD
from fdtlearn.cli.warm import hand_over
from fdtlearn.errors import InputError, RunFailed
from fdtlearn.files import write_json
from fdtlearn.pipeline.store.layout import LOGS, MANIFEST, SCRATCH, STORE
from fdtlearn.pipeline.store.seals import discard_damaged
from fdtlearn.workers import may_fork, usable_cores

_USAGE_ERROR = 2
# Long enough for Snakemake to cancel its cluster jobs.
_SECONDS_TO_STOP = 10


def snakefile() -> str:
    """The path of the workflow, for Snakemake's `module` directive or `--snakefile`."""
    package = Path(__file__).resolve().parents[1]
    packaged = package / "_workflow" / "Snakefile"
    return str(packaged if packaged.exists() else package.parents[1] / "Snakefile")


@contextmanager
def launcher(
    out: Path,
    cores: int | None = None,
    snakemake_arguments: Sequence[str] = (),
    profile: str = "local",
    ahead: dict[str, str] | None = None,
) -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """Yield what builds a rule from a manifest, once, with `out` as the working directory.

    Snakemake loads meanwhile. So does a fork server, if it is told what to load `ahead`. Whoever
    passes arguments to Snakemake sees its own output in place of the progress bar.
    """
    is_local = profile == "local"
    cores = cores or (usable_cores() if is_local else None)
    ahead = ahead if is_local and not snakemake_arguments and may_fork() else None
    options = [
        *("--snakefile", snakefile(), "--directory", str(out.absolute())),
        *("--workflow-profile", str(Path(snakefile()).parent / "workflow/profiles" / profile)),
        *("--runtime-source-cache-path", str(out.absolute() / SCRATCH)),
        *(("--cores", str(cores)) if cores else ()),
        # Every output appears by a rename, so one that exists is complete.
        *("--nolock", "--ignore-incomplete", "--nocolor"),
    ]
    # -P keeps a lab's own scripts in the current folder from shadowing libraries.
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "fdtlearn.cli.supervised", json.dumps(ahead)],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        env=_environment(out, is_local),
        start_new_session=True,
    )
    with process:
        try:
            yield partial(_launch, process, out, options, snakemake_arguments)
        finally:
            if process.returncode is None:
                _end(process)


def _launch(
    process: "subprocess.Popen[str]",
    out: Path,
    options: list[str],
    snakemake_arguments: Sequence[str],
    target: str,
    manifest: dict[str, Any],
) -> None:
    from fdtlearn.cli.locking import locked

    scratch = out.absolute() / SCRATCH
    orders = [str(scratch), target, *options, *snakemake_arguments]
    log = out / LOGS / "fdtlearn-snakemake.log"
    with locked(out):
        try:
            discard_damaged(out)
            write_json(manifest, out / MANIFEST)
            log.parent.mkdir(exist_ok=True)
            with _emptied(scratch), _running(process, orders):
                assert process.stderr
                symptoms = _follow(process.stderr, log, echo=bool(snakemake_arguments))
                status = process.wait()
        except KeyboardInterrupt:
            print("Interrupted. The same command carries on from here.", file=sys.stderr)
            raise
        except OSError as error:
            cause = NO_ROOM if error.errno in NO_ROOM_ERRORS else f"{error}."
            raise RunFailed(f"{cause} The log is {log}") from None
        if status == _USAGE_ERROR and snakemake_arguments:
            raise InputError("Snakemake refused the arguments after `--`. See `snakemake --help`.")
        if status:
            raise failure(symptoms, status, out, log)


def take_over_scripts() -> None:
    """Give each script to the fork server, if there is one.

    If not, quote Python's path, which Snakemake hands to the shell as it is, spaces and all.
    """
    from snakemake.script import PythonScript

    def execute(script: Any, command: str, **values: Any) -> Any:
        work = partial(runpy.run_path, values.get("fname", ""), run_name="__main__")
        status = hand_over(script.rulename, work) if "fname" in values else None
        if status is None:
            quoted = command.replace("{py_exec} ", "{py_exec:q} ")
            return super(PythonScript, script)._execute_cmd(quoted, **values)
        if status:
            raise subprocess.CalledProcessError(status, values["fname"])

    PythonScript._execute_cmd = execute


@contextmanager
def _emptied(folder: Path) -> Iterator[None]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(exist_ok=True)
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _environment(out: Path, is_local: bool) -> dict[str, str]:
    own = {"FDTLEARN_LAUNCHED": "1", "PYTHONUTF8": "1"}
    variables = os.environ | ONE_THREAD | own | _cache_folder(out)
    if is_local:  # A lab's default profile is usually its cluster's.
        variables.pop("SNAKEMAKE_PROFILE", None)
    return variables


@contextmanager
def _running(process: "subprocess.Popen[str]", orders: list[str]) -> Iterator[None]:
    assert process.stdin
    try:
        with suppress(BrokenPipeError):  # It could not start, and standard error says why.
            os.write(process.stdin.fileno(), f"{json.dumps(orders)}\n".encode())
        yield
    except KeyboardInterrupt:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGINT)
            process.wait(_SECONDS_TO_STOP)
        raise
    finally:
        _end(process)


def _end(process: "subprocess.Popen[str]") -> None:
    # macOS answers with PermissionError when only zombies are left.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _cache_folder(out: Path) -> dict[str, str]:
    """Snakemake insists on a cache, which a read-only home cannot hold."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    nearest = next(folder for folder in (usual, *usual.parents) if os.path.exists(folder))  # noqa: PTH110
    is_writable = nearest.is_dir() and os.access(nearest, os.W_OK)
    return {} if is_writable else {"XDG_CACHE_HOME": str(out.absolute() / STORE / "cache")}


def _follow(lines: IO[str], log: Path, echo: bool) -> Symptoms:
    """Log Snakemake's output and show its progress."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    console, symptoms = Console(stderr=True), Symptoms()
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    label = TextColumn("{task.description}", markup=False)
    plain = not console.is_terminal
    with (
        log.open("w", encoding="utf-8", buffering=1) as file,
        Progress(*columns, label, console=console, transient=True, disable=echo or plain) as bar,
    ):
        task = bar.add_task("Starting", total=None)
        for line in lines:
            file.write(line)
            symptoms.read(line)
            if echo:
                sys.stderr.write(line)
            elif steps := re.match(r"(\d+) of (\d+) steps", line):
                # The first step is what reveals how many there are.
                if steps[1] != "1":
                    bar.update(task, completed=int(steps[1]), total=int(steps[2]))
            elif started := re.match(r"Job \d+: (.+)", line):
                if plain and started[1] != bar.tasks[0].description:
                    print(started[1], file=sys.stderr)
                bar.update(task, description=started[1])
    return symptoms
