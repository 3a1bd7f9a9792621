"""The simulator against closed forms."""

import numpy as np
import pandas as pd
import pytest

from fdtlearn.errors import InputError
from fdtlearn.experiments.simulate.readouts import Choices, Gaussian, Spikes
from fdtlearn.experiments.simulate.stimuli import Course, crossed, draw_targets
from fdtlearn.experiments.simulate.subjects import simulate_subject, tidy_table
from fdtlearn.experiments.simulate.trackers import DeltaRule, Kalman, Langevin


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@pytest.mark.parametrize("shape", ["ou", "brownian", "sine", "ramp", "step", "square"])
def test_a_drive_moves_as_strongly_as_it_says(shape):
    drive, step = Course(shape, 0.7, 3.0), 0.01
    increments = np.diff(drive.sample(2_000_000, step, np.random.default_rng(0)))
    measured = rms(increments) / step if drive.is_smooth else rms(increments) ** 2 / step
    assert measured == pytest.approx(drive.strength, rel=0.06)


def test_an_ou_target_has_its_spread_and_correlation_time():
    values = Course("ou", 2.0, 0.5).sample(400_000, 0.05, np.random.default_rng(0))
    assert values.std() == pytest.approx(2.0, rel=0.02)
    assert np.corrcoef(values[10:], values[:-10])[0, 1] == pytest.approx(np.exp(-1), abs=0.02)


def errors_of(tracker, targets):
    estimates = tracker(targets, np.random.default_rng(0))
    pairs = zip(targets, estimates, strict=True)
    return np.array([rms((estimate - target.values)[..., 2000:]) for target, estimate in pairs])


@pytest.mark.parametrize(
    ("tracker", "nu"),
    [
        (DeltaRule(0.2), 1),
        (Kalman(0.2), 2),
        *[(Langevin(nu, how, 0.2), nu) for nu in (1.5, 2, 3) for how in ("error", "context")],
    ],
)
@pytest.mark.parametrize("shape", ["brownian", "ramp"])
def test_errors_grow_with_the_drive_as_the_exponent_says(tracker, nu, shape):
    drives = crossed(shape, (0.5, 2.0), (100.0,))
    errors = errors_of(tracker, draw_targets(drives, duration=800, step=0.002))
    slope = np.log(errors[1] / errors[0]) / np.log(drives[1].strength / drives[0].strength)
    assert slope == pytest.approx(1 / (2 * nu - (shape == "ramp")), rel=0.08)


@pytest.mark.parametrize("nu", [1, 2, 3])
@pytest.mark.parametrize("mechanism", ["error", "context"])
def test_the_response_time_sets_the_error_of_every_class(nu, mechanism):
    drive = Course("brownian", 1.0, 10.0)
    [error] = errors_of(Langevin(nu, mechanism, 0.3), draw_targets([drive], 1000, 0.002))
    assert error == pytest.approx(np.sqrt(drive.strength * 0.3 / 2), rel=0.04)


@pytest.mark.parametrize("readout", [Gaussian(0.3, -2, 5), Spikes(60, 20, 4), Choices(0.4)])
def test_a_readout_has_its_gain_and_the_noise_that_it_states(readout):
    rng = np.random.default_rng(0)
    centre, above = (readout.record(np.full(400_000, x), 0.02, rng) for x in (0.0, 1.0))
    assert above.mean() - centre.mean() == pytest.approx(readout.gain, rel=0.02)
    assert centre.var() / readout.gain**2 == pytest.approx(readout.variance(0.02), rel=0.02)


def test_the_delay_shifts_the_response():
    targets = draw_targets([Course("ou", 1, 2)], duration=4, step=0.02)
    prompt, late = (
        simulate_subject("a", Langevin(2), targets, Gaussian(0), delay=delay).conditions[0]
        for delay in (0, 0.06)
    )
    np.testing.assert_allclose(late.trials[0].response[3:], prompt.trials[0].response[:-3])


def test_a_subject_follows_from_its_name_and_seed():
    targets = draw_targets(crossed("ou", (1, 2), (2,)), duration=1, step=0.1, repeats=3)

    def table(name, seed):
        return tidy_table([simulate_subject(name, Langevin(1), targets, Spikes(), seed=seed)])

    first = table("a", 1)
    assert list(first) == ["subject", "group", "condition", "trial", "time", "stimulus", "response"]
    assert first.groupby(["condition", "trial"]).size().tolist() == [10] * 6
    pd.testing.assert_frame_equal(first, table("a", 1))
    assert not first.response.equals(table("a", 2).response)
    assert not first.response.equals(table("b", 1).response)


def test_a_duration_below_the_step_is_refused():
    with pytest.raises(InputError, match="both in seconds"):
        draw_targets([Course("ou", 1, 2)], duration=10, step=20)
