"""What a task in steps is taken to be: its trials' starts, its rows' timing, its hazards."""

import numpy as np
import pandas as pd
import pytest
from generators import nuisance_cases as cases
from support.lab_files import read, study
from support.public_studies import analyse_folder

import fdtlearn
from fdtlearn.fit.design.cells import DesignCell
from fdtlearn.fit.design.levels import levels_of
from fdtlearn.fit.design.settling import settle
from fdtlearn.pipeline.store.traces import load_subjects, save_subject


def misreadings(table, folder, **keys):
    table.to_csv(folder / "log.csv", index=False)
    subjects = read(study(folder, table="log.csv", response_type="choices", **keys))
    return {each.misreading for each in settle(subjects)}


def in_short_trials(carries_over):
    """Delta rules on a bandit, with a break after every 10 choices."""
    rng = np.random.default_rng(0)
    chance = np.where(np.arange(400) // 45 % 2, 0.8, 0.2)
    blocks = [("a", each) for each in np.split(chance, 1 if carries_over else 40)]
    table, _ = cases.in_bandit(rng, {"task": lambda _: blocks, "sharp": 6.0}, gain=0.25, size=8)
    step = table.groupby("subject").cumcount()
    return table.assign(trial=step // 10, time=step % 10).drop(columns="order")


@pytest.mark.parametrize("carries_over", [True, False])
def test_the_data_say_whether_beliefs_carry_over(carries_over):
    results = fdtlearn.analyse(in_short_trials(carries_over), response_type="choices")
    assert (results.fits.query("subject != ''")["carry_over"] == carries_over).mean() > 0.8
    group = results.groups.iloc[0]
    assert "delta-rule" in group["best_learner"].split(";")
    assert group["gain_low"] < 0.25 < group["gain_high"]


@pytest.mark.parametrize("declared", [True, False])
def test_the_key_overrules_the_data(declared):
    table = in_short_trials(not declared).query("subject == 'all00'")
    results = fdtlearn.analyse(table, response_type="choices", carry_over=declared)
    assert results.fits.query("subject != ''")["carry_over"].tolist() == [declared]


@pytest.mark.parametrize("keys", [{}, {"carry_over": True}, {"carry_over": False}])
def test_the_key_reaches_the_stored_subject(keys, tmp_path):
    in_short_trials(True).query("subject == 'all00'").to_csv(tmp_path / "log.csv", index=False)
    (subject,) = read(study(tmp_path, table="log.csv", response_type="choices", **keys))
    (stored,) = load_subjects([save_subject(subject, tmp_path)], tmp_path)
    assert stored.carry_over is keys.get("carry_over")


def test_a_bandit_with_early_choices_is_refused_until_the_key_is_given():
    clean, truth = cases.in_bandit(np.random.default_rng(0), {})
    blocks = clean.groupby(["subject", "condition"])
    table = clean.assign(response=blocks["response"].shift(-1)).dropna()
    results = fdtlearn.analyse(table, **truth.settings)
    group = results.groups.iloc[0]
    assert (group["reason"], group["best_learner"]) == ("miscoded", "")
    assert "`answer: after`" in " ".join(map(str, group))
    assert not results.summary["best_learner"].any()
    group = fdtlearn.analyse(table, answer="after", **truth.settings).groups.iloc[0]
    assert "delta-rule" in group["best_learner"].split(";")
    # Only each block's first and last choices are lost.
    expected = fdtlearn.analyse(clean, **truth.settings).groups["gain"].item()
    assert group["gain"] == pytest.approx(expected, abs=0.03)


def test_early_choices_show_without_a_stimulus(tmp_path):
    table = cases.bandit_answer_after(0)[0].drop(columns="stimulus")
    assert misreadings(table, tmp_path) == {"chosen-after"}
    assert misreadings(table, tmp_path, answer="after") == {""}


@pytest.mark.parametrize("has_stimulus", [True, False])
@pytest.mark.parametrize("chooser", ["weak", "slow", "told"])
def test_choosers_who_hardly_follow_rewards_are_not_misread(chooser, has_stimulus, tmp_path):
    rng = np.random.default_rng(0)
    sharp, gain = (0.5, 0.4) if chooser == "weak" else (8.0, 0.03)
    table, _ = cases.in_bandit(rng, {"sharp": sharp, "kernel": 1.0}, gain=gain, size=30)
    if chooser == "told":  # Knows the better option, and strays from it at random
        table["response"] = 1 * (rng.random(len(table)) < table["stimulus"])
        won = rng.random(len(table)) < table["stimulus"]
        table["reward"] = 1 * (won == table["response"])
    assert misreadings(table if has_stimulus else table.drop(columns="stimulus"), tmp_path) == {""}


def test_a_task_that_never_pays_a_switch_is_not_misread(tmp_path):
    table, _ = cases.in_bandit(np.random.default_rng(0), {"sharp": 1.0})
    table["reward"] *= table["response"].diff() == 0
    assert misreadings(table, tmp_path) == {""}


@pytest.mark.parametrize(
    ("labels", "levels"),
    [
        ("stable volatile", 2),
        ("Stable_gain unstable_gain", 2),
        ("every60 every20", 2),
        ("h=0.02 h=0.05", 2),
        ("low_volatility high_volatility", 2),
        ("block1 block2", 1),
        ("volatile1 volatile2", 1),
        ("high_noise low_noise", 1),
        ("batch1 batch2", 1),
    ],
)
def test_only_labels_that_name_hazards_part_drives_that_chance_could(labels, levels):
    cells = [DesignCell(name, n / 2, 0.25, True, 0, 0) for n, name in enumerate(labels.split())]
    assert levels_of(cells) == levels


def with_few_switches(switches):
    """All see one schedule. The gain is 0.15 in its first block, and 0.55 in its second."""
    rng, tables = np.random.default_rng(0), []
    for n in range(10):
        for (name, at), gain in zip(switches.items(), (0.15, 0.55), strict=True):
            block = [(name, np.where(np.searchsorted(at, np.arange(160)) % 2, 0.8, 0.2))]
            learner = cases.both_valued(cases.about(rng, gain, 0.2))
            table = cases.chooser(rng, learner, lambda _, block=block: block, shown=True)
            tables.append(table.assign(subject=f"s{n}").drop(columns="order"))
    return pd.concat(tables)


OFTEN = [17, 45, 61, 90, 118, 139]


def test_blocks_labelled_as_different_hazards_show_a_retuned_learner():
    table = with_few_switches({"stable": [50, 115], "volatile": OFTEN})
    group = fdtlearn.analyse(table, response_type="choices").groups.iloc[0]
    assert group["reason"] != "too-few-conditions"
    assert "retuned" in group["best_learner"].split(";")


def test_a_block_with_no_switch_is_named_in_the_refusal():
    table = with_few_switches({"stable": [], "volatile": OFTEN})
    group = fdtlearn.analyse(table, response_type="choices").groups.iloc[0]
    assert "besides a target that stays still" in " ".join(map(str, group))
    assert group["best_learner"] == "retuned"


@pytest.mark.parametrize("key", ["diffusion", "tau"])
def test_a_declared_hazard_holds_for_a_block_with_no_switch(key, tmp_path):
    rows, hazards = [], {"a": 1 / 250, "b": 1 / 25}
    for (name, block), part in with_few_switches({"a": [], "b": OFTEN}).groupby(
        ["subject", "condition"]
    ):
        part[["time", "stimulus", "observed", "response"]].to_csv(
            tmp_path / f"{name}{block}.csv", index=False
        )
        value = 0.6**2 * hazards[block] if key == "diffusion" else 0.5 / hazards[block]
        rows.append({"subject": name, "condition": block, "file": f"{name}{block}.csv", key: value})
    pd.DataFrame(rows).to_csv(tmp_path / "samples.tsv", sep="\t", index=False)
    signals = {name: name for name in ("time", "stimulus", "observed", "response")}
    results = analyse_folder(study(tmp_path, response_type="choices", time_unit="step", **signals))
    low, high = results.group_conditions["drive"]
    assert high / low == pytest.approx(10)
    assert results.groups["nu_low"].item() > 1
