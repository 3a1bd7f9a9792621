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
    legend_below,
    new_figure,
    palette,
)
from fdtlearn.report.reading.cases import Case, subject_label
from fdtlearn.report.reading.units import Units
from fdtlearn.report.wording import fit_label, named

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


def draw_step_responses(results: Results, cases: list[Case], units: Units) -> Drawing | None:
    """For each cell, its condition with the most steps."""
    table, shown = results.step_responses, []
    for case in cases:
        own = table[(table["subject"] == case.subject) & (table["group"] == case.group)]
        if len(own):
            most = own.groupby("condition")["n_steps"].sum().idxmax()
            shown.append((case, own[own["condition"] == most]))
    if not (shown := shown[:MOST_CELLS]):
        return None
    figure, panels = new_figure(len(shown), 2, height=0.4 + 1.7 * len(shown), sharey="row")
    for n, (case, rows) in enumerate(shown):
        for panel, sign, way in zip(panels[2 * n :], (1, -1), ("rises", "falls"), strict=False):
            sizes = rows[sign * rows["size"] > 0].groupby(sign * rows["size"])
            for (size, own), colour in zip(sizes, palette(len(sizes)), strict=True):
                panel.plot(own["time"], own["response"], ".", ms=2.5, color=colour)
                panel.plot(own["time"], own["fitted"], lw=0.9, color=colour, label=f"{size:.2g}")
            title = fit_label(f"{case.label}: {way}", 36, 1)
            panel.set(title=title, xlabel=f"Time since the step ({units.of('time')})")
            if len(sizes):
                panel.legend(title="Size", ncols=2, fontsize=6.5, title_fontsize=6.5)
        panels[2 * n].set_ylabel("Response")
    return figure, pd.concat(rows for _, rows in shown)
