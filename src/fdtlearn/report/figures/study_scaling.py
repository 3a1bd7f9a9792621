"""The paper's figure: Δ_rms along each axis of the design, for each subject and reference."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.lines import Line2D

from fdtlearn.pipeline.results import Results
from fdtlearn.report.drawing.marks import ERROR, Drawing, Slope, error_slope, label_slope
from fdtlearn.report.drawing.style import FAINT, GREY, MARKERS, WIDE, new_canvas, palette
from fdtlearn.report.figures.references import series_of
from fdtlearn.report.prose.protocols import LEARNER_NAMES, Protocol
from fdtlearn.report.reading.cases import subject_label
from fdtlearn.report.reading.crossing import AXES, crossed_levels, varied
from fdtlearn.report.reading.units import Units
from fdtlearn.report.wording import decimals, fit_label, named, number

MOST_PANELS = 6  # In a row
_COLUMNS = ["series", "subject", "group", "condition", "along", "x", "fixed", "level", "drive"]
_ROW_HEIGHT = 1.55


def draw_study_scaling(
    results: Results, protocols: list[Protocol], units: Units, has_law: bool
) -> Drawing | None:
    """The largest protocol that has errors, with its references."""
    found = ((each, rows) for each in protocols if len(rows := series_of(results, each)))
    protocol, rows = next(found, (None, None))
    if protocol is None or rows is None:
        return None
    own = rows[rows["series"] == "subject"]
    own = own if len(own) else rows[rows["series"] == "mean response"]
    kind, drive_name = own["kind"].iloc[0], own["drive_name"].iloc[0]
    kind = kind if kind in AXES else "steps"
    design = own.groupby("condition")[[*AXES[kind], "sigma_error", "drive"]].median()
    levels = crossed_levels(design, kind) if has_law else design[[]]
    references = rows[rows["series"].isin(LEARNER_NAMES) & rows["condition"].isin(design.index)]
    blocks = [_subjects(results, rows), _references(protocol, references)]
    blocks = [_along_each_axis(each, design, levels) for each in blocks if len(each)]
    axes = list(dict.fromkeys(blocks[0]["along"]))
    columns = max(each["title"].nunique() for each in blocks)
    figure = new_canvas(min(WIDE, 2.2 + 1.3 * columns), _ROW_HEIGHT * len(axes) * len(blocks) + 0.4)
    strips = iter(figure.subfigures(len(axes) * len(blocks), 1, squeeze=False).flat)
    table = pd.concat(blocks, ignore_index=True)
    for along in axes:
        power = {"drive": 1, **AXES[kind]}[along]
        slope = error_slope(kind, power) if has_law else None
        label = units.axis(drive_name if along == "drive" else along)
        for block in blocks:
            points = block[block["along"] == along]
            panels = _draw_strip(next(strips), points, columns, label, units)
            for panel, (_, part) in zip(panels, points.groupby("title", sort=False), strict=False):
                if slope:
                    _draw_guides(panel, part, slope)
    return figure, table.reindex(columns=_COLUMNS + ERROR)


def _subjects(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """Each subject, if they are few. Otherwise each group, or each class of a mixed one."""
    own, several = rows[rows["series"] == "subject"], len(results.groups) > 1
    if 0 < len(own[["subject", "group"]].drop_duplicates()) <= MOST_PANELS:
        own = own.drop(columns="nu", errors="ignore").merge(
            results.summary[["subject", "group", "nu"]]
        )
        names = [subject_label(row, several) for row in own.to_dict("records")]
        return own.assign(title=list(map(_title, names, own["nu"])))
    groups = results.groups.set_index("group")
    is_mixed = own["group"].map(groups["verdict"]) == "mixed"
    own = own.assign(part=own["verdict"].where(is_mixed, ""), log=np.log(own["delta_rms"]))
    logs = own.groupby(["group", "part", "condition"])["log"].agg(["mean", "sem"]).reset_index()
    margin = 1.96 * logs["sem"]
    ends = np.exp([logs["mean"], logs["mean"] - margin, logs["mean"] + margin])
    means = logs.assign(**dict(zip(ERROR, ends, strict=True)))
    fitted = rows[rows["series"] == "mean response"].assign(part="")
    means = pd.concat([fitted, means[~means["group"].isin(fitted["group"])]])
    names = [
        f"{named('group', group) * several} {part}".strip() or "the group"
        for group, part in zip(means["group"], means["part"], strict=True)
    ]
    means = means.assign(
        series="group", title=list(map(_title, names, means["group"].map(groups["nu"])))
    )
    return means[means["title"].isin(means["title"].unique()[:MOST_PANELS])]


def _references(protocol: Protocol, rows: pd.DataFrame) -> pd.DataFrame:
    nus = {row["learner"]: row["nu"] for row in protocol.references}
    titles = [_title(LEARNER_NAMES[name], nus.get(name)) for name in rows["series"]]
    return rows.assign(title=titles)


def _title(name: str, nu: float | None) -> str:
    return fit_label(name, 15) + ("" if pd.isna(nu) else f"\nν = {decimals(nu)}")


def _along_each_axis(
    rows: pd.DataFrame, design: pd.DataFrame, levels: pd.DataFrame
) -> pd.DataFrame:
    """A copy of the rows for each axis, with the `level` of the `fixed` one."""
    names = rows["condition"]
    rows = rows.assign(drive=names.map(design["drive"]))
    parts = [
        rows.assign(
            along=name, x=names.map(levels[name]), fixed=other, level=names.map(levels[other])
        )
        for name in varied(levels)
        for other in levels.columns.drop(name)
    ]
    return pd.concat(
        parts or [rows.assign(along="drive", x=rows["drive"], fixed="", level=1.0)]
    ).dropna(subset="x")


def _draw_strip(
    strip: FigureBase, points: pd.DataFrame, columns: int, label: str, units: Units
) -> list[Axes]:
    """A panel for each title, and in it a line for each level of the axis that is fixed."""
    panels = list(strip.subplots(1, columns, sharex=True, sharey=True, squeeze=False).flat)
    levels = sorted(points["level"].unique())
    colours = dict(zip(levels, palette(len(levels)), strict=True))
    markers = {level: MARKERS[n % len(MARKERS)] for n, level in enumerate(levels)}
    parts = list(points.groupby("title", sort=False))
    for panel, (title, part) in zip(panels, parts, strict=False):
        for level, line in part.sort_values("x").groupby("level"):
            look = {"color": colours[level], "marker": markers[level], "ms": 3.5, "mew": 0}
            panel.plot(line["x"].to_numpy(), line["delta_rms"].to_numpy(), **look)
        ends = part[ERROR[1:]].clip(
            points["delta_rms"].min() / 1.5, points["delta_rms"].max() * 1.5
        )
        panel.vlines(part["x"], *ends.to_numpy().T, list(part["level"].map(colours)), lw=0.8)
        panel.set_title(str(title), size=7)
    panels[0].set(xscale="log", yscale="log", ylabel=units.axis("delta_rms"))
    panels[0].set_xlim(points["x"].min() / 1.3, points["x"].max() * 1.6)
    if points["x"].nunique() <= 4:
        ticks = sorted(points["x"].unique())
        panels[0].set_xticks(ticks, [number(tick, 2) for tick in ticks])
        panels[0].set_xticks([], minor=True)
    for panel in panels[len(parts) :]:
        panel.set_axis_off()
    strip.supxlabel(label, size=8)
    if fixed := points["fixed"].iloc[0]:
        keys = [Line2D([], [], color=colours[n], marker=markers[n], ms=3.5) for n in levels]
        names = [f"{number(level, 2)}" for level in levels]
        title = fit_label(units.label(fixed), 11)
        panels[-1].legend(
            keys,
            names,
            title=title,
            title_fontsize=7,
            loc="center left",
            bbox_to_anchor=(1, 0.5),
            handlelength=1.2,
        )
    return panels


def _draw_guides(panel: Axes, points: pd.DataFrame, slope: Slope) -> None:
    """A fan that starts just below the lowest line."""
    ends = np.array([points["x"].min(), points["x"].max()])
    start = points.loc[points["x"] == ends[0], "delta_rms"].min() / 1.4
    for nu in (1, 2, 3):
        heights = start * (ends / ends[0]) ** slope(nu)
        panel.plot(ends, heights, color=FAINT, lw=0.7, ls=(0, (3, 1.5)), zorder=1)
        label_slope(panel, str(nu), (ends[1], heights[1]), nu, slope, color=GREY, size=6)
