"""The retarded-learning bound with its two insets, and overlaps at finite size."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fdtlearn.report.drawing.style import BLUE, FAINT, GREY, INK, MARKERS, VERMILION, new_figure


def draw_bounds(table: pd.DataFrame) -> Figure:
    figure, [main] = new_figure(height=3.8)
    curves = dict(iter(table.groupby(["panel", "curve"])))
    lower, bound = curves["main", "alpha_lb"], curves["main", "alpha_1"]
    main.plot(lower["x"], lower["y"], "--", color=GREY, label="α_lb, from the variance alone")
    main.plot(bound["x"], bound["y"], color=BLUE, label="α₁")
    main.fill_between(bound["x"], bound["y"], color=BLUE, alpha=0.08, linewidth=0)
    main.text(0.85, 2, "No method can learn", color=BLUE, ha="center")
    main.set(xlim=(0, 1.6), ylim=(0, 22), xlabel="Separation ρ")
    main.set(ylabel="Examples per dimension, α")
    figure.legend(loc="outside lower center", ncols=2)
    for panel, left in (("kink", 0.1), ("one", 0.75)):
        point = curves["main", panel].iloc[0]
        main.plot(point["x"], point["y"], "o", color=INK)
        inset = main.inset_axes((left, 0.56, 0.24, 0.38))
        _draw_risk(inset, table[table["panel"] == panel])
        inset.set_title(f"ρ = {point['x']:.4g}, α₁ = {point['y']:.4g}")
    return figure


def _draw_risk(inset: Axes, table: pd.DataFrame) -> None:
    inset.axhline(0, color=FAINT, linewidth=0.6)
    for name, curve in table.groupby("curve"):
        colour, width = (BLUE, 1.2) if name == "at" else (GREY, 0.6)
        inset.plot(curve["x"], curve["y"], color=colour, linewidth=width)
    inset.set(xlim=(0, 1), ylim=(-0.15, 0.06), xlabel="Overlap q", ylabel="G(q)")
    inset.set(xticks=(0, 0.5, 1), yticks=(-0.1, 0))


def draw_finite_size(table: pd.DataFrame) -> Figure:
    figure, panels = new_figure(1, 2, sharey=True)
    first = table.iloc[0]
    for panel, (method, rows) in zip(panels, table.groupby("method"), strict=True):
        panel.axvspan(0.8, first["alpha_1"], color=BLUE, alpha=0.08, linewidth=0, label="Below α₁")
        panel.axvline(first["alpha_lb"], color=GREY, linestyle="--", linewidth=0.8, label="α_lb")
        sizes = zip(rows.groupby("dimension"), (VERMILION, BLUE), MARKERS, strict=False)
        for (dimension, curve), colour, marker in sizes:
            points = curve["alpha"], curve["overlap"], curve["error"]
            panel.errorbar(*points, color=colour, marker=marker, label=f"N = {dimension}")
        if method == "PCA":
            theory = curve["alpha"], curve["pca_theory"]
            panel.plot(*theory, "x", color=INK, zorder=3, label="Theory, large N")
        panel.set(xscale="log", xlim=(0.8, 80), xlabel="Examples per dimension, α")
        panel.set_title(str(method)[0].upper() + str(method)[1:])
    panels[0].set(ylabel="Squared overlap q²", ylim=(-0.03, 1.03))
    panels[0].legend(loc="upper left")
    return figure
