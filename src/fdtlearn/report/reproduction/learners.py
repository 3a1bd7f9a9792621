"""The learners' measured curves against theory. Points are measured, and lines are theory."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import gmean

from fdtlearn.report.drawing.style import MARKERS, NARROW, PALETTE, new_figure

_SAMPLES, _DIVERGENCE = "Samples, N", "Divergence from the target (nats)"
_LANGEVIN_AXES = {
    "Brownian target": {"xscale": "log", "yscale": "log", "xlabel": "Ω", "ylabel": "Δ_rms"},
    "Distribution of the error": {"xlabel": "Δ / Δ_rms", "ylabel": "Density"},
    "Sine": {"xscale": "log", "xlabel": "ω", "ylabel": "Left side of 4.9 over right"},
}


def draw_learning_curves(table: pd.DataFrame) -> Figure:
    parts = table.groupby("panel", sort=False)
    figure, panels = new_figure(1, len(parts), height=3)
    for panel, (title, rows) in zip(panels, parts, strict=True):
        _against_theory(panel, rows, "n")
        scale = "linear" if title == "Finite set" else "log"
        panel.set(xscale=scale, yscale="log", xlabel=_SAMPLES, title=title)
        panel.legend(loc="lower left")
    panels[0].set(ylabel=_DIVERGENCE)
    return figure


def draw_orders(table: pd.DataFrame) -> Figure:
    figure, [panel] = new_figure(width=NARROW)
    _against_theory(panel, table.assign(curve=""), "n")
    panel.set(xscale="log", yscale="log", xlabel=_SAMPLES, ylabel="Likeliest order, r*")
    return figure


def draw_ridge(table: pd.DataFrame) -> Figure:
    figure, panels = new_figure(1, 2, height=2.9, sharey=True)
    levels = np.arange(np.floor(table["log10"].min()), np.ceil(table["log10"].max()) + 0.1, 0.25)
    for panel, (prior, rows) in zip(panels, table.groupby("prior", sort=False), strict=True):
        grid = rows.pivot(index="second", columns="first", values="log10")
        filled = panel.contourf(grid.columns, grid.index, grid, levels, cmap="viridis")
        panel.set(title=f"{prior} prior", xlabel="The target's cos 2πx coefficient")
    panels[0].set(ylabel="Its cos 4πx coefficient")
    figure.colorbar(filled, ax=panels, label="log₁₀ of the prior within ε")
    return figure


def draw_langevin(table: pd.DataFrame) -> Figure:
    figure, panels = new_figure(1, len(_LANGEVIN_AXES))
    for panel, (title, axes) in zip(panels, _LANGEVIN_AXES.items(), strict=True):
        _against_theory(panel, table[table["panel"] == title], "x")
        panel.set(title=title, **axes)
    panels[0].legend()
    return figure


def draw_moving(table: pd.DataFrame) -> Figure:
    figure, [panel] = new_figure(width=5.0, height=3.2)
    means = table.groupby(["curve", "nu", "drive"], sort=False, as_index=False)["divergence"]
    curves = means.agg(gmean).rename(columns={"divergence": "measured"})
    law = curves["drive"] ** (1 / curves["nu"])
    height = (curves["measured"] / law).groupby(curves["curve"]).transform(gmean)
    _against_theory(panel, curves.assign(theory=law * height), "drive")
    panel.set(xscale="log", yscale="log", xlabel="Drive, per sample", ylabel=_DIVERGENCE)
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def draw_nested_test(table: pd.DataFrame) -> Figure:
    figure, panels = new_figure(1, 2)
    labels = {"divergence": _DIVERGENCE, "memory": "Chosen memory (samples)"}
    for panel, (column, label) in zip(panels, labels.items(), strict=True):
        for (name, rows), marker in zip(table.groupby("curve", sort=False), MARKERS, strict=False):
            panel.plot(rows["dimensions"], rows[column], marker=marker, label=name)
        panel.set(yscale="log", xlabel="Parameters in the target", ylabel=label)
        panel.set_xticks(table["dimensions"].unique())
    panels[0].legend()
    return figure


def _against_theory(panel: Axes, table: pd.DataFrame, x: str) -> None:
    curves = zip(table.groupby("curve", sort=False), PALETTE, MARKERS, strict=False)
    for (name, rows), colour, marker in curves:
        panel.plot(rows[x], rows["theory"], color=colour, linewidth=0.9)
        panel.plot(rows[x], rows["measured"], marker, color=colour, markersize=3.5, label=name)
