"""The fly's spread and the rat's choices, as they are read."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.lab_files import only_trial, read, refusal, study, wander

SIGMA = np.repeat([2.0, 20.0, 5.0], 2000)


def fly(folder, stimulus, **keys):
    np.savez(folder / "a.npz", stim=stimulus, rate=wander(len(stimulus)))
    return study(folder, file="a.npz", stimulus="stim", response="rate", rate=1000, **keys)


def test_the_commanded_spread_is_tracked_as_its_log(tmp_path):
    (subject,) = read(fly(tmp_path, SIGMA, stimulus_transform="log"))
    assert_allclose(subject.conditions[0].trials[0].stimulus, np.log(SIGMA))
    assert not subject.cautions


def test_the_envelope_recovers_the_spread_with_a_caution(tmp_path):
    waveform = np.random.default_rng(0).normal(3, SIGMA)
    (subject,) = read(fly(tmp_path, waveform, stimulus_transform="log", envelope="240 ms"))
    found = subject.conditions[0].trials[0].stimulus
    assert_allclose(np.median(found.reshape(3, -1), axis=1), np.log([2, 20, 5]), atol=0.06)
    assert "commanded" in subject.cautions["envelope"]


def test_a_raw_waveform_has_no_log(tmp_path):
    waveform = np.random.default_rng(0).normal(0, SIGMA)
    refusal(fly(tmp_path, waveform, stimulus_transform="log"), "no log", "envelope")


def rat(folder, columns, **keys):
    pd.DataFrame(columns).to_csv(folder / "a.csv", index=False)
    names = {"stimulus": "left", "other_stimulus": "right", "response": "choice"}
    shared = {"file": "a.csv", "time_unit": "step", "response_type": "choices"}
    return study(folder, **names | shared | keys)


SCHEDULE = {"left": [0.1, 0.1, 0.3, 0.3], "right": [0.3, 0.3, 0.1, 0.2]}


def test_choices_follow_the_programmed_fraction_and_a_miss_is_a_gap(tmp_path):
    trial = only_trial(
        rat(tmp_path, SCHEDULE | {"choice": ["R", "l", "miss", "L"]}, options="L, R")
    )
    assert_allclose(trial.stimulus, [0.25, 0.25, 0.75, 0.6])
    assert_array_equal(trial.response, [0, 1, np.nan, 1])


@pytest.mark.parametrize("keys", [{}, {"options": "left, right"}])
def test_options_that_are_not_named_are_asked_for(keys, tmp_path):
    refusal(rat(tmp_path, SCHEDULE | {"choice": list("RLLR")}, **keys), "options", "`L`")


@pytest.mark.parametrize("smoothed", [False, True])
def test_obtained_income_is_refused(smoothed, tmp_path):
    rng = np.random.default_rng(0)
    choice, paid = rng.random((2, 2000)) < 0.5
    income = pd.DataFrame({"left": choice & paid, "right": ~choice & paid}).astype(float)
    if smoothed:
        income = income.ewm(span=20).mean() + 1e-3
    refusal(rat(tmp_path, {**income, "choice": choice.astype(int)}), "obtained", "programmed")


def test_stays_become_the_share_of_time_on_the_first_side(tmp_path):
    (tmp_path / "schedule.csv").write_text("time,left,right\n0,1,3\n20,3,1\n")
    (tmp_path / "stays.csv").write_text("side,stay\nL,8\nR,12\nL,11\nR,9\n")
    keys = {"stimulus": "left", "other_stimulus": "right", "stimulus_type": "changes"}
    keys |= {"response": "stay", "response_type": "stays", "side": "side", "options": "L, R"}
    files = {"stimulus_file": "schedule.csv", "response_file": "stays.csv"}
    trial = only_trial(study(tmp_path, step=10, **keys, **files))
    assert_allclose(trial.stimulus, [0.25, 0.25, 0.75, 0.75])
    assert_allclose(trial.response, [1, 0.3, 0.5, 0.6])  # bins are centred on 0, 10, 20 and 30 s
