"""Evidence and judgements on their way from one job to the next, as JSON with every digit."""

from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from fdtlearn.files import atomic_path

# Curves go to tables of their own, and a group's members are stored beside it.
_NOT_STORED = ("curves", "members")


def save_plain(items: Iterable[Any], path: Path) -> None:
    text = to_json(_plain(list(items)), inf_nan_mode="constants", fallback=lambda each: each.item())
    with atomic_path(path) as partial:
        partial.write_bytes(text)


def load_plain(kind: Any, path: Path) -> list[Any]:
    return TypeAdapter(list[kind]).validate_python(from_json(path.read_bytes()))


def _plain(value: Any) -> Any:
    """A field that still has its default is left out."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple) and value and not isinstance(value[0], float):
        return list(map(_plain, value))
    if not (defaults := _defaults(value.__class__)):
        return value
    return {name: _plain(v) for name, usual in defaults if (v := getattr(value, name)) is not usual}


@cache
def _defaults(kind: type) -> list[tuple[str, Any]]:
    every = fields(kind) if is_dataclass(kind) else ()
    return [(each.name, each.default) for each in every if each.name not in _NOT_STORED]
