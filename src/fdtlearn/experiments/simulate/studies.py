"""Simulated studies on disk, and the one behind the demo."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
from pyarrow import csv

from fdtlearn.errors import InputError
from fdtlearn.experiments.simulate.readouts import Spikes
from fdtlearn.experiments.simulate.stimuli import crossed, draw_targets
from fdtlearn.experiments.simulate.subjects import simulate_subject, tidy_table
from fdtlearn.experiments.simulate.trackers import Langevin, Tracker, ignore_targets
from fdtlearn.files import atomic_path
from fdtlearn.ingest.study.study_file import write_study
from fdtlearn.traces import Subject

DEMO_DELAY = 0.04
DEMO_DRIVES = crossed("ou", (0.25, 0.5, 1.0), (2.0, 8.0))
DEMO_CELLS: dict[str, Tracker] = {
    "nu1": Langevin(1),
    "nu2-error": Langevin(2, "error"),
    "nu2-context": Langevin(2, "context"),
    "nu3-error": Langevin(3, "error"),
    "nu3-context": Langevin(3, "context"),
    "not-tracking": ignore_targets,
}


def demo_subjects(seed: int = 0) -> list[Subject]:
    """Spiking cells with ν = 1, 2 and 3, by each mechanism, and one that does not track."""
    targets = draw_targets(DEMO_DRIVES, duration=120, step=0.02, repeats=3, seed=seed)
    return [
        simulate_subject(
            name, tracker, targets, Spikes(presentations=8), delay=DEMO_DELAY, seed=seed
        )
        for name, tracker in DEMO_CELLS.items()
    ]


def write_table_study(subjects: Iterable[Subject], folder: Path, comment: str = "") -> Path:
    """Write recordings.csv, and a study.yaml that names it."""
    table = folder / "recordings.csv"
    write_study(folder, {"table": table.name} | write_recordings(subjects, table), comment=comment)
    return folder


def write_recordings(subjects: Iterable[Subject], table: Path) -> dict[str, str]:
    """Write a tidy table, and return the keys that a study needs to read it."""
    keys = {}
    with atomic_path(table) as partial, partial.open("wb") as file:
        for number, subject in enumerate(subjects):
            # Arrow writes ten times as fast as pandas.
            rows = pa.Table.from_pandas(tidy_table([subject]), preserve_index=False)
            file.write(f"{','.join(rows.column_names)}\n".encode() * (not number))
            csv.write_csv(rows, file, csv.WriteOptions(include_header=False))
            if subject.in_steps:
                keys = {"response_type": str(subject.response_kind), "time_unit": "step"}
    return keys


def require_empty(folder: Path) -> None:
    """Refuse a folder that holds anything, since a study's files may be a lab's only copy."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder. Name a new one.")
