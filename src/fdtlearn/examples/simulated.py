"""Simulated fly cells and rats, in files like a lab's, on the protocols of Nemenman (2005)."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import savemat

from fdtlearn.files import atomic_path
from fdtlearn.ingest.study.writing import write_study
from fdtlearn.planning.design import Design, counterbalanced
from fdtlearn.planning.rig import Rig
from fdtlearn.simulate.readouts import Gaussian, regular_spike_times
from fdtlearn.simulate.stimuli import crossed
from fdtlearn.simulate.subjects import simulate_subject
from fdtlearn.simulate.trackers import Tracker
from fdtlearn.traces import Array, Subject, generator_for

# The spread σ of the angular velocity runs from 5 to 2000 °/s, so that log σ spans ±3.
FLY = Design(
    Rig(0.2, 5, 2000, frame_rate=50, delay=0.04, firing_rate=100, modulation=1, log=True),
    tuple(crossed("ou", (1.2, 0.42), (1.2, 16.0))),
    repeats=(9, 3, 3, 15),
    n_samples=6000,
)
_REGULARITY = 8  # Motion-sensitive neurons fire more regularly than a Poisson process.
_WAVEFORM_FRAMES = 4  # per value of σ

# Time counts choices, and the stimulus is the left side's share of the programmed rewards.
RAT = Design(
    Rig(10, 0.02, 0.98, frame_rate=1, choices=True, modulation=0.96),
    tuple(crossed("ou", (0.19, 0.067), (60.0, 800.0))),
    repeats=(75, 22, 21, 132),
    n_samples=6000,
)
_REWARDS_PER_CHOICE = 0.4


def one_of_each_class(rig: Rig) -> dict[str, Tracker]:
    return {
        "nu1": rig.learner(1, "error"),
        "nu2": rig.learner(2, "context"),
        "nu3": rig.learner(3, "error"),
    }


def write_fly_study(folder: Path, seed: int, cells: Mapping[str, Tracker] | None = None) -> None:
    """One NWB file: the commanded σ, the raw waveform, a trials table and each cell's spikes."""
    from pynwb import NWBHDF5IO, NWBFile, TimeSeries

    rig, targets, order = FLY.rig, FLY.targets(seed), counterbalanced(FLY.repeats, 0)
    cells = cells or one_of_each_class(rig)
    rng = generator_for(seed, "fly")
    sigma = rig.shown(np.concatenate([targets[index].values for index in order]))
    velocity = rng.normal(0, np.repeat(sigma, _WAVEFORM_FRAMES)).astype(np.float32)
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
        spikes = regular_spike_times(_session(cell, order), rig.step, _REGULARITY, rng)
        file.add_unit(spike_times=spikes)
    with atomic_path(folder / "cells.nwb") as partial, NWBHDF5IO(partial, "w") as writer:
        writer.write(file)
    options = {
        "title": "Simulated fly cells",
        "file": "cells.nwb",
        "stimulus": "sigma",
        "stimulus_transform": "log",
        "trials": "trials",
        "condition_column": "condition",
        "response_unit": "Hz",
    }
    sheet = pd.DataFrame(
        {"subject": list(cells), "response": [f"units/{i}" for i in range(len(cells))]}
    )
    comment = (
        "Simulated cells, named after their true ν. Each follows the logarithm of `sigma`, the\n"
        "commanded spread of the fast waveform `velocity`."
    )
    write_study(folder, options, sheet, comment)


def write_rat_study(folder: Path, seed: int, rats: Mapping[str, Tracker] | None = None) -> None:
    """A reward schedule for each condition, and a MATLAB file of each rat's choices."""
    rig, targets, rows = RAT.rig, RAT.targets(seed), []
    for target in targets:
        left = rig.shown(target.values)
        schedule = _REWARDS_PER_CHOICE * pd.DataFrame({"rate_left": left, "rate_right": 1 - left})
        with atomic_path(folder / f"schedules/{target.drive.name}.csv") as partial:
            schedule.to_csv(partial, index=False, float_format="%.7g")
    for name, tracker in (rats or one_of_each_class(rig)).items():
        rat, sessions = simulate_subject(name, tracker, targets, rig.readout, seed=seed), {}
        for number, condition in enumerate(rat.conditions, 1):
            variable = f"chose_left_{number}"
            sessions[variable] = np.array([trial.response for trial in condition.trials], np.uint8)
            files = f"schedules/{condition.name}.csv", f"choices/{name}.mat"
            rows.append((name, condition.name, *files, variable))
        with atomic_path(folder / f"choices/{name}.mat") as partial:
            savemat(partial, sessions, do_compression=True)
    options = {
        "title": "Simulated rats",
        "stimulus": "rate_left",
        "other_stimulus": "rate_right",
        "response_type": "choices",
        "time_unit": "step",
    }
    columns = ["subject", "condition", "stimulus_file", "response_file", "response"]
    comment = (
        "Simulated rats, named after their true ν. Each matches its choices to its estimate of\n"
        "the programmed reward fraction. A variable has a row for each session. One choice says\n"
        "little: these rats make far more than a real one could, so a real study pools animals."
    )
    write_study(folder, options, pd.DataFrame(rows, columns=columns), comment)


def _session(subject: Subject, order: list[int]) -> Array:
    trials = [iter(condition.trials) for condition in subject.conditions]
    return np.concatenate([next(trials[index]).response for index in order])
