"""The results of a study, in memory and as a folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.files import read_json
from fdtlearn.pipeline.frames import read_table, typed
from fdtlearn.pipeline.store.layout import FORMAT_VERSION, PROVENANCE
from fdtlearn.pipeline.tables import TABLES


class Results:
    """One DataFrame per result table, as an attribute of its name; docs/results.md has them.

    Text that does not apply is empty, and a number that does not apply is NaN.
    """

    def __init__(
        self, tables: Mapping[str, pd.DataFrame | Path], provenance: dict[str, Any]
    ) -> None:
        """A table that is left out is empty, and a large one may be a Parquet file's path."""
        self.provenance = provenance
        self._large = {n: tables.get(n, typed(n)) for n, each in TABLES.items() if each.large}
        vars(self).update({n: typed(n, tables.get(n)) for n in TABLES if n not in self._large})

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> pd.DataFrame: ...

    def trajectories(self, subject: str, group: str = "all") -> pd.DataFrame:
        """An excerpt of each condition with its fit. An empty `subject` means the group's own."""
        return self._curve("trajectories", subject, group)

    def errors(self, subject: str, group: str = "all") -> pd.DataFrame:
        """The histogram of the tracking error. An empty `subject` means the group's own."""
        return self._curve("errors", subject, group)

    def cycles(self, subject: str, group: str = "all") -> pd.DataFrame:
        """The response and its fit, averaged over the cycles or pulses of each condition."""
        return self._curve("cycles", subject, group)

    def steps(self, subject: str, group: str = "all", learner: str | None = None) -> pd.DataFrame:
        """Each step's estimate and states under a learner: by default, the group's best."""
        rows = self._curve("steps", subject, group)
        if rows.empty:
            return rows
        chances = self.subject_learners.query("subject == @subject and group == @group")
        chances = chances.set_index("learner")["probability"]
        if learner is None:
            best = self.groups.loc[self.groups["group"] == group, "best_learner"].item()
            learner = str(chances[best.split(";") if best else chances.index].idxmax())
        if learner not in chances:
            raise InputError(
                f"`{learner}` was not compared. Give one of {', '.join(chances.index)}."
            )
        rows = rows[rows["learner"] == learner].reset_index(drop=True)
        return rows.loc[:, rows.notna().any() | rows.columns.isin(TABLES["steps"].columns)]

    def _curve(self, name: str, subject: str, group: str) -> pd.DataFrame:
        source = self._large[name]
        if isinstance(source, Path):
            wanted = [("subject", "==", subject), ("group", "==", group)]
            return typed(name, pd.read_parquet(source, filters=wanted))
        return typed(name, source[(source["subject"] == subject) & (source["group"] == group)])

    def __repr__(self) -> str:
        shown = self.groups[["group", "n_subjects", "nu", "nu_low", "nu_high", "verdict", "reason"]]
        if self.groups["best_learner"].any():
            shown = shown.join(self.groups["best_learner"])
        return f"Results by group (each subject is in .summary):\n{shown.to_string(index=False)}"


def load_results(files: Mapping[str, Path], provenance: dict[str, Any]) -> Results:
    """Read the tables among `files`, which maps a name in a results folder to where it lies."""
    tables: dict[str, pd.DataFrame | Path] = {}
    for name, table in TABLES.items():
        path = files.get(table.file)
        if path is None:
            continue
        if not path.is_file():
            raise InputError(f"{path} is missing. Repeat `fdtlearn run` to restore it.")
        tables[name] = path.resolve() if table.large else read_table(path)
    return Results(tables, provenance)


def read_results(folder: Path | str) -> Results:
    """Open a folder that `fdtlearn run` finished writing, with this or any earlier version."""
    path = Path(folder) / PROVENANCE
    if not path.is_file():
        raise InputError(
            f"{folder} holds no finished results: it has no {PROVENANCE}. Give the --out folder "
            "of `fdtlearn run`; if that run was interrupted, repeat it."
        )
    try:
        provenance = read_json(path)
        version = int(provenance["format_version"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is not as fdtlearn wrote it. Repeat `fdtlearn run`.") from None
    if version > FORMAT_VERSION:
        raise InputError(
            f"{folder} has results in format {version}, and this fdtlearn reads formats up to "
            f"{FORMAT_VERSION}. Upgrade fdtlearn to open them."
        )
    return load_results({name: Path(folder, name) for name in provenance["outputs"]}, provenance)
