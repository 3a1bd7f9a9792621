"""Real files, against values that were measured independently of this package."""

import numpy as np
import pytest
from numpy.testing import assert_equal
from support.lab_files import contents, only_condition, only_trial, read, responses, study

from fdtlearn.examples.public import write_public_example
from fdtlearn.fit.drive.measuring import measure_drives


@pytest.fixture
def example(shared, tmp_path):
    return lambda name: write_public_example(name, tmp_path / name, shared / "recordings" / name)


@pytest.fixture
def opened(shared, tmp_path):
    def study_of(file, **keys):
        return study(tmp_path, file=str(shared / "recordings" / file), **keys)

    return study_of


def test_the_bucket_example_equals_the_tidy_table(example, shared):
    def by_content(path):
        subjects = sorted(read(path), key=lambda s: (int(s.name.strip("pdat_{}")), s.group))
        return [(group, *rest) for _, group, _, _, *rest in contents(subjects)]

    original = by_content(example("bucket"))
    assert len(original) == 223 * 4
    assert_equal(original, by_content(shared / "recordings/bucket/bucket.csv"))


def best_gain(trials):
    """Of the delta rule that comes closest to the mean bucket."""
    bucket, gains = np.mean([trial.response for trial in trials], axis=0), np.arange(0.3, 1, 0.001)
    places = [np.full_like(gains, bucket[0])]
    for bag in trials[0].observed[:-1]:
        places.append(places[-1] + gains * (bag - places[-1]))
    return gains[np.argmin(((np.transpose(places) - bucket) ** 2).sum(axis=1))]


@pytest.mark.parametrize(
    ("group", "gains", "interval", "misleading"),
    [("noise16", [0.69, 0.77], (1.06, 1.15), 1.49), ("noise64", [0.60, 0.69], (1.07, 1.16), 2.17)],
)
def test_gains_and_errors_of_the_mean_bucket(group, gains, interval, misleading, example):
    people = [subject for subject in read(example("bucket")) if subject.group == group]
    slow, fast = ([person.conditions[at].trials[0] for person in people] for at in (0, 1))
    found = np.array([best_gain(slow), best_gain(fast)])
    assert found == pytest.approx(gains, abs=0.02)

    def slope(pair):
        return np.log(pair[1] / pair[0]) / np.log(49 / 4)

    assert interval[0] < 1 / (1 - slope(-np.log(1 - found))) < interval[1]
    misses = [np.mean([t.response - t.stimulus for t in each], axis=0) for each in (slow, fast)]
    assert 1 / slope(np.square(misses).mean(axis=1)) == pytest.approx(misleading, abs=0.01)


def test_pursuit_errors_and_speeds(example):
    conditions = {c.name: c for subject in read(example("pursuit")) for c in subject.conditions}
    ramps = [conditions[f"{speed} deg/s"] for speed in (5, 10, 20, 40)]
    sines = [conditions[f"{frequency} Hz"] for frequency in (0.05, 0.1, 0.5, 1)]
    errors = [np.nanmean((responses(c) - c.trials[0].stimulus) ** 2) ** 0.5 for c in ramps + sines]
    expected = [0.546, 0.534, 0.873, 1.885, 0.361, 0.626, 1.635, 3.629]
    assert errors == pytest.approx(expected, abs=0.001)
    # Differences between samples would give 8.7 for the slowest.
    speeds = [drive.value for drive in measure_drives(ramps)]
    assert speeds == pytest.approx([5, 10, 20, 40], rel=0.1)
    amplitudes = [drive.amplitude for drive in measure_drives(sines)]
    assert amplitudes == pytest.approx([15] * 4, rel=0.05)


