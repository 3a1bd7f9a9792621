"""Subjects' estimates as tables."""

from collections.abc import Iterable

import pandas as pd

from fdtlearn.estimate.subjects.estimating import Estimate, estimate_subject
from fdtlearn.pipeline.tables.columns import COLUMNS
from fdtlearn.settings import Settings
from fdtlearn.traces import Subject


def analyse_subjects(subjects: Iterable[Subject], settings: Settings) -> dict[str, pd.DataFrame]:
    """The tables summary, conditions, checks, trajectories and errors. Subjects are not kept."""
    estimates = [each for subject in subjects for each in estimate_subject(subject, settings)]
    summary = pd.DataFrame([estimate.row for estimate in estimates], columns=COLUMNS["summary"])
    return {"summary": summary} | detail_tables(estimates)


def detail_tables(estimates: Iterable[Estimate]) -> dict[str, pd.DataFrame]:
    rows: dict[str, list[dict]] = {"conditions": [], "checks": []}
    curves: dict[str, list[pd.DataFrame]] = {"trajectories": [], "errors": []}
    for estimate in estimates:
        labels = {"subject": estimate.row.get("subject", ""), "group": estimate.row["group"]}
        rows["conditions"] += [labels | row for row in estimate.conditions]
        rows["checks"] += [labels | row for row in estimate.checks]
        curves["trajectories"] += [pd.DataFrame(labels | part) for part in estimate.trajectories]
        if estimate.errors:
            curves["errors"].append(pd.DataFrame(labels | estimate.errors))
    tables = {name: pd.DataFrame(parts) for name, parts in rows.items()} | {
        name: pd.concat(parts or [pd.DataFrame()], ignore_index=True)
        for name, parts in curves.items()
    }
    return {name: table.reindex(columns=COLUMNS[name]) for name, table in tables.items()}
