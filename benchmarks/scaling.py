"""What ten times as much of each thing costs.

CPU time in one process: reading alone for trials, files and units, and else all of `analyse`.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from _figures import record
from _runs import STEP
from _timing import side_by_side
from scipy.signal import lfilter

import fdtlearn
from fdtlearn.experiments.simulate.readouts import Spikes
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.experiments.simulate.stimuli import draw_targets
from fdtlearn.experiments.simulate.studies import DEMO_DRIVES
from fdtlearn.experiments.simulate.subjects import simulate_subject, tidy_table
from fdtlearn.experiments.simulate.trackers import AdaptingCell, Langevin
from fdtlearn.ingest.assemble.opening import open_study
from fdtlearn.ingest.assemble.subjects import read_subjects
from fdtlearn.ingest.study.study_file import write_study
from fdtlearn.learners import StepRule

SIGNALS = {name: name for name in ("time", "stimulus", "response")}
SPIKES = Spikes(presentations=24)
OWN = StepRule(
    "own", lambda value, outcome, memory, gain: value + gain * (outcome - value), {"gain": (0, 1)}
)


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


def people(count: int, folder: Path, steps: int = 60, **keys: object) -> Callable[[], object]:
    """In two groups, with a covariate, so that effects and slopes are estimated too."""
    table = tidy_table(StepTask("estimate", steps).cohort("all", 2, count, 0))
    number = pd.factorize(table["subject"])[0]
    table = table.assign(group=number % 2, age=20 + number % 7)
    return partial(fdtlearn.analyse, table, response_type="estimate", covariates=["age"], **keys)


def steps(count: int, folder: Path) -> Callable[[], object]:
    return people(12, folder, count // 4)


def own_steps(count: int, folder: Path) -> Callable[[], object]:
    return people(6, folder, count // 4, learners=["delta-rule", OWN])


def choices(count: int, folder: Path) -> Callable[[], object]:
    table = tidy_table(StepTask("bandit", count // 4).cohort("all", 2, 12, 0))
    return partial(fdtlearn.analyse, table, response_type="choices")


def samples(count: int, folder: Path) -> Callable[[], object]:
    targets = draw_targets(DEMO_DRIVES, count / len(DEMO_DRIVES) * STEP, STEP)
    cells = [simulate_subject(str(nu), Langevin(nu), targets, SPIKES) for nu in (1, 2, 3)]
    return partial(fdtlearn.analyse, tidy_table(cells))


def adapting_samples(count: int, folder: Path) -> Callable[[], object]:
    """Longer records of cells that adapt."""
    targets = draw_targets(DEMO_DRIVES, count / len(DEMO_DRIVES) * STEP, STEP)
    cells = [simulate_subject(n, AdaptingCell("fractional", 0.2), targets, SPIKES) for n in "abc"]
    return partial(fdtlearn.analyse, tidy_table(cells))


FEW = {
    "trials": (trials, 400),
    "files": (files, 100),
    "units": (units, 40),
    "groups": (groups, 10),
    "people": (people, 12),
    "reports each": (steps, 240),
    "reports each, with a learner of your own": (own_steps, 240),
    "choices each": (choices, 400),
    "samples each": (samples, 36_000),
    "samples each, of cells that adapt": (adapting_samples, 36_000),
}

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for what, (make, count) in FEW.items():
            pair = (make(n, Path(folder, f"{make.__name__}{n}")) for n in (count, 10 * count))
            few, many = side_by_side(*pair, rounds=2)
            name = f"{10 * count:,} {what} ({many:.1f} CPU s), over {count:,}"
            record(name, many / few, "×", at_most=11)
