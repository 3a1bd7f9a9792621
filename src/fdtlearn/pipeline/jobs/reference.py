"""The reference jobs, one per protocol and learner, and the job that compares with them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from fdtlearn.experiments.references.comparison import compare_references, nearest_reference
from fdtlearn.experiments.references.protocols import assign_protocols, by_protocol
from fdtlearn.experiments.references.recovery import RECOVERY, recover
from fdtlearn.experiments.references.running import run_reference
from fdtlearn.files import read_json, write_json, write_tsv
from fdtlearn.pipeline.frames import from_rows, typed
from fdtlearn.pipeline.store.estimates import load_plain
from fdtlearn.pipeline.store.schedule import Schedule, StoredSubject
from fdtlearn.pipeline.store.traces import load_subjects
from fdtlearn.pipeline.tables import made_by
from fdtlearn.pipeline.tables.verdicts import summary_row
from fdtlearn.pipeline.wanted import own_learners
from fdtlearn.settings import Settings
from fdtlearn.verdict.check import Judgement


def simulate_reference(out: Path, name: str, output: Path) -> None:
    plan = Schedule(out)
    job, traces, settings = plan.references[name], plan.traces, plan.provenance["settings"]
    subjects = list(load_subjects((StoredSubject(*entry) for entry in job["entries"]), traces))
    if job["learner"] == RECOVERY:
        found: object = recover(
            job["task"], subjects, settings["seed"], own_learners(plan.learner_files)
        )
    else:
        found = run_reference(job["learner"], job["task"], subjects, Settings(**settings))
    write_json(found, output)
    print(f"Simulated the {job['learner']} learner")


def compare_protocols(
    jobs: Iterable[Mapping[str, Any]],
    run_files: Sequence[Path],
    estimates: Path,
    outputs: Mapping[str, Path],
) -> None:
    runs: dict[str, dict[str, Any]] = defaultdict(dict)
    recovered: dict[str, list] = {"recovery": [], "parameter_recovery": []}
    for job, path in zip(jobs, run_files, strict=True):
        if job["learner"] == RECOVERY:
            for table, found in read_json(path).items():
                recovered[table] += found
        else:
            runs[job["protocol"]][job["learner"]] = read_json(path)
    subjects: list[Judgement] = []
    groups: list[Judgement] = []
    for each in load_plain(Judgement, estimates):
        (subjects if each.labels.subject else groups).append(each)
    protocols = assign_protocols([each.evidence for each in subjects])
    compared = compare_references(runs, by_protocol(subjects, protocols), groups)
    compared |= {table: from_rows(table, found) for table, found in recovered.items()}
    for table in (each.name for each in made_by("references")):
        write_tsv(typed(table, compared[table]), outputs[table])
    rows = (
        summary_row(each)
        | {"protocol": name, "nearest_reference": nearest_reference(each, runs.get(name, {}))}
        for each in subjects
        for name in [protocols.get(each.labels, "")]
    )
    write_tsv(from_rows("summary", rows), outputs["summary"])
