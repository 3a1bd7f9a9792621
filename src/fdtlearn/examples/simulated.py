"""Simulated fly cells and rats, in files like a lab's, on the protocols of Nemenman (2005)."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from fdtlearn.experiments.planning.design import PlannedDesign, counterbalanced
from fdtlearn.experiments.planning.rig import Rig
from fdtlearn.experiments.simulate.kinds import Mechanism
from fdtlearn.experiments.simulate.readouts import Gaussian, Spikes, regular_spike_times
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.experiments.simulate.stimuli import crossed, draw_targets
from fdtlearn.experiments.simulate.studies import demo_subjects, write_table_study
from fdtlearn.experiments.simulate.subjects import simulate_subject
from fdtlearn.experiments.simulate.trackers import PERIODS, AdaptingCell, DeltaRule, Tracker
from fdtlearn.experiments.simulate.waveforms import Waveform
from fdtlearn.files import atomic_path
from fdtlearn.ingest.study.study_file import write_study
from fdtlearn.models.learners import ADAPTING, delta_rule
from fdtlearn.traces import generator_for

# The spread σ of the angular velocity runs from 5 to 2000 °/s, so that log σ spans ±3.
FLY = PlannedDesign(
    Rig(0.2, 5, 2000, 50, delay=0.04, firing_rate=100, modulation=1, log=True, adaptation=0.2),
    tuple(crossed("ou", (1.2, 0.42), (1.2, 16.0))),
    repeats=(9, 3, 3, 15),
    n_samples=6000,
)
_FLY_CELLS: tuple[tuple[int, Mechanism], ...] = ((1, "error"), (2, "context"), (3, "error"))
_REGULARITY = 8  # Motion-sensitive neurons fire more regularly than a Poisson process.
_WAVEFORM_FRAMES = 4  # per value of σ

# Ten sessions of 300 choices on each of four schedules: about two months of a rat's work.
RAT = StepTask("bandit", steps=3000, gain=0.35)
_RATS_IN_GROUP = 8


def write_fly_study(folder: Path, seed: int, cells: Mapping[str, Tracker] | None = None) -> None:
    """One NWB file: the commanded σ, the raw waveform, a trials table and each cell's spikes."""
    from pynwb import NWBHDF5IO, NWBFile, TimeSeries

    rig, targets, order = FLY.rig, FLY.targets(seed), counterbalanced(FLY.repeats, 0)
    cells = cells or {f"nu{nu}": rig.adapted(rig.learner(nu, how)) for nu, how in _FLY_CELLS}
    rng = generator_for(seed, "fly")
    sigma = rig.shown(np.concatenate([targets[index].values for index in order]))
    waveform, turns = Waveform("fresh", rig.step, _WAVEFORM_FRAMES, seed), _turns(order)
    noise = np.vstack([waveform.noise(name, trial, FLY.n_samples) for name, trial in turns])
    velocity = (sigma[:, None] * noise).ravel().astype(np.float32)
    start = datetime(2000, 1, 1, tzinfo=UTC)
    file = NWBFile("Simulated cells that follow log σ", f"fdtlearn-fly-{seed}", start)
    for name, data, frames in (("sigma", sigma, 1), ("velocity", velocity, _WAVEFORM_FRAMES)):
        file.add_stimulus(TimeSeries(name=name, data=data, unit="deg/s", rate=frames / rig.step))
    file.add_trial_column("condition", "Σ and τ of log σ")
    for place, index in enumerate(order):
        begin = place * FLY.duration
        file.add_trial(begin, begin + FLY.duration, condition=FLY.drives[index].name)
    for name, tracker in cells.items():
        rate = Gaussian(noise=0, gain=rig.readout.gain, offset=rig.firing_rate or 0)
        cell = simulate_subject(name, tracker, targets, rate, delay=rig.delay, seed=seed)
        slow = {each.name: each.trials[0].response for each in cell.conditions}
        rates = np.vstack([waveform.rates(slow[name], name, trial) for name, trial in turns])
        spikes = regular_spike_times(rates.ravel(), waveform.frame, _REGULARITY, rng)
        file.add_unit(spike_times=spikes)
    with atomic_path(folder / "cells.nwb") as partial, NWBHDF5IO(partial, "w") as writer:
        writer.write(file)
    options = {
        "title": "Simulated fly cells",
        "file": "cells.nwb",
        "stimulus": "sigma",
        "stimulus_transform": "log",
        "waveform": "velocity",
        "trials": "trials",
        "condition_column": "condition",
        "response_unit": "Hz",
    }
    sheet = pd.DataFrame(
        {"subject": list(cells), "response": [f"units/{i}" for i in range(len(cells))]}
    )
    comment = (
        "Simulated cells, named after their true ν. Each follows the logarithm of `sigma`, the\n"
        "commanded spread of the fast waveform `velocity`, and fires to that waveform."
    )
    write_study(folder, options, sheet, comment)


def write_rat_study(folder: Path, seed: int) -> None:
    """Three groups of rats on a two-armed bandit, with the reward of each choice."""
    groups = (RAT.cohort(f"nu{nu}", nu, _RATS_IN_GROUP, seed) for nu in (1, 2, 3))
    comment = (
        "Simulated rats, in groups named after their true ν. `stimulus` is the programmed chance\n"
        "that the left side pays, `response` is 1 for left, and `reward` is what was obtained."
    )
    write_table_study((rat for group in groups for rat in group), folder, comment)


def write_switching_study(folder: Path, seed: int) -> None:
    """One cell that holds its level, and one that adapts in each way."""
    drives = crossed("square", [0.7], [0.2 * each for each in PERIODS])
    targets, spikes = draw_targets(drives, 120, 0.04, 3, seed), Spikes(70, 55, presentations=3)
    cells: dict[str, Tracker] = {delta_rule.LEARNER.name: DeltaRule()}
    cells |= {name: AdaptingCell(name) for name in ADAPTING}
    comment = (
        "Simulated cells, named after their learner. `stimulus` is the log of a spread that\n"
        "switches between two values, and `response` is a firing rate."
    )
    made = (
        simulate_subject(name, cell, targets, spikes, seed=seed) for name, cell in cells.items()
    )
    write_table_study(made, folder, comment)


def _turns(order: list[int]) -> list[tuple[str, int]]:
    """Each trial's condition, and its number within that."""
    return [
        (FLY.drives[each].name, order[: place + 1].count(each)) for place, each in enumerate(order)
    ]


SIMULATED_EXAMPLES: dict[str, Callable[[Path, int], object]] = {
    "demo": lambda folder, seed: write_table_study(demo_subjects(seed), folder),
    "fly": write_fly_study,
    "rat": write_rat_study,
    "switching": write_switching_study,
}
