"""A task in steps: gains against drive, updates against errors, and choices round a reversal."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fdtlearn.pipeline.results import Results
from fdtlearn.report.drawing.marks import Drawing, plottable
from fdtlearn.report.drawing.style import (
    FAINT,
    INK,
    MARKERS,
    PALETTE,
    WIDE,
    legend_below,
    new_figure,
)
from fdtlearn.report.figures.references import STYLES
from fdtlearn.report.prose.protocols import LEARNER_NAMES
from fdtlearn.report.reading.units import Units
from fdtlearn.report.wording import fit_label, named

MOST_GROUPS, MOST_CONDITIONS = 4, 8
_GAIN = ["gain", "gain_low", "gain_high"]


def draw_gains(results: Results, units: Units) -> Drawing | None:
    """Each group's gains against the drive, if that varies, beside those of its twins."""
    groups = results.groups[results.groups["gain"].notna()].head(MOST_GROUPS)
    rows = plottable(_of_groups(results), "drive", "gain")
    rows = rows[rows["group"].isin(groups["group"])].assign(series="subjects")
    if rows["drive"].nunique() < 2:
        return None
    figure, panels = _panels(rows["group"])
    keys, tables = {}, [rows]
    for panel, (name, own) in zip(panels, rows.groupby("group", sort=False), strict=True):
        keys["subjects"] = _points(panel, own.sort_values("drive"), "drive", "gain", INK, "o")
        protocols = results.summary.loc[results.summary["group"] == name, "protocol"]
        twins = results.reference_conditions[
            results.reference_conditions["protocol"].isin(protocols)
        ]
        twins = plottable(twins, "drive", "learning_rate").sort_values("drive")
        twins = twins.assign(
            gain=-np.expm1(-twins["learning_rate"]), group=name, series=twins["learner"]
        )
        for learner, its in twins.groupby("learner"):
            line = panel.plot(its["drive"], its["gain"], **STYLES[str(learner)], lw=0.9, ms=3)
            keys[LEARNER_NAMES[str(learner)]] = line[0]
        tables.append(twins)
        panel.set(xscale="log", xlabel=units.axis(own["drive_name"].iloc[0]))
        panel.set_xlim(own["drive"].min() / 1.6, own["drive"].max() * 1.6)
        panel.set_ylim(0, 1.03)
    panels[0].set_ylabel(units.axis("gain"))
    legend_below(figure, keys)
    return figure, pd.concat(tables)[["group", "series", "condition", "drive", *_GAIN]]


def draw_conditions(results: Results, units: Units) -> Drawing | None:
    """Where no group has a ν: the gain in each condition or, with one condition, in each group."""
    if results.groups["nu"].notna().any() or results.conditions["gain"].isna().all():
        return None
    each, means = (rows.dropna(subset="gain") for rows in (results.conditions, _of_groups(results)))
    by = [key for key in ("group", "condition") if means[key].nunique() > 1]
    if not by:
        return None
    means = means.head(MOST_GROUPS * MOST_CONDITIONS // 2).reset_index(drop=True)
    figure, (panel,) = new_figure(width=min(2.6 + 0.7 * len(means), WIDE), height=2.9)
    each = each.merge(means[by].reset_index(names="place"))
    jitter = np.random.default_rng(0).uniform(-0.22, -0.06, len(each))
    panel.plot(each["place"] + jitter, each["gain"], ".", color=FAINT, ms=3)
    _points(panel, means.reset_index(), "index", "gain", INK, "o").set(ls="none", ms=5)
    labels = [
        "\n".join(
            fit_label(named(noun, name), 16, 1 if len(by) > 1 else 2)
            for noun, name in zip(by, names, strict=True)
        )
        for names in means[by].itertuples(index=False)
    ]
    panel.set_xticks(means.index, labels)
    panel.set(xlim=(-0.6, len(means) - 0.5), ylim=(0, 1.03), ylabel=units.axis("gain"))
    panel.set_xlabel(", ".join(by).capitalize())
    return figure, means[["group", "condition", *_GAIN]]


def _of_groups(results: Results) -> pd.DataFrame:
    """Each group's conditions. Those of a group of one are its subject's."""
    alone = results.groups.loc[results.groups["n_subjects"] == 1, "group"]
    own = results.conditions[results.conditions["group"].isin(alone)]
    return pd.concat([results.group_conditions, own])


def draw_updates(results: Results, units: Units) -> Drawing | None:
    x_label = f"Size of the error ({units.of('stimulus')})"
    drawing = _by_condition(results.updates, "error", "gain", x_label, "Update / error")
    for panel in drawing[0].axes if drawing else ():
        panel.set_xscale("log")
    return drawing


def draw_reversals(results: Results) -> Drawing | None:
    labels = "Steps from a reversal", "Choices of the newly better option"
    drawing = _by_condition(results.reversals, "step", "share", *labels)
    for panel in drawing[0].axes if drawing else ():
        panel.axvline(0, color=FAINT, lw=0.7, zorder=0)
    return drawing


def _by_condition(rows: pd.DataFrame, x: str, y: str, x_label: str, y_label: str) -> Drawing | None:
    names = list(rows["condition"].unique()[:MOST_CONDITIONS])
    rows = rows[
        rows["group"].isin(rows["group"].unique()[:MOST_GROUPS]) & rows["condition"].isin(names)
    ]
    rows = rows[(rows[x] > 0) | (x == "step")]
    if rows.empty:
        return None
    figure, panels = _panels(rows["group"])
    keys = {}
    for panel, (_, own) in zip(panels, rows.groupby("group", sort=False), strict=True):
        for name, its in own.groupby("condition", sort=False):
            place = names.index(name)
            colour, marker = PALETTE[place % len(PALETTE)], MARKERS[place % len(MARKERS)]
            keys[fit_label(named("condition", str(name)), 20)] = _points(
                panel, its, x, y, colour, marker
            )
        panel.set(
            xlabel=fit_label(x_label, 24),
            ylim=(min(rows[y].min(), 0), max(rows[y].max(), 1) + 0.05),
        )
    panels[0].set_ylabel(y_label)
    legend_below(figure, keys)
    return figure, rows


def _panels(groups: pd.Series) -> tuple[Figure, list[Axes]]:
    names = groups.unique()
    figure, panels = new_figure(
        1, len(names), width=min(3.4 + 1.4 * len(names), 7.2), height=2.9, sharey=True
    )
    for panel, name in zip(panels, names if len(names) > 1 else (), strict=False):
        panel.set_title(fit_label(f"Group {name}", 22))
    return figure, panels


def _points(panel: Axes, rows: pd.DataFrame, x: str, y: str, colour: str, marker: str) -> Line2D:
    panel.vlines(rows[x], rows[f"{y}_low"], rows[f"{y}_high"], color=colour, lw=0.7, alpha=0.7)
    return panel.plot(rows[x], rows[y], color=colour, marker=marker, ms=3.2, lw=0.9, zorder=4)[0]
