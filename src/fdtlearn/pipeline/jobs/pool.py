"""The pool job: the batches' rows become the study's tables."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from fdtlearn.files import atomic_path, write_json, write_tsv
from fdtlearn.pipeline.analysis import study_tables
from fdtlearn.pipeline.jobs.reference import reference_jobs
from fdtlearn.pipeline.store.layout import CURVES, ESTIMATE_TABLES, table_file
from fdtlearn.pipeline.store.schedule import SUBJECT_TABLES, Schedule
from fdtlearn.pipeline.store.traces import load_subjects
from fdtlearn.pipeline.tables.frames import stacked, typed
from fdtlearn.settings import Settings


def pool_batches(plan: Schedule, name: str) -> None:
    def batches(table: str) -> Iterator[pd.DataFrame]:
        for batch in plan.batches:
            yield pd.read_parquet(plan.folder("estimate", batch) / f"{table}.parquet")

    tables = study_tables(
        {table: stacked(table, batches(table)) for table in SUBJECT_TABLES if table not in CURVES},
        lambda group: load_subjects((e for e in plan.entries if e.group == group), plan.traces),
        Settings(**plan.provenance["settings"]),
    )
    folder = plan.folder("pool", name)
    for table in ESTIMATE_TABLES:
        write_tsv(tables[table], folder / table_file(table))
    for table in CURVES:
        _write_curves(table, chain(batches(table), [tables[table]]), folder / table_file(table))
    write_json(reference_jobs(tables, plan.entries), folder / "references.json")


def _write_curves(name: str, parts: Iterable[pd.DataFrame], path: Path) -> None:
    """One batch in memory at a time, and a row group per subject, which can be read alone."""
    schema = pa.schema(
        (column, pa.float64() if kind == "float64" else pa.string())
        for column, kind in typed(name).dtypes.items()
    )
    with atomic_path(path) as partial, pq.ParquetWriter(partial, schema) as writer:
        for part in parts:
            for _, rows in part.groupby("subject", sort=False):
                writer.write_table(pa.Table.from_pandas(rows, schema, preserve_index=False))
