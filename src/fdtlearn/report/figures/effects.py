"""A learner's parameters by group and condition, their recovery, and its learning curve."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fdtlearn.pipeline.results import Results
from fdtlearn.report.drawing.marks import Drawing
from fdtlearn.report.drawing.style import (
    FAINT,
    GREY,
    INK,
    MARKERS,
    PALETTE,
    VERMILION,
    WIDE,
    legend_below,
    new_figure,
)
from fdtlearn.report.reading.units import Units
from fdtlearn.report.wording import fit_label

_MOST_CURVES = 8


def _grid(count: int, columns: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """The `width` and `height` are one panel's."""
    columns, rows = min(count, columns), math.ceil(count / columns)
    size = {"width": min(width * columns + 0.8, WIDE), "height": height * rows + 0.4}
    figure, panels = new_figure(rows, columns, **size)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def draw_parameters(results: Results) -> Drawing | None:
    table = results.effect_levels
    table = table[(table["group"] + table["condition"]).ne("")]
    if table.empty:
        return None
    names, groups = table["parameter"].unique(), list(table["group"].unique())[: len(PALETTE)]
    figure, panels = _grid(len(names), 5, 1.5, 1.45)
    keys = {}
    for panel, name in zip(panels, names, strict=True):
        rows = table[table["parameter"] == name]
        conditions = list(rows["condition"].unique())
        for n, group in enumerate(groups):
            own = rows[rows["group"] == group]
            x = own["condition"].map(conditions.index) + 0.6 * ((n + 0.5) / len(groups) - 0.5)
            (keys[fit_label(group)],) = panel.plot(
                x, own["value"], MARKERS[n], color=PALETTE[n], ms=3.5
            )
            panel.vlines(x, own["low"], own["high"], PALETTE[n], lw=1)
        labels = [fit_label(each, 10, 1) for each in conditions if each]
        panel.set_xticks(range(len(labels)), labels)
        panel.set(title=fit_label(name, 18), xlim=(-0.5, len(conditions) - 0.5))
        panel.locator_params("y", nbins=3)
    if len(groups) > 1:
        legend_below(figure, keys, 6)
    return figure, table


def draw_parameter_recovery(results: Results) -> Drawing | None:
    """The first group's, since groups mostly share a design."""
    table = results.parameter_recovery
    if table.empty:
        return None
    parameters = table[table["group"] == table["group"].iloc[0]].groupby("parameter", sort=False)
    figure, panels = _grid(len(parameters), 4, 1.7, 1.7)
    for panel, (name, rows) in zip(panels, parameters, strict=True):
        panel.axline((rows["true"].mean(),) * 2, slope=1, color=FAINT, lw=1)
        panel.plot(rows["true"], rows["found"], "o", color=INK, ms=2.5)
        varies = np.ptp(rows["true"]) and np.ptp(rows["found"])
        r = f", r = {rows['true'].corr(rows['found']):z.2f}" if varies else ""
        panel.set(
            title=fit_label(f"{name}{r}", 24), xlabel="True", ylabel="Found" * (panel is panels[0])
        )
        panel.locator_params(nbins=3)
    return figure, table


def draw_learning_curves(results: Results, units: Units) -> Drawing | None:
    curves = list(results.learning_curves.groupby(["group", "condition"], sort=False))[
        :_MOST_CURVES
    ]
    if not curves:
        return None
    figure, panels = _grid(len(curves), 2, 5.0, 2.2 if len(curves) == 1 else 1.7)
    are_choices = results.groups["task"].eq("choices").any()
    for panel, (labels, rows) in zip(panels, curves, strict=True):
        time, bounds = rows["time"], rows[["response_low", "response_high"]].to_numpy().T
        panel.plot(time, rows["stimulus"], color=GREY, lw=0.8, drawstyle="steps-mid")
        panel.fill_between(time, *bounds, color=INK, alpha=0.15, lw=0)
        panel.plot(time, rows["response"], color=INK, lw=0.9)
        panel.plot(time, rows["fitted"], color=VERMILION)
        blind = {"where": rows["stimulus"].isna(), "transform": panel.get_xaxis_transform()}
        panel.fill_between(time, 0, 1, color=FAINT, alpha=0.3, lw=0, **blind)
        varied = (results.learning_curves[key].nunique() > 1 for key in ("group", "condition"))
        title = ", ".join(str(e) for e, shown in zip(labels, varied, strict=True) if shown)
        panel.set(title=fit_label(title, 40), xlabel="Step")
    answer = "Chose the first option" if are_choices else f"Answer ({units.of('sigma')})"
    figure.supylabel(fit_label(answer, 20), size=8)
    colours = {"target": GREY, "subjects": INK, "best learner": VERMILION}
    legend_below(figure, {name: Line2D([], [], color=c) for name, c in colours.items()})
    return figure, pd.concat(rows for _, rows in curves)
