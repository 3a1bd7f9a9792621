"""The estimate job, which fits one batch of subjects."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.estimating import measure_subject
from fdtlearn.files import atomic_path
from fdtlearn.fit.evidence import Evidence
from fdtlearn.pipeline.frames import curve_table
from fdtlearn.pipeline.store.digests import code_fingerprint, digest
from fdtlearn.pipeline.store.estimates import load_plain, save_plain
from fdtlearn.pipeline.store.reuse import earlier_jobs, record_keys
from fdtlearn.pipeline.store.schedule import STAGE_FILES, StoredSubject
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
    method, folder = [code_fingerprint(), settings], outputs["estimates"].parent
    keys = {(each.subject, each.group): digest(method, each) for each in entries}
    estimates, curves = _kept(set(keys.values()), folder)
    done = {(each.labels.subject, each.labels.input_group) for each in estimates}
    entries = [each for each in entries if (each.subject, each.group) not in done]
    print("Fitting", ", ".join(f"{each.subject} in {each.group}" for each in entries) or "nobody")
    size = max(1, len(entries) // (workers * _SHARES_PER_WORKER if workers > 1 else 1))
    shares = [entries[start : start + size] for start in range(0, len(entries), size)]
    fit = partial(_estimate, traces, Settings(**settings))
    fresh = [each for part in map_on_workers(fit, shares, workers) for each in part]
    places = {owner: place for place, owner in enumerate(keys)}
    estimates = sorted([*estimates, *fresh], key=lambda each: places[_owner(each)])
    order = pd.MultiIndex.from_tuples([(e.labels.subject, e.labels.group) for e in estimates])
    for table in made_by("fit"):
        rows = curve_table(table.name, fresh)
        if kept := [each for each in curves[table.name] if len(each)]:
            # In the order of a first run, so that the results are the same to the byte
            rows = pd.concat([*kept, *[rows] * bool(len(rows))])
            place = order.get_indexer(pd.MultiIndex.from_frame(rows[["subject", "group"]]))
            rows = rows.iloc[np.argsort(place, kind="stable")]
        with atomic_path(outputs[table.name]) as path:
            rows.to_parquet(path, index=False, use_dictionary=table.text)
    save_plain(estimates, outputs["estimates"])
    record_keys([keys[_owner(each)] for each in estimates], folder)


def _owner(estimate: Evidence) -> tuple[str, str]:
    return estimate.labels.subject, estimate.labels.input_group


def _kept(wanted: set[str], folder: Path) -> tuple[list[Evidence], dict[str, list[pd.DataFrame]]]:
    estimates, curves = [], defaultdict(list)
    for earlier, keys in earlier_jobs(wanted, folder):
        stored = load_plain(Evidence, earlier / STAGE_FILES["estimate"]["estimates"])
        own = [each for each, key in zip(stored, keys, strict=True) if key in wanted]
        names = [(each.labels.subject, each.labels.group) for each in own]
        for name in (each.name for each in made_by("fit") if own):
            rows = pd.read_parquet(earlier / STAGE_FILES["estimate"][name])
            curves[name].append(
                rows[pd.MultiIndex.from_frame(rows[["subject", "group"]]).isin(names)]
            )
        estimates += own
        wanted.difference_update(keys)
    return estimates, curves


def warm_up() -> None:
    """Load the compiled code, by fitting a tiny subject."""
    stimulus, noise = np.random.default_rng(0).normal(size=(2, 200))
    response = np.convolve(stimulus.cumsum(), [0, 0.4, 0.3, 0.2, 0.1])[:200] + 0.1 * noise
    condition = Condition("", 1.0, (Trial(stimulus.cumsum(), response),))
    measure_subject(Subject("", (condition,)), Settings())


def _estimate(traces: Path, settings: Settings, entries: Sequence[StoredSubject]) -> list[Evidence]:
    subjects = load_subjects(entries, traces)
    return [each for subject in subjects for each in measure_subject(subject, settings)]
