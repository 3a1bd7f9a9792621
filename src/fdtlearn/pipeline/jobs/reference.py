"""The reference jobs, one per protocol and learner, and the job that compares with them."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from fdtlearn.files import read_json, write_json, write_tsv
from fdtlearn.pipeline.reference_jobs import reference_tables, simulated
from fdtlearn.pipeline.store.estimates import load_plain
from fdtlearn.pipeline.store.schedule import Schedule, StoredSubject
from fdtlearn.pipeline.store.traces import load_subjects
from fdtlearn.pipeline.wanted import own_learners
from fdtlearn.settings import Settings
from fdtlearn.verdict.check import Judgement


def simulate_reference(out: Path, name: str, output: Path) -> None:
    plan = Schedule(out)
    job, traces, settings = plan.references[name], plan.traces, plan.provenance["settings"]
    subjects = list(load_subjects((StoredSubject(*entry) for entry in job["entries"]), traces))
    own = own_learners(plan.learner_files) if "own" in job["task"] else []
    write_json(simulated(job, subjects, Settings(**settings), own), output)
    print(f"Simulated the {job['learner']} learner")


def compare_protocols(
    jobs: Iterable[Mapping[str, Any]],
    run_files: Sequence[Path],
    estimates: Path,
    outputs: Mapping[str, Path],
) -> None:
    subjects: list[Judgement] = []
    groups: list[Judgement] = []
    for each in load_plain(Judgement, estimates):
        (subjects if each.labels.subject else groups).append(each)
    for name, table in reference_tables(jobs, map(read_json, run_files), subjects, groups).items():
        write_tsv(table, outputs[name])
