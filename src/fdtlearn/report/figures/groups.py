"""Each subject's ν, learning rate and delay, group by group."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.collections import LineCollection

from fdtlearn.pipeline.tables.results import Results
from fdtlearn.report.drawing.marks import Drawing, plottable
from fdtlearn.report.drawing.style import FAINT, VERDICT_COLOURS, fit_label, new_figure
from fdtlearn.report.figures.exponents import LIMITS
from fdtlearn.report.reading.units import Units

MOST_GROUPS, MOST_JOINED = 8, 60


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
    figure, panels = new_figure(1, 3, height=0.8 + 0.6 * len(names), sharey=True)
    for panel, quantity in zip(panels, ("nu", "learning_rate", "delay"), strict=True):
        shown = placed[np.isfinite(placed[quantity])]
        if subjects.max() < MOST_JOINED:
            lines = [own[[quantity, "y"]].to_numpy() for _, own in shown.groupby("subject")]
            panel.add_collection(LineCollection(lines, colors=FAINT, lw=0.5, zorder=0))
        if len(shown):
            style = {"hue": "verdict", "palette": VERDICT_COLOURS, "legend": False, "lw": 0}
            size = 16 if len(shown) < 100 else 5
            sns.scatterplot(shown, x=quantity, y="y", s=size, ax=panel, **style)
            panel.set_xscale("linear" if quantity == "delay" else "log")
        panel.set(xlabel="Exponent ν" if quantity == "nu" else units.axis(quantity), ylabel="")
    panels[2].locator_params(axis="x", nbins=4)
    panels[0].set_yticks(range(len(names)), [fit_label(name, 20) for name in names])
    panels[0].set_ylim(len(names) - 0.5, -0.5)
    return figure, rows[["subject", "group", "verdict", "nu", "learning_rate", "delay"]]
