import hashlib
import pickle

import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.lab_files import (
    cell_array,
    only_condition,
    only_trial,
    read,
    refusal,
    responses,
    save_mat,
    save_nwb,
    study,
    wander,
)

STIMULUS = wander(40)
SWEEPS = np.array([wander(40, seed) for seed in (1, 2, 3)])
NAMES = {"stimulus": "stim", "response": "eye"}
both_mat_versions = pytest.mark.parametrize("version", ["5", "7.3"])


def save(path, **signals):
    match path.suffix:
        case ".csv":
            pd.DataFrame(signals).to_csv(path, index=False)
        case ".tsv" | ".txt":
            pd.DataFrame(signals).to_csv(path, index=False, sep="\t")
        case ".xlsx":
            pd.DataFrame(signals).to_excel(path, index=False)
        case ".parquet":
            pd.DataFrame(signals).to_parquet(path)
        case ".npz":
            np.savez(path, **signals)
        case ".mat":
            save_mat(path, signals, path.stem)
        case ".nwb":
            save_nwb(path, [{"name": k, "data": v, "rate": 50.0} for k, v in signals.items()])


@pytest.mark.parametrize(
    "file", "a.csv a.tsv a.txt a.xlsx a.parquet a.npz 5.mat 7.3.mat a.nwb".split()
)
def test_every_format_gives_the_same_trial_and_is_left_unchanged(file, tmp_path):
    path = tmp_path / file
    save(path, stim=STIMULUS, eye=SWEEPS[0])
    before = hashlib.sha256(path.read_bytes()).digest(), path.stat().st_mtime_ns
    condition = only_condition(study(tmp_path, file=file, rate=50, **NAMES))
    assert condition.step == pytest.approx(0.02)
    assert_allclose(condition.trials[0].stimulus, STIMULUS)
    assert_allclose(responses(condition), SWEEPS[:1])
    assert (hashlib.sha256(path.read_bytes()).digest(), path.stat().st_mtime_ns) == before


@pytest.mark.parametrize("file", ["a.xlsx", "a.parquet", "a.npz", "a.mat", "a.nwb", "a.abf"])
def test_a_damaged_file_is_named(file, tmp_path):
    (tmp_path / file).write_bytes(b"not what its name says" * 20)
    refusal(study(tmp_path, file=file, rate=50, **NAMES), file)


@both_mat_versions
@pytest.mark.parametrize("matrix", [SWEEPS, SWEEPS.T, cell_array(list(SWEEPS))])
def test_a_matrix_or_cell_array_holds_trials(matrix, version, tmp_path):
    save_mat(tmp_path / "a.mat", {"stim": STIMULUS, "eye": matrix}, version)
    condition = only_condition(study(tmp_path, file="a.mat", rate=50, **NAMES))
    assert_allclose(responses(condition), SWEEPS)


@both_mat_versions
def test_matlab_addresses_count_from_one(version, tmp_path):
    sessions = cell_array([{"eye": np.zeros((40, 3))}, {"eye": SWEEPS.T}])
    save_mat(tmp_path / "a.mat", {"rig": {"stim": STIMULUS}, "data": sessions}, version)
    names = {"stimulus": "rig.stim", "response": "data{2}.eye(:,3)"}
    assert_allclose(only_trial(study(tmp_path, file="a.mat", rate=50, **names)).response, SWEEPS[2])


@both_mat_versions
def test_an_empty_cell_is_a_trial_without_spikes(version, tmp_path):
    spikes = cell_array([np.array([0.11, 0.51]), np.zeros((0, 0))])
    save_mat(tmp_path / "a.mat", {"stim": STIMULUS, "eye": spikes}, version)
    study(tmp_path, file="a.mat", rate=50, response_type="spike_times", **NAMES)
    assert_allclose(responses(only_condition(tmp_path)).sum(axis=1) / 50, [2, 0])


@both_mat_versions
def test_unsigned_bytes_do_not_wrap_around(version, tmp_path):
    stimulus = np.arange(100, 140, dtype=np.uint8)
    save_mat(tmp_path / "a.mat", {"stim": stimulus, "eye": stimulus - 5}, version)
    trial = only_trial(study(tmp_path, file="a.mat", rate=50, **NAMES))
    assert_array_equal(trial.response - trial.stimulus, [-5] * 40)


@pytest.mark.parametrize(("kind", "remedy"), [("table", "table2struct"), ("string", "cellstr")])
def test_a_matlab_object_says_how_to_save_it(kind, remedy, tmp_path):
    save_mat(tmp_path / "a.mat", {"stim": STIMULUS}, "7.3")
    with h5py.File(tmp_path / "a.mat", "a") as file:
        handle = file.create_dataset("eye", data=np.uint32([[0xDD000000, 2, 1, 1, 1, 1]]))
        handle.attrs.update(MATLAB_class=np.bytes_(kind), MATLAB_object_decode=3)
    refusal(study(tmp_path, file="a.mat", rate=50, **NAMES), "a.mat", f"`{kind}`", remedy)


