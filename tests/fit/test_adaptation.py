"""Cells that adapt, from closed forms to `best_learner`."""

import numpy as np
import pandas as pd
import pytest
from generators import adapting_cases, known_answers, learner_cases
from scipy.special import gamma
from support.reports import answer
from support.tracking import with_exponent

import fdtlearn
from fdtlearn.experiments.planning.design import PlannedDesign
from fdtlearn.experiments.planning.rig import Rig
from fdtlearn.experiments.planning.verification import _outcome
from fdtlearn.experiments.simulate.readouts import Gaussian, Spikes
from fdtlearn.experiments.simulate.stimuli import Course, Target, crossed, draw_targets
from fdtlearn.experiments.simulate.subjects import simulate_subject, tidy_table
from fdtlearn.experiments.simulate.trackers import AdaptingCell, DeltaRule, Langevin
from fdtlearn.models.learners.adapting import adapted
from fdtlearn.models.learners.fractional import differentiated
from fdtlearn.models.terms.adaptation import TIMES
from fdtlearn.stats.measured import Measured
from fdtlearn.stats.shares import best_of
from fdtlearn.verdict.checks.exponent import out_of_range


def analysed(tracker, targets, readout, **keys):
    table = tidy_table([simulate_subject("cell", tracker, targets, readout)])
    return fdtlearn.analyse(table, response_type="trace", **keys)


def test_the_answers_to_a_step_are_an_exponential_and_a_power_law():
    step, time = np.ones((1, 400)), np.arange(400)
    assert adapted(step, 0.6, 30)[0] == pytest.approx(0.4 + 0.6 * np.exp(-time / 30))
    power_law = ((time + 0.35) / 50) ** -0.3 / gamma(0.7)
    assert differentiated(step, 0.3, 50)[0, 5:] == pytest.approx(power_law[5:], rel=0.002)


@pytest.mark.parametrize(
    ("case", "parameter", "truth"),
    [
        ("cell-follows", "time_constant", 0.4),
        ("cell-rescales", "gamma", 1),
        ("cell-transient", "time_constant", 0.5),
        ("wandering-adapts", "strength", 0.45),
        ("wandering-fractional", "fractional_order", 0.2),
    ],
)
def test_cells_from_an_independent_generator_get_their_learner(case, parameter, truth):
    results = fdtlearn.analyse(
        learner_cases.make(learner_cases.CASES, case, 0), response_type="trace"
    )
    (learner,), (group,) = learner_cases.CASES[case].learners, results.groups.itertuples()
    assert group.best_learner == learner and group.reason in ("clear", "adapts")
    own = results.parameters.query("learner == @learner and parameter == @parameter")
    assert own["value"].item() == pytest.approx(truth, rel=0.1)
    assert (
        ("adapts" in answer(results)[0])
        == (learner != "delta-rule")
        == (len(results.adaptation) == 4)
    )


@pytest.mark.parametrize(
    ("nu", "how", "learner"), [(2, "context", "retuned"), (3, "error", "power-law")]
)
def test_a_cell_that_holds_its_level_gets_the_law_of_its_rate(nu, how, learner):
    targets = draw_targets(crossed("ou", (0.3, 1), (2, 8)), 60, 0.02, 2)
    results = analysed(Langevin(nu, how), targets, Gaussian())
    assert results.summary["best_learner"].item() == learner and results.adaptation.empty
    assert results.learners.set_index("learner").at[learner, "nu"] == pytest.approx(nu, rel=0.15)


@pytest.mark.parametrize("shape", ["ramp", "sine"])
def test_a_follower_without_noise_does_not_adapt_whatever_its_units(shape):
    targets = draw_targets(crossed(shape, (0.25, 1), (40, 120)), 240, 0.02, 1)
    results = analysed(Langevin(1, response_time=0.5), targets, Gaussian(0, gain=30, offset=100))
    assert results.summary["reason"].item() != "adapts" and results.adaptation.empty


def test_a_rectified_off_cell_that_divides_by_the_size_is_measured():
    def cell(targets, rng):
        own = AdaptingCell("adapting")(targets, rng)
        return [-rate / target.drive.size for rate, target in zip(own, targets, strict=True)]

    targets = draw_targets(crossed("square", (0.5, 1, 2), (10,)), 100, 0.04, 2)
    results = analysed(cell, targets, Spikes(100, 100, presentations=4))
    own = results.parameters.query("learner == 'adapting'").set_index("parameter")["value"]
    assert results.summary["best_learner"].item() == "adapting"
    assert own[["time_constant", "gain_power"]].tolist() == pytest.approx([1.6, -1], rel=0.15)
    assert results.adaptation["gain"].to_numpy() == pytest.approx([-200, -100, -50], rel=0.15)
    cycle = results.cycles("cell").query("condition == 'square-1-10s'")
    assert cycle["time"].max() == pytest.approx(10, abs=0.5)
    assert np.std(cycle["response"] - cycle["fitted"]) < 0.1 * np.std(cycle["response"])


def test_a_lead_is_adaptation_only_where_a_causal_filter_explains_it():
    sines = draw_targets(crossed("sine", (1,), (2, 5, 12)), 60, 0.02, 2)
    assert (
        analysed(AdaptingCell("fractional", 0.03), sines, Gaussian(0.1)).summary["reason"].item()
        == "adapts"
    )

    def early(targets, rng):
        return [np.roll(each, -20) for each in AdaptingCell("adapting")(targets, rng)]

    wanders = draw_targets(crossed("ou", (0.3, 1), (2,)), 60, 0.02, 2)
    assert analysed(early, wanders, Gaussian(0.1)).summary["reason"].item() == "leads"


