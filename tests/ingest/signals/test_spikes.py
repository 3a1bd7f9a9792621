import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from support.lab_files import (
    cell_array,
    only_condition,
    only_trial,
    read,
    refusal,
    responses,
    save_mat,
    study,
    wander,
)

from fdtlearn.ingest.signals.spikes import bin_spikes

SPIKES = {"stimulus": "stim", "response": "spikes", "response_type": "spike_times"}


def recording(folder, spikes, samples=1000, version="5", **keys):
    save_mat(folder / "cell.mat", {"stim": wander(samples), "spikes": spikes}, version)
    return study(folder, file="cell.mat", **SPIKES | {"rate": 1000} | keys)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_spikes_on_the_edges_of_bins_fall_one_to_a_bin(dtype, tmp_path):
    spikes = (np.arange(10_000) / 1000).astype(dtype)
    assert_array_equal(only_trial(recording(tmp_path, spikes, 10_000)).response, [1000] * 10_000)


def test_a_duration_one_rounding_step_short_keeps_its_last_bin(tmp_path):
    trial = only_trial(recording(tmp_path, [0.5, 0.99], stop=float(np.nextafter(1, 0)), step=0.02))
    assert len(trial.response) == 50
    assert_array_equal(np.flatnonzero(trial.response), [25, 49])


@pytest.mark.parametrize("seed", range(20))
def test_binning_equals_a_histogram(seed):
    rng = np.random.default_rng(seed)
    start, step, count = rng.uniform(-50, 50), 10 ** rng.uniform(-3, 0), rng.integers(2, 200)
    times = np.sort(start + step * count * rng.uniform(-0.2, 1.2, int(10 ** rng.uniform(0, 4))))
    expected = np.histogram(times, start + step * np.arange(count + 1))[0] / step
    assert_allclose(bin_spikes(times, start, step, count), expected)


TRAINS = [[0.105, 0.305, 0.315], [], [0.705]]
RATES = np.zeros((3, 10))
RATES[0, [1, 3]], RATES[2, 7] = (10, 20), 10
RASTER = np.zeros((3, 1000), np.uint8)
RASTER[[0, 0, 0, 2], [105, 305, 315, 705]] = 1
COUNTS = {"response_type": "spike_counts"}


@pytest.mark.parametrize(
    ("spikes", "keys"),
    [
        (cell_array([np.array(train) for train in TRAINS]), {}),
        (cell_array([1000 * np.array(train) for train in TRAINS]), {"response_time_unit": "ms"}),
        (cell_array([30_000 * np.array(train) for train in TRAINS]), {"response_rate": "30 kHz"}),
        (np.array([[*train, *[np.nan] * (4 - len(train))] for train in TRAINS]), {}),
        (np.array([[*train, *[0] * (4 - len(train))] for train in TRAINS]), {}),
        (RASTER, COUNTS),
        (RASTER.T.astype(bool), COUNTS),
        (sparse.csc_array(RASTER.astype(float)), COUNTS),
    ],
    ids=["cells", "ms", "samples", "NaN pads", "zero pads", "raster", "logical columns", "sparse"],
)
def test_every_form_gives_the_same_rates_and_a_silent_trial_counts(spikes, keys, tmp_path):
    condition = only_condition(recording(tmp_path, spikes, step=0.1, **keys))
    assert_allclose(responses(condition), RATES)


def test_a_long_table_of_spikes_keeps_the_trials_that_have_no_row(tmp_path):
    rows = [("a", n, time) for n, train in enumerate(TRAINS, 1) for time in train]
    spikes = pd.DataFrame([*rows, ("b", 1, 0.05)], columns=["unit", "sweep", "spikes"])
    spikes.to_csv(tmp_path / "spikes.csv", index=False)
    np.savez(tmp_path / "stimulus.npz", stim=wander(10))
    files = {"stimulus_file": "stimulus.npz", "response_file": "spikes.csv"}
    a, b = read(
        study(tmp_path, **files, **SPIKES, rate=10, subject_column="unit", trial_column="sweep")
    )
    assert_allclose(responses(a.conditions[0]), RATES)
    assert_allclose(responses(b.conditions[0]).sum(axis=1), [10, 0, 0])
    assert "silent-trials" in a.cautions


