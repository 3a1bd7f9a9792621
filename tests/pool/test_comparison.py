"""Which learner is it? From tables to `best_learner`, parameters and steps."""

import math

import numpy as np
import pandas as pd
import pytest
from generators import learner_cases

import fdtlearn
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.experiments.simulate.subjects import tidy_table
from fdtlearn.learners import StepRule
from fdtlearn.stats.shares import best_of, shares_of


def people(learner, size=8, task="estimate", steps=80, group="all"):
    return tidy_table(StepTask(task, steps).cohort(group, learner, size, 0))


def analysed(table, kind="estimate", **keys):
    return fdtlearn.analyse(table, response_type=kind, **keys)


@pytest.fixture(scope="module")
def two_rates():
    table = people("two-rates")
    return table, analysed(table)


@pytest.mark.parametrize("case", ["reports-hgf", "reports-half-and-half", "bandit-forgetting"])
def test_subjects_from_an_independent_generator_get_their_learner(case):
    found = learner_cases.product(
        learner_cases.make(learner_cases.CASES, case, 0), learner_cases.CASES[case]
    )
    # `retuned` with β = 0 is `forgetting`, so the two may tie.
    assert found - ({"retuned"} if "forgetting" in found else set()) == set(
        learner_cases.CASES[case].learners
    )


def test_the_answer_gives_the_class_and_then_the_learner(two_rates):
    (group,) = two_rates[1].groups.itertuples()
    assert (group.verdict, group.best_learner) == ("fixed-rate", "two-rates")
    assert group.explanation.index("fixed-rate") < group.explanation.index("`two-rates`")
    assert "no-learner-fits" not in group.cautions
    assert two_rates[1].learners["share"].sum() == pytest.approx(1)


def test_parameters_have_intervals_that_hold_the_truth(two_rates):
    rows = two_rates[1].parameters.query("learner == 'two-rates' and subject == ''")
    rows = rows.set_index("parameter").loc[["fast_gain", "slow_gain", "fast_weight"]]
    truth = np.array([0.75, 0.12, 0.55])
    assert (rows["low"] < truth + 0.03).all() and (rows["high"] > truth - 0.03).all()
    assert (rows["high"] - rows["low"] < 0.3).all()


def test_steps_has_a_row_for_every_step_with_its_own_labels(two_rates):
    table = two_rates[0].query("subject == 'all-1'").assign(trial="late")
    table = table.assign(
        time=table["time"] + 7, response=table["response"].mask(table["time"] == 3)
    )
    results = analysed(table)
    steps = results.steps("all-1", learner="delta-rule").merge(
        table, on=["condition", "trial", "time"]
    )
    assert len(steps) == len(table)
    assert (steps["estimate"] + steps["error"]).to_numpy() == pytest.approx(steps["observed"])
    gain = results.parameters.query("learner == 'delta-rule' and parameter == 'gain'")[
        "value"
    ].item()
    assert steps["gain"].to_numpy() == pytest.approx(gain)
    assert results.trajectories("all-1")["fitted"].notna().all()


def test_a_winner_that_misses_something_explains_less():
    results = analysed(people("power-law"), learners=["delta-rule", "kalman"])
    assert results.groups["explained_high"].item() < 0.97
    assert set(results.learners["learner"]) == {"delta-rule", "kalman"}


@pytest.mark.parametrize("learners", [None, "none", ["delta-rule"]])
def test_change_point_choosers_get_no_class_whatever_is_compared(learners):
    results = analysed(people("change-point", 8, "choices", 300), "choices", learners=learners)
    assert results.groups["reason"].item() == "learner-disagrees"
    assert results.learners.empty == (learners == "none")


def test_those_who_guess_with_a_bias_have_no_learner():
    table = people("forgetting", 6, "bandit", 200)
    guesses = table.assign(response=1 * (np.random.default_rng(0).random(len(table)) < 0.7))
    assert not analysed(guesses, "choices").groups["best_learner"].item()
    one = pd.concat([guesses.query("subject == 'all-1'"), table.query("subject != 'all-1'")])
    results = analysed(one, "choices")
    assert list(results.summary["best_learner"] == "") == [True] + [False] * 5
    assert results.steps("all-2")["probability"].between(0, 1).all()


