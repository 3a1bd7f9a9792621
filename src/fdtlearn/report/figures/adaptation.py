"""Adaptation: the response over a cycle or a pulse, and its decay against the period."""

import pandas as pd
from matplotlib.lines import Line2D

from fdtlearn.pipeline.results import Results
from fdtlearn.report.drawing.marks import Drawing, draw_points, plottable, widen
from fdtlearn.report.drawing.style import (
    FAINT,
    GREY,
    MARKERS,
    PALETTE,
    VERMILION,
    WIDE,
    fit_label,
    legend_below,
    new_figure,
)
from fdtlearn.report.reading.cases import Case, subject_label
from fdtlearn.report.reading.units import Units
from fdtlearn.report.wording import named

MOST_CELLS, MOST_CONDITIONS, MOST_LINES = 4, 4, 6


def draw_cycles(results: Results, cases: list[Case], units: Units) -> Drawing | None:
    """A row for each cell, and a column for each condition, from the shortest."""
    cells = [(case, results.cycles(case.subject, case.group)) for case in cases]
    cells = [(case, rows) for case, rows in cells if len(rows)][:MOST_CELLS]
    if not cells:
        return None
    columns = min(max(rows["condition"].nunique() for _, rows in cells), MOST_CONDITIONS)
    figure, panels = new_figure(
        len(cells),
        columns,
        width=min(2.2 + 1.5 * columns, WIDE),
        height=0.9 + 1.35 * len(cells),
        sharey="row",
    )
    for place, (case, rows) in enumerate(cells):
        names = rows.groupby("condition")["time"].max().sort_values().index
        own = panels[place * columns : (place + 1) * columns]
        for panel, name in zip(own, names, strict=False):
            its = rows[rows["condition"] == name]
            is_high = its["stimulus"] > (its["stimulus"].min() + its["stimulus"].max()) / 2
            panel.fill_between(
                its["time"],
                0,
                1,
                is_high,
                color=FAINT,
                alpha=0.3,
                lw=0,
                transform=panel.get_xaxis_transform(),
            )
            panel.plot(its["time"], its["response"], ".", color=GREY, ms=2)
            panel.plot(its["time"], its["fitted"], color=VERMILION, lw=1)
            panel.set_title(
                fit_label(named("condition", name), 20) * (place == 0 and len(names) > 1)
            )
            panel.set_xlabel(units.axis("time") * (place == len(cells) - 1))
        for panel in own[len(names) :]:
            panel.set_visible(False)
        own[0].set_ylabel(fit_label(case.label, 16))
    response = results.provenance.get("presentation", {}).get("response_unit") or "a.u."
    figure.supylabel(fit_label(f"Response ({response})", 24), size=8)
    keys = {"mean response": Line2D([], [], color=GREY, marker=".", ls="none")}
    legend_below(figure, keys | {"best learner": Line2D([], [], color=VERMILION, lw=1)})
    return figure, pd.concat(rows for _, rows in cells)


def draw_decays(results: Results, units: Units) -> Drawing | None:
    rows = plottable(results.adaptation, "time_scale", "time_constant")
    cells = [own for _, own in rows.groupby(["subject", "group"], sort=False) if len(own) > 1]
    if not cells:
        return None
    figure, (panel,) = new_figure(width=4.4, height=3.2)
    keys = {}
    for place, own in enumerate(each.sort_values("time_scale") for each in cells):
        if len(cells) > MOST_LINES:
            panel.loglog(own["time_scale"], own["time_constant"], color=GREY, lw=0.6, alpha=0.5)
            continue
        style = {"color": PALETTE[place], "marker": MARKERS[place], "ls": "-", "lw": 0.9}
        label = subject_label(own.iloc[0].to_dict(), len(results.groups) > 1)
        keys[fit_label(label, 18)] = draw_points(panel, own, "time_scale", "time_constant", **style)
    seconds = units.of("time")
    panel.set(xlabel=f"Period, or correlation time ({seconds})", ylabel=f"Decay time ({seconds})")
    widen(panel)
    if keys:
        legend_below(figure, keys, 3)
    return figure, pd.concat(cells)
