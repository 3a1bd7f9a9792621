"""Δ_rms against drive for all the subjects of a protocol, with the reference learners."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from fdtlearn.pipeline.results import Results
from fdtlearn.report.drawing.marks import Drawing, draw_points, plottable, widen
from fdtlearn.report.drawing.style import (
    BLUE,
    FAINT,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    VERDICT_COLOURS,
    VERMILION,
    WIDE,
    legend_below,
    new_figure,
)
from fdtlearn.report.prose.protocols import LEARNER_NAMES, Protocol
from fdtlearn.report.reading.units import Units
from fdtlearn.report.wording import fit_label

STYLES: dict[str, dict[str, Any]] = {
    "nested": {"color": ORANGE, "marker": "s"},
    "qft": {"color": GREEN, "marker": "^"},
    "kalman": {"color": PURPLE, "marker": "v"},
    "change-point": {"color": VERMILION, "marker": "P"},
    "delta-rule": {"color": BLUE, "marker": "D"},
}
_COLUMNS = "protocol series subject group condition drive delta_rms delta_rms_low delta_rms_high"


def draw_references(results: Results, protocols: list[Protocol], units: Units) -> Drawing | None:
    parts = [(protocol, series_of(results, protocol)) for protocol in protocols]
    parts = [(protocol, rows) for protocol, rows in parts if len(rows)]
    if not parts:
        return None
    width = min(3.6 + 1.4 * len(parts), WIDE)
    figure, panels = new_figure(1, len(parts), width=width, height=3.3)
    keys: dict[str, Line2D] = {}
    for panel, (protocol, rows) in zip(panels, parts, strict=True):
        keys |= draw_protocol(panel, rows)
        panel.set_title(fit_label(protocol.label[0].upper() + protocol.label[1:], 40))
        panel.set_xlabel(units.axis(rows["drive_name"].iloc[0]))
    panels[0].set_ylabel(units.axis("delta_rms"))
    legend_below(figure, keys, columns=3)
    return figure, pd.concat(rows for _, rows in parts).reindex(columns=_COLUMNS.split())


def series_of(results: Results, protocol: Protocol) -> pd.DataFrame:
    own = results.conditions.merge(protocol.members[["subject", "group", "verdict"]])
    means = results.group_conditions[results.group_conditions["group"].isin(own["group"])]
    simulated = results.reference_conditions
    simulated = simulated[simulated["protocol"] == protocol.name]
    parts = [
        own.assign(series="subject"),
        means.assign(series="mean response"),
        simulated.assign(series=simulated["learner"]),
    ]
    if plottable(pd.concat(parts[:2]), "drive", "delta_rms").empty:
        return pd.DataFrame()
    rows = plottable(pd.concat(parts, ignore_index=True), "drive", "delta_rms")
    return rows.assign(protocol=protocol.name)


def draw_protocol(panel: Axes, rows: pd.DataFrame) -> dict[str, Line2D]:
    keys = {}
    subjects = rows[rows["series"] == "subject"].sort_values("drive", kind="stable")
    points = subjects[["drive", "delta_rms"]].to_numpy()
    places = list(subjects.groupby(["subject", "group"]).indices.values())
    lines = [points[own] for own in places]
    panel.set(xscale="log", yscale="log")
    if len(lines) == 1:
        style = {"color": INK, "ls": "-", "lw": 1.4, "zorder": 5}
        keys["subject"] = draw_points(panel, subjects, "drive", "delta_rms", **style)
    elif lines:
        alpha = float(np.clip(1.5 / len(lines) ** 0.5, 0.08, 0.6))
        verdicts = subjects["verdict"].to_numpy()
        colours = [VERDICT_COLOURS[verdicts[own[0]]] for own in places]
        panel.add_collection(LineCollection(lines, colors=colours, lw=0.7, alpha=alpha))
        # A subject with one condition has no line.
        panel.plot(*points.T, ".", color=GREY, ms=2, alpha=alpha, rasterized=len(points) > 500)
        keys["each subject, coloured by verdict"] = Line2D([], [], color=FAINT, lw=0.7)
    others = rows[rows["series"] != "subject"].sort_values("drive", kind="stable")
    for (series, _), part in others.groupby(["series", "group"], dropna=False):
        style = {"color": INK, "ls": "-", "lw": 1.1, "ms": 4} | STYLES.get(str(series), {})
        label = LEARNER_NAMES.get(str(series), str(series))
        keys[label] = draw_points(panel, part, "drive", "delta_rms", **style)
    widen(panel)
    return keys
