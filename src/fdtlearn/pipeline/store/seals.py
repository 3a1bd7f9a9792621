"""Stored work is believed only while it is as its job left it. What is not is redone."""

import os
import shutil
import time
from pathlib import Path

from fdtlearn.files import PARTIAL_PREFIX, write_text
from fdtlearn.pipeline.store.digests import digest, file_hash
from fdtlearn.pipeline.store.layout import STORE
from fdtlearn.pipeline.store.schedule import STAGE_FILES, files_of, read_index

_SEAL = "seal"
_SKEW = 2  # Seconds


def seal(folder: Path) -> None:
    """The last thing that a job does to its folder."""
    write_text(_content_digest(folder), folder / _SEAL)


def discard_damaged(out: Path) -> None:
    """Drop every trace and every job's folder that was edited, cut short or left unfinished."""
    store, now = out / STORE, time.time()
    for path in (*out.glob("*.*"), *store.rglob("*")):
        # Snakemake takes a file from a machine whose clock is ahead for a failed job.
        if path.is_file() and path.stat().st_mtime > now + _SKEW:
            os.utime(path, (now - _SKEW,) * 2)
    traces = set()
    for path in store.glob("traces/[!.]*"):
        if path.is_file() and file_hash(path) == path.name:
            traces.add(path.name)
        else:
            discard(path)
    for stage in (*STAGE_FILES, "reproduce"):
        for folder in list(store.glob(f"{stage}/*")):
            if not is_sealed(folder) or (stage == "ingest" and not _listed(folder) <= traces):
                discard(folder)


def discard(path: Path) -> None:
    if not path.is_dir():
        path.unlink(missing_ok=True)
        return
    # Renamed first, so that a kill cannot leave half a job's folder looking finished.
    trash = next(folder for folder in path.parents if folder.name == STORE) / "trash"
    shutil.rmtree(trash, ignore_errors=True)
    shutil.rmtree(path.replace(trash))


def is_sealed(folder: Path) -> bool:
    stamp = folder / _SEAL
    return stamp.is_file() and stamp.read_bytes() == _content_digest(folder).encode()


def _content_digest(folder: Path) -> str:
    hashes = {
        path.relative_to(folder).as_posix(): file_hash(path)
        for path in folder.rglob("*")
        if path.is_file() and path.name != _SEAL and not path.name.startswith(PARTIAL_PREFIX)
    }
    return digest(folder.name, hashes)


def _listed(ingested: Path) -> set[str]:
    return files_of(read_index(ingested / STAGE_FILES["ingest"]["listing"]))
