"""The trajectory fit against the same fit in plain NumPy and SciPy, and a whole subject's cost.

Subjects are spiking cells with ν = 1, 2 and 3 in turn, on 6 conditions × 6000 samples.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from _figures import record
from _runs import LAST_RELEASE, STEP, cells, cpu_over_last_release
from _timing import side_by_side
from support.plain_fit import plain_nu

from fdtlearn.estimating import estimate_alone
from fdtlearn.experiments.simulate.readouts import Spikes
from fdtlearn.experiments.simulate.stimuli import draw_targets
from fdtlearn.experiments.simulate.studies import DEMO_DRIVES
from fdtlearn.experiments.simulate.subjects import simulate_subject, tidy_table
from fdtlearn.experiments.simulate.trackers import Langevin
from fdtlearn.fit.drive.measuring import measure_drives
from fdtlearn.fit.trace.findings import Findings
from fdtlearn.fit.trace.records import prepare
from fdtlearn.fit.trace.start import fit_plain
from fdtlearn.settings import Settings
from fdtlearn.traces import Subject

READOUT = Spikes(presentations=24)


def fast_nu(subject: Subject) -> float:
    """The fit without read-out terms or scatter of the rates, as the plain one has neither."""
    recording = prepare(subject.conditions, measure_drives(subject.conditions))
    law = Findings(fit_plain(recording, None), {}).law
    return 1 / replace(law, allow_scatter=False).inverse_nu().value


def whole(subjects: list[Subject]) -> None:
    for subject in subjects:
        estimate_alone(subject, Settings())


def beside_last_release(subjects: list[Subject]) -> None:
    with TemporaryDirectory() as folder:
        tidy_table(subjects).to_parquet(path := Path(folder, "cells.parquet"))
        ratio = cpu_over_last_release(f"pandas.read_parquet({str(path)!r})", "", Path(folder))
    record(f"Its CPU time over that at commit {LAST_RELEASE}", ratio, "×", at_most=1.1)


def main() -> None:
    subjects = list(cells(12, READOUT))
    whole(subjects[:1])  # compiles
    few = subjects[:3]
    worst = max(abs(fast_nu(subject) / plain_nu(subject) - 1) for subject in few)
    fast, plain = side_by_side(
        *(partial(lambda fit: list(map(fit, few)), fit) for fit in (fast_nu, plain_nu)), rounds=2
    )
    record("The fit against plain NumPy and SciPy", plain / fast, "×", at_least=30)
    record("Largest difference between their ν", 100 * worst, "%")

    (seconds,) = side_by_side(partial(whole, subjects))
    record("A subject with every term and check", seconds / len(subjects), "CPU s", at_most=0.5)

    beside_last_release(subjects)

    targets = draw_targets(
        DEMO_DRIVES, 10 * len(few[0].conditions[0].trials[0].stimulus) * STEP, STEP
    )
    longer = [simulate_subject("0", Langevin(nu), targets, READOUT, delay=0.04) for nu in (1, 2, 3)]
    short, long = side_by_side(partial(whole, subjects), partial(whole, longer), rounds=2)
    record("10× the samples: time", np.divide(long / 3, short / 12), "×", at_most=12)


if __name__ == "__main__":
    main()