def test_a_unit_gains_no_condition_and_no_trial_in_silence(tmp_path):
    rows = [("a", c, n, 0.05) for c in "xy" for n in (1, 2)] + [("b", "x", 1, 0.05)]
    spikes = pd.DataFrame(rows, columns=["unit", "kind", "sweep", "spikes"])
    spikes.to_csv(tmp_path / "spikes.csv", index=False)
    np.savez(tmp_path / "stimulus.npz", stim=wander(10))
    files = {"stimulus_file": "stimulus.npz", "response_file": "spikes.csv"}
    columns = {"subject_column": "unit", "trial_column": "sweep", "condition_column": "kind"}
    a, b = read(study(tmp_path, **files, **SPIKES, rate=10, **columns))
    assert [(each.name, len(each.trials)) for each in b.conditions] == [("x", 2)]
    assert "silent-trials" in b.cautions and not a.cautions


def test_a_text_file_without_spikes_is_a_silent_trial(tmp_path):
    np.savetxt(tmp_path / "stimulus.txt", wander(10))
    for number, train in enumerate(TRAINS):
        np.savetxt(tmp_path / f"{number}.txt", train)
    rows = [{"response_file": f"{number}.txt"} for number in range(3)]
    keys = SPIKES | {"stimulus": "1", "response": "1", "stimulus_file": "stimulus.txt"}
    assert_allclose(responses(only_condition(study(tmp_path, rows, **keys, rate=10))), RATES)


@pytest.mark.parametrize("version", ["5", "7.3"])
def test_a_two_by_three_cell_array_gives_trials_in_matlab_order(version, tmp_path):
    bins = [[0, 1], [2], [], [3, 4, 5], [6, 7], [8, 9]]  # row by row
    cells = cell_array([0.1 * np.array(train) + 0.05 for train in bins], (2, 3))
    rates = responses(only_condition(recording(tmp_path, cells, version=version, step=0.1)))
    assert [list(np.flatnonzero(rate)) for rate in rates] == [bins[n] for n in (0, 3, 1, 4, 2, 5)]
    study(tmp_path, file="cell.mat", **SPIKES | {"response": "spikes{1,2}"}, rate=1000, step=0.1)
    assert list(np.flatnonzero(only_trial(tmp_path).response)) == [2]


@pytest.mark.parametrize(
    ("spikes", "keys", "expected"),
    [
        (np.linspace(20, 9500, 80), {}, ["9500", "ends at 10 s", "`response_time_unit: ms`"]),
        (np.linspace(2e4, 9.5e6, 80), {}, ["`response_time_unit: us`"]),
        (np.arange(10_000) % 2, {}, ["only 0 and 1", "spike_counts"]),
        (np.tile(np.linspace(0.1, 9, 30), 3), {}, ["sample 31", "go back", "`trial_column`"]),
        (np.full(10_000, 0.5), COUNTS, ["0.5 is not a count"]),
        ([0.5, np.inf], {}, ["infinite"]),
        ([0.5], {"step": 1e-11}, ["1e+12 samples", "limit"]),
    ],
)
def test_spikes_that_cannot_be_right_are_refused(spikes, keys, expected, tmp_path):
    refusal(recording(tmp_path, spikes, 10_000, **keys), "cell.mat", *expected)


def test_spikes_on_another_clock_are_pointed_out(tmp_path):
    (subject,) = read(recording(tmp_path, [500.1, 500.2], response_time_unit="s"))
    assert "`stimulus_onset`" in subject.cautions["spikes-elsewhere"]
    trial = only_trial(recording(tmp_path, [500.1, 500.2], stimulus_onset=500))
    assert_array_equal(np.flatnonzero(trial.response), [100, 200])


def test_a_stray_late_spike_costs_nothing(tmp_path):
    assert only_trial(recording(tmp_path, [0.1, 0.2, 0.3, 1e9])).response.sum() == 3000
