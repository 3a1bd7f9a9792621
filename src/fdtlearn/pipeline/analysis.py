"""A whole study in memory, by the same steps that the workflow takes."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd
from pydantic import ValidationError

from fdtlearn.errors import InputError
from fdtlearn.ingest.assemble.tidy import subjects_from_table
from fdtlearn.labels import label_order
from fdtlearn.pipeline.pooling import pool
from fdtlearn.pipeline.store.layout import CURVES
from fdtlearn.pipeline.store.manifest import describe_method
from fdtlearn.pipeline.tables.frames import stacked, typed
from fdtlearn.pipeline.tables.results import Results, results_from_tables
from fdtlearn.pipeline.tables.rows import analyse_subjects
from fdtlearn.references.protocols import assign_protocols
from fdtlearn.settings import Settings
from fdtlearn.traces import Subject


def analyse(table: pd.DataFrame, *, name: str = "table", **settings: Any) -> Results:
    """The numbers of `fdtlearn run --tables-only` for a tidy table, on one core, writing nothing.

    `name` labels the subject if there is no `subject` column, as a file's stem does.
    `settings` are those of study.yaml, such as `seed` and `max_delay`.
    """
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"analyse takes a pandas DataFrame, not a {type(table).__name__}. Read the file with "
            "pandas first, or give its path to `fdtlearn run`."
        )
    options = _settings(settings)
    subjects = list(subjects_from_table(table, name))
    subjects.sort(key=lambda subject: label_order(subject.group, subject.name))
    fitted = analyse_subjects(subjects, options)
    tables = study_tables(fitted, lambda group: (s for s in subjects if s.group == group), options)
    curves = {curve: stacked(curve, [fitted[curve], tables[curve]]) for curve in CURVES}
    return results_from_tables(tables | curves, describe_method(name, options))


def study_tables(
    fitted: Mapping[str, pd.DataFrame],
    load: Callable[[str], Iterable[Subject]],
    settings: Settings,
) -> dict[str, pd.DataFrame]:
    """Order the subjects' rows, name their protocols, and pool. The curves are the groups' only."""
    summary, conditions, checks = (
        _ordered(typed(name, fitted[name])) for name in ("summary", "conditions", "checks")
    )
    protocols = {(s, g): p for s, g, p in assign_protocols(conditions).itertuples(index=False)}
    rows = zip(summary["subject"], summary["group"], strict=True)
    summary["protocol"] = [protocols.get(row, "") for row in rows]
    pooled = pool(summary, conditions, load, settings)
    checks = stacked("checks", [checks, pooled["checks"]])
    tables = pooled | {"summary": summary, "conditions": conditions, "checks": checks}
    return {name: typed(name, table) for name, table in tables.items()}


def _ordered(table: pd.DataFrame) -> pd.DataFrame:
    labels = list(zip(table["group"], table["subject"], strict=True))
    order = sorted(range(len(table)), key=lambda row: label_order(*labels[row]))
    return table.iloc[order].reset_index(drop=True)


def _settings(given: dict[str, Any]) -> Settings:
    try:
        return Settings(**given)
    except ValidationError as error:
        faults = "; ".join(f"{f['loc'][0]}={f['input']!r}: {f['msg']}" for f in error.errors())
        known = ", ".join(Settings.model_fields)
        raise InputError(f"{faults}. The settings are {known}.") from None
