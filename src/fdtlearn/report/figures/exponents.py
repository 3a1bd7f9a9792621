"""ν with its interval, against the bands of the classes."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from fdtlearn.fit.law.classes import BANDS
from fdtlearn.pipeline.results import Results
from fdtlearn.report.drawing.marks import Drawing
from fdtlearn.report.drawing.style import (
    FAINT,
    GREY,
    INK,
    VERDICT_COLOURS,
    legend_below,
    new_figure,
)
from fdtlearn.report.prose.answer import members_of
from fdtlearn.report.reading.cases import subject_label
from fdtlearn.report.wording import counted, fit_label, named

LIMITS = (0.5, 8.0)
# Beyond this many, subjects lose their names and are ranked within their group.
MOST_NAMED, MOST_GROUPS = 24, 40
_RANKED_HEIGHT = 7.0
_BAND_NAMES = {"fixed-rate": "fixed rate", "parametric-or-nested": "parametric\nor nested"}
_COLUMNS = "subject group verdict nu nu_low nu_high nu_scaling nu_scaling_low nu_scaling_high"


def draw_exponents(results: Results) -> Drawing | None:
    rows, labels = _arrange(results)
    if rows.empty or rows["nu"].isna().all():
        return None
    depth = rows["y"].max() + 0.7
    figure, (panel,) = new_figure(height=1.3 + 0.26 * depth)
    _draw_bands(panel)
    pooled, ranked = rows["subject"] == "", rows["ranked"]
    _draw_estimates(panel, rows[ranked], "o", size=5, width=0.5, alpha=0.3)
    _draw_estimates(panel, rows[~ranked & ~pooled], "o", size=24, width=1.4)
    _draw_estimates(panel, rows[pooled], "D", size=32, width=2.2)
    second = _inside(rows[~ranked], "nu_scaling")
    below = second["y"] + 0.3
    panel.hlines(below, second["nu_scaling_low"], second["nu_scaling_high"], color=FAINT, lw=0.9)
    panel.scatter(
        second["nu_scaling"], below, 11, "white", edgecolors=GREY, lw=0.7, clip_on=False, zorder=3
    )
    for row in rows[~ranked].to_dict("records"):
        note = "no class" if row["verdict"] == "undetermined" else row["verdict"]
        at = panel.get_yaxis_transform()
        panel.text(1.02, row["y"], note, transform=at, va="center", size=7)
    panel.set_yticks(list(labels), list(labels.values()))
    panel.set_ylim(depth, -0.7)
    panel.tick_params(axis="y", length=0)
    keys = {"main fit": Line2D([], [], color=INK, marker="o")}
    if rows["nu"][pooled].notna().any():
        keys["subjects pooled"] = Line2D([], [], color=INK, marker="D", lw=2)
    if len(second):
        keys["scaling fit, a rougher cross-check"] = Line2D(
            [], [], color=FAINT, marker="o", mfc="white", mec=GREY, ms=3.5
        )
    legend_below(figure, keys)
    return figure, rows[_COLUMNS.split()]


def _arrange(results: Results) -> tuple[pd.DataFrame, dict[float, str]]:
    """The rows to draw, each at a height `y`, and the label at each labelled height."""
    groups = results.groups.head(MOST_GROUPS).assign(subject="")
    several, has_names = len(groups) > 1, len(results.summary) <= MOST_NAMED
    rows, labels, y = [], {}, 0.0
    for group in groups.to_dict("records"):
        members, name = members_of(results, group["group"]), group["group"]
        if len(members) > 1:
            count = counted(len(members), "subject")
            if pd.notna(group["nu"]) and group["n_pooled"] < len(members):
                count = f"{group['n_pooled']:,.0f} of {count} pooled"
            elif not several:
                count = f"All {count}"
            labels[y] = f"{fit_label(named('group', name), most_lines=1)}\n" * several + count
            rows.append(group | {"y": y, "ranked": False})
            y += 1
        if has_names or len(members) == 1:
            for row in members.to_dict("records"):
                alone = several and len(members) == 1
                labels[y] = fit_label(subject_label(row, alone))
                rows.append(row | {"y": y, "ranked": False})
                y += 1
        elif len(groups) <= 6 and (count := members["nu"].count()):
            height = _RANKED_HEIGHT * (1.5 if len(groups) == 1 else 1 if len(groups) < 4 else 0.6)
            ranks = members.dropna(subset="nu").sort_values("nu", kind="stable")
            heights = y + np.linspace(0, height, count)
            rows += ranks.assign(y=heights, ranked=True).to_dict("records")
            labels[y + height / 2] = f"{count:,} with a ν, ranked"
            y += height + 0.6
        y += 0.4 * (len(members) > 1)
    return pd.DataFrame(rows), labels


def _draw_bands(panel: Axes) -> None:
    panel.set(xscale="log", xlim=LIMITS, xlabel="Exponent ν (dimensionless), with 95% interval")
    ticks = [0.5, 0.7, 1, 1.5, 2, 3, 4, 6, 8]
    panel.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    panel.minorticks_off()
    panel.spines["left"].set_visible(False)
    for verdict, (start, end) in BANDS.items():
        end = min(end, LIMITS[1])
        panel.axvspan(start, end, color=VERDICT_COLOURS[verdict], alpha=0.13, lw=0)
        name = _BAND_NAMES.get(verdict, "nonparametric\n(QFT)")
        at = ((start * end) ** 0.5, 1)
        panel.annotate(
            name,
            at,
            (0, 3),
            xycoords=("data", "axes fraction"),
            textcoords="offset points",
            ha="center",
            va="bottom",
            size=7.5,
        )


def _inside(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    columns = [name, f"{name}_low", f"{name}_high"]
    return rows.assign(**{each: rows[each].clip(*LIMITS) for each in columns}).dropna(subset=name)


def _draw_estimates(
    panel: Axes, rows: pd.DataFrame, marker: str, size: float, width: float, alpha: float = 1
) -> None:
    rows = _inside(rows.assign(colour=rows["verdict"].map(VERDICT_COLOURS)), "nu")
    if rows.empty:
        return
    bars = (rows["y"], rows["nu_low"], rows["nu_high"])
    panel.hlines(*bars, colors=list(rows["colour"]), lw=width, alpha=alpha)
    shapes = rows["nu"].map({LIMITS[0]: "<", LIMITS[1]: ">"}).fillna(marker)
    for shape, part in rows.groupby(shapes):
        points = (part["nu"], part["y"], size, list(part["colour"]))
        panel.scatter(*points, marker=str(shape), lw=0, zorder=4, clip_on=False)
