"""NumPy's .npy and .npz files. Pickled objects are never loaded."""

from contextlib import ExitStack
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.ingest.formats.tree import Signal, Unreadable, held

MAX_BYTES = 2**31  # of one array in an .npz, which must be unpacked whole
_PICKLED = (
    "holds pickled Python objects, which are not loaded since that can run code. Save plain "
    "numeric arrays, for example one per trial with `numpy.savez`."
)


def read(path: Path, stack: ExitStack) -> dict[str, Any]:
    """The one array of an .npy file is called `data`."""
    if path.suffix.lower() == ".npy":
        return {"data": _mapped(path)}
    archive = np.load(stack.enter_context(path.open("rb")), allow_pickle=False)
    sizes = {item.filename.removesuffix(".npy"): item.file_size for item in archive.zip.filelist}

    @lru_cache(maxsize=4)
    def member(name: str) -> np.ndarray:
        if sizes[name] > MAX_BYTES:
            raise InputError("it unpacks to over 2 GB. Save it as an .npy file, or in parts.")
        try:
            return archive[name]
        except ValueError as fault:
            if "pickle" in str(fault):
                raise InputError(f"it {_PICKLED}") from None
            raise

    return {name: Signal(partial(member, name)) for name in archive.files}


def _mapped(path: Path) -> Any:
    try:
        values = np.load(path, mmap_mode="r", allow_pickle=False)
    except ValueError as fault:
        if "pickle" in str(fault) or "objects" in str(fault):
            return Unreadable(_PICKLED)
        raise
    return {name: held(values[name]) for name in values.dtype.names or ()} or held(values)
