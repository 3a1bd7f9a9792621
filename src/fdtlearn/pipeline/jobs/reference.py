"""The reference jobs, one per protocol and learner, and the job that compares with them."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from fdtlearn.files import read_json, write_json, write_tsv
from fdtlearn.labels import label_order
from fdtlearn.pipeline.store.layout import REFERENCE_TABLES, table_file
from fdtlearn.pipeline.store.schedule import Schedule, StoredSubject
from fdtlearn.pipeline.store.traces import load_subjects
from fdtlearn.pipeline.tables.frames import read_table, typed
from fdtlearn.references.running import (
    REFERENCE_LEARNERS,
    compare_references,
    reference_task,
    run_reference,
)
from fdtlearn.settings import Settings


def reference_jobs(tables: Mapping[str, pd.DataFrame], entries: list[StoredSubject]) -> list[dict]:
    members = tables["summary"][["subject", "group", "protocol"]]
    conditions = dict(list(tables["conditions"].merge(members).groupby("protocol")))
    jobs: list[dict] = []
    for protocol in sorted(conditions, key=lambda name: label_order("", name)):
        task = reference_task(protocol, conditions[protocol], tables["group_conditions"])
        if task is not None:
            shared = {"protocol": protocol, "task": task, "entry": _source(task, entries)}
            jobs += [shared | {"learner": learner} for learner in REFERENCE_LEARNERS]
    return jobs


def _source(task: dict[str, Any], entries: list[StoredSubject]) -> StoredSubject:
    """A result's group is its subject's own, or that with a kind in brackets after it."""
    groups = {entry.group: entry for entry in entries if entry.subject == task["subject"]}
    return groups.get(task["group"]) or groups[task["group"].rpartition(" (")[0]]


def simulate_reference(plan: Schedule, name: str) -> None:
    job = plan.references[name]
    (subject,) = load_subjects([StoredSubject(*job["entry"])], plan.traces)
    settings = Settings(**plan.provenance["settings"])
    run = run_reference(job["learner"], job["task"], subject, settings)
    write_json(run, plan.folder("reference", name) / "run.json")
    print(f"Simulated the {job['learner']} learner")


def compare_protocols(plan: Schedule, name: str) -> None:
    runs: dict[str, dict[str, Any]] = defaultdict(dict)
    for digest, job in plan.references.items():
        path = plan.folder("reference", digest) / "run.json"
        runs[job["protocol"]][job["learner"]] = read_json(path)
    pooled = plan.folder("pool", plan.pool)
    summary, groups = (read_table(pooled / table_file(table)) for table in ("summary", "groups"))
    compared = compare_references(runs, summary, groups)
    for table in REFERENCE_TABLES:
        write_tsv(typed(table, compared[table]), plan.folder("compare", name) / table_file(table))
