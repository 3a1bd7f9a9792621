"""One fit's Δ_rms against the stimulus's size, its time scale and its drive."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from fdtlearn.report.drawing.marks import (
    Drawing,
    Slope,
    draw_points,
    draw_slopes,
    error_slope,
    plottable,
    widen,
)
from fdtlearn.report.drawing.style import FAINT, INK, NARROW, WIDE, new_figure
from fdtlearn.report.reading.cases import Case
from fdtlearn.report.reading.units import Units
from fdtlearn.report.wording import with_interval

# The two things that a design varies, each with the power at which it enters the drive.
_AXES: dict[str, dict[str, float]] = {
    "diffusing": {"sigma": 2, "tau": -1},
    "steps": {"amplitude": 2, "tau": -1},
    "smooth": {"sigma": 1, "tau": -1},
    "sine": {"amplitude": 1, "frequency": 1},
    "ramp": {"amplitude": 0, "speed": 1},
}
_SYMBOLS = {"sigma": "Σ", "tau": "τ", "amplitude": "A", "frequency": "f", "speed": "v"}
# Measured Σ and τ scatter about the design's values. Within this factor they are one level.
_SAME_LEVEL = 1.4


def draw_scaling(case: Case, units: Units) -> Drawing | None:
    rows = plottable(case.conditions, "drive", "delta_rms")
    if rows.empty:
        return None
    kind, drive = rows["kind"].iloc[0], rows["drive_name"].iloc[0]
    powers, slope = _AXES[kind], error_slope(kind)
    varied = [name for name in powers if name != drive and _varies(rows[name])]
    count = len(varied) + 1
    width = (NARROW, 5.4, WIDE)[count - 1]
    figure, panels = new_figure(1, count, width=width, height=2.6, sharey=True)
    for panel, name in zip(panels, varied, strict=False):
        (other,) = powers.keys() - {name}
        along = error_slope(kind, powers[name])
        _draw_along(panel, plottable(rows, name), name, other, along)
        panel.set_xlabel(units.axis(name))
    draw_points(panels[-1], rows, "drive", "delta_rms", color=INK)
    if slope:
        draw_slopes(panels[-1], rows, "drive", "delta_rms", slope)
    panels[-1].set_xlabel(units.axis(drive))
    fitted = [case.row[f"nu_scaling{end}"] for end in ("", "_low", "_high")]
    if pd.notna(fitted[0]):
        panels[-1].set_title(f"Scaling fit: ν = {with_interval(*fitted)}")
    panels[0].set_ylabel(units.axis("delta_rms"))
    for panel in panels:
        widen(panel)
    columns = ["condition", *dict.fromkeys([*powers, drive]), "delta_rms"]
    return figure, rows[[*columns, "delta_rms_low", "delta_rms_high"]]


def _varies(values: pd.Series) -> bool:
    values = values[np.isfinite(values) & (values > 0)]
    return bool(values.max() > _SAME_LEVEL * values.min())


def _levels(rows: pd.DataFrame, name: str) -> list[pd.DataFrame]:
    """Split at the widest gap in `name` until each part is one level of it."""
    if not _varies(rows[name]):
        return [rows]
    rows = rows.sort_values(name)
    cut = int(np.argmax(np.diff(np.log(rows[name])))) + 1
    return _levels(rows.iloc[:cut], name) + _levels(rows.iloc[cut:], name)


def _draw_along(
    panel: Axes, rows: pd.DataFrame, name: str, other: str, slope: Slope | None
) -> None:
    """A law along one axis holds only while the other is fixed, so join such points alone."""
    if len(plottable(rows, other)) < len(rows) or rows.empty:
        draw_points(panel, rows, name, "delta_rms", color=INK)
        return
    parts = [part.sort_values(name) for part in _levels(rows, other)]
    shades = sns.blend_palette([INK, FAINT], max(len(parts), 2))[: len(parts)][::-1]
    for part, shade in zip(parts, shades, strict=True):
        draw_points(panel, part, name, "delta_rms", color=shade, ls="-", lw=0.7)
    sweeps = [part for part in parts if _varies(part[name])]
    if slope and sweeps:
        draw_slopes(panel, max(sweeps, key=len), name, "delta_rms", slope)
    symbol = _SYMBOLS[other]
    panel.set_title(f"Darker: larger {symbol}" if len(parts) > 1 else f"At one {symbol}")
