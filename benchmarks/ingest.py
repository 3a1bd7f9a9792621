"""Binning spikes against pynapple, and the memory that a very long table takes."""

import argparse
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pynapple
from _figures import record
from _runs import STEP, TARGETS, cells, run_tables
from _timing import side_by_side
from pyarrow import csv

from fdtlearn.experiments.simulate.readouts import Spikes
from fdtlearn.experiments.simulate.subjects import tidy_table
from fdtlearn.ingest.signals.spikes import bin_spikes

SPIKES, FIRING_RATE = 10**7, 100


def compare_binning(step: float) -> None:
    duration = SPIKES / FIRING_RATE
    times = np.sort(np.random.default_rng(0).uniform(0, duration, SPIKES))
    train, whole = pynapple.Ts(times), pynapple.IntervalSet(0, duration)
    ours = partial(bin_spikes, times, 0.0, step, round(duration / step))
    theirs = partial(train.count, step, whole)
    # The two round a spike within nanoseconds of an edge differently.
    moved = np.abs(np.rint(ours() * step) - theirs().values).sum() / 2
    fast, slow = side_by_side(ours, theirs)
    bins = f"10⁷ spikes in {1000 * step:g} ms bins"
    record(f"{bins}, against pynapple", slow / fast, "×", at_least=3)
    record(f"{bins}: spikes that the two bin differently", moved)


def run_long_table(rows: int, folder: Path) -> None:
    count = -(-rows // sum(len(target.values) for target in TARGETS))
    path = folder / "long.csv"
    with path.open("wb") as file:
        for number, cell in enumerate(cells(count, Spikes(presentations=24))):
            options = csv.WriteOptions(include_header=not number)
            csv.write_csv(pa.table(tidy_table([cell])), file, options)
    spent = run_tables(path, count, cores=2)
    table = f"A CSV of {rows / 1e6:g} million rows ({count} subjects)"
    record(f"{table}: peak memory of all processes", spent.peak_gb, "GB", at_most=4)
    record(f"{table}: time", spent.seconds, "s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    arguments = parser.parse_args()
    compare_binning(STEP)
    compare_binning(1.0)
    with TemporaryDirectory() as folder:
        run_long_table(arguments.rows, Path(folder))
