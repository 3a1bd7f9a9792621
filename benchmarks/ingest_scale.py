"""What ten times the trials, files, units or groups cost, in recordings that have gaps.

CPU time in one process: reading alone for trials, files and units, and all of `analyse` for groups.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from _figures import record
from _timing import side_by_side
from scipy.signal import lfilter

import fdtlearn
from fdtlearn.ingest.assemble.opening import open_study
from fdtlearn.ingest.assemble.subjects import read_subjects
from fdtlearn.ingest.study.study_file import write_study

SIGNALS = {name: name for name in ("time", "stimulus", "response")}


def trial(number: int, samples: int = 200, size: float = 1, **labels: object) -> pd.DataFrame:
    rng = np.random.default_rng(number)
    stimulus = lfilter([0.2 * size], [1, -0.98], rng.normal(size=samples))
    response = lfilter([0, 0.2], [1, -0.8], stimulus) + rng.normal(0, 0.05, samples)
    stimulus[50], response[100:105] = np.nan, np.nan
    signals = {"time": np.arange(samples) / 50, "stimulus": stimulus, "response": response}
    return pd.DataFrame(signals | labels)


def read(folder: Path) -> None:
    list(read_subjects(open_study(folder)))


def trials(count: int, folder: Path) -> Callable[[], object]:
    write_study(folder, SIGNALS | {"file": "all.csv", "trial_column": "run"})
    pd.concat(trial(n, run=n) for n in range(count)).to_csv(folder / "all.csv", index=False)
    return partial(read, folder)


def files(count: int, folder: Path) -> Callable[[], object]:
    sheet = pd.DataFrame({"file": [f"{n}.csv" for n in range(count)], "trial": range(count)})
    write_study(folder, SIGNALS | {"subject": "cell", "condition": "only"}, sheet.astype(str))
    for number, name in enumerate(sheet["file"]):
        trial(number).to_csv(folder / name, index=False)
    return partial(read, folder)


def units(count: int, folder: Path) -> Callable[[], object]:
    """Kilosort's files, with 20,000 spikes in each unit."""
    keys = {"stimulus_file": "shown.npy", "response_file": "spike_times.npy", "stimulus_rate": 50}
    keys |= {"stimulus": "data", "response": "data", "response_type": "spike_times"}
    write_study(folder, keys | {"subject_column": "spike_clusters.npy", "response_rate": 30_000})
    rng = np.random.default_rng(0)
    np.save(folder / "shown.npy", rng.normal(size=10_000).cumsum())
    np.save(folder / "spike_times.npy", np.sort(rng.integers(6_000_000, size=20_000 * count)))
    np.save(folder / "spike_clusters.npy", rng.integers(count, size=20_000 * count))
    return partial(read, folder)


def groups(count: int, folder: Path) -> Callable[[], object]:
    table = pd.concat(
        trial(3 * n + level, 1000, 2**level, subject=n, group=n // 2, condition=level)
        for n in range(2 * count)
        for level in range(3)
    )
    return partial(fdtlearn.analyse, table)


def main(root: Path) -> None:
    for make, count in ((trials, 400), (files, 100), (units, 40), (groups, 10)):
        few, many = side_by_side(
            *(make(n, root / f"{make.__name__}{n}") for n in (count, 10 * count)), rounds=2
        )
        record(f"{10 * count} {make.__name__}", many, "CPU s")
        record(f"The same against {count}", many / few, "×", at_most=12)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
