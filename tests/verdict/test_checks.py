from dataclasses import replace

import numpy as np
import pytest
from support.overshooting import Overshooting
from support.tracking import STEP, AsRows, cautions, cell, changed, estimate, judged, targets

from fdtlearn import estimating
from fdtlearn.experiments.simulate.trackers import AdaptingCell, Langevin, ignore_targets
from fdtlearn.traces import Condition, Subject, Trial


def stepwise(correction):
    """A tracker that adds correction(error, share of the trial gone) at each sample."""

    def track(shown, rng):
        stimuli = np.array([target.values for target in shown])
        out, estimates = np.empty_like(stimuli), stimuli[:, 0]
        for i in range(stimuli.shape[1]):
            out[:, i] = estimates
            estimates = estimates + correction(stimuli[:, i] - estimates, i / stimuli.shape[1])
        return list(out)

    return track


def with_noisy_log(subject):
    def noisy(values):
        return values + 0.08 * np.random.default_rng(0).normal(size=len(values))

    return changed(subject, stimulus=noisy)


REFUSALS = [
    ("not-tracking", lambda: cell(ignore_targets)),
    ("not-tracking", lambda: changed(cell(Langevin(1)), response=np.ones_like)),
    ("too-fast", lambda: cell(lambda shown, rng: [t.values for t in shown], delay=0.2)),
    ("too-slow", lambda: cell(lambda shown, rng: [STEP * np.cumsum(t.values) for t in shown])),
    ("leads", lambda: cell(Langevin(1, response_time=0.05), delay=-0.3)),
    ("adapts", lambda: cell(AdaptingCell("rescaling"), targets(timescales=[1, 8]))),
    ("too-few-conditions", lambda: cell(Langevin(2), targets(sizes=[1], timescales=[4]))),
    ("no-power-law", lambda: cell(stepwise(lambda e, _: e * np.array([1, 3, 3, 1, 1, 3]) / 20))),
    (
        "no-power-law",
        lambda: cell(stepwise(lambda e, _: 0.2 * (e - e.clip(-0.1, 0.1))), noise=0.02),
    ),
    ("noisy-stimulus", lambda: with_noisy_log(cell(Langevin(2)))),
    ("imprecise", lambda: cell(Langevin(2), targets(duration=30, repeats=1), noise=1.0)),
    ("out-of-range", lambda: cell(Langevin(12, "context"), noise=0.01)),
    ("no-usable-data", lambda: changed(cell(Langevin(1)), response=lambda r: r * np.nan)),
    ("no-usable-data", lambda: changed(cell(Langevin(1)), stimulus=np.zeros_like)),
    ("too-many-conditions", lambda: cell(Langevin(1), targets(sizes=range(1, 52), duration=2))),
]


@pytest.mark.parametrize(("reason", "make"), REFUSALS)
def test_each_fault_is_declined_with_its_reason_and_remedy(reason, make):
    found = estimate(make())
    assert (found.verdict, found.reason) == ("undetermined", reason)
    first = next(check for check in found.checks if check["failed"])
    assert first["check"] == reason
    assert all(part in found.row["explanation"] for part in first["message"].split(". "))
    assert ". " in first["message"]


@pytest.mark.parametrize("seed", range(10))
def test_a_slow_wander_that_resembles_the_stimulus_by_chance_is_not_tracking(seed):
    shown = targets(duration=40, repeats=1, seed=seed)
    assert estimate(cell(ignore_targets, shown, seed=seed)).reason == "not-tracking"


def test_a_sound_subject_passes_every_check_and_mild_overshoot_does_too():
    shown = targets(timescales=(8, 32), duration=120)
    found = estimate(cell(Langevin(2), shown))
    assert (found.verdict, found.reason, cautions(found)) == (
        "parametric-or-nested",
        "clear",
        set(),
    )
    assert estimate(cell(Overshooting(Langevin(2)), shown)).verdict == "parametric-or-nested"


@pytest.mark.parametrize(
    ("code", "tracker", "shown"),
    [
        ("periodic", Langevin(1), targets("sine")),
        ("no-scaling-estimate", Langevin(1), targets("square")),
        ("two-levels", Langevin(1), targets(sizes=(0.25, 1), timescales=[4])),
        ("one-axis", Langevin(1), targets(timescales=[2])),
        ("fast-target", Langevin(1, response_time=0.8), targets()),
        ("rate-drift", stepwise(lambda e, gone: e * (0.07 + 0.07 * gone)), targets()),
        ("asymmetric", stepwise(lambda e, _: e * np.where(e > 0, 0.15, 0.08)), targets()),
    ],
)
def test_a_caution_leaves_the_verdict_standing(code, tracker, shown):
    found = estimate(cell(tracker, shown, noise=0.1))
    assert code in cautions(found)
    assert found.verdict == "fixed-rate"


def test_kinds_of_stimulus_are_never_regressed_together():
    mixed = cell(Langevin(1)).conditions + cell(Langevin(3), targets("sine")).conditions
    found = list(map(AsRows, judged(Subject("cell", mixed, "drug"))))
    assert [(each.row["group"], each.verdict) for each in found] == [
        ("drug (diffusing)", "fixed-rate"),
        ("drug (sine)", "qft"),
    ]
    assert all("split-by-kind" in cautions(each) for each in found)


def test_an_empty_condition_is_left_out_and_named():
    subject = cell(Langevin(2))
    empty = Condition("lost", STEP, (Trial(np.arange(50.0), np.full(50, np.nan)),))
    found = estimate(replace(subject, conditions=(*subject.conditions, empty)))
    assert found.nu == estimate(subject).nu
    assert "condition-left-out" in cautions(found)
    assert (found.conditions[-1]["condition"], found.conditions[-1]["masked_fraction"]) == (
        "lost",
        1,
    )


def test_wild_samples_are_dropped_and_counted():
    found = estimate(
        changed(cell(Langevin(2)), response=lambda r: np.where(np.arange(3000) % 300, r, 1e8))
    )
    assert found.verdict == "parametric-or-nested"
    assert {row["masked"] for row in found.conditions} == {"extreme outlier:20"}


def test_an_accident_in_the_fit_becomes_an_undetermined_row(monkeypatch):
    monkeypatch.setattr(estimating, "fit_conditions", lambda *_: 1 / 0)
    found = estimate(cell(Langevin(2)))
    assert (found.verdict, found.reason, len(found.conditions)) == ("undetermined", "fit-failed", 6)


@pytest.mark.parametrize(("nu", "noise"), [(2, 0.06), (2, 0.12), (3, 0.06), (1, 0.15)])
def test_the_interval_allows_for_the_bias_of_a_noisy_stimulus(nu, noise):
    rng = np.random.default_rng(0)
    clean = cell(Langevin(nu), targets(repeats=1))
    row = estimate(changed(clean, stimulus=lambda s: rng.normal(s, noise))).row
    assert row["verdict"] == "undetermined"
    assert row["nu_low"] <= nu <= row["nu_high"]
