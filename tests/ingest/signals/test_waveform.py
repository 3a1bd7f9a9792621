"""The fast response to a waveform, on a real H1 and on cells whose answer is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat, savemat
from support.public_studies import analyse_folder
from support.tracking import STEP, targets

import fdtlearn
from fdtlearn.experiments.simulate.readouts import spike_times
from fdtlearn.experiments.simulate.trackers import Langevin
from fdtlearn.experiments.simulate.waveforms import Waveform
from fdtlearn.fit.trace.fast_response import Frames, fit_fast_response
from fdtlearn.ingest.assemble.opening import open_study
from fdtlearn.ingest.assemble.subjects import read_subjects
from fdtlearn.ingest.signals.waveform import less_fast
from fdtlearn.ingest.study.study_file import write_study

FRAMES = 5
KEYS = {"stimulus": "sigma", "stimulus_rate": 1 / STEP, "stimulus_transform": "log"}
KEYS |= {"response": "spikes", "response_type": "spike_times"}
PLAYED = {"waveform": "velocity", "waveform_rate": FRAMES / STEP}


def test_a_real_h1_is_left_with_about_poissons_noise(shared):
    recorded = loadmat(shared / "recordings/fly-h1/c1p8.mat")
    waveform, spikes = (recorded[name].ravel().astype(float) for name in ("stim", "rho"))
    first, second = np.split(np.array([waveform / waveform.std(), spikes]), 2, axis=1)
    model = fit_fast_response([Frames(*first)], 0.002)
    left = less_fast(second[1], model.predict(second[0]), 0.002)
    before, after = (each.reshape(-1, 500).sum(axis=1) for each in (second[1], left))
    assert before.var() > 5 * before.mean() and after.var() <= 1.2 * before.mean()
    assert 0.02 < 0.002 * model.filter.argmax() < 0.036


def test_the_filter_is_that_of_a_plain_least_squares_fit():
    rng, lags = np.random.default_rng(0), np.arange(10)
    waveform = np.convolve(rng.normal(size=40_000), [0.8, 0.6], "same")
    past = np.array([np.roll(waveform, lag) for lag in lags]).T
    spikes = rng.poisson(np.maximum(1 + past @ (0.2 * np.sin(lags / 2)), 0)) * 1.0
    plain = np.linalg.lstsq(past, spikes - spikes.mean(), rcond=None)[0]
    found = fit_fast_response([Frames(waveform, spikes)], 0.02).filter
    assert np.corrcoef(found, plain)[0, 1] > 0.995


def test_the_correction_leaves_a_quickly_changing_slow_rate_as_it_was():
    rng, count = np.random.default_rng(0), 400_000
    slow = 50 + 20 * np.sin(2 * np.pi * np.arange(count) * STEP)
    fast = np.convolve(rng.exponential(size=count) ** 2 / 2, [0.5, 0.5], "same")
    left = less_fast(slow * fast, fast, STEP)
    assert np.polyfit(slow, left, 1)[0] == pytest.approx(1, abs=0.015)


def write_cell(folder, kind="frozen", keys=PLAYED, spoil=lambda values: values, suffix="npz"):
    shown = targets(sizes=(0.4, 1.1), timescales=(1.5, 16), duration=60, repeats=3)
    rng, waveform, sheet = np.random.default_rng(0), Waveform(kind, STEP, FRAMES, 0), []
    for target, estimate in zip(shown, Langevin(1, response_time=0.3)(shown, rng), strict=True):
        for trial in (1, 2, 3):
            sigma, file = 100 * np.exp(target.values), f"{target.name}-{trial}.{suffix}"
            rates = waveform.spikes(300 + 70 * estimate, target.name, trial, rng).ravel()
            velocity = (sigma[:, None] * waveform.noise(target.name, trial, len(sigma))).ravel()
            signals = {"sigma": sigma, "velocity": spoil(velocity)}
            signals["spikes"] = spike_times(rates, waveform.frame, rng)
            savemat(folder / file, signals) if suffix == "mat" else np.savez(
                folder / file, **signals
            )
            sheet.append({"subject": "cell", "condition": target.name, "file": file})
    write_study(folder, KEYS | keys, pd.DataFrame(sheet))
    return folder


@pytest.mark.parametrize(("kind", "suffix"), [("fresh", "npz"), ("frozen", "mat")])
def test_a_cell_gets_its_class_once_its_waveform_is_given(kind, suffix, tmp_path):
    results = analyse_folder(write_cell(tmp_path, kind, suffix=suffix))
    (cell,) = results.summary.itertuples()
    assert cell.verdict == "fixed-rate" and cell.nu_low < 1 < cell.nu_high
    assert cell.noise_removed > 0.8
    assert set(results.fast_responses["part"]) == {"filter", "nonlinearity"}


def test_a_frozen_waveform_that_is_not_given_is_suggested(tmp_path):
    (cell,) = analyse_folder(write_cell(tmp_path, keys={})).summary.itertuples()
    assert cell.reason == "unexplained-response" and "`waveform`" in cell.explanation


def test_a_waveform_that_explains_nothing_leaves_the_response_as_it_was(tmp_path):
    def read(keys):
        (cell,) = read_subjects(open_study(write_cell(tmp_path, "fresh", keys, np.flip)))
        return cell, cell.conditions[0].trials[0].response

    (plain, before), (cell, after) = read({}), read(PLAYED)
    assert np.array_equal(before, after)
    assert set(cell.cautions) - set(plain.cautions) == {"waveform-explains-nothing"}


@pytest.mark.parametrize(
    ("rate", "spoil"), [(500, np.copy), (125, np.copy), (250, lambda values: values[:-500])]
)
def test_a_waveform_of_the_wrong_length_or_rate_is_refused(rate, spoil, tmp_path):
    write_cell(tmp_path, keys=PLAYED | {"waveform_rate": rate}, spoil=spoil)
    with pytest.raises(fdtlearn.InputError, match="length or its rate is wrong"):
        analyse_folder(tmp_path)


def test_a_tidy_table_may_name_its_waveform_and_take_the_envelope_from_it():
    rng, waveform = np.random.default_rng(0), Waveform("fresh", 0.004, 1, 0)
    sigma = np.exp(np.sin(np.arange(20_000) / 400))
    velocity = sigma * waveform.noise("", 1, len(sigma)).ravel()
    rates = waveform.spikes(100 + 30 * np.log(sigma), "", 1, rng).ravel()
    table = pd.DataFrame({"stimulus": velocity, "velocity": velocity, "response": rates})
    keys = {"rate": 250, "envelope": 0.3, "stimulus_transform": "log", "waveform": "velocity"}
    assert fdtlearn.analyse(table, **keys).summary["noise_removed"].item() > 0.6
