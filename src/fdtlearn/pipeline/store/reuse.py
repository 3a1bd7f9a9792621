"""A subject's results from an earlier run's job, found by a digest of all that they rest on."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from fdtlearn.files import read_json, write_json
from fdtlearn.pipeline.store.seals import is_sealed

_KEYS = "keys.json"


def record_keys(keys: list[str], folder: Path) -> None:
    """One for each of the job's results, in their order."""
    write_json(keys, folder / _KEYS)


def earlier_jobs(wanted: Collection[str], folder: Path) -> Iterator[tuple[Path, list[str]]]:
    """The finished jobs beside `folder` that hold any of the keys, each with all of its own."""
    for path in folder.parent.glob(f"*/{_KEYS}"):
        with suppress(OSError):
            keys = read_json(path)
            if (
                path.parent != folder
                and not set(keys).isdisjoint(wanted)
                and is_sealed(path.parent)
            ):
                yield path.parent, keys
