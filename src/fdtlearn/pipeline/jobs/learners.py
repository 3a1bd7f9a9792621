"""The job that fits the field's learners to every subject in steps."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from fdtlearn.fit.evidence import Evidence
from fdtlearn.pipeline.learner_fits import fit_learners
from fdtlearn.pipeline.store.estimates import load_plain, save_plain
from fdtlearn.pipeline.store.schedule import read_index
from fdtlearn.pipeline.store.traces import load_labelled


def fit_study(
    index: Path, batches: Sequence[Path], traces: Path, output: Path, workers: int
) -> None:
    entries = {(entry.subject, entry.group): entry for entry in read_index(index)}
    estimates = [each for path in batches for each in load_plain(Evidence, path)]
    fits = fit_learners(estimates, partial(load_labelled, entries, traces), workers=workers)
    save_plain(fits, output)
    print(f"Fitted the learners to {len(fits)} subjects")
