"""The job that fits the field's learners to every subject in steps."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from fdtlearn.fit.design.subjects import subject_designs
from fdtlearn.fit.evidence import Evidence
from fdtlearn.pipeline.learner_fits import SubjectFits, fit_learners
from fdtlearn.pipeline.store.digests import code_fingerprint, digest
from fdtlearn.pipeline.store.estimates import load_plain, save_plain
from fdtlearn.pipeline.store.reuse import earlier_jobs, record_keys
from fdtlearn.pipeline.store.schedule import read_index
from fdtlearn.pipeline.store.traces import load_labelled
from fdtlearn.pipeline.wanted import own_learners
from fdtlearn.workers import may_fork


def fit_study(
    index: Path,
    batches: Sequence[Path],
    traces: Path,
    files: Mapping[str, str],
    output: Path,
    workers: int,
) -> None:
    """Those in the user's `files` or, without any, ours."""
    entries = {(entry.subject, entry.group): entry for entry in read_index(index)}
    estimates = [each for path in batches for each in load_plain(Evidence, path)]
    own = own_learners(files)
    for each in own:
        print(f"{each.name}: {each.credit}")  # Which compiles it, before any worker is forked
    load, workers = partial(load_labelled, entries, traces), workers if may_fork() or not own else 1
    designs, method = subject_designs(estimates), [code_fingerprint(), list(files.values())]
    # Only a user's learner sees the further columns.
    stored = {key: each if own else each._replace(columns="") for key, each in entries.items()}
    keys = {
        labels: digest(method, stored[labels.subject, labels.input_group], asdict(design))
        for labels, design in designs.items()
    }
    fits: dict[str, SubjectFits] = {}
    for earlier, held in earlier_jobs(keys.values(), output.parent):
        fits |= dict(zip(held, load_plain(SubjectFits, earlier / output.name), strict=True))
    left = {labels: design for labels, design in designs.items() if keys[labels] not in fits}
    fits |= {keys[each.labels]: each for each in fit_learners(left, load, own, workers)}
    save_plain([fits[key] for key in keys.values()], output)
    record_keys(list(keys.values()), output.parent)
    print(f"Fitted the learners to {len(left)} subjects")
