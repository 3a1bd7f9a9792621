"""Draws and saves a page's figures, on as many cores as it is given."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from pathlib import Path

from fdtlearn.report.drawing.marks import Drawing
from fdtlearn.report.drawing.saving import SavedFigure, as_link, save_figure
from fdtlearn.report.drawing.style import figure_style
from fdtlearn.workers import map_on_workers

EMBEDDED_BYTES = 5_000_000

# One must pickle, for workers that are not forked.
Painter = Callable[[], Drawing | None]
Figures = dict[str, SavedFigure | None]  # None where there is nothing to draw


def save_figures(
    painters: Mapping[str, Painter],
    folder: Path,
    workers: int,
    page_only: Collection[str],
    fonts: Sequence[str] = (),
) -> Figures:
    saved = map_on_workers(partial(_save, painters, folder, page_only, fonts), painters, workers)
    return dict(zip(painters, saved, strict=True))


def within_page_size(figures: Figures, folder: Path) -> Figures:
    """Once the page holds its share, the rest are links."""
    figures, size = dict(figures), 0
    for name, figure in figures.items():
        if figure and size + len(figure.source) > EMBEDDED_BYTES:
            figures[name] = as_link(figure, folder)
        elif figure:
            size += len(figure.source)
    return figures


def _save(
    painters: Mapping[str, Painter],
    folder: Path,
    page_only: Collection[str],
    fonts: Sequence[str],
    name: str,
) -> SavedFigure | None:
    with figure_style(fonts):
        drawing = painters[name]()
        return save_figure(*drawing, folder, name, name not in page_only) if drawing else None
