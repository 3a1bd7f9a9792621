from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter
from support.tracking import STEP, cell, changed, estimate, targets

from fdtlearn.experiments.simulate.trackers import Langevin
from fdtlearn.traces import Trial

SLOW = {
    "ou": targets("ou", timescales=(100, 400), duration=2400, repeats=1),
    "sine": targets("sine", timescales=(40, 120), duration=240, repeats=1),
    "ramp": targets("ramp", timescales=(40, 120), duration=240, repeats=1),
}


@pytest.mark.parametrize("shape", SLOW)
@pytest.mark.parametrize("nu", [1, 1.5, 2, 3])
def test_both_estimates_recover_nu_without_noise(nu, shape):
    found = estimate(
        cell(Langevin(nu, response_time=1.5 if shape == "ou" else 0.5), SLOW[shape], noise=0)
    )
    assert found.judgement.nu == pytest.approx(nu, abs=0.01)
    assert 1 / found.evidence.fitted.inverse_nu_scaling.value == pytest.approx(nu, abs=0.1)


@pytest.mark.parametrize(("mechanism", "m", "beta"), [("error", 2, 0), ("context", 1, 0.5)])
def test_m_and_beta_name_the_mechanism(mechanism, m, beta):
    found = estimate(cell(Langevin(2, mechanism), noise=0.02, delay=0.1))
    assert (found.m, found.beta) == pytest.approx((m, beta), abs=0.05)
    assert found.delay == pytest.approx(0.1, abs=0.005)
    assert found.verdict == "parametric-or-nested"


@pytest.mark.parametrize("repeats", [1, 4])
def test_the_error_is_free_of_noise_gain_and_delay(repeats):
    shown = targets(duration=120, repeats=repeats)
    clean = cell(Langevin(2), shown, noise=0).conditions
    truths = [np.sqrt(np.mean((c.trials[0].response - c.trials[0].stimulus) ** 2)) for c in clean]
    recorded = changed(cell(Langevin(2), shown, 0.15, delay=0.06), response=lambda r: 7 - 3 * r)
    rows = estimate(recorded).conditions
    assert [row["delta_rms"] for row in rows] == pytest.approx(truths, rel=0.1)
    for row in rows:
        assert (
            row["delta_rms_low"] < row["delta_rms"] < row["delta_rms_high"] < 2 * row["delta_rms"]
        )


def test_a_linear_filter_has_its_own_rate_and_the_closed_form_error():
    found = estimate(cell(Langevin(1, response_time=0.4), SLOW["ou"], noise=0.01))
    keep = np.exp(-STEP / 0.4)
    for row, target in zip(found.conditions, SLOW["ou"], strict=True):
        assert row["learning_rate"] == pytest.approx(2.5, rel=0.05)
        expected = np.sqrt(target.drive.strength * STEP / (1 - keep**2))
        assert row["delta_rms"] == pytest.approx(expected, rel=0.08)


@pytest.mark.parametrize("seed", range(6))
def test_units_and_order_leave_nu_unchanged(seed):
    rng = np.random.default_rng(seed)
    tracker = Langevin(1 + seed % 3, ("error", "context")[seed // 3])
    subject = cell(tracker, targets(duration=30, seed=seed), 0.1, delay=0.04, seed=seed)
    time, size, gain = 10 ** rng.uniform(-6, 6, 3)
    shuffled = tuple(subject.conditions[i] for i in rng.permutation(6))
    original = estimate(subject)
    for other in (
        changed(subject, step=STEP * time),
        changed(subject, stimulus=lambda s: size * (s + 50)),
        changed(subject, stimulus=lambda s: -s),
        changed(subject, response=lambda r: gain * (100 - r)),
        replace(subject, conditions=shuffled),
    ):
        found = estimate(other)
        assert found.verdict == original.verdict
        assert (found.nu, found.nu_low) == pytest.approx((original.nu, original.nu_low), rel=2e-3)


def test_conditions_may_differ_in_length_rate_and_stimuli():
    parts = []
    for index, (size, step) in enumerate([(0.25, 0.02), (0.5, 0.01), (1, 0.04), (2, 0.02)]):
        trials = []
        for seed, duration in enumerate((20 + 10 * index, 45)):
            (target,) = targets(
                sizes=[size], timescales=[4 * STEP / step], duration=duration, seed=seed
            )
            drive = replace(target.drive, timescale=4)
            shown = [replace(target, drive=drive, step=step, repeats=1)]
            (condition,) = cell(Langevin(3, reference=0.25), shown, seed=seed).conditions
            trials += condition.trials
        parts.append(replace(condition, trials=tuple(trials)))
    found = estimate(replace(cell(Langevin(3)), conditions=tuple(parts)))
    assert found.verdict == "qft"
    assert found.nu == pytest.approx(3, rel=0.07)


def smoothed(trace, time):
    keep = np.exp(-STEP / time)
    return trace[0] + lfilter([1 - keep], [1, -keep], trace - trace[0])


@pytest.mark.parametrize(
    ("term", "distort"),
    [
        ("gain-control", lambda x, size: x / size**0.7),
        ("latency", lambda x, size: np.r_[np.full(round(3 / size), x[0]), x][: len(x)]),
        ("kernel", lambda x, size: smoothed(x, 0.4)),
        ("curve", lambda x, size: np.tanh(x / 1.5)),
        ("adaptation", lambda x, size: x - 0.25 * smoothed(x, 1.5)),
    ],
)
def test_a_read_out_is_recognised_and_does_not_move_nu(term, distort):
    rng, shown = np.random.default_rng(0), targets(duration=120, repeats=1)
    subject = cell(Langevin(2), shown, noise=0)
    conditions = []
    for condition, target in zip(subject.conditions, shown, strict=True):
        response = distort(condition.trials[0].response, target.drive.size)
        trial = Trial(target.values, response + 0.03 * rng.normal(size=len(response)))
        conditions.append(replace(condition, trials=(trial,)))
    found = estimate(replace(subject, conditions=tuple(conditions)))
    assert term in found.row["readout"].split(";")
    assert found.nu == pytest.approx(2, rel=0.07)
    assert found.verdict == "parametric-or-nested"