@pytest.mark.parametrize("frequency", ["05", "2", "5", "10"])
def test_the_eye_counters_the_head(frequency, shared, tmp_path):
    stem = shared / f"recordings/purkinje/{frequency}Hz_dark"
    files = {"stimulus_file": f"{stem}_head.mat", "response_file": f"{stem}_eye.mat"}
    names = {"stimulus": "allcellsipsi", "response": "allcellsipsi", "time": "time"}
    condition = only_condition(study(tmp_path, **files, **names))
    (trial,) = condition.trials
    assert (len(trial.response), condition.step) == (4000, pytest.approx(1 / 2000))
    assert np.corrcoef(trial.stimulus, trial.response)[0, 1].round(2) <= -0.98


def test_the_purkinje_cell_leads_the_head(example):
    (subject,) = read(example("purkinje"))
    (trial,) = next(c for c in subject.conditions if c.name == "2 Hz").trials
    wave = np.exp(-2j * np.pi * 2 * np.arange(4000) / 2000)
    # The cell fires for motion in the negative direction.
    lead = np.angle(-(trial.response @ wave) / (trial.stimulus @ wave), deg=True)
    assert lead == pytest.approx(29, abs=0.5)


def test_the_fly_cell_has_its_spike_triggered_average(opened):
    keys = {"stimulus": "stim", "response": "rho", "response_type": "spike_counts"}
    trial = only_trial(opened("fly-h1/c1p8.mat", rate=500, **keys))
    assert (len(trial.response), trial.response.sum() / 500) == (600_000, pytest.approx(53_601))
    assert trial.stimulus.std() == pytest.approx(50.5338, abs=1e-4)
    spikes = np.flatnonzero(trial.response)
    average = [trial.stimulus[spikes[spikes >= 150] - lag].mean() for lag in range(150)]
    assert (2 * np.argmax(average), max(average)) == (28, pytest.approx(29.4729, abs=1e-3))


def test_nwb_units_keep_every_spike(shared, tmp_path):
    np.save(tmp_path / "clock.npy", np.arange(20_000.0))
    keys = {"stimulus_file": "clock.npy", "stimulus": "data", "stimulus_rate": 1}
    file = str(shared / "recordings/formats/A8604-211122.nwb")
    units = read(study(tmp_path, response_file=file, response="units/*", **keys))
    counts = {unit.name.split("/")[-1]: responses(unit.conditions[0]).sum() for unit in units}
    assert counts == pytest.approx({"6": 11020, "191": 4690, "206": 5644})


@pytest.mark.parametrize("name", ["test_mvolt_s_conversion_sine", "test_mvolt_s_rate_sine"])
def test_nwb_series_with_timestamps_or_a_rate(name, opened):
    shown = "test_volt_s_sine"
    response = only_trial(opened("formats/datatypes.nwb", stimulus=shown, response=name)).response
    assert (len(response), response.mean()) == (2001, pytest.approx(-22.5012, abs=1e-4))


def test_nwb_current_clamp(opened):
    names = {"stimulus": "CurrentClampStimulusSeries_01", "response": "CurrentClampSeries_01"}
    condition = only_condition(opened("formats/LantyerEtAl2018_180817_ME_9_CC.nwb", **names))
    assert (responses(condition).shape, condition.step) == ((1, 23200), pytest.approx(1 / 20_000))
    assert responses(condition).mean() == pytest.approx(-0.0661295, abs=1e-7)


@pytest.mark.parametrize(("file", "sd"), [("pclamp11_4ch", 0.5155), ("pclamp11_4ch_abf1", 0.5154)])
def test_axon_channels_and_sweeps(file, sd, opened):
    channels = read(opened(f"formats/{file}.abf", stimulus="IN 1", response="*"))
    condition = only_condition(opened(f"formats/{file}.abf", stimulus="IN 1", response="IN 0"))
    assert len(channels) == 3  # the fourth is the stimulus
    assert (responses(condition).shape, condition.step) == ((10, 4000), pytest.approx(1 / 20_000))
    assert responses(condition)[0].std() == pytest.approx(sd, abs=5e-5)
