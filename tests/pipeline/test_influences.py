"""Regressors' weights, covariates' slopes, and tasks with more options, from tables to results."""

import numpy as np
import pytest
from generators import learner_cases
from support.influenced import KEYS, SLOPE, WEIGHT, influenced_group

import fdtlearn
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.experiments.simulate.subjects import tidy_table
from fdtlearn.fit.evidence import Labels
from fdtlearn.pool.meta_analysis import regress
from fdtlearn.stats.measured import Measured


@pytest.mark.parametrize("kind", KEYS)
def test_weights_and_slopes_are_recovered_in_the_users_units(kind):
    table = influenced_group(kind, 0, steps=240)
    table = table.assign(
        age=40 + 10 * table["age"], push_1=50 * table["push_1"], push_0=50 * table["push_0"]
    )
    table.loc[table["subject"] == "s3", "dose"] = np.nan
    found = fdtlearn.analyse(table, response_type=kind, covariates=["age", "dose"], **KEYS[kind])
    weights = found.parameters.query("subject == '' and learner == 'retuned'").set_index(
        "parameter"
    )
    assert [50, 1] * weights.loc[["push", "decoy"], "value"].to_numpy() == pytest.approx(
        [WEIGHT, 0], abs=0.1
    )
    assert found.group_conditions["gain"].to_numpy() == pytest.approx([0.33, 0.48], abs=0.05)
    slopes = found.covariates.set_index(["covariate", "quantity"])
    age = slopes.loc["age", "gain"]
    assert 0 < age["low"] < SLOPE / 10 < age["high"]
    assert slopes.loc[("dose", "gain"), ["n_subjects", "n_missing"]].tolist() == [23, 1]
    assert age["n_subjects"] == 24


def test_the_slopes_interval_holds_the_truth_when_errors_differ_widely():
    rng, holds = np.random.default_rng(0), []
    for _ in range(300):
        x, errors = rng.normal(size=15), rng.lognormal(-1, 1, 15)
        values = rng.normal(0.5 * x, np.hypot(errors, 0.3))
        names = [Labels(str(n)) for n in range(15)]
        subjects = dict(zip(names, map(Measured, values, errors), strict=True))
        slope = regress(subjects, dict(zip(names, x, strict=True))).slope
        holds.append(slope.low < 0.5 < slope.high)
    assert 0.92 <= np.mean(holds) <= 0.98


def test_four_arms_with_no_true_values_get_a_learner_and_a_gain_but_no_nu():
    table = learner_cases.make(learner_cases.CASES, "four-arms-forgetting", 0).query(
        "subject < 's12'"
    )
    table["reward"] = 5 + 20 * table["reward"]
    (group,) = fdtlearn.analyse(
        table, response_type="choices", options=[0, 1, 2, 3]
    ).groups.itertuples()
    assert (group.best_learner, group.reason, group.cautions) == ("forgetting", "no-stimulus", "")
    assert np.isnan(group.nu) and group.gain == pytest.approx(0.35, abs=0.08)


def test_forced_steps_teach_but_are_not_scored():
    table = tidy_table(StepTask("bandit").cohort("all", 1, 1, 0))
    table["forced"] = table["time"] % 3 == 0
    steps = fdtlearn.analyse(table, response_type="choices").steps("all-1", learner="forgetting")
    assert (steps["probability"].isna() == table["forced"]).all() and steps["error"].notna().all()


def test_a_declared_task_that_can_only_be_a_trace_says_so():
    table = tidy_table(StepTask("bandit").cohort("all", 1, 1, 0))
    found = fdtlearn.analyse(table.assign(time=1.5 * table["time"]), response_type="choices")
    assert "fitted-as-trace" in found.groups["cautions"].iloc[0]


def test_a_regressor_cannot_take_a_parameters_name():
    with pytest.raises(fdtlearn.InputError, match="learner's parameter"):
        fdtlearn.analyse(
            influenced_group("estimate", 0, 1),
            response_type="estimate",
            regressors={"gain": "push_1"},
        )
