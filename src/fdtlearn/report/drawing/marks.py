"""What several figures draw: points with intervals, and the slopes of ν = 1, 2 and 3."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from fdtlearn.report.drawing.style import BLUE, GREEN, ORANGE
from fdtlearn.traces import Array

# A figure, and the table that it plots.
Drawing = tuple[Figure, pd.DataFrame]
Slope = Callable[[float], float]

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


def centre(values: pd.Series) -> float:
    return float(np.exp(np.log(values).mean()))


def draw_points(panel: Axes, rows: pd.DataFrame, x: str, y: str, **style: Any) -> Any:
    """Points on log axes. An interval runs off the panel rather than flatten the data."""
    panel.set(xscale="log", yscale="log")
    (points,) = panel.plot(rows[x], rows[y], **{"marker": "o", "ls": "none", "zorder": 3, **style})
    ends = rows[[f"{y}_low", f"{y}_high"]].to_numpy().T
    panel.update_datalim(_corners(rows[x], np.clip(ends, rows[y].min() / 2, rows[y].max() * 2)))
    bars = [
        [(at, low), (at, high)]
        for at, low, high in zip(rows[x], *ends.clip(1e-120, 1e120), strict=True)
    ]
    panel.add_collection(LineCollection(bars, colors=points.get_color(), lw=0.9), autolim=False)
    return points


def _corners(x: pd.Series, ends: Array) -> Array:
    return np.column_stack([np.tile(x, 2), ends.ravel()])


def draw_slopes(panel: Axes, rows: pd.DataFrame, x: str, y: str, slope: Slope) -> None:
    """Lines through the centre of `rows`, each labelled at its right end."""
    if rows[x].max() < 1.2 * rows[x].min():
        return
    ends = np.array([rows[x].min() / 1.15, rows[x].max() * 1.15])
    lines = {nu: centre(rows[y]) * (ends / centre(rows[x])) ** slope(nu) for nu in _GUIDES}
    for nu, heights in lines.items():
        panel.plot(ends, heights, color=_GUIDES[nu], lw=0.9, ls=(0, (4, 2)), zorder=1)
        # The lines for 2 and 3 end close together, so their labels part.
        side = {1: "center", 2: "bottom", 3: "top"}
        if lines[2][1] < lines[3][1]:
            side |= {2: "top", 3: "bottom"}
        panel.annotate(
            f"ν = {nu}",
            (ends[1], heights[1]),
            (2, {"center": 0, "bottom": -1.5, "top": 0.5}[side[nu]]),
            textcoords="offset points",
            va=side[nu],
            color=_GUIDES[nu],
            size=7,
        )


def widen(panel: Axes, least: float = 2.0) -> None:
    """Span at least this factor on both log axes, so that noise does not look like a trend."""
    panel.autoscale_view()
    for get, put in ((panel.get_xlim, panel.set_xlim), (panel.get_ylim, panel.set_ylim)):
        low, high = get()
        stretch = max(least * low / high, 1) ** 0.5
        put(low / stretch, high * stretch)
