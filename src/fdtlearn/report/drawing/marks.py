"""What several figures draw: points with intervals, and the slopes of ν = 1, 2 and 3."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.stats import gmean

from fdtlearn.report.drawing.style import BLUE, GREEN, ORANGE

# A figure, and the table that it plots.
Drawing = tuple[Figure, pd.DataFrame]
Slope = Callable[[float], float]

ERROR = ["delta_rms", "delta_rms_low", "delta_rms_high"]
_GUIDES = {1: BLUE, 2: ORANGE, 3: GREEN}


def error_slope(kind: str, power: float = 1) -> Slope | None:
    """d log Δ / d log x given ν, where drive ∝ x^power (4.4, 4.6, 4.9). Steps have no law."""
    if kind in ("steps", "constant") or power == 0:
        return None
    return lambda nu: power / (2 * nu if kind == "diffusing" else 2 * nu - 1)


def plottable(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The rows that have a place on log axes."""
    values = table[list(columns)]
    return table[((values > 1e-100) & (values < 1e100)).all(axis=1)]


def draw_points(panel: Axes, rows: pd.DataFrame, x: str, y: str, **style: Any) -> Any:
    """Points on log axes. An interval runs off the panel rather than flatten the data."""
    panel.set(xscale="log", yscale="log")
    (points,) = panel.plot(rows[x], rows[y], **{"marker": "o", "ls": "none", "zorder": 3, **style})
    ends = rows[[f"{y}_low", f"{y}_high"]].to_numpy().T
    shown = np.clip(ends, rows[y].min() / 2, rows[y].max() * 2)
    panel.update_datalim(np.column_stack([np.tile(rows[x], 2), shown.ravel()]))
    bars = [
        [(at, low), (at, high)]
        for at, low, high in zip(rows[x], *ends.clip(1e-120, 1e120), strict=True)
    ]
    panel.add_collection(LineCollection(bars, colors=points.get_color(), lw=0.9), autolim=False)
    return points


def draw_slopes(panel: Axes, rows: pd.DataFrame, x: str, y: str, slope: Slope) -> None:
    """Lines through the centre of `rows`, each labelled at its right end."""
    if rows[x].max() < 1.2 * rows[x].min():
        return
    ends = np.array([rows[x].min() / 1.15, rows[x].max() * 1.15])
    for nu, colour in _GUIDES.items():
        heights = gmean(rows[y]) * (ends / gmean(rows[x])) ** slope(nu)
        panel.plot(ends, heights, color=colour, lw=0.9, ls=(0, (4, 2)), zorder=1)
        label_slope(panel, f"ν = {nu}", (ends[1], heights[1]), nu, slope, color=colour, size=7)


def label_slope(
    panel: Axes, text: str, end: tuple[float, float], nu: int, slope: Slope, **style: Any
) -> None:
    """The lines for 2 and 3 end close together, so their labels part."""
    side = "center" if nu == 1 else "bottom" if (nu == 2) == (slope(2) >= slope(3)) else "top"
    shift = 2, {"center": 0, "bottom": -1.5, "top": 0.5}[side]
    panel.annotate(text, end, shift, textcoords="offset points", va=side, **style)


def widen(panel: Axes, least: float = 2.0) -> None:
    """Span at least this factor on both log axes, so that noise does not look like a trend."""
    panel.autoscale_view()
    for get, put in ((panel.get_xlim, panel.set_xlim), (panel.get_ylim, panel.set_ylim)):
        low, high = get()
        stretch = max(least * low / high, 1) ** 0.5
        put(low / stretch, high * stretch)
