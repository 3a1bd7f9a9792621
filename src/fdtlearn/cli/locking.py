"""One run at a time in a results folder."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from fdtlearn.errors import InputError
from fdtlearn.pipeline.store.layout import STORE


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Re-entrant. Unlike Snakemake's own lock, the system releases it when its holder is killed."""
    try:
        (out / STORE).mkdir(parents=True, exist_ok=True)
        lock = FileLock(out.resolve() / STORE / "lock", is_singleton=True).acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another fdtlearn run is writing to {out}. Wait for it to finish, or choose another "
            "folder with --out."
        ) from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise InputError(
            f"Results cannot go in {out} ({error.strerror}). Choose a folder with --out."
        ) from None
    with lock:
        yield
