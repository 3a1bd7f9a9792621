"""Studies of typical subjects (6 conditions × 6000 samples), and what a command on them costs."""

import os
import subprocess
import sys
import tarfile
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import psutil
import pyarrow as pa
import pynwb
from pyarrow import csv

import fdtlearn
from fdtlearn.experiments.simulate.readouts import Spikes, regular_spike_times
from fdtlearn.experiments.simulate.stimuli import crossed, draw_targets
from fdtlearn.experiments.simulate.subjects import simulate_subject, tidy_table
from fdtlearn.experiments.simulate.trackers import Langevin
from fdtlearn.ingest.study.study_file import write_study
from fdtlearn.traces import Subject

COMMAND = Path(sys.executable).with_name("fdtlearn")
LAST_RELEASE = "93f77c0"
STEP, DURATION = 0.02, 120
TARGETS = draw_targets(crossed("ou", (0.25, 0.5, 1.0), (2.0, 8.0)), DURATION, STEP)


class Cost(NamedTuple):
    seconds: float
    peak_gb: float
    named: float = 0.0  # The share of subjects that got a class


def cells(count: int, readout: Spikes) -> Iterator[Subject]:
    """With ν = 1, 2 and 3 in turn."""
    for number in range(count):
        yield simulate_subject(str(number), Langevin(1 + number % 3), TARGETS, readout, delay=0.04)


def write_table(count: int, folder: Path) -> Path:
    path = folder / f"cells{count}.parquet"
    tidy_table(cells(count, Spikes(presentations=24))).to_parquet(path)
    return path


def write_units(count: int, folder: Path) -> Path:
    """A study of one NWB file, whose units fire at about 100 Hz through six trials.

    Every other unit fires regularly, and so is strong enough to be named. The rest are Poisson.
    """
    folder = folder / f"units{count}"
    folder.mkdir()
    file = pynwb.NWBFile("Simulated units", "units", datetime(2000, 1, 1, tzinfo=UTC))
    stimulus = np.concatenate([target.values for target in TARGETS])
    file.add_stimulus(pynwb.TimeSeries(name="target", data=stimulus, unit="a.u.", rate=1 / STEP))
    file.add_trial_column("motion", "How the target moves")
    for number, target in enumerate(TARGETS):
        start = float(number * DURATION)
        file.add_trial(start_time=start, stop_time=start + DURATION, motion=target.drive.name)
    rng, trains = np.random.default_rng(0), []
    for number, cell in enumerate(cells(count, Spikes(presentations=10**6))):
        rate = np.concatenate([condition.trials[0].response for condition in cell.conditions])
        trains.append(regular_spike_times(rate, STEP, 30 if number % 2 else 1, rng))
    ends = np.cumsum([len(train) for train in trains])
    times = pynwb.core.VectorData(name="spike_times", description="s", data=np.concatenate(trains))
    index = pynwb.core.VectorIndex(name="spike_times_index", data=ends, target=times)
    file.units = pynwb.misc.Units(name="units", id=np.arange(count), columns=[times, index])
    with pynwb.NWBHDF5IO(folder / "probe.nwb", "w") as io:
        io.write(file)
    signals = {"file": "probe.nwb", "stimulus": "stimulus/target", "response": "units/*"}
    write_study(folder, signals | {"trials": "trials", "condition_column": "motion"})
    return folder


def release(commit: str, folder: Path) -> dict[str, str]:
    """The variables that make the command run an earlier commit, on today's libraries."""
    archive, root = folder / "release.tar", Path(__file__).parents[1]
    subprocess.run(["git", "archive", "-o", archive, commit], cwd=root, check=True)
    with tarfile.open(archive) as files:
        files.extractall(folder / commit, filter="data")
    return {"PYTHONPATH": str(folder / commit / "src")}


def write_long_table(rows: int, folder: Path) -> tuple[Path, int]:
    """A CSV, and the number of its subjects."""
    count, path = -(-rows // sum(len(target.values) for target in TARGETS)), folder / "long.csv"
    with path.open("wb") as file:
        for number, cell in enumerate(cells(count, Spikes(presentations=24))):
            options = csv.WriteOptions(include_header=not number)
            csv.write_csv(pa.table(tidy_table([cell])), file, options)
    return path, count


def cpu_of_analyse(table: str, keys: str, **variables: str) -> float:
    """On the table that an expression reads, once its first subjects have loaded the code."""
    program = (
        f"import fdtlearn, pandas, time; table = {table}\n"
        "for rows in (table[table.subject.isin(table.subject.unique()[:3])], table):\n"
        f"    start = time.process_time(); fdtlearn.analyse(rows, {keys})\n"
        "print(time.process_time() - start)"
    )
    command = [sys.executable, "-c", program]
    return float(subprocess.check_output(command, env=os.environ | variables))


def cost(*command: object, status: int = 0, **variables: str) -> Cost:
    """Memory is the resident size of all its processes together, sampled five times a second."""
    start, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen(list(map(str, command)), env=os.environ | variables, **quiet) as process:
        while process.returncode is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(subprocess.TimeoutExpired):
                said = process.communicate(timeout=0.2)[1]
    if process.returncode != status:
        sys.exit(f"{command} ended with status {process.returncode}:\n{said}")
    return Cost(time.perf_counter() - start, peak / 1e9)


def run_tables(study: Path, count: int, cores: int, **variables: str) -> Cost:
    """A first `fdtlearn run --tables-only`, which must fit each of `count` subjects."""
    with TemporaryDirectory(dir=study.parent) as out:
        options = ("--out", out, "--cores", cores, "--tables-only")
        spent = cost(COMMAND, "run", study, *options, **variables)
        reasons = fdtlearn.read_results(out).summary["reason"]
        if (~reasons.isin(["fit-failed", "no-usable-data", "not-tracking"])).sum() != count:
            sys.exit(f"Some subjects of {study} were not fitted, so the run was too cheap.")
    return spent._replace(named=(reasons == "clear").mean())