def test_a_few_pulses_of_three_sizes_are_tracked_and_are_several_drives():
    pulses = (np.arange(6000) % 3000 // 100 == 10) * 1.0
    targets = [Target(Course("step", size, 1), 0.02, size * pulses) for size in (1, 1.7, 3)]
    reason = analysed(DeltaRule(), targets, Spikes(5, 60)).summary["reason"].item()
    assert reason in ("clear", "imprecise")


def test_a_rate_in_proportion_to_the_drive_is_said_to_be_that():
    message = out_of_range.test(
        with_exponent(Measured(0.01, 0.03), beta=Measured(0.99, 0.03))
    ).message
    assert "in proportion to the drive" in message and "threshold" not in message


def test_subjects_who_each_surely_differ_are_a_mixture_and_no_tie():
    assert best_of(50.0 * np.eye(4), np.full(4, 0.25)).kind == "mixture"


def test_learners_narrows_the_comparison_of_traces():
    targets = draw_targets(crossed("square", (1,), (4, 20)), 60, 0.04, 2)
    arguments = AdaptingCell("rescaling"), targets, Gaussian()
    assert (
        analysed(*arguments, learners=["delta-rule", "adapting"]).groups["best_learner"].item()
        == "adapting"
    )
    assert analysed(*arguments, learners="none").groups["best_learner"].item() == ""
    with pytest.raises(fdtlearn.InputError, match="cannot do traces"):
        analysed(*arguments, learners=["hgf"])


@pytest.mark.parametrize(
    ("asked", "best"), [(["delta-rule", "adapting"], "delta-rule"), (["adapting"], "")]
)
def test_leaving_out_a_cells_law_does_not_make_it_adapt(asked, best):
    targets = draw_targets(crossed("ou", (0.3, 1), (2, 8)), 60, 0.02, 2)
    results = analysed(Langevin(2, "context"), targets, Gaussian(), learners=asked)
    assert results.groups["best_learner"].item() == best
    assert "The response adapts" not in results.groups["explanation"].item()


def test_a_learners_own_nu_is_that_of_the_cells_that_follow_it():
    targets = draw_targets(crossed("ou", (0.3, 1), (2, 8)), 60, 0.02, 2)
    cells = [
        simulate_subject(str(n), Langevin(1 + n % 2, "context"), targets, Gaussian(0.05))
        for n in range(4)
    ]
    learners = fdtlearn.analyse(tidy_table(cells)).learners.set_index("learner")
    assert learners.at["retuned", "nu"] == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize("case", ["fractional-0.3/2-context", "strong/2-error"])
def test_nu_is_read_through_a_fixed_stage(case):
    table = known_answers.record(adapting_cases.CASES[case], "cell", np.random.default_rng(0))
    (row,) = fdtlearn.analyse(table).summary.itertuples()
    assert row.nu_low < 2 < row.nu_high < 2.5 and row.reason in ("clear", "imprecise")
    assert "The response adapts" in row.explanation


def test_a_stage_that_changes_with_the_stimulus_is_said_to():
    targets = draw_targets(crossed("square", (1,), (4, 10, 20)), 60, 0.04, 2)
    results = analysed(AdaptingCell("rescaling"), targets, Gaussian())
    assert "changes with the stimulus" in results.summary["explanation"].item()
    assert results.summary["nu"].isna().all()


def test_the_flys_ear_decays_faster_after_a_rise_and_its_steps_count_whole(shared):
    results = fdtlearn.analyse(pd.read_csv(shared / "recordings/fly-ear/fly-ear.csv"))
    decays = results.step_decays.set_index("direction")["time_constant"]
    assert 0.003 < decays["rise"] < 0.017 and 0.013 < decays["fall"] < 0.02
    assert results.conditions["drive"].item() == pytest.approx(16.0, rel=0.03)
    assert np.diff(results.step_responses["time"])[0] == pytest.approx(0.002)
    assert abs(results.summary["delay"].item()) < 0.004  # Two bins


def test_cells_that_answer_a_loom_track_it_at_its_speed_while_it_grows(shared):
    results = fdtlearn.analyse(pd.read_csv(shared / "recordings/looms/looms.csv"))
    assert not {"not-tracking", "too-slow", "clear"} & set(results.summary["reason"])
    speeds = results.conditions.groupby("condition")["drive"].median()
    assert speeds[["slow", "medium", "fast"]].tolist() == pytest.approx([18, 37, 64], rel=0.05)


@pytest.mark.parametrize("number", [20, 58, 19, 23])
def test_a_fit_that_mimics_adaptation_does_not_trap_the_one_that_has_it(number):
    """Without the stage, these flies are fitted best with no lag, a steep m or a late loop."""
    h1 = {"firing_rate": 50, "modulation": 0.83, "log": True, "waveform": "fresh"}
    rig = Rig(0.4, 6, 1600, 500, 0.04, **h1, adaptation=0.2, lead_in=4.0)
    design = PlannedDesign(
        rig, tuple(crossed("ou", (1.12, 0.559), (2.4, 22.4))), (5, 2, 2, 12), 2857
    )
    fitted = _outcome(design, 0, (2, number))["estimate"].evidence.fitted
    assert tuple(fitted.readout) == ("adaptation",)
    assert abs(fitted.inverse_nu.value - 0.5) < 3 * fitted.inverse_nu.error < 0.3


def test_the_cascade_is_a_fractional_derivative_up_to_a_fast_learners_rate():
    turn, order = np.exp(-1j * np.array([0.05, 0.2, 0.8])), 0.2
    new = 1 / (TIMES[:, None] + 1)
    cascade = np.prod(1 + np.expm1(-order) * new / (1 - (1 - new) * turn), axis=0)
    gains = np.abs(cascade / (1 - turn) ** order)
    assert gains / gains[0] == pytest.approx(1, abs=0.03)
