"""The estimate job, which fits one batch of subjects."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from fdtlearn.estimating import measure_subject
from fdtlearn.files import atomic_path
from fdtlearn.fit.evidence import Evidence
from fdtlearn.pipeline.frames import curve_table
from fdtlearn.pipeline.store.estimates import save_plain
from fdtlearn.pipeline.store.schedule import StoredSubject
from fdtlearn.pipeline.store.traces import load_subjects
from fdtlearn.pipeline.tables import made_by
from fdtlearn.settings import Settings
from fdtlearn.traces import Condition, Subject, Trial
from fdtlearn.workers import map_on_workers

# Small enough to keep every worker busy to the end of a batch.
_SHARES_PER_WORKER = 8


def estimate_batch(
    entries: Sequence[StoredSubject],
    traces: Path,
    settings: Mapping[str, Any],
    outputs: Mapping[str, Path],
    workers: int = 1,
) -> None:
    print("Fitting", ", ".join(f"{entry.subject} in {entry.group}" for entry in entries))
    size = len(entries) if workers == 1 else max(1, len(entries) // (workers * _SHARES_PER_WORKER))
    shares = [entries[start : start + size] for start in range(0, len(entries), size)]
    fit = partial(_estimate, traces, Settings(**settings))
    estimates = [each for part in map_on_workers(fit, shares, workers) for each in part]
    for table in made_by("fit"):
        with atomic_path(outputs[table.name]) as path:
            curve_table(table.name, estimates).to_parquet(
                path, index=False, use_dictionary=table.text
            )
    save_plain(estimates, outputs["estimates"])


def warm_up() -> None:
    """Load the compiled code, by fitting a tiny subject."""
    stimulus, noise = np.random.default_rng(0).normal(size=(2, 200))
    response = np.convolve(stimulus.cumsum(), [0, 0.4, 0.3, 0.2, 0.1])[:200] + 0.1 * noise
    condition = Condition("", 1.0, (Trial(stimulus.cumsum(), response),))
    measure_subject(Subject("", (condition,)), Settings())


def _estimate(traces: Path, settings: Settings, entries: Sequence[StoredSubject]) -> list[Evidence]:
    subjects = load_subjects(entries, traces)
    return [each for subject in subjects for each in measure_subject(subject, settings)]
