"""A task's log as labs code it gives a clean one's steps, or a message that names the cause."""

import numpy as np
import pytest
from generators import awkward_tasks, false_statements
from support.lab_files import read, refusal, study

from fdtlearn.errors import InputError
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.experiments.simulate.subjects import tidy_table
from fdtlearn.fit.design.settling import settle
from fdtlearn.ingest.text.names import word
from fdtlearn.verdict.checks.inputs import _MISREADINGS

SIGNALS = ["stimulus", "observed", "response"]


def clean(task, size=2):
    table = tidy_table(StepTask(task, 120, 2).cohort("all", 1, size, 0))
    return table.drop(columns=["group", "trial", "order"])


@pytest.fixture(params=["table", "sheet"])
def saved(request, tmp_path):
    """Every key must mean the same in a tidy table as in a sample sheet."""

    def save(table, **keys):
        table.to_csv(tmp_path / "log.csv", index=False)
        kind = "estimate" if table["response"].nunique() > 20 else "choices"
        keys = {"response_type": kind, "time_unit": "step"} | keys
        if request.param == "table":
            return study(tmp_path, table="log.csv", **keys)
        names = {n: n for n in (*SIGNALS, "reward", "forced", "time") if n in table}
        labels = {"subject_column": "subject", "condition_column": "condition"}
        return study(tmp_path, file="log.csv", **names, **labels, **keys)

    return save


def steps(subjects, name="response"):
    trials = (t for s in subjects for c in s.conditions for t in c.trials)
    return np.concatenate([getattr(trial, name) for trial in trials])


@pytest.mark.parametrize(
    "counter",
    [
        lambda t: 3 * t["time"] + 1,
        lambda t: 2 * t["time"] + (t["condition"] == "block2"),
        lambda t: 5 * t["time"] + np.random.default_rng(0).integers(4, size=len(t)),
    ],
    ids=["by-threes", "two-cues", "uneven"],
)
def test_a_counter_that_skips_gives_each_row_as_the_next_step(counter, saved):
    table = clean("estimate")
    table["time"] = counter(table)
    found = read(saved(table))
    assert steps(found) == pytest.approx(table["response"].to_numpy())
    assert steps(found, "counter") == pytest.approx(table["time"].to_numpy())
    assert "steps-recounted" in found[0].cautions


def test_a_counter_that_runs_on_parts_blocks_and_keeps_missed_steps(saved):
    table = clean("estimate", 1).query("time != 30")
    table["time"] += 60 * (table["time"] >= 60) + 60 * (table["condition"] == "block2")
    (subject,) = read(saved(table))
    trials = [trial for each in subject.conditions for trial in each.trials]
    assert [(len(t.response), t.order) for t in trials] == [(60, 1), (60, 3), (60, 2), (60, 4)]
    assert np.isnan(trials[0].response[30])


@pytest.mark.parametrize(("code", "centre"), [(-1, 60), (0, 200), (999, 0), (-9, 40), (99, 0)])
def test_a_code_for_a_miss_is_a_gap(code, centre, saved):
    table = clean("estimate")
    table[SIGNALS] += centre
    assert not read(saved(table))[0].cautions.keys() - {"white-stimulus"}
    missed = table["time"] % 25 == 7
    table.loc[missed, ["observed", "response"]] = code
    found = read(saved(table))
    assert all((np.isnan(steps(found, name)) == missed).all() for name in ("response", "observed"))


def test_a_true_value_that_looks_like_a_code_is_kept(saved):
    table = clean("estimate")
    table[SIGNALS] = (2 * table[SIGNALS]).round()
    assert (table["response"] == -1).any() and (table["observed"] == 0).any()
    assert np.isfinite(steps(read(saved(table))) + steps(read(saved(table)), "observed")).all()


def test_the_keys_undo_a_wrap_a_sign_and_a_late_answer(saved):
    table = clean("estimate")
    late = table.groupby(["subject", "condition"])["response"].shift(-1)
    coded = table.assign(response=-late)
    coded[SIGNALS] %= 20
    found = read(saved(coded, wrap_at=20, response_sign=-1, answer="after"))
    errors = (table["observed"] - table["response"]).mask(table["time"] == 0).to_numpy()
    assert steps(found, "observed") - steps(found) == pytest.approx(errors, nan_ok=True)


@pytest.mark.parametrize(
    ("task", "change", "remedy"),
    [
        ("estimate", lambda t: t.assign(**{n: t[n] % 12 for n in SIGNALS}), "wrap_at"),
        ("estimate", lambda t: t.assign(response=-t["response"]), "response_sign"),
        ("estimate", lambda t: t.assign(response=t["response"].shift(-1)), "answer: after"),
        ("choices", lambda t: t.assign(response=t["response"].shift(-1)), "answer: after"),
        ("choices", lambda t: t.assign(response=1 - t["response"]), "their order"),
        ("choices", lambda t: t.assign(observed=1 * (t["observed"] == t["response"])), "`reward`"),
        ("choices", lambda t: t.rename(columns={"observed": "reward"}), "`observed`"),
        ("bandit", lambda t: t.assign(response=t["response"].shift(-1)), "answer: after"),
        ("bandit", lambda t: t.assign(reward=1 - t["reward"]), "reward_sign"),
        (
            "bandit",
            lambda t: t.assign(response=1 * (t["response"] == (t["stimulus"] > 0.5))),
            "accuracy",
        ),
    ],
)
def test_a_column_that_means_something_else_is_named(task, change, remedy, tmp_path):
    kind = "estimate" if task == "estimate" else "choices"
    folder, table = study(tmp_path, table="log.csv", response_type=kind), clean(task, 12)
    table.to_csv(tmp_path / "log.csv")
    assert not any(each.misreading for each in settle(read(folder)))
    change(table).to_csv(tmp_path / "log.csv")
    assert all(remedy in _MISREADINGS[each.misreading][1] for each in settle(read(folder)))


