"""Each subject's ν, learning rate and delay, group by group."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from fdtlearn.pipeline.results import Results
from fdtlearn.report.drawing.marks import Drawing, plottable
from fdtlearn.report.drawing.style import FAINT, GREY, VERDICT_COLOURS, new_figure
from fdtlearn.report.figures.exponents import LIMITS
from fdtlearn.report.reading.units import Units
from fdtlearn.report.wording import fit_label, named

MOST_GROUPS, MOST_JOINED = 8, 60
_ENOUGH_FOR_QUARTILES = 8


def draw_groups(results: Results, units: Units) -> Drawing | None:
    names = list(results.groups["group"].head(MOST_GROUPS))
    rows = results.summary[results.summary["group"].isin(names)]
    rows = plottable(rows[rows["reason"] != "not-tracking"], "learning_rate")
    if rows["group"].nunique() < 2 or len(rows) <= len(names):
        return None
    # A subject keeps its offset in every group, so that the lines joining it stay parallel.
    subjects = pd.factorize(rows["subject"])[0]
    offsets = (subjects * 0.618 % 1 - 0.5) * 0.45
    placed = rows.assign(y=rows["group"].map(names.index) + offsets, nu=rows["nu"].clip(*LIMITS))
    placed = placed.sort_values("y")
    offered = (
        ("nu", "gain", "m") if rows["gain"].notna().any() else ("nu", "learning_rate", "delay")
    )
    quantities = [name for name in offered if rows[name].notna().any()]
    figure, panels = new_figure(1, len(quantities), height=0.8 + 0.6 * len(names), sharey=True)
    for panel, quantity in zip(panels, quantities, strict=True):
        shown = placed[np.isfinite(placed[quantity])]
        if subjects.max() < MOST_JOINED:
            lines = [own[[quantity, "y"]].to_numpy() for _, own in shown.groupby("subject")]
            panel.add_collection(LineCollection(lines, colors=FAINT, lw=0.5, zorder=0))
        if shown.groupby("group").size().max() >= _ENOUGH_FOR_QUARTILES:
            _draw_quartiles(panel, shown, quantity, names)
        if len(shown):
            size = 16 if len(shown) < 100 else 5
            colours = list(shown["verdict"].map(VERDICT_COLOURS))
            panel.scatter(shown[quantity], shown["y"], size, colours, lw=0)
            if quantity in ("nu", "learning_rate"):
                panel.set_xscale("log")
            else:
                panel.locator_params(axis="x", nbins=4)
        panel.set(xlabel=units.axis(quantity), ylabel="")
    panels[0].set_yticks(range(len(names)), [fit_label(named("group", name), 20) for name in names])
    panels[0].set_ylim(len(names) - 0.5, -0.5)
    return figure, rows[["subject", "group", "verdict", *offered]]


def _draw_quartiles(panel: Axes, rows: pd.DataFrame, quantity: str, names: list[str]) -> None:
    import seaborn as sns

    look = {
        "fill": False,
        "color": GREY,
        "linewidth": 0.7,
        "width": 0.65,
        "whis": 0,
        "showcaps": False,
    }
    sns.boxplot(rows, x=quantity, y="group", order=names, showfliers=False, ax=panel, **look)
