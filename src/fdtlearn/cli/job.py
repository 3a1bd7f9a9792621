"""What every workflow script does around its work: one thread, a log, and a short failure."""

import atexit
import gc
import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import (
    AbstractContextManager,
    contextmanager,
    redirect_stderr,
    redirect_stdout,
    suppress,
)
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from fdtlearn.cli.warm import SOCKET, hand_over
from fdtlearn.errors import InputError
from fdtlearn.files import write_json

# Relative to Snakemake's working directory. A file, since a cluster job has no other way back.
FAILURE = ".snakemake/fdtlearn-failure.json"

# Sums come out the same to the last digit only with a fixed number of threads.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def collect_garbage_rarely() -> None:
    """Collections while the libraries load, and again at exit, are a fifth of a short process."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def run_job(snakemake: Any, function: str, *arguments: object) -> None:
    """Call `module:function`. It is named in text so that only the process that works loads it."""
    work = partial(_call, snakemake.rule, snakemake.log[0], function, arguments)
    if SOCKET in os.environ:
        hand_over(work)
    else:
        work()


def _call(rule: str, log: str, function: str, arguments: tuple[object, ...]) -> None:
    with _logged(rule, log):
        resolve_name(function)(*arguments)


def job(snakemake: Any) -> AbstractContextManager[None]:
    """For a script that does its own work. Import NumPy, and whatever needs it, in the block."""
    return _logged(snakemake.rule, snakemake.log[0])


@contextmanager
def _logged(rule: str, log: str) -> Iterator[None]:
    os.environ.update(ONE_THREAD)
    collect_garbage_rarely()
    start = time.perf_counter()
    try:
        with (
            open(log, "w", encoding="utf-8", buffering=1) as file,  # noqa: PTH123
            redirect_stdout(file),
            redirect_stderr(file),
        ):
            try:
                yield
            except Exception:
                traceback.print_exc()
                raise
            print(f"{rule} finished in {time.perf_counter() - start:.1f} s")
    except Exception as error:
        bad_input = isinstance(error, InputError)
        message = str(error) if bad_input else f"{type(error).__name__}: {error}"
        failure = {"rule": rule, "bad_input": bad_input, "message": message, "log": log}
        with suppress(OSError):
            write_json(failure, FAILURE)
        sys.exit(f"Error: {message}")


def paths(files: Any) -> dict[str, Path]:
    """A rule's named inputs or outputs."""
    return {name: Path(file) for name, file in files.items()}
