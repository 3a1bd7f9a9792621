"""One fit's raw error and spectra, which pass through no model, with the fit drawn over them."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.lines import Line2D

from fdtlearn.report.drawing.marks import Drawing, plottable, widen
from fdtlearn.report.drawing.style import GREY, INK, legend_below, new_figure
from fdtlearn.report.reading.cases import Case
from fdtlearn.report.reading.units import Units

_LEAST_COHERENCE = 0.1  # Below it, a gain and a phase are noise.


def draw_spectra(case: Case, spectra: pd.DataFrame, units: Units) -> Drawing | None:
    own = (spectra["subject"] == case.subject) & (spectra["group"] == case.group)
    spectra = plottable(spectra[own], "gain", "frequency")
    if spectra.empty:
        return None
    raw = plottable(case.conditions, "drive", "raw_error")
    figure, panels = new_figure(1, 3 + bool(len(raw)), height=2.4)
    names = list(case.conditions["condition"])
    colours = dict(zip(names, colormaps["viridis"](np.linspace(0.85, 0, len(names))), strict=True))
    for name, rows in spectra.groupby("condition"):
        style = {"color": colours.get(name, INK), "ms": 2.5, "lw": 0.7}
        clear = rows[rows["coherence"] > min(_LEAST_COHERENCE, rows["coherence"].median())]
        for panel, column in zip(panels, ("gain", "phase"), strict=False):
            panel.plot(clear["frequency"], clear[column], "o", **style)
            panel.plot(clear["frequency"], clear[f"fitted_{column}"], **style)
        panels[2].plot(rows["frequency"], rows["coherence"], "o", **style)
    for panel, label in zip(panels, ("Gain", "Phase (°)", "Coherence"), strict=False):
        panel.set(xscale="log", xlabel=units.axis("frequency"), ylabel=label)
    panels[0].set_ylim(0, 1.3 * spectra["gain"].quantile(0.95))
    panels[1].set(ylim=(-190, 190), yticks=[-180, -90, 0, 90, 180])
    panels[2].set_ylim(0, 1.05)
    keys = {"data (darker: stronger drive)": Line2D([], [], color=INK, marker="o", ls="none", ms=3)}
    keys["fit"] = Line2D([], [], color=INK, lw=0.7)
    if len(raw):
        panels[3].scatter(
            raw["drive"], raw["raw_error"], 12, [colours[name] for name in raw["condition"]]
        )
        if len(fitted := plottable(raw, "delta_rms")):
            (keys["the fit's Δrms"],) = panels[3].plot(
                fitted["drive"], fitted["delta_rms"], "x", color=GREY, ms=3
            )
        panels[3].set(xscale="log", yscale="log", ylabel=units.axis("raw_error"))
        panels[3].set_xlabel(units.axis(raw["drive_name"].iloc[0]))
        widen(panels[3])
    legend_below(figure, keys)
    return figure, spectra.drop(columns=["subject", "group"])
