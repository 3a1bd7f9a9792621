"""The report job: from a study's finished tables to its page and figures."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from fdtlearn.files import write_json
from fdtlearn.pipeline.results import load_results
from fdtlearn.report.study import write_report


def warm_up() -> None:
    """Load seaborn, which each worker would otherwise load for itself."""
    import_module("seaborn")


def draw_report(
    tables: Sequence[Path], provenance: dict[str, Any], listing: Path, workers: int
) -> None:
    """The files go beside `listing`, which names them."""
    folder = listing.parent
    page = write_report(load_results({t.name: t for t in tables}, provenance), folder, workers)
    files = [*folder.glob("figures/[!.]*"), page]
    write_json(sorted(str(file.relative_to(folder)) for file in files), listing)
