"""The comparison of learners: their shares, the best one's twins, and recovery."""

import pandas as pd
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from fdtlearn.pipeline.results import Results
from fdtlearn.report.drawing.marks import Drawing
from fdtlearn.report.drawing.style import GREY, INK, SKY, WIDE, legend_below, new_figure
from fdtlearn.report.prose.learners import ranked_learners
from fdtlearn.report.wording import fit_label

MOST_GROUPS = 4
_AXES = {
    "gain": ("Size of the error (sds of the outcomes)", "Update / error"),
    "reversal": ("Steps from a reversal", "Newly better option"),
    "memory": ("Steps since an outcome", "Its weight"),
}


def _first_groups(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    return [(str(name), rows) for name, rows in table.groupby("group", sort=False)][:MOST_GROUPS]


def draw_shares(results: Results) -> Drawing | None:
    groups = _first_groups(ranked_learners(results).dropna(subset="share"))
    if not groups:
        return None
    names = list(dict.fromkeys(name for _, rows in groups for name in rows["learner"]))
    width, height = min(2.6 + 1.3 * len(groups), WIDE), 0.9 + 0.2 * len(names)
    figure, panels = new_figure(1, len(groups), width=width, height=height, sharey=True)
    for panel, (group, rows) in zip(panels, groups, strict=True):
        places = rows["learner"].map(names.index)
        colours = [INK if is_named else GREY for is_named in rows["is_named"]]
        panel.hlines(places, rows["share_low"], rows["share_high"], colours, lw=1)
        panel.scatter(rows["share"], places, 16, colours, zorder=3)
        panel.set(xlim=(-0.04, 1.04), xticks=[0, 0.5, 1], xlabel="Share of subjects")
        panel.set_title(fit_label(f"Group {group}", 20) * (len(results.groups) > 1))
    panels[0].set_yticks(range(len(names)), [fit_label(name, 20) for name in names])
    panels[0].set_ylim(len(names) - 0.5, -0.5)
    return figure, pd.concat(rows[results.learners.columns] for _, rows in groups)


def draw_twin_views(results: Results) -> Drawing | None:
    groups = _first_groups(results.twin_views)
    if not groups:
        return None
    views = list(results.twin_views["view"].unique())
    width = min(2.2 + 1.6 * len(groups), WIDE) if len(groups) > 1 else 2.9 * len(views)
    shape = (len(views), len(groups)) if len(groups) > 1 else (1, len(views))
    figure, panels = new_figure(
        *shape, width=width, height=0.4 + 2.0 * shape[0], sharey="row" if len(groups) > 1 else False
    )
    cells = ((view, n, *each) for view in views for n, each in enumerate(groups))
    for panel, (view, column, group, rows) in zip(panels, cells, strict=True):
        own = rows[rows["view"] == view]
        panel.fill_between(
            own["x"], own["twins_low"], own["twins_high"], color=SKY, alpha=0.4, lw=0
        )
        panel.plot(own["x"], own["twins"], color=SKY)
        panel.plot(own["x"], own["subjects"], "o", color=INK, ms=3)
        panel.set(xlabel=fit_label(_AXES[view][0], 24), ylabel=_AXES[view][1] * (column == 0))
        if view == "gain" and len(own):
            panel.set_xscale("log")
        if view == views[0] and len(results.groups) > 1:
            panel.set_title(fit_label(f"Group {group}", 20))
    keys = {"subjects": Line2D([], [], color=INK, marker="o", ms=3, ls="none")}
    legend_below(figure, {**keys, "twins of the best learner": Patch(color=SKY, alpha=0.6, lw=0)})
    return figure, pd.concat(rows for _, rows in groups)


def draw_recovery(results: Results) -> Drawing | None:
    """The first group's, since groups mostly share a design."""
    if results.recovery.empty:
        return None
    import seaborn as sns

    group, rows = _first_groups(results.recovery)[0]
    names = list(rows["learner"].unique())
    shares = 100 * rows.pivot(index="learner", columns="found", values="share").loc[names, names]
    figure, (panel,) = new_figure(width=2.0 + 0.3 * len(names), height=1.5 + 0.26 * len(names))
    labels = shares.map(lambda share: f"{share:.0f}" if share else "")
    sns.heatmap(
        shares,
        vmin=0,
        vmax=100,
        cmap="Blues",
        annot=labels,
        fmt="",
        cbar=False,
        lw=0.5,
        ax=panel,
        annot_kws={"size": 7},
    )
    panel.set(xlabel="Found to be (%)", ylabel="Twins of")
    panel.set_xticklabels(names, rotation=45, ha="right", rotation_mode="anchor")
    panel.set_yticklabels(names, rotation=0)
    panel.set_title(fit_label(f"Group {group}", 30) * (len(results.groups) > 1))
    return figure, results.recovery
