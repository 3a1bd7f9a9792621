"""JSON: lists of numbers or words are signals, and a list of records is a table."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from fdtlearn.ingest.formats.tree import cells_of, held
from fdtlearn.ingest.text.names import label


def read(path: Path, stack: ExitStack) -> dict[str, Any]:
    """A file that is one plain list calls it `data`."""
    root = _node(json.loads(path.read_bytes()))
    return root if isinstance(root, dict) else {"data": root}


def _node(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _node(each) for key, each in value.items()}
    items = value if isinstance(value, list) else [value]
    if items and all(isinstance(each, dict) for each in items):
        keys = dict.fromkeys(key for each in items for key in each)
        return {key: _node([each.get(key) for each in items]) for key in keys}
    try:
        return held(np.array(items, float))
    except (ValueError, TypeError):
        if any(isinstance(each, list | dict) for each in items):
            return cells_of(map(_node, items))
        return held(np.array([label(each) for each in items]))
