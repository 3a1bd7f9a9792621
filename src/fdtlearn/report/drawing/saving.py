"""Saves a figure for a paper (PDF, PNG and the table that it plots) and for a page."""

import base64
import io
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from fdtlearn.files import atomic_path, write_tsv
from fdtlearn.report.drawing.style import plain_log_axes


@dataclass(frozen=True)
class SavedFigure:
    """What a page needs to show a figure. `source` is its address and `width` is in inches."""

    name: str
    source: str
    width: float


def save_figure(figure: Figure, table: pd.DataFrame, folder: Path, name: str) -> SavedFigure:
    """Write `name`.pdf, .png and .tsv to `folder`/figures. Call it inside `figure_style`."""
    plain_log_axes(figure)
    files = folder / "figures"
    if layout := figure.get_layout_engine():
        # Laying out costs as much as drawing, so do it once for both formats.
        layout.execute(figure)
        figure.set_layout_engine(None)
    with atomic_path(files / f"{name}.png") as temporary:
        figure.savefig(temporary, format="png", dpi=300, pil_kwargs={"compress_level": 1})
    with atomic_path(files / f"{name}.pdf") as temporary:
        figure.savefig(temporary, format="pdf", metadata={"CreationDate": None})
    write_tsv(table, files / f"{name}.tsv")
    # The page shows the same picture, smaller, so that a figure is not drawn a third time.
    drawing = io.BytesIO()
    with Image.open(files / f"{name}.png") as picture:
        smaller = picture.convert("RGB").resize(
            (picture.width * 2 // 3, picture.height * 2 // 3), Image.Resampling.BOX
        )
    smaller.save(drawing, "webp", lossless=True, method=0, quality=0)
    source = "data:image/webp;base64," + base64.b64encode(drawing.getvalue()).decode()
    return SavedFigure(name, source, figure.get_figwidth())