def test_numpy_addresses_count_from_zero_and_a_star_makes_subjects(tmp_path):
    np.savez(tmp_path / "a.npz", stim=STIMULUS, dff=SWEEPS.T)
    rows = [{"subject": "second", "response": "dff[:,1]"}, {"response": "dff[:,*]"}]
    found = {s.name: s for s in read(study(tmp_path, rows, file="a.npz", rate=50, stimulus="stim"))}
    assert_allclose(responses(found.pop("second").conditions[0]), SWEEPS[1:2])
    assert_allclose([responses(found[name].conditions[0])[0] for name in sorted(found)], SWEEPS)


def test_the_array_of_an_npy_file_is_called_data(tmp_path):
    np.save(tmp_path / "a.npy", np.column_stack([STIMULUS, SWEEPS[0]]))
    study(tmp_path, file="a.npy", rate=50, stimulus="data[:,0]", response="data[:,1]")
    assert_allclose(only_trial(tmp_path).response, SWEEPS[0])


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("file", ["a.npz", "a.npy", "b.npy", "a.abf", "a.pkl"])
def test_no_reader_unpickles(file, tmp_path):
    trap = Trap(tmp_path / "sprung")
    objects = np.array([trap] * 40)
    np.savez(tmp_path / "a.npz", data=objects)
    np.save(tmp_path / "shown.npy", wander(40))
    np.save(tmp_path / "a.npy", objects)
    for name in ("b.npy", "a.abf", "a.pkl"):
        (tmp_path / name).write_bytes(pickle.dumps(trap))
    keys = {"stimulus_file": "shown.npy", "response_file": file}
    refusal(study(tmp_path, rate=50, stimulus="data", response="data", **keys), file)
    assert not trap.path.exists()


def test_nwb_conversion_and_offset_are_applied(tmp_path):
    stored = {"data": np.int16([100, 200, 300]), "conversion": 0.01, "offset": -1.0}
    series = [{"name": "stim", "data": [1.0, 3.0, 2.0]}, {"name": "eye", **stored}]
    save_nwb(tmp_path / "a.nwb", [each | {"rate": 10.0} for each in series])
    assert_allclose(only_trial(study(tmp_path, file="a.nwb", **NAMES)).response, [0, 1, 2])


def test_nwb_units_fan_out_and_the_trials_table_cuts_conditions(tmp_path):
    save_nwb(
        tmp_path / "a.nwb",
        [{"name": "stim", "data": STIMULUS, "rate": 10.0}],
        [{"id": 7, "spike_times": [0.25, 2.55]}, {"id": 9, "spike_times": [3.05]}],
        [
            {"start_time": 0.0, "stop_time": 2.0, "condition": "slow"},
            {"start_time": 2.0, "stop_time": 4.0, "condition": "fast"},
        ],
    )
    names = {"stimulus": "stim", "response": "units/*", "condition_column": "condition"}
    first, second = read(study(tmp_path, file="a.nwb", trials="trials", **names))
    bins = [
        {c.name: np.flatnonzero(responses(c)).tolist() for c in unit.conditions}
        for unit in (first, second)
    ]
    assert bins == [{"slow": [2], "fast": [5]}, {"slow": [], "fast": [10]}]
    assert "7" in first.name and "9" in second.name
    assert_allclose(first.conditions[0].trials[0].stimulus, STIMULUS[20:])


def test_nwb_invalid_times_are_masked(tmp_path):
    series = [{"name": "stim", "data": STIMULUS}, {"name": "eye", "data": SWEEPS[0]}]
    save_nwb(tmp_path / "a.nwb", [each | {"rate": 10.0} for each in series], invalid=[(0.95, 1.45)])
    response = only_trial(study(tmp_path, file="a.nwb", **NAMES)).response
    assert_array_equal(np.flatnonzero(np.isnan(response)), range(10, 15))


def test_two_files_on_different_clocks_are_aligned(tmp_path):
    def path(seconds):
        return np.sin(2 * np.pi * seconds / 10)

    frames, samples = np.arange(600) / 30, 5 + np.arange(1000) / 100
    save(tmp_path / "screen.csv", ms=1000 * frames, stim=path(frames))
    save(tmp_path / "eye.npz", us=1e6 * samples, eye=path(samples - 0.5))
    clocks = {"stimulus_time": "ms", "stimulus_time_unit": "ms"}
    clocks |= {"response_time": "us", "response_time_unit": "µs"}
    files = {"stimulus_file": "screen.csv", "response_file": "eye.npz"}
    condition = only_condition(study(tmp_path, step="50 ms", **NAMES, **files, **clocks))
    (trial,) = condition.trials
    grid = 5 + 0.05 * np.arange(200)
    assert_allclose(trial.response[1:], path(grid - 0.5)[1:], atol=2e-4)
    # A frame stays on the screen, and what drives a step is the mean of its frames.
    within_steps = grid[:, None] + 0.05 * (np.arange(300) + 0.5) / 300
    assert_allclose(trial.stimulus, path(np.floor(30 * within_steps) / 30).mean(axis=1), atol=1e-6)
