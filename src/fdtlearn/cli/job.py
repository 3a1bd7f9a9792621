"""What every workflow script does around its work: one thread, a log, a seal, a short failure."""

import atexit
import faulthandler
import gc
import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from fdtlearn.cli.failures import NO_ROOM_ERRORS, NO_ROOM_STATUS, record_failure, record_of
from fdtlearn.pipeline.store.seals import seal

# Sums come out the same to the last digit only with a fixed number of threads.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def collect_garbage_rarely() -> None:
    """Collections while the libraries load, and again at exit, are a fifth of a short process."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def run_job(snakemake: Any, function: str, *arguments: object) -> None:
    """Call `module:function`, and seal the folder of the store that it fills.

    The function is named in text, so that NumPy loads only once its threads are limited.
    """
    with job(snakemake):
        resolve_name(function)(*arguments)
        seal(Path(snakemake.output[0]).parent)


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """For a script that does its own work. Import NumPy, and whatever needs it, in the block."""
    rule, log = snakemake.rule, snakemake.log[0]
    os.environ.update(ONE_THREAD)
    collect_garbage_rarely()
    start = time.perf_counter()
    try:
        record_of(log).unlink(missing_ok=True)
        with (
            open(log, "w", encoding="utf-8", buffering=1) as file,  # noqa: PTH123
            redirect_stdout(file),
            redirect_stderr(file),
        ):
            faulthandler.enable(file)  # A crash then leaves its traceback too.
            try:
                yield
            except Exception:
                traceback.print_exc()
                raise
            finally:
                faulthandler.disable()
            print(f"{rule} finished in {time.perf_counter() - start:.1f} s")
    except Exception as error:
        try:
            record_failure(log, error)
        except OSError as fault:
            if fault.errno in NO_ROOM_ERRORS:
                sys.exit(NO_ROOM_STATUS)
        sys.exit(f"Error: {error}")


def paths(files: Any) -> dict[str, Path]:
    """A rule's named inputs or outputs."""
    return {name: Path(file) for name, file in files.items()}
