"""Δ_rms against the stimulus's size, its time scale and its drive, for one fit."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fdtlearn.report.drawing.marks import (
    ERROR,
    Drawing,
    draw_points,
    draw_slopes,
    error_slope,
    plottable,
    widen,
)
from fdtlearn.report.drawing.style import FAINT, GREY, INK, NARROW, WIDE, new_figure
from fdtlearn.report.reading.cases import Case, Row
from fdtlearn.report.reading.crossing import AXES, crossed_levels
from fdtlearn.report.reading.units import Units
from fdtlearn.report.wording import fit_label, with_interval
from fdtlearn.stats.measured import Z_95

_SAME_LEVEL, _VARIED = 1.02, 1.4  # As factors
MOST_LABELLED, _ONE_SPOT = 12, 0.1


def draw_scaling(case: Case, units: Units) -> Drawing | None:
    rows = plottable(case.conditions, "drive", "delta_rms")
    if rows.empty:
        return None
    rows = _at_design_levels(rows)
    figure, panels, design = _panels(rows, units)
    draw_points(panels[-1], rows, "drive", "delta_rms", color=INK)
    _label(panels[-1], design, "drive")
    if slope := error_slope(rows["kind"].iloc[0]):
        draw_slopes(panels[-1], rows, "drive", "delta_rms", slope)
    fitted = [case.row[f"nu_scaling{end}"] for end in ("", "_low", "_high")]
    if pd.notna(fitted[0]):
        panels[-1].set_title(f"Scaling fit: ν = {with_interval(*fitted)}")
    for panel in panels:
        widen(panel)
    return figure, rows[_columns(rows)]


def _at_design_levels(rows: pd.DataFrame) -> pd.DataFrame:
    """Where the study's own figure puts them, so that a condition has one Σ on the page."""
    kind = rows["kind"].iloc[0]
    levels = crossed_levels(rows[_columns(rows)].groupby("condition").median(), kind)
    placed = {name: rows["condition"].map(levels[name]) for name in levels}
    return rows.assign(**placed)


def _columns(rows: pd.DataFrame) -> list[str]:
    axes = list(AXES[rows["kind"].iloc[0]])
    return ["condition", *axes, "drive", "sigma_error", "tau_error", *ERROR]


def _panels(rows: pd.DataFrame, units: Units) -> tuple[Figure, list[Axes], pd.DataFrame]:
    """A panel for each thing that the design varies, then an empty one for the drive."""
    axes, drive = list(AXES[rows["kind"].iloc[0]]), rows["drive_name"].iloc[0]
    design = rows[_columns(rows)].groupby("condition").median().sort_values("drive", kind="stable")
    design = design.assign(
        number=range(1, len(design) + 1), top=rows.groupby("condition")["delta_rms"].max()
    )
    varied = [n for n in axes if n != drive and design[n].max() > _VARIED * design[n].min()]
    width = (NARROW + 1, 5.8, WIDE)[len(varied)]
    figure, panels = new_figure(1, len(varied) + 1, width=width, height=2.9, sharey=True)
    for panel, name in zip(panels, varied, strict=False):
        _draw_along(panel, rows, plottable(design, name), name, axes[1 - axes.index(name)])
        panel.set_xlabel(units.axis(name))
    panels[-1].set_xlabel(units.axis(drive))
    panels[0].set_ylabel(units.axis("delta_rms"))
    if len(design) <= MOST_LABELLED:
        names = [
            f"{n}: {fit_label(str(name), 18, most_lines=1)}" for name, n in design["number"].items()
        ]
        per_line = int(width / 1.2)
        lines = ("    ".join(names[at : at + per_line]) for at in range(0, len(names), per_line))
        figure.suptitle("\n".join(lines), size=7, color=GREY)
    return figure, panels, design


def _draw_along(
    panel: Axes, rows: pd.DataFrame, design: pd.DataFrame, name: str, other: str
) -> None:
    """A law along one axis holds only while the other is fixed, so only known levels are joined."""
    panel.set(xscale="log", yscale="log")
    draw_points(panel, rows[rows["condition"].isin(design.index)], name, "delta_rms", color=INK)
    errors = design.reindex(columns=[f"{name}_error", f"{other}_error"]).fillna(0).to_numpy().T
    if errors[0].any():
        reach = np.exp(Z_95 * errors[0])
        panel.hlines(
            design["delta_rms"], design[name] / reach, design[name] * reach, color=FAINT, lw=0.9
        )
    if not errors.any() and (design[other] > 0).all():
        levels = np.rint(np.log(design[other]) / np.log(_SAME_LEVEL))
        for _, part in design.sort_values(name).groupby(levels):
            panel.plot(part[name], part["delta_rms"], color=GREY, lw=0.7)
    _label(panel, design, name)


def _label(panel: Axes, design: pd.DataFrame, name: str) -> None:
    """Conditions that fall on one spot share a label."""
    if len(design) > MOST_LABELLED:
        return
    spots: list[list[Row]] = []
    for row in plottable(design, name, "top").sort_values("number").to_dict("records"):
        near = (
            spot
            for spot in spots
            if all(abs(np.log(spot[0][key] / row[key])) < _ONE_SPOT for key in (name, "top"))
        )
        if spot := next(near, None):
            spot.append(row)
        else:
            spots.append([row])
    for spot in spots:
        text = ", ".join(str(row["number"]) for row in spot)
        at = spot[0][name], max(row["top"] for row in spot)
        panel.annotate(text, at, (-4, 4), textcoords="offset points", size=7, ha="center", zorder=6)
