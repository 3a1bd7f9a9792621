"""The results of a study, in memory and as a folder."""

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.files import read_json, write_tsv
from fdtlearn.pipeline.frames import read_table, typed
from fdtlearn.pipeline.store.layout import FORMAT_VERSION, PROVENANCE
from fdtlearn.pipeline.tables import TABLES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OF_REFERENCES = ("references", "recovery", "parameter-recovery")
_MOST_LISTED = 40


class Results:
    """One DataFrame per result table, as an attribute of its name; docs/results.md has them.

    Text that does not apply is empty, and a number that does not apply is NaN. A method's `subject`
    is a name in `summary`, or empty for the group's own. `group` is needed only if it has several.
    """

    def __init__(
        self,
        tables: Mapping[str, pd.DataFrame | Path],
        provenance: dict[str, Any],
        references: Callable[[], Mapping[str, pd.DataFrame]] | None = None,
    ) -> None:
        """A table that is left out is empty, and a large one may be a Parquet file's path.

        `references` makes the tables that only a report needs.
        """
        self.provenance, self._references = provenance, references
        self._large = {n: tables.get(n, typed(n)) for n, each in TABLES.items() if each.large}
        vars(self).update({n: typed(n, tables.get(n)) for n in TABLES if n not in self._large})

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_references": None}

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> pd.DataFrame: ...

    def trajectories(self, subject: str, group: str = "all") -> pd.DataFrame:
        """An excerpt of each condition with its fit. An empty `subject` means the group's own."""
        return self._curve("trajectories", subject, group)

    def fitted(self, subject: str, group: str = "all") -> pd.DataFrame:
        """The whole of each trial with its fit, in the response's own units.

        A trace of over 5000 samples is averaged in bins, and so are repeats of one stimulus.
        """
        return self._curve("fitted", subject, group)

    def errors(self, subject: str, group: str = "all") -> pd.DataFrame:
        """The histogram of the tracking error. An empty `subject` means the group's own."""
        return self._curve("errors", subject, group)

    def cycles(self, subject: str, group: str = "all") -> pd.DataFrame:
        """The response and its fit, averaged over the cycles or pulses of each condition."""
        return self._curve("cycles", subject, group)

    def steps(self, subject: str, group: str = "all", learner: str | None = None) -> pd.DataFrame:
        """Each step's estimate and states under a learner: by default, the group's best."""
        subject, group = self.who(subject, group)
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

    def plot(self, name: str, subject: str | None = None, group: str | None = None) -> "Figure":
        """One of the report's figures, in your matplotlib style.

        Parameters
        ----------
        name
            As in the folder figures/, such as `exponents` or `learners`. A subject has `fitted`,
            `trajectories`, `spectra`, `scaling` and `dynamics`.
        subject, group
            Whom to draw. By default, the whole study.
        """
        from fdtlearn.report.notebook import plot

        if name in _OF_REFERENCES:
            self._add_references()
        return plot(self, name, subject, group)

    def save(self, folder: Path | str, report: bool = False) -> Path:
        """Write a folder that `read_results` opens, and return its path.

        Parameters
        ----------
        folder
            It may hold earlier results of `save`, which are replaced.
        report
            Also write report.html and figures/. This simulates the reference learners first.
        """
        from fdtlearn.pipeline.store.publishing import save_files

        if report:
            self._add_references()
        with TemporaryDirectory() as scratch:
            for name, table in TABLES.items():
                source, path = self._large.get(name), Path(scratch, table.file)
                if source is None:
                    write_tsv(getattr(self, name), path)
                elif isinstance(source, Path):
                    shutil.copyfile(source, path)
                else:
                    typed(name, source).to_parquet(path, index=False)
            if report:
                from fdtlearn.report.study import write_report

                write_report(self, Path(scratch))
            save_files(Path(scratch), Path(folder), self.provenance | {"tables_only": not report})
        return Path(folder)

    def who(self, subject: str, group: str | None) -> tuple[str, str]:
        """A subject and its group, which need not be named where it has only one."""
        subject, summary = str(subject), self.summary
        rows = summary[summary["subject"] == subject] if subject else self.groups
        if rows.empty:
            raise _unknown("subject", subject, summary["subject"])
        if group in (None, "all") and len(rows) == 1:
            return subject, rows["group"].iloc[0]
        if str(group) not in set(rows["group"]):
            groups = ", ".join(rows["group"])
            raise InputError(
                f"Give `group` as one of those of `{subject or 'the study'}`: {groups}."
            )
        return subject, str(group)

    def of_group(self, group: str) -> "Results":
        """The rows of one group, and those that belong to none."""
        if (group := str(group)) not in set(self.groups["group"]):
            raise _unknown("group", group, self.groups["group"])
        tables = {name: getattr(self, name) for name in TABLES if name not in self._large}
        own = {n: t[t["group"].isin([group, ""])] for n, t in tables.items() if "group" in t}
        return Results(
            tables | own | self._large | {"contrasts": typed("contrasts")}, self.provenance
        )

    def _add_references(self) -> None:
        if self._references:
            vars(self).update(self._references(), _references=None)

    def _repr_html_(self) -> str:
        from fdtlearn.report.notebook import as_html

        return as_html(self)

    def _curve(self, name: str, subject: str, group: str) -> pd.DataFrame:
        source, (subject, group) = self._large[name], self.who(subject, group)
        if isinstance(source, Path):
            wanted = [("subject", "==", subject), ("group", "==", group)]
            return typed(name, pd.read_parquet(source, filters=wanted))
        return typed(name, source[(source["subject"] == subject) & (source["group"] == group)])

    def __repr__(self) -> str:
        shown = self.groups[["group", "n_subjects", "nu", "nu_low", "nu_high", "verdict", "reason"]]
        if self.groups["best_learner"].any():
            shown = shown.join(self.groups["best_learner"])
        return f"Results by group (each subject is in .summary):\n{shown.to_string(index=False)}"


def _unknown(kind: str, name: str, known: pd.Series) -> InputError:
    names = list(known.unique())
    more = f" and {len(names) - _MOST_LISTED:,} more" * (len(names) > _MOST_LISTED)
    return InputError(
        f"There is no {kind} `{name}`. There are {', '.join(names[:_MOST_LISTED])}{more}."
    )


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
    """Open a folder that `fdtlearn run` finished writing, with this or any earlier version.

    Parameters
    ----------
    folder
        The `--out` of that run, or what was given to `Results.save`.
    """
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
