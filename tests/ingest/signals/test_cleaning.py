import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.lab_files import only_condition, only_trial, study

TIME = np.arange(2000) / 500
TARGET = 10 * np.sin(2 * np.pi * 0.5 * TIME)


def recording(folder, eye, target=TARGET, **keys):
    np.savez(folder / "eye.npz", target=target, eye=eye)
    return study(folder, file="eye.npz", stimulus="target", response="eye", rate=500, **keys)


def dropped(folder):
    return np.flatnonzero(np.isnan(only_trial(folder).response))


def changed(where, value):
    eye = TARGET.copy()
    eye[where] = value
    return eye


@pytest.mark.parametrize("lost", [1e8, -32768])
def test_the_value_of_a_lost_eye_is_masked_and_counted(lost, tmp_path):
    recording(tmp_path, changed(np.s_[300:340], lost))
    assert_array_equal(dropped(tmp_path), np.arange(300, 340))
    assert only_condition(tmp_path).masked == {"lost signal": 40}


def test_a_blink_is_masked_with_its_margin(tmp_path):
    recording(tmp_path, changed(np.s_[500:510], -150), valid_range="-25 to 25", margin="20 ms")
    assert_array_equal(dropped(tmp_path), np.arange(490, 520))
    assert only_condition(tmp_path).masked == {"outside valid range": 30}


def test_a_saccade_is_masked_by_its_speed(tmp_path):
    saccade = np.clip(np.arange(2000) - 1000, 0, 5)  # 500 a second
    recording(tmp_path, TARGET + saccade, speed_limit=100, speed_margin=0.004)
    assert_array_equal(dropped(tmp_path), np.arange(998, 1008))
    assert only_condition(tmp_path).masked == {"above speed limit": 10}


@pytest.mark.parametrize("exclude", [[[1, 1.1], [3, 3.5]], "1-1.1; 3 to 3.5", "1000 ms-1.1, 3-3.5"])
def test_intervals_are_excluded(exclude, tmp_path):
    recording(tmp_path, TARGET, exclude=exclude)
    assert_array_equal(dropped(tmp_path), np.r_[500:550, 1500:1750])


def test_each_sample_counts_under_one_cause(tmp_path):
    eye = changed(np.s_[100:200], 50)
    eye[150:160], eye[900:905] = 1e8, np.nan
    recording(tmp_path, eye, valid_range=[-25, 25], exclude=[[0, 0.22]])
    counts = {"excluded": 110, "lost signal": 10, "outside valid range": 80, "gap": 5}
    assert only_condition(tmp_path).masked == counts
    assert len(dropped(tmp_path)) == sum(counts.values())


def test_decimation_removes_what_would_alias_and_adds_no_lag(tmp_path):
    hum = np.sin(2 * np.pi * 49 * TIME)  # every tenth sample of it would be a 1 Hz wave
    trial = only_trial(recording(tmp_path, TARGET + hum, step=0.02))
    assert_allclose(trial.response[1:], TARGET[10::10], atol=0.005)
    assert_allclose(trial.stimulus, TARGET.reshape(-1, 10).mean(axis=1), atol=1e-9)


def test_a_blink_is_masked_before_decimation_can_spread_it(tmp_path):
    recording(tmp_path, changed(np.s_[503:531], -150), step=0.02, valid_range=[-25, 25])
    assert np.nanmax(np.abs(only_trial(tmp_path).response - TARGET[::10])) < 0.3
    assert only_condition(tmp_path).masked.keys() == {"outside valid range"}
    assert sum(only_condition(tmp_path).masked.values()) == len(dropped(tmp_path))


def test_a_gap_in_the_stimulus_is_bridged_and_not_fitted(tmp_path):
    recording(tmp_path, TARGET, changed(np.s_[10:13], np.nan))
    assert_allclose(only_trial(tmp_path).stimulus, TARGET, atol=1e-3)
    assert only_condition(tmp_path).masked == {"missing stimulus": 3}


def test_rare_large_counts_are_not_taken_for_a_lost_signal(tmp_path):
    assert not len(dropped(recording(tmp_path, np.where(np.arange(2000) % 400, 0, 500))))
