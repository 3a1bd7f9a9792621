"""Time stamps as rigs write them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.lab_files import only_condition, only_trial, read, refusal, study, wander


def saved(tmp_path, time, stimulus=None):
    stimulus = wander(len(time)) if stimulus is None else stimulus
    table = pd.DataFrame({"time": time, "stimulus": stimulus, "response": 2 * stimulus})
    table.to_csv(tmp_path / "cell.csv", index=False)
    return tmp_path / "cell.csv"


@pytest.mark.parametrize("seed", range(10))
def test_rows_out_of_order_are_sorted_with_their_values(seed, tmp_path):
    rng = np.random.default_rng(seed)
    count, step, start = rng.integers(3, 300), 10 ** rng.uniform(-4, 2), rng.uniform(-100, 100)
    order, values = rng.permutation(count), wander(count, seed)
    path = saved(tmp_path, start + step * order, values[order])
    assert_allclose(only_condition(path).step, step, rtol=1e-6)
    assert_array_equal(only_trial(path).response, 2 * values)


def test_blocks_out_of_order_are_sorted(tmp_path):
    order, values = np.r_[100:200, 0:100], wander(200)
    assert_array_equal(only_trial(saved(tmp_path, order, values[order])).stimulus, values)


@pytest.mark.parametrize("shift", [0, 0.3, 0.5])
def test_a_restart_is_refused_even_if_no_stamp_repeats(shift, tmp_path):
    time = np.r_[np.arange(100), np.arange(100) + shift]
    refusal(saved(tmp_path, time), "row 102", "from 99", "`trial`")


def test_stamps_in_whole_milliseconds_at_2_khz_are_repaired(tmp_path):
    path = saved(tmp_path, np.arange(2000) // 2 / 1000)
    assert only_condition(path).step == 0.0005
    assert_array_equal(only_trial(path).stimulus, wander(2000))
    assert "`rate`" in read(path)[0].cautions["repeated-stamps"]
    assert not read(study(tmp_path, table="cell.csv", rate="2 kHz"))[0].cautions


def test_two_interleaved_trials_are_not_taken_for_coarse_stamps(tmp_path):
    stimulus = np.repeat(wander(500), 2)
    refusal(saved(tmp_path, np.arange(1000) // 2, stimulus), "row 3", "repeats", "`trial`")


@pytest.mark.parametrize("start", [10_000, 40_000])
def test_float32_times_too_coarse_for_their_step_are_explained(start, tmp_path):
    time = (start + np.arange(3000) / 1000).astype(np.float32)
    refusal(saved(tmp_path, time.astype(float)), "float32", "`rate`")


def test_late_float64_times_with_dropped_samples_are_not_taken_for_float32(tmp_path):
    time = np.delete(10_000 + np.arange(3000) / 1000, np.s_[5::40])
    assert_allclose(only_condition(saved(tmp_path, time)).step, 0.001)


def test_rounded_and_jittered_stamps_keep_every_sample(tmp_path):
    frames = np.arange(600) / 60
    for time in (frames.round(3), frames + np.random.default_rng(0).uniform(0, 0.003, 600)):
        path = saved(tmp_path, time)
        assert_allclose(only_condition(path).step, 1 / 60, rtol=1e-3)
        assert_array_equal(only_trial(path).stimulus, wander(600))


def test_an_uneven_clock_takes_nearest_samples_and_says_so(tmp_path):
    time = np.random.default_rng(0).uniform(0.3, 1.7, 500).cumsum()
    (subject,) = read(saved(tmp_path, time, time))
    (condition,) = subject.conditions
    response = condition.trials[0].response
    grid = time[0] + condition.step * np.arange(len(response))
    assert np.nanmax(np.abs(response / 2 - grid)) < 0.85
    assert "uneven-clock" in subject.cautions


def test_a_row_written_twice_counts_once(tmp_path):
    order = np.r_[0:50, 49:100]
    trial = only_trial(saved(tmp_path, order, wander(100)[order]))
    assert_array_equal(trial.stimulus, wander(100))


@pytest.mark.parametrize(("row", "stamp"), [(102, 1e9), (2, -1e9)])
def test_a_stray_stamp_that_implies_a_trillion_samples_is_refused(row, stamp, tmp_path):
    time = np.insert(np.arange(100) / 1000, row - 2, stamp)
    refusal(saved(tmp_path, time), f"row {row}:", "1000000000", "1e+12 samples")
