import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from support.tracking import STEP

from fdtlearn.experiments.simulate.stimuli import Course, crossed
from fdtlearn.fit.drive.measuring import drive_levels, measure_drives, varied_axes
from fdtlearn.traces import Condition, Trial


def stimulus(shape, size=2.0, timescale=4.0, samples=60_000):
    return Course(shape, size, timescale).sample(samples, STEP, np.random.default_rng(0))


def measured(values, **options):
    (drive,) = measure_drives([Condition("c", STEP, (Trial(values, values),), **options)])
    return drive


@pytest.mark.parametrize(
    ("shape", "kind", "expected", "tolerance"),
    [
        ("ou", "diffusing", {"diffusion": 2.0}, 0.02),
        ("ou", "diffusing", {"sigma": 2.0, "tau": 4.0}, 0.2),
        ("brownian", "diffusing", {"diffusion": 2.0}, 0.02),
        ("sine", "sine", {"amplitude": 2, "frequency": 0.25, "speed": np.pi / 2**0.5}, 1e-3),
        ("ramp", "ramp", {"amplitude": 2, "frequency": 0.25, "speed": 2.0}, 0.01),
        ("square", "steps", {"amplitude": 2, "frequency": 0.25, "diffusion": 8.0}, 0.01),
        ("step", "steps", {"diffusion": 2.0}, 0.2),
    ],
)
def test_a_drive_is_measured_from_its_samples(shape, kind, expected, tolerance):
    drive = measured(stimulus(shape))
    assert drive.kind == kind
    assert {name: getattr(drive, name) for name in expected} == pytest.approx(expected, tolerance)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda s: s + 0.2 * np.random.default_rng(1).normal(size=len(s)),
        lambda s: s[np.arange(len(s)) // 8 * 8],
        lambda s: gaussian_filter1d(s, 3),
    ],
    ids=["logging noise", "held frames", "low-pass filter"],
)
def test_diffusion_survives_what_a_rig_does(spoil):
    drive = measured(spoil(stimulus("ou")))
    assert drive.kind == "diffusing"
    assert drive.diffusion == pytest.approx(2.0, rel=0.1)


def test_noise_filtered_on_its_own_time_scale_is_smooth():
    values = gaussian_filter1d(np.random.default_rng(2).normal(size=20_000), 50)
    drive = measured(values)
    assert drive.kind == "smooth"
    assert drive.speed == pytest.approx(np.diff(values).std() / STEP, rel=0.02)


def test_declared_values_replace_measured_ones():
    drive = measured(stimulus("ou"), declared={"sigma": 3.0, "tau": 2.0})
    assert (drive.sigma, drive.tau, drive.diffusion) == (3.0, 2.0, 9.0)


@pytest.mark.parametrize(
    ("sizes", "timescales", "levels", "axes"),
    [
        ((1, 2, 4), (2,), 3, (True, False)),
        ((1,), (1, 4), 2, (False, True)),
        ((1, 2), (1, 4), 3, (True, True)),
    ],
)
def test_levels_and_axes_of_a_design(sizes, timescales, levels, axes):
    rng = np.random.default_rng(3)
    traces = [drive.sample(20_000, STEP, rng) for drive in crossed("ou", sizes, timescales)]
    drives = list(map(measured, traces))
    assert (drive_levels(drives), varied_axes(drives)) == (levels, axes)
