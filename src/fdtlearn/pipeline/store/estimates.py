"""Evidence and judgements on their way from one job to the next, as JSON with every digit."""

import json
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from fdtlearn.files import atomic_path

# Curves go to tables of their own, and a group's members are stored beside it.
_NOT_STORED = ("curves", "members")


def save_plain(items: Iterable[Any], path: Path) -> None:
    text = json.dumps(list(items), default=_plain)
    with atomic_path(path) as partial:
        partial.write_text(text, "utf-8")


def load_plain(kind: Any, path: Path) -> list[Any]:
    return TypeAdapter(list[kind]).validate_python(json.loads(path.read_text("utf-8")))


def _plain(value: Any) -> Any:
    """A field that still has its default is left out."""
    if not is_dataclass(value):
        return value.item()
    pairs = ((each, getattr(value, each.name)) for each in fields(value))
    return {f.name: own for f, own in pairs if own is not f.default and f.name not in _NOT_STORED}
