"""What every workflow script does around its work: one thread, a log, and a short failure."""

import atexit
import gc
import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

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


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Import NumPy, and whatever needs it, inside this block."""
    os.environ.update(ONE_THREAD)
    collect_garbage_rarely()
    log, start = snakemake.log[0], time.perf_counter()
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
            print(f"{snakemake.rule} finished in {time.perf_counter() - start:.1f} s")
    except Exception as error:
        bad_input = isinstance(error, InputError)
        message = str(error) if bad_input else f"{type(error).__name__}: {error}"
        failure = {"rule": snakemake.rule, "bad_input": bad_input, "message": message, "log": log}
        with suppress(OSError):
            write_json(failure, FAILURE)
        sys.exit(f"Error: {message}")


def paths(files: Any) -> dict[str, Path]:
    """A rule's named inputs or outputs."""
    return {name: Path(file) for name, file in files.items()}
