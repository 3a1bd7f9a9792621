"""Groups of people and animals who answer once a step."""

import numpy as np
import pytest
from support.tracking import STEP, cell, targets

import fdtlearn
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.experiments.simulate.subjects import tidy_table
from fdtlearn.experiments.simulate.trackers import Langevin


def people(nu, size=30, task="estimate", steps=100, seed=0, group="all"):
    return tidy_table(StepTask(task, steps).cohort(group, nu, size, seed))


def analysed(table, kind="estimate"):
    return fdtlearn.analyse(table, response_type=kind)


def group_of(table, kind="estimate"):
    (row,) = analysed(table, kind).groups.to_dict("records")
    return row


@pytest.mark.parametrize(
    ("nu", "verdict", "mechanism"),
    [(1, "fixed-rate", "fixed"), (2, "parametric-or-nested", "context"), (3, "qft", "context")],
)
def test_a_group_gets_its_class_and_mechanism(nu, verdict, mechanism):
    group = group_of(people(nu))
    assert (group["verdict"], group["mechanism"]) == (verdict, mechanism)
    assert group["nu"] == pytest.approx(nu, rel=0.1) and len(group["excludes"].split(";")) == 2
    assert group["gain_low"] - 0.05 < 0.4 < group["gain_high"] + 0.05


def test_change_point_observers_have_no_exponent():
    group = group_of(people("change-point"))
    assert group["verdict"] == "undetermined" and not group["excludes"]


def test_careless_missing_and_rounded_answers_leave_the_class():
    table, rng = people(2), np.random.default_rng(0)
    draws = rng.random(len(table))
    said = np.where(draws < 0.02, rng.uniform(-30, 30, len(table)), table["response"].round(1))
    group = group_of(table.assign(response=np.where(draws > 0.95, np.nan, said)))
    assert group["verdict"] == "parametric-or-nested"


def test_choosers_who_only_guess_are_named_and_leave_the_class():
    table = people(1, 20, "bandit", 600)
    guesses = table["subject"].isin(["all-1", "all-2"])
    table.loc[guesses, "response"] = np.random.default_rng(0).integers(2, size=guesses.sum())
    results = analysed(table, "choices")
    assert set(results.summary.query("reason == 'not-tracking'")["subject"]) == {"all-1", "all-2"}
    assert results.groups["verdict"].item() == "fixed-rate"


def test_subjects_may_lack_conditions():
    table = people(2, 40)
    lacks = "block" + (table["subject"].str.removeprefix("all-").astype(int) % 4 + 1).astype(str)
    assert group_of(table[table["condition"] != lacks])["verdict"] == "parametric-or-nested"


def test_cells_of_few_animals_give_a_wider_interval():
    table = people(2, 24)
    animals = (table["subject"].str.removeprefix("all-").astype(int) % 3).astype(str)
    alone, nested = group_of(table), group_of(table.assign(animal=animals))
    assert nested["nu_high"] - nested["nu_low"] > alone["nu_high"] - alone["nu_low"]


def test_one_level_of_drive_gives_the_gain_and_m_but_no_nu():
    group = group_of(people(1).query("condition == 'block3'"))
    assert group["reason"] == "too-few-conditions" and np.isnan(group["nu"])
    assert group["m"] == pytest.approx(1, abs=0.1) and group["gain"] == pytest.approx(0.4, abs=0.06)
    said = group["explanation"]
    assert said.index("A step corrects") < said.index("record at least three")


def test_conditions_are_compared_within_subjects_even_if_a_target_is_still():
    table = people(2).query("condition in ('block1', 'block4')").copy()
    table.loc[table["condition"] == "block1", "stimulus"] = 0.0
    (row,) = analysed(table).condition_contrasts.query("quantity == 'gain'").to_dict("records")
    best = [StepTask("estimate").drives[block] for block in (0, 3)]
    gains = [(np.sqrt(ratio**2 + 4 * ratio) - ratio) / 2 for ratio in best]
    assert row["difference"] == pytest.approx(gains[1] - gains[0], abs=0.06)


def test_an_estimate_in_other_units_is_named():
    table = people(1, 6)
    group = group_of(table.assign(response=100 * table["response"] + 50))
    assert group["reason"] == "other-units" and "units" in group["explanation"]


def test_labelled_options_must_be_named():
    table = people(1, 2, "choices")
    table["response"] = np.random.default_rng(0).choice(list("abc"), len(table))
    with pytest.raises(fdtlearn.InputError, match=r"options: \[a, b, c\]"):
        analysed(table, "choices")


def test_undeclared_choices_name_the_type_to_give():
    group = fdtlearn.analyse(people(1, 15, "choices", 300)).groups.iloc[0]
    is_named = group["verdict"] == "undetermined" and "choices" in group["explanation"]
    assert group["verdict"] == "fixed-rate" or is_named


def test_reports_logged_after_their_outcome_are_refused():
    table = people(1, size=6)
    late = table.groupby(["subject", "condition"])["response"].shift(-1)
    group = group_of(table.assign(response=late))
    assert group["reason"] == "leads" and "answer: after" in group["explanation"]


def test_a_hand_timed_in_frames_is_fitted_with_its_delay():
    table = tidy_table([cell(Langevin(2), targets(duration=30, repeats=1), delay=0.3)])
    frames = table.assign(time=(table["time"] / STEP).round())
    by_frame, by_second = group_of(frames), group_of(table)
    assert by_frame["nu"] == pytest.approx(by_second["nu"], rel=0.01)
    assert by_frame["delay"] == pytest.approx(15, abs=1)


def test_the_reward_of_a_missed_choice_is_ignored():
    table = people(1, size=3, task="bandit", steps=200)
    missed = np.arange(len(table)) % 50 == 7
    table = table.assign(response=table["response"].mask(missed))
    found = [
        group_of(table.assign(reward=table["reward"].mask(missed, code)), "choices")["gain"]
        for code in (np.nan, -1, -999)
    ]
    assert found == pytest.approx([found[0]] * 3)


def test_reports_that_go_only_part_of_the_way_to_the_estimate_keep_their_class():
    table = tidy_table(StepTask("estimate", noise=0).cohort("all", 2, 20, 0))
    blocks = table.groupby(["subject", "condition"])["response"]
    sluggish = blocks.transform(lambda said: said.ewm(alpha=0.7, adjust=False).mean())
    group = group_of(table.assign(response=np.random.default_rng(0).normal(sluggish, 0.3)))
    assert group["nu_low"] < 2 < group["nu_high"] < 2.4


def test_a_fixed_rate_that_rises_a_little_is_said_to():
    group = group_of(people(1.1, 40))
    assert group["verdict"] == "fixed-rate" and "optimal learner's retuning" in group["explanation"]
    assert group["retuning_low"] < 2 * (1 - 1 / 1.1) < group["retuning_high"]
