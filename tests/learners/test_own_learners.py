"""A user's learner, compiled or not, in Python and through the workflow."""

import math

import numpy as np
import pandas as pd
import pytest
from support.runs import execute, finished_rules

import fdtlearn
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.experiments.simulate.subjects import tidy_table
from fdtlearn.learners import StepRule

FILE = """
from fdtlearn.learners import StepRule

def update(estimate, outcome, memory, step, gain, fading):
    step.values[:] *= 1 - fading
    return estimate + gain * (outcome - estimate)

mine = StepRule("fader", update, {"gain": (0, 1, 0.4), "fading": (0, 1, 0.3)})
"""


def by_cue(estimate, outcome, memory, step, gain):
    memory["blind"] = memory.get("blind", 0) + math.isnan(outcome)
    memory["worth"] = step.points * (step.cue == "red") * (step.condition == "block2")
    return estimate if math.isnan(outcome) else estimate + gain * (outcome - estimate)


def with_a_list(estimate, outcome, memory, step, gain):
    memory.setdefault("seen", []).append(outcome)
    return by_cue(estimate, outcome, memory, step, gain)


def test_an_update_sees_its_step_alike_whether_or_not_it_is_compiled(caplog):
    table = tidy_table(StepTask("estimate", 30, 2).cohort("all", 1, 1, 0))
    table = table.assign(Cue=np.where(table["time"] % 3, "red", "blue"), points=table["time"] / 2)
    table.loc[table["time"] == 7, "observed"] = np.nan
    keys = {"columns": {"cue": str, "points": float}, "states": ["blind", "worth"]}
    rules = [
        StepRule(name, update, {"gain": (0, 1)}, **keys)
        for name, update in (("two-state", by_cue), ("slow", with_a_list))
    ]
    results = fdtlearn.analyse(table, response_type="estimate", learners=["delta-rule", *rules])
    fast, slow = (results.steps("all-1", learner=each.name) for each in rules)
    pd.testing.assert_frame_equal(*(e.drop(columns="learner") for e in (fast, slow)), atol=1e-3)
    expected = table["points"] * (table["Cue"] == "red") * (table["condition"] == "block2")
    assert list(fast["worth"]) == list(expected) and list(fast["blind"]) == list(table["time"] >= 7)
    assert "`slow` ran in plain Python" in caplog.text and "two-state" not in caplog.text


def test_inner_states_are_named_and_show_a_jump():
    table = tidy_table(StepTask("estimate", 60, 2).cohort("all", "change-point", 1, 0))
    table.loc[table["time"] >= 40, ["stimulus", "observed"]] += 12
    table.loc[table["time"] >= 41, "response"] += 12
    steps = fdtlearn.analyse(table, response_type="estimate").steps("all-1", learner="change-point")
    assert steps.query("time == 40")["change"].min() > 0.9 > 0.2 > steps["change"].median()
    assert "volatility" not in steps and steps["uncertainty"].between(0, 1).all()


def test_a_plain_delta_rule_is_not_blamed_for_steps_that_we_made(shared):
    table = pd.read_csv(shared / "recordings/reaches/reaches.csv")
    spy = StepRule("spy", lambda x, y, _, gain: x + gain * (y - x), {"gain": (0, 1)})
    for subject in ("p005", "p024"):
        own = table[table["subject"] == subject]
        results = fdtlearn.analyse(own, response_type="estimate", learners=[spy])
        assert results.summary["task"].item() == "reports"
        assert results.learners.set_index("learner").loc["spy", "nu"] == pytest.approx(1, abs=0.1)


def test_a_learner_file_is_fitted_as_ours_and_an_edit_refits_only_it(tmp_path):
    tidy_table(StepTask("bandit", 80, 2).cohort("all", "forgetting", 3, 0)).to_csv(
        tmp_path / "t.csv"
    )
    run = "fdtlearn run t.csv --response-type choices --tables-only --learner-file my.py".split()
    (tmp_path / "my.py").write_text(FILE)
    execute(*run, cwd=tmp_path)
    results = fdtlearn.read_results(tmp_path / "results/t")
    logs = results.subject_learners.pivot(index="subject", columns="learner", values="log_evidence")
    assert logs["fader"].to_numpy() == pytest.approx(logs["forgetting"], abs=0.1)
    assert {"value_1", "value_2"} <= set(results.steps("all-1", learner="fader"))

    (tmp_path / "my.py").write_text(FILE + "import nothing_of_the_kind")
    assert "my.py, line 9 failed to import" in execute(*run, cwd=tmp_path, status=2).stderr
    assert len(fdtlearn.read_results(tmp_path / "results/t").learners)

    (tmp_path / "my.py").write_text(FILE.replace("0.3)", "0.5)"))
    execute(*run, cwd=tmp_path)
    log = (tmp_path / "results/t/logs/fdtlearn-snakemake.log").read_text()
    assert [r for r in finished_rules(log) if r in ("ingest", "estimate", "learners")] == [
        "learners"
    ]
