"""Estimates on their way from one job to the next, as JSON with every digit."""

import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from fdtlearn.files import atomic_path
from fdtlearn.fit.evidence import Estimate


def save_estimates(estimates: Iterable[Estimate], path: Path) -> None:
    """Without their curves, which go to tables of their own."""
    save_plain([replace(each, curves={}) for each in estimates], path)


def save_plain(items: Iterable[Any], path: Path) -> None:
    text = json.dumps(list(map(asdict, items)), default=lambda number: number.item())
    with atomic_path(path) as partial:
        partial.write_text(text, "utf-8")


def load_estimates(path: Path) -> list[Estimate]:
    return load_plain(Estimate, path)


def load_plain(kind: Any, path: Path) -> list[Any]:
    return TypeAdapter(list[kind]).validate_python(json.loads(path.read_text("utf-8")))