def test_four_subjects_with_slight_evidence_are_a_tie():
    evidence = np.array([[0.5] * 4, [0.0] * 4, [-9.0] * 4])
    shares = shares_of(evidence, np.ones(4, bool), np.random.default_rng(0))
    assert best_of(evidence, shares.mean).learners == (0, 1) and shares.low[0] < 0.2


def test_shares_are_those_of_the_dirichlet_where_each_subject_is_sure():
    evidence = np.where(np.arange(2)[:, None] == (np.arange(20) < 5), 0.0, -50.0)
    shares = shares_of(evidence, np.ones(20, bool), np.random.default_rng(0))
    assert shares.mean == pytest.approx([15.25 / 20.5, 5.25 / 20.5], abs=0.01)


def by_hand(estimate, outcome, memory, gain):
    return estimate + gain * (outcome - estimate)


def test_a_users_learner_is_fitted_as_ours_is():
    own = StepRule("mine", by_hand, {"gain": (0, 1)})
    results = analysed(people("delta-rule", 2), learners=["delta-rule", own])
    fits = results.subject_learners.pivot(
        index="subject", columns="learner", values="log_likelihood"
    )
    assert fits["mine"].to_numpy() == pytest.approx(fits["delta-rule"], abs=0.1)
    assert set(results.groups["best_learner"].item().split(";")) == {"mine", "delta-rule"}
    assert results.learners.set_index("learner").loc["mine", "nu"] == pytest.approx(1, abs=0.05)


def test_a_users_parameter_may_share_its_name_with_a_habit():
    own = StepRule("mine", lambda x, y, _, leak: x + leak * (y - x), {"leak": (0, 1)})
    rows = analysed(people("delta-rule", 1), learners=["delta-rule", own]).parameters
    values = rows.set_index(["learner", "parameter"])["value"]
    assert values["mine", "own_leak"] == pytest.approx(values["delta-rule", "gain"], abs=0.01)
    assert values["mine", "leak"] == pytest.approx(values["delta-rule", "leak"], abs=0.01)


@pytest.mark.parametrize("update", [lambda *_: 1 / 0, lambda *_: math.nan, lambda *_: None])
def test_a_users_learner_that_fails_is_named(update):
    with pytest.raises(fdtlearn.InputError, match="`broken` failed"):
        analysed(people("delta-rule", 1), learners=[StepRule("broken", update)])


@pytest.mark.parametrize(("name", "listed"), [("hfg", "hidden-state"), ("win-stay", "pearce-hall")])
def test_an_unknown_or_unsuited_learner_is_refused_with_the_list(name, listed):
    with pytest.raises(fdtlearn.InputError, match=f"{name}.*{listed}"):
        analysed(people("delta-rule", 1), learners=[name])


def test_a_trial_with_no_feedback_is_not_read_as_one_that_shows_the_target():
    table = people("kalman")
    blind = table[table["condition"] == table["condition"].iloc[-1]].assign(trial="blind")
    still = blind.groupby("subject")["response"].transform("first")
    noise = np.random.default_rng(0).normal(0, 0.2, len(blind))
    both = pd.concat([table, blind.assign(observed=np.nan, response=still + noise)])
    groups = [analysed(each).groups for each in (table, both)]
    assert groups[1]["nu"].item() == pytest.approx(groups[0]["nu"].item(), abs=0.2)
    assert "kalman" in groups[1]["best_learner"].item()


@pytest.mark.parametrize("stays", [0, 0.98])
def test_an_extreme_bias_or_habit_is_no_learner(stays):
    table, rng = people("forgetting", 12, "bandit", 200), np.random.default_rng(0)
    draws = rng.random(len(table))
    side = np.cumsum(draws > stays) % 2 if stays else (draws < 0.97) * 1
    paid = rng.random(len(table)) < np.where(side, table["stimulus"], 1 - table["stimulus"])
    results = analysed(table.assign(response=side, reward=paid * 1), "choices")
    assert results.groups["best_learner"].item() == ""


def test_a_subject_without_the_groups_outcomes_is_named():
    table = people("forgetting", 3, "bandit")
    won = (table["response"] == table["reward"]) * 1.0
    with pytest.raises(fdtlearn.InputError, match="all-3 has only a `reward`"):
        analysed(table.assign(observed=won.mask(table["subject"] == "all-3")), "choices")
