"""Plain HDF5: groups hold names, and a dataset of records is a table. No link leaves the file."""

from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from fdtlearn.ingest.formats.tree import Signal, held


def read(path: Path, stack: ExitStack) -> dict[str, Any]:
    seen: dict[Any, Any] = {}

    def node(item: Any) -> Any:
        if isinstance(item, h5py.Group) and item.id not in seen:
            members = seen[item.id] = {}
            for name in item:
                is_inside = not isinstance(item.get(name, getlink=True), h5py.ExternalLink)
                if is_inside and (member := node(item.get(name))):
                    members[name] = member
        if not isinstance(item, h5py.Dataset) or item.shape is None:
            return item and seen.get(item.id)
        fields = {n: Signal(cache(partial(_field, item, n))) for n in item.dtype.names or ()}
        names = h5py.check_enum_dtype(item.dtype) or {}
        return fields or held(item, names={code: name for name, code in names.items()})

    return node(stack.enter_context(h5py.File(path, "r", locking=False)))


def _field(dataset: Any, name: str) -> np.ndarray:
    return np.asarray(held(dataset).read()[name])
