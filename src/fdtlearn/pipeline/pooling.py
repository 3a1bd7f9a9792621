"""The groups' tables, from the subjects'."""

from collections.abc import Callable, Iterable
from functools import partial

import pandas as pd

from fdtlearn.estimate.groups.contrasts import contrast_rows
from fdtlearn.estimate.groups.pooling import estimate_group
from fdtlearn.pipeline.tables.columns import COLUMNS
from fdtlearn.pipeline.tables.rows import detail_tables
from fdtlearn.settings import Settings
from fdtlearn.traces import Subject

Loader = Callable[[str], Iterable[Subject]]


def pool(
    summary: pd.DataFrame, conditions: pd.DataFrame, load: Loader, settings: Settings
) -> dict[str, pd.DataFrame]:
    """The tables groups, contrasts, group_conditions, and the groups' own checks and curves.

    `load` gives the subjects whose `group` in the input has this name.
    """
    longest = (conditions["n_samples"] / conditions["n_trials"]).groupby(conditions["group"]).max()
    groups = [
        estimate_group(rows, longest.get(name, 0), partial(_members, load, str(name)), settings)
        for name, rows in summary.groupby("group", sort=False)
    ]
    estimates = [group.estimate for group in groups]
    tables = detail_tables(estimates)
    return {
        "groups": pd.DataFrame([each.row for each in estimates], columns=COLUMNS["groups"]),
        "contrasts": pd.DataFrame(contrast_rows(groups), columns=COLUMNS["contrasts"]),
        "group_conditions": tables.pop("conditions")[COLUMNS["group_conditions"]],
        **tables,
    }


def _members(load: Loader, group: str) -> Iterable[Subject]:
    """A result's group is its subjects' own, or that with a kind in brackets after it."""
    yield from load(group)
    if " (" in group:
        yield from load(group.rpartition(" (")[0])