def test_options_regressors_and_forced_steps_line_up_without_a_stimulus(saved):
    rng = np.random.default_rng(0)
    table = clean("bandit").drop(columns="stimulus").assign(a=1.0, b=2.0, c=3.0, age=30)
    table["response"] = rng.choice(["x", "y", "z", "late"], len(table), p=[0.32, 0.32, 0.32, 0.04])
    table["forced"] = np.where(table["time"] < 4, "Yes", "no")
    assert "options: [x, y, z]" in refusal(saved(table))
    keys = {
        "options": ["z", "x", "y"],
        "regressors": {"cost": ["c", "a", "b"]},
        "covariates": ["age"],
    }
    found = read(saved(table, **keys))
    expected = table["response"].map({"z": 2, "x": 1, "y": 0}).to_numpy()
    assert steps(found) == pytest.approx(expected, nan_ok=True)
    assert (steps(found, "forced") == (table["time"] < 4)).all()
    assert found[0].conditions[0].trials[0].regressors["cost"][:, 0].tolist() == [2, 1, 3]
    assert (found[0].options, found[0].has_stimulus, found[0].covariates) == (3, False, {"age": 30})


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"covariates": ["mood"]}, ["row 12", "`mood` is 1, but 0"]),
        ({"covariates": ["weight"]}, ["`weight`"]),
        ({"regressors": {"cost": ["mood"]}}, ["`cost`", "no column for the option `0`"]),
        ({"regressors": {"cost": ["mood", "effort"]}}, ["`effort`"]),
        ({"regressors": {"cost": ["mood", "patchy"]}}, ["step 5", "`patchy`"]),
        ({"options": ["L", "l"]}, ["different labels"]),
    ],
)
def test_a_faulty_regressor_or_covariate_says_where(keys, said, saved):
    table = clean("bandit").assign(mood=lambda t: t["time"] // 10)
    refusal(saved(table.assign(patchy=table["mood"].mask(table["time"] == 5)), **keys), *said)


@pytest.mark.parametrize("typed", ["left.", "\uff4c\uff45\uff46\uff54", "Left "])
def test_a_choice_typed_another_way_is_that_choice(typed, saved):
    table = clean("bandit")
    labels = table["response"].map({1: "left", 0: "right"})
    labels = labels.mask((labels == "left") & (table["time"] < 9), typed)
    found = read(saved(table.assign(response=labels), options=["left", "right"]))
    assert steps(found) == pytest.approx(table["response"].to_numpy(), nan_ok=True)


def test_a_faulty_covariate_in_the_sheet_names_its_row_once(tmp_path):
    clean("bandit").query("condition == 'block1' and subject == 'all-1'").to_csv(tmp_path / "a.csv")
    sheet = {"subject": ["a"], "file": ["a.csv"], "age": ["old"]}
    keys = {"response": "response", "reward": "reward", "response_type": "choices"}
    with pytest.raises(InputError, match="'old'") as raised:
        read(study(tmp_path, sheet, covariates=["age"], **keys))
    assert str(raised.value).count("row 2") == 1


def test_a_covariate_may_be_a_column_of_the_sheet(tmp_path):
    for name, rows in clean("bandit").query("condition == 'block1'").groupby("subject"):
        rows.to_csv(tmp_path / f"{name}.csv")
    sheet = {"subject": ["a", "b"], "file": ["all-1.csv", "all-2.csv"], "Age": ["31,5", "n/a"]}
    keys = {"response": "response", "reward": "reward", "response_type": "choices"}
    found = read(study(tmp_path, sheet, covariates=["age"], **keys))
    assert [each.covariates["age"] for each in found] == pytest.approx([31.5, np.nan], nan_ok=True)
    assert not found[0].cautions


@pytest.mark.parametrize(
    "name",
    "angles opposite_sign choice_after_its_outcome missed_as_minus_one blank_for_no_reward "
    "steps_by_two gain_and_loss_blocks one_means_punished choices_coded_as_correct "
    "reversal_on_criterion forced_steps_left_blank interleaved_cues options_as_numbers "
    "own_choices_as_outcomes one_double_reward sessions_joined".split(),
)
@pytest.mark.slow
def test_tasks_from_an_independent_generator(name):
    cases = awkward_tasks.CASES
    assert false_statements.run(cases, 0, f"^{name}$") == {name: True}


def test_a_thousand_is_not_the_label_one():
    assert word("1.0") == word("1") != word("1,000")
