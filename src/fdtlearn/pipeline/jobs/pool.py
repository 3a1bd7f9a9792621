"""The pool job: the batches' estimates become the groups', and both become the study's tables."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from fdtlearn.files import atomic_path, write_json, write_tsv
from fdtlearn.fit.evidence import Evidence
from fdtlearn.pipeline.frames import ROWS_AT_ONCE, joined, stacked
from fdtlearn.pipeline.learner_fits import SubjectFits
from fdtlearn.pipeline.reference_jobs import reference_jobs
from fdtlearn.pipeline.step_frames import state_names
from fdtlearn.pipeline.store.estimates import load_plain, save_plain
from fdtlearn.pipeline.store.schedule import Schedule, read_index
from fdtlearn.pipeline.store.traces import load_labelled
from fdtlearn.pipeline.study import analyse_evidence
from fdtlearn.pipeline.tables import TABLES, made_by
from fdtlearn.pipeline.tables.table import Table
from fdtlearn.pipeline.wanted import Wanted, own_learners
from fdtlearn.settings import Settings
from fdtlearn.workers import map_on_workers, may_fork


def pool_batches(
    index: Path,
    batches: Mapping[str, Sequence[Path]],
    fits: Sequence[Path],
    out: Path,
    outputs: Mapping[str, Path],
    workers: int = 1,
) -> None:
    """`batches` holds the files of every estimate job, by the name of their output."""
    plan = Schedule(out)
    asked, traces = plan.provenance, plan.traces
    entries = {(entry.subject, entry.group): entry for entry in read_index(index)}
    study = analyse_evidence(
        [each for path in batches["estimates"] for each in load_plain(Evidence, path)],
        [each for path in fits for each in load_plain(SubjectFits, path)],
        partial(load_labelled, entries, traces),
        Settings(**asked["settings"]),
        Wanted(asked["learners"], own_learners(plan.learner_files), asked["effects"]),
    )

    def write(table: Table) -> None:
        parts = chain(map(pd.read_parquet, batches.get(table.name, ())), study.frames(table))
        if table.large:
            states = state_names(study.in_steps.values()) if table.name == "steps" else []
            _write_curves(table.name, parts, outputs[table.name], states)
        else:
            write_tsv(stacked(table.name, parts), outputs[table.name])

    # Only a forked worker has the study without a copy. The curves of traces are already made.
    workers = workers if may_fork() and study.in_steps else 1
    largest_first = sorted(made_by("fit", "pool"), key=lambda table: not table.large)
    written = map_on_workers(lambda n: write(largest_first[n]), range(len(largest_first)), workers)
    save_plain([*study.subjects, *study.groups], outputs["estimates"])
    write_json(reference_jobs(study, entries, plan.learner_files), outputs["reference_jobs"])
    list(written)


def _write_curves(name: str, parts: Iterable[pd.DataFrame], path: Path, more: list[str]) -> None:
    """One batch in memory at a time. A subject is read from the few row groups that hold it."""
    schema = pa.schema(
        (column, pa.string() if kind == "text" else pa.float64())
        for column, kind in (TABLES[name].columns | dict.fromkeys(more)).items()
    )
    with (
        atomic_path(path) as temporary,
        pq.ParquetWriter(temporary, schema, use_dictionary=TABLES[name].text) as writer,
    ):
        for part in joined(filter(len, parts)):
            table = pa.Table.from_pandas(part.reindex(columns=schema.names), schema, False)
            writer.write_table(table, ROWS_AT_ONCE)
