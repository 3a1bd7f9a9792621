"""The two jobs that lead from a study's finished tables to its page and figures."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

from fdtlearn.files import read_json, write_json
from fdtlearn.pipeline.results import load_results
from fdtlearn.report.drawing.saving import SavedFigure
from fdtlearn.report.painters import OF_REFERENCES
from fdtlearn.report.study import figures_of, write_report


def warm_up() -> None:
    """Load what each worker would otherwise load for itself."""
    for name in ("seaborn", "matplotlib.backends.backend_pdf", "fontTools.subset"):
        import_module(name)


def draw_figures(
    tables: Sequence[Path], provenance: dict[str, Any], listing: Path, workers: int
) -> None:
    """Those that show no reference, so that they need not wait for any."""
    results = load_results({t.name: t for t in tables}, provenance)
    figures = figures_of(results, listing.parent, workers, dict.fromkeys(OF_REFERENCES))
    write_json({k: v and asdict(v) for k, v in figures.items() if k not in OF_REFERENCES}, listing)


def draw_report(
    tables: Sequence[Path], drawn: Path, provenance: dict[str, Any], listing: Path, workers: int
) -> None:
    """The files go beside `listing`, which names them."""
    results, folder = load_results({t.name: t for t in tables}, provenance), listing.parent
    if (drawn.parent / "figures").exists():
        shutil.copytree(drawn.parent / "figures", folder / "figures", dirs_exist_ok=True)
    figures = {name: each and SavedFigure(**each) for name, each in read_json(drawn).items()}
    page = write_report(results, folder, workers, figures)
    files = [*folder.glob("figures/[!.]*"), page]
    write_json(sorted(str(file.relative_to(folder)) for file in files), listing)
