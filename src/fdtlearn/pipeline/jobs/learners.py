"""The job that fits the field's learners to every subject in steps."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from fdtlearn.fit.evidence import Evidence
from fdtlearn.pipeline.learner_fits import fit_learners
from fdtlearn.pipeline.store.estimates import load_plain, save_plain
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
    fits = fit_learners(estimates, load, own, workers)
    save_plain(fits, output)
    print(f"Fitted the learners to {len(fits)} subjects")
