"""Estimates on their way from one job to the next, as JSON with every digit."""

import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path

from pydantic import TypeAdapter

from fdtlearn.estimate.subjects.estimate import Estimate
from fdtlearn.files import atomic_path


def save_estimates(estimates: Iterable[Estimate], path: Path) -> None:
    """Without their curves, which go to tables of their own."""
    plain = [asdict(replace(each, curves={})) for each in estimates]
    with atomic_path(path) as partial:
        partial.write_text(json.dumps(plain, default=lambda number: number.item()), "utf-8")


def load_estimates(path: Path) -> list[Estimate]:
    return TypeAdapter(list[Estimate]).validate_python(json.loads(path.read_text("utf-8")))
