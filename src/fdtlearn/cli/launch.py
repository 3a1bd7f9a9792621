"""Running the Snakemake workflow on a results folder, with a progress bar and a short failure."""

import errno
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from fdtlearn.cli.job import FAILURE, ONE_THREAD
from fdtlearn.cli.warm import SOCKET
from fdtlearn.errors import InputError
from fdtlearn.files import read_json, write_json
from fdtlearn.pipeline.store.layout import LOGS, MANIFEST, STORE

_NO_ROOM = "There is no room left on the disk. Free some space and repeat the command."
_KILLED = "A job was killed, most likely for lack of memory. Try fewer --cores."
# What a line of Snakemake's output reveals.
_CAUSES = {
    **{os.strerror(code): _NO_ROOM for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)},
    **dict.fromkeys(("SIGKILL", "exit status 137", "terminated abruptly"), _KILLED),
}
_USAGE_ERROR = 2
# Long enough for Snakemake to cancel its cluster jobs.
_SECONDS_TO_STOP = 10
_LONGEST_SOCKET_PATH = 100


class RunFailed(Exception):
    """The workflow stopped for a cause other than its input. The message names the log."""


def snakefile() -> str:
    """The path of the workflow, for Snakemake's `module` directive or `--snakefile`."""
    package = Path(__file__).resolve().parents[1]
    packaged = package / "_workflow" / "Snakefile"
    return str(packaged if packaged.exists() else package.parents[1] / "Snakefile")


def launch(
    target: str,
    out: Path,
    manifest: dict[str, Any],
    cores: int | None = None,
    snakemake_arguments: Sequence[str] = (),
    *,
    profile: str = "local",
    force: bool = False,
) -> None:
    """Build rule `target` with `out` as the working directory, again if `force` is set.

    Whoever passes arguments to Snakemake sees its own output in place of the progress bar.
    """
    from fdtlearn.cli.locking import locked

    options = [
        *("--snakefile", snakefile(), "--directory", str(out.absolute())),
        *("--workflow-profile", str(Path(snakefile()).parent / "workflow/profiles" / profile)),
        *(("--cores", str(cores)) if cores else ()),
        *(("--forcerun", target) if force else ()),
        # Every output appears by a rename, so one that exists is complete.
        *("--nolock", "--ignore-incomplete", "--nocolor"),
    ]
    log = out / LOGS / "fdtlearn-snakemake.log"
    with locked(out):
        try:
            write_json(manifest, out / MANIFEST)
            (out / FAILURE).unlink(missing_ok=True)
            log.parent.mkdir(exist_ok=True)
            is_plain = target == "publish" and profile == "local" and not snakemake_arguments
            with (
                _warm_socket(is_plain) as warm,
                _snakemake([target, *options, *snakemake_arguments], out, warm) as process,
            ):
                assert process.stderr
                cause = _follow(process.stderr, log, echo=bool(snakemake_arguments))
                status = process.wait()
        except KeyboardInterrupt:
            print("Interrupted. The same command carries on from here.", file=sys.stderr)
            raise
        except OSError as error:
            status, cause = 1, _CAUSES.get(error.strerror or "", f"{error}.")
        if status == _USAGE_ERROR and snakemake_arguments:
            raise InputError("Snakemake refused the arguments after `--`. See `snakemake --help`.")
        if status:
            raise _failure(out, log, cause)


@contextmanager
def _warm_socket(wanted: bool) -> Iterator[dict[str, str]]:
    """Only Linux forks safely with these libraries loaded, and a socket's path must be short."""
    with TemporaryDirectory(prefix="fdtlearn-") as folder:
        usable = sys.platform == "linux" and len(os.fsencode(folder)) < _LONGEST_SOCKET_PATH
        yield {SOCKET: f"{folder}/jobs"} if wanted and usable else {}


@contextmanager
def _snakemake(
    arguments: list[str], out: Path, variables: dict[str, str]
) -> Iterator["subprocess.Popen[str]"]:
    # -P keeps a lab's own scripts in the current folder from shadowing libraries.
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "fdtlearn.cli.supervised", *arguments],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        env=os.environ
        | ONE_THREAD
        | {"FDTLEARN_LAUNCHED": "1", "PYTHONUTF8": "1"}
        | _cache_folder(out)
        | variables,
        start_new_session=True,
    )
    with process:
        try:
            yield process
        except KeyboardInterrupt:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal.SIGINT)
                process.wait(_SECONDS_TO_STOP)
            raise
        finally:
            # macOS answers with PermissionError when only zombies are left.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def _cache_folder(out: Path) -> dict[str, str]:
    """Snakemake insists on a cache, which a read-only home cannot hold."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    nearest = next(folder for folder in (usual, *usual.parents) if os.path.exists(folder))  # noqa: PTH110
    is_writable = nearest.is_dir() and os.access(nearest, os.W_OK)
    return {} if is_writable else {"XDG_CACHE_HOME": str(out.absolute() / STORE / "cache")}


def _follow(lines: IO[str], log: Path, echo: bool) -> str:
    """Log Snakemake's output and show its progress. Return the cause of failure that it shows."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    console, cause = Console(stderr=True), ""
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
            cause = cause or next((_CAUSES[sign] for sign in _CAUSES if sign in line), "")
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
    return cause


def _failure(out: Path, log: Path, cause: str) -> Exception:
    if cause or not (out / FAILURE).exists():
        return RunFailed(f"{cause or 'The workflow stopped.'} The log is {log}")
    failure = read_json(out / FAILURE)
    (out / FAILURE).unlink()
    if failure["bad_input"]:
        return InputError(failure["message"])
    said = failure["message"].splitlines()[0]
    return RunFailed(
        f"The {failure['rule']} step failed ({said}). The log is {out / failure['log']}"
    )
