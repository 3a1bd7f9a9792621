"""One fit's rates against drive, and the distribution of its error."""

from collections.abc import Callable

import pandas as pd
from matplotlib.axes import Axes

from fdtlearn.fit.law.classes import LINEAR_ORDER
from fdtlearn.report.drawing.marks import (
    Drawing,
    draw_points,
    draw_slopes,
    error_slope,
    plottable,
    widen,
)
from fdtlearn.report.drawing.style import FAINT, INK, NARROW, VERMILION, WIDE, new_figure
from fdtlearn.report.reading.cases import Case
from fdtlearn.report.reading.units import Units
from fdtlearn.report.wording import decimals

Painter = Callable[[Axes, pd.DataFrame, Case, Units], pd.DataFrame]


def draw_dynamics(case: Case, errors: pd.DataFrame, units: Units) -> Drawing | None:
    parts: list[tuple[Painter, pd.DataFrame]] = [
        (_learning_rate, plottable(case.conditions, "drive", "learning_rate")),
        (_rate_constant, plottable(case.conditions, "drive", "rate_constant")),
        (_error_density, errors.dropna(subset=["error", "density"])),
    ]
    parts = [(paint, rows) for paint, rows in parts if len(rows)]
    if not parts:
        return None
    figure, panels = new_figure(1, len(parts), width=(NARROW, 5.4, WIDE)[len(parts) - 1])
    tables = [
        paint(panel, rows, case, units).assign(panel=paint.__name__.lstrip("_"))
        for panel, (paint, rows) in zip(panels, parts, strict=True)
    ]
    table = pd.concat(tables)
    return figure, table[["panel", *table.columns.drop("panel")]]


def is_mostly_noise(errors: pd.DataFrame) -> bool:
    """Whether the histogram is over twice as wide, in variance, as the learner's own error."""
    return bool((errors["density"] * (errors["error"] ** 2 - 2)).clip(-1e9, 1e9).sum() > 0)


def _learning_rate(panel: Axes, rows: pd.DataFrame, case: Case, units: Units) -> pd.DataFrame:
    draw_points(panel, rows, "drive", "learning_rate", color=INK)
    # A rate that follows the error goes as a high power of it, so no slow-target slope applies.
    if case.row["m"] < LINEAR_ORDER and (slope := error_slope(rows["kind"].iloc[0])):
        # The rate is Ω/Δ² behind a diffusing target, and v/Δ behind a smooth one.
        draw_slopes(panel, rows, "drive", "learning_rate", lambda nu: 1 - slope(nu) / slope(1))
    panel.set(xlabel=units.axis(rows["drive_name"].iloc[0]), ylabel=units.axis("learning_rate"))
    panel.set_title("1 / time constant")
    widen(panel)
    return rows[["condition", "drive", "learning_rate", "learning_rate_low", "learning_rate_high"]]


def _rate_constant(panel: Axes, rows: pd.DataFrame, case: Case, units: Units) -> pd.DataFrame:
    draw_points(panel, rows, "drive", "rate_constant", color=INK)
    line = plottable(rows, "rate_constant_line")
    panel.plot(line["drive"], line["rate_constant_line"], color=VERMILION, lw=1)
    panel.set_xlabel(units.axis(rows["drive_name"].iloc[0]))
    panel.set_ylabel(f"Rate constant k ({units.of_rate_constant(case.row['m'])})")
    panel.set_title(f"Fitted power law, β = {decimals(case.row['beta'])}")
    widen(panel)
    return rows[["condition", "drive", *rows.columns[rows.columns.str.startswith("rate_constant")]]]


def _error_density(panel: Axes, rows: pd.DataFrame, case: Case, units: Units) -> pd.DataFrame:
    panel.fill_between(rows["error"], rows["density"], step="mid", color=FAINT, lw=0)
    panel.plot(rows["error"], rows["predicted"], color=VERMILION, lw=1)
    panel.set(xlabel="Error Δ / Δrms", ylabel="Probability density", ylim=(0, None))
    if rows["predicted"].notna().any():
        panel.set_title(f"Equation 4.5, m = {decimals(case.row['m'])}")
    return rows[["error", "density", "predicted"]]
