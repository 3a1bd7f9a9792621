"""The estimate job, which fits one batch of subjects."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial

import pandas as pd

from fdtlearn.files import atomic_path
from fdtlearn.pipeline.store.schedule import SUBJECT_TABLES, Schedule, StoredSubject
from fdtlearn.pipeline.store.traces import load_subjects
from fdtlearn.pipeline.tables.frames import stacked
from fdtlearn.pipeline.tables.rows import analyse_subjects
from fdtlearn.settings import Settings

# Small enough to keep every worker busy to the end of a batch.
_SHARES_PER_WORKER = 8


def estimate_batch(plan: Schedule, name: str, workers: int) -> None:
    entries = plan.batches[name]
    if workers == 1:
        parts = [_analyse(plan, entries)]
    else:
        size = max(1, len(entries) // (workers * _SHARES_PER_WORKER))
        shares = [entries[start : start + size] for start in range(0, len(entries), size)]
        with ProcessPoolExecutor(workers) as executor:
            parts = list(executor.map(partial(_analyse, plan), shares))
    for table in SUBJECT_TABLES:
        with atomic_path(plan.folder("estimate", name) / f"{table}.parquet") as path:
            stacked(table, [part[table] for part in parts]).to_parquet(path, index=False)
    print("Fitted", ", ".join(f"{entry.subject} in {entry.group}" for entry in entries))


def _analyse(plan: Schedule, entries: list[StoredSubject]) -> dict[str, pd.DataFrame]:
    settings = Settings(**plan.provenance["settings"])
    return analyse_subjects(load_subjects(entries, plan.traces), settings)
