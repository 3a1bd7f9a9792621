"""Choose the subjects and groups that the report shows in full."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from fdtlearn.fit.law.classes import UNDETERMINED
from fdtlearn.pipeline.results import Results
from fdtlearn.report.wording import named

Row = dict[Any, Any]

# A study this small is shown whole. Of a larger one, only a few: each costs seconds to draw.
SMALL_STUDY, FEW, MOST_MEANS = 6, 3, 4


@dataclass(frozen=True, eq=False)
class Case:
    """One fit: a subject in a group or, where `subject` is empty, a group's mean response."""

    subject: str
    group: str
    label: str
    stem: str
    why: str
    row: Row
    conditions: pd.DataFrame
    checks: list[Row]


def choose_cases(results: Results, asked: Sequence[str]) -> list[Case]:
    """Groups' mean responses, then the subjects asked for or else typical ones."""
    summary, groups = results.summary, results.groups
    means = groups[groups["group"].isin(results.group_conditions["group"])].assign(subject="")
    wanted = summary[summary["subject"].isin(asked)]
    means = pd.concat([means.head(MOST_MEANS), means[means["group"].isin(asked)]]).drop_duplicates(
        "group"
    )
    chosen = [(row, "") for row in means.to_dict("records")]
    if len(summary) <= SMALL_STUDY:
        rows = summary.to_dict("records")
        rows.sort(key=lambda row: (row["subject"] not in asked, row["verdict"] == UNDETERMINED))
        chosen += [(row, "") for row in rows]
    elif len(wanted):
        chosen += [(row, "Shown as asked.") for row in wanted.to_dict("records")]
    else:
        chosen += _typical(summary, max(FEW - len(means), 1))
    stems: set[str] = set()
    return [_case(results, row, why, stems) for row, why in chosen]


def case_of(results: Results, subject: str, group: str) -> Case:
    rows = results.summary if subject else results.groups.assign(subject="")
    rows = rows[(rows["subject"] == subject) & (rows["group"] == group)]
    return _case(results, rows.to_dict("records")[0], "", set())


def unknown_names(results: Results, asked: Sequence[str]) -> dict[str, list[str]]:
    """The names asked for that the study lacks, each with the closest that it has."""
    known = list(dict.fromkeys([*results.summary["subject"], *results.group_conditions["group"]]))
    return {name: difflib.get_close_matches(name, known) for name in asked if name not in known}


def subject_label(row: Row, several_groups: bool) -> str:
    subject = named("Subject", row["subject"])
    return f"{subject} in {named('group', row['group'])}" if several_groups else subject


def _typical(summary: pd.DataFrame, most: int) -> list[tuple[Row, str]]:
    """The median subject of each verdict, not the best, and named classes first."""
    verdicts = sorted(summary["verdict"].value_counts().index, key=lambda v: v == UNDETERMINED)
    chosen = []
    for verdict in verdicts[:most]:
        alike = summary[summary["verdict"] == verdict]
        if verdict == UNDETERMINED:
            alike = alike[alike["reason"] == alike["reason"].mode().iloc[0]]
            verdict = f"{verdict} ({alike['reason'].iloc[0]})"
        ranked = alike.sort_values("nu", kind="stable").to_dict("records")
        middle = max(int(alike["nu"].count()) - 1, 0) // 2
        count = alike["subject"].nunique()
        where = " in some group" * bool(summary["subject"].duplicated().any())
        how = "the median, by ν," if alike["nu"].notna().any() else "one"
        why = f"Shown as {how} of the {count:,} subjects that are {verdict}{where}."
        chosen.append((ranked[middle], why if count > 1 else f"The only one that is {verdict}."))
    return chosen


def _case(results: Results, row: Row, why: str, stems: set[str]) -> Case:
    subject, group, several = row["subject"], row["group"], len(results.groups) > 1

    def own(table: pd.DataFrame) -> pd.DataFrame:
        return table[(table["subject"] == subject) & (table["group"] == group)]

    conditions = own(results.conditions if subject else results.group_conditions.assign(subject=""))
    label = subject_label(row, several)
    if not subject:
        what = "Population" if row["pooling"] == "population" else "Mean response"
        label = f"{what} of group {group}" if several else what
    stem = _file_stem(["subject", subject] if subject else ["mean"], group * several, stems)
    conditions = conditions.sort_values("drive", kind="stable")
    checks = own(results.checks).to_dict("records")
    return Case(subject, group, label, stem, why, row, conditions, checks)


def _file_stem(words: list[str], group: str, taken: set[str]) -> str:
    """A name that is safe on every file system and in a link, and not yet `taken`."""
    base = "-".join(re.findall(r"[a-z0-9]+", " ".join([*words, group]).lower()))[:60].rstrip("-")
    stem, copy = base, 1
    while stem in taken:
        copy += 1
        stem = f"{base}_{copy}"
    taken.add(stem)
    return stem
