"""One fit's stimulus, response and fitted trajectory in each condition."""

from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.report.drawing.marks import Drawing
from fdtlearn.report.drawing.style import INK, VERMILION, legend_below, new_figure
from fdtlearn.report.reading.cases import Case
from fdtlearn.report.reading.units import Units
from fdtlearn.report.wording import fit_label, named

MOST_CONDITIONS = 8
_MOST_NOISE = 0.3  # In sds of the stimulus
_LINES: dict[str, dict[str, Any]] = {
    "response": {"color": "#9aa3ae", "lw": 0.8, "label": "response (averaged)"},
    "stimulus": {"color": INK, "lw": 0.7, "label": "stimulus"},
    "fitted": {"color": VERMILION, "lw": 0.9, "label": "fitted trajectory"},
}


def draw_trajectories(case: Case, curves: pd.DataFrame, units: Units) -> Drawing | None:
    """Conditions in order of drive; of many, a sample from the weakest to the strongest."""
    present = dict.fromkeys(curves["condition"])
    names = [
        name for name in dict.fromkeys([*case.conditions["condition"], *present]) if name in present
    ]
    if not names:
        return None
    picks = np.linspace(0, len(names) - 1, min(len(names), MOST_CONDITIONS))
    names = [names[round(pick)] for pick in picks]
    columns = min(len(names), 2)
    rows = -(-len(names) // columns)
    figure, panels = new_figure(rows, columns, height=0.9 + 1.1 * max(rows, 1.3))
    for panel, name in zip(panels, names, strict=False):
        excerpt = curves[curves["condition"] == name]
        excerpt = excerpt.assign(response=_legible(excerpt))
        for column, style in _LINES.items():
            panel.plot(excerpt["time"], excerpt[column], **style)
        panel.set_title(fit_label(named("condition", name), 50), pad=3)
        panel.locator_params(axis="y", nbins=3)
        panel.locator_params(axis="x", nbins=5)
        panel.margins(x=0)
    for panel in panels[len(names) :]:
        panel.remove()
    for panel in panels[: len(names)][-columns:]:
        panel.set_xlabel(units.axis("time"))
    figure.supylabel(units.axis("stimulus"), size=8)
    drawn = [line for line in panels[0].lines if np.isfinite(line.get_ydata()).any()]
    legend_below(figure, {str(line.get_label()): line for line in drawn or panels[0].lines})
    return figure, curves.loc[curves["condition"].isin(names), ["condition", "time", *_LINES]]


def draw_fitted(curves: pd.DataFrame, units: Units, unit: str) -> Drawing | None:
    """A row for each condition, with its trials end to end."""
    conditions = list(curves.groupby("condition", sort=False))
    if not conditions:
        return None
    figure, panels = new_figure(len(conditions), height=0.9 + 1.1 * len(conditions))
    for panel, (name, rows) in zip(panels, conditions, strict=True):
        start = 0.0
        for _, trial in rows.groupby("trial", sort=False):
            lines = [
                panel.plot(start + trial["time"], trial[n], **_LINES[n])[0]
                for n in ("response", "fitted")
            ]
            start += trial["time"].max()
        panel.set_title(fit_label(named("condition", str(name)), 50), pad=3)
        panel.margins(x=0)
    panels[-1].set_xlabel(units.axis("time"))
    figure.supylabel(fit_label(f"Response ({unit or 'a.u.'})"), size=8)
    legend_below(figure, dict(zip(("response", "fit"), lines, strict=True)))
    return figure, curves


def _legible(excerpt: pd.DataFrame) -> pd.Series:
    """The response, as a running mean where its noise would hide the other two lines."""
    response, stimulus = (
        excerpt[name].where(np.isfinite(excerpt[name])) for name in ("response", "stimulus")
    )
    with np.errstate(all="ignore"):
        noise = response.diff().std() / np.sqrt(2) / (_MOST_NOISE * stimulus.std())
    width = int(np.clip(np.nan_to_num(noise), 1, max(len(response) / 25, 1) ** 0.5) ** 2) | 1
    return response.rolling(width, center=True, min_periods=1).mean().where(response.notna())
