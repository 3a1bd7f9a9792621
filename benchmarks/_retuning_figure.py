"""The figure that opens docs/public-data.md: each group's retuning, by species."""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from fdtlearn.fit.law.classes import BANDS
from fdtlearn.report.drawing.style import (
    INK,
    VERDICT_COLOURS,
    figure_style,
    legend_below,
    new_figure,
)

NU_TICKS = (0.75, 1, 1.5, 2, 3)
LIMITS = (-0.85, 1.45)


def retuning(nu: float) -> float:
    return 2 * (1 - 1 / nu)


def marker(has_class: bool) -> dict[str, str]:
    return {"marker": "o", "color": INK, "markerfacecolor": INK if has_class else "white"}


def draw_species(panel: Axes, species: str, groups: pd.DataFrame) -> None:
    for name, (low, high) in BANDS.items():
        panel.axvspan(retuning(low), retuning(high), color=VERDICT_COLOURS[name], alpha=0.14, lw=0)
    labels = []
    for place, row in enumerate(groups.itertuples()):
        panel.plot([row.retuning_low, row.retuning_high], [place, place], color=INK)
        panel.plot(row.retuning, place, **marker(row.verdict != "undetermined"))
        name = row.study if row.group == "all" else f"{row.study}, {row.group}"
        labels.append(f"{name} (n = {row.n_pooled})")
    panel.set_yticks(range(len(labels)), labels)
    panel.tick_params(axis="y", length=0)
    panel.set(xlim=LIMITS, ylim=(len(labels) - 0.4, -0.6))
    panel.annotate(
        species, (1.02, 0.5), xycoords="axes fraction", va="center", weight="bold", fontsize=9
    )


def draw_retuning(groups: pd.DataFrame, path: Path) -> None:
    """`groups` are rows of groups.tsv that have a ν, with their `study` and `species`."""
    by_species = dict(list(groups.groupby("species", sort=False)))
    with figure_style():
        figure, panels = new_figure(
            len(by_species),
            height=1.5 + 0.24 * len(groups),
            sharex=True,
            height_ratios=[len(each) + 0.2 for each in by_species.values()],
        )
        for panel, (species, own) in zip(panels, by_species.items(), strict=True):
            draw_species(panel, species, own.sort_values("retuning", ascending=False))
        for name, (low, high) in BANDS.items():
            middle = (retuning(low) + min(retuning(high), LIMITS[1])) / 2
            label = name.replace("-or-", "\nor ")
            panels[0].text(middle, -1.25, label, ha="center", va="top", fontsize=7)
        panels[0].set_ylim(top=-1.4)
        above = panels[0].secondary_xaxis("top")
        above.set_xticks([retuning(nu) for nu in NU_TICKS], [f"{nu:g}" for nu in NU_TICKS])
        above.set_xlabel("ν")
        panels[-1].set_xlabel("Retuning, as a share of an optimal parametric learner's")
        kinds = {"A class was named": True, "No class: a check failed": False}
        legend_below(figure, {k: Line2D([], [], **marker(named)) for k, named in kinds.items()})
        figure.savefig(path, dpi=150)
