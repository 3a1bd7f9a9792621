"""One reader per file format. Each presents its file as a tree of named signals."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path

from fdtlearn.errors import InputError
from fdtlearn.ingest.formats.records import JSON
from fdtlearn.ingest.formats.table import TableHints, reading
from fdtlearn.ingest.formats.tables import TABLE_SUFFIXES
from fdtlearn.ingest.formats.tree import Source

# The module, imported on first use, and what messages call the format.
READERS = {
    **dict.fromkeys(TABLE_SUFFIXES + JSON, ("columns", "a table")),
    **dict.fromkeys((".h5", ".hdf5", ".hdf"), ("hdf5", "HDF5")),
    ".npy": ("arrays", "NumPy"),
    ".npz": ("arrays", "NumPy"),
    ".mat": ("matlab", "MATLAB"),
    ".nwb": ("nwb", "NWB"),
    ".abf": ("axon", "Axon ABF"),
}


def require_known_format(path: Path) -> Path:
    if path.suffix.lower() not in READERS:
        raise InputError(
            f"{path} is in no format that can be read. Save it as one of {', '.join(READERS)}."
        )
    return path


@contextmanager
def open_source(path: Path, how: TableHints | None = None) -> Iterator[Source]:
    module, kind = READERS[path.suffix.lower()]
    if not path.stat().st_size:
        raise InputError(f"{path} is empty. Copy or export it again.")
    reader = import_module(f"{__name__}.{module}")
    with ExitStack() as stack:
        with reading(path, kind):
            if module == "columns":
                root = reader.read(path, how or TableHints())
            else:
                root = reader.read(path, stack)
        yield Source(path, kind, root)
