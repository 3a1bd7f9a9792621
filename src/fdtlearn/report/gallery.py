"""Draws and saves a page's figures, on as many cores as it is given."""

from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

from fdtlearn.report.drawing.marks import Drawing
from fdtlearn.report.drawing.saving import SavedFigure, save_figure
from fdtlearn.report.drawing.style import figure_style

EMBEDDED_BYTES = 5_000_000

Painter = Callable[[], Drawing | None]
# Forked workers inherit these, so that the results need not be sent to each.
_painters: dict[str, Painter] = {}


def save_figures(
    painters: Mapping[str, Painter], folder: Path, workers: int
) -> dict[str, SavedFigure | None]:
    """None where there is nothing to draw. Once the page holds its share, the rest are links."""
    _painters.update(painters)
    try:
        if workers > 1:
            with ProcessPoolExecutor(workers, get_context("fork")) as pool:
                saved = list(pool.map(_save, painters, [folder] * len(painters)))
        else:
            saved = [_save(name, folder) for name in painters]
    finally:
        _painters.clear()
    figures, size = dict(zip(painters, saved, strict=True)), 0
    for name, figure in figures.items():
        if figure and size + len(figure.source) > EMBEDDED_BYTES:
            figures[name] = replace(figure, source=f"figures/{name}.png")
        elif figure:
            size += len(figure.source)
    return figures


def _save(name: str, folder: Path) -> SavedFigure | None:
    with figure_style():
        drawing = _painters[name]()
        return save_figure(*drawing, folder, name) if drawing else None
