import shutil

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from support.lab_files import only_trial, read, save_mat, save_nwb, wander
from support.runs import cells, execute

from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.experiments.simulate.subjects import tidy_table


def test_a_draft_of_real_files_is_readable_and_never_overwrites(shared, tmp_path):
    folder = shutil.copytree(shared / "recordings/pursuit", tmp_path / "eyes")
    listed = execute("fdtlearn", "init", folder).stdout
    assert all(f"  {signal} " in listed for signal in ("t", "st", "lh", "rh"))
    (subject,) = read(folder)
    assert [round(1 / condition.step) for condition in subject.conditions] == [500] * 8
    (folder / "study.yaml").write_text("title: mine\n")
    assert "left as it is" in execute("fdtlearn", "init", folder, status=2).stderr
    assert (folder / "study.yaml").read_text() == "title: mine\n"


def test_a_draft_fans_out_over_nwb_units(tmp_path):
    series = [{"name": "stimulus", "data": wander(100), "rate": 10.0}]
    save_nwb(tmp_path / "probe.nwb", series, [{"spike_times": [1.0, 2.0]}] * 3)
    execute("fdtlearn", "init", tmp_path)
    assert len(read(tmp_path)) == 3


def test_what_cannot_be_guessed_is_asked_for(tmp_path):
    save_mat(tmp_path / "a.mat", {"x1": wander(100), "x2": wander(100, 1)})
    asked = execute("fdtlearn", "init", tmp_path).stdout
    assert all(f"Fill in `{key}`" in asked for key in ("stimulus", "response", "rate"))
    assert "`stimulus` is not given" in execute("fdtlearn", "check", tmp_path, status=2).stderr
    draft = (tmp_path / "study.yaml").read_text()
    for key, value in {"stimulus": "x1", "response": "x2", "rate": "10"}.items():
        draft = draft.replace(f"\n{key}:", f"\n{key}: {value}")
    (tmp_path / "study.yaml").write_text(draft)
    assert_allclose(only_trial(tmp_path).response, wander(100, 1))


def test_check_shows_the_conditions_and_what_was_dropped(tmp_path):
    table = cells({"one": 1, "two": 2})
    table.loc[np.arange(len(table)) % 10 == 5, "response"] = np.nan
    table.to_csv(tmp_path / "cells.csv", index=False)
    shown = execute("fdtlearn", "check", "cells.csv", "--subject", "two", cwd=tmp_path).stdout
    rows = [line for line in shown.splitlines() if "40 s" in line]
    assert [row.split()[0] for row in rows] == sorted(pd.unique(table["condition"]))
    assert all("10%" in row for row in rows)
    assert "two, group" in shown and "one, group" not in shown
    assert (tmp_path / "results/cells-check.png").read_bytes().startswith(b"\x89PNG")


def test_a_draft_of_a_bandit_counts_its_trials_as_steps(tmp_path):
    task = tidy_table(StepTask("bandit", 60).cohort("all", 1, 2, seed=0))
    names = {"subject": "Participant", "time": "Trial", "response": "Choice", "reward": "Reward"}
    task = task[[*names, "condition", "stimulus"]].rename(columns=names)
    task.to_csv(tmp_path / "all.csv", index=False)
    execute("fdtlearn", "init", tmp_path)
    first, _ = read(tmp_path)
    (trial,) = first.conditions[0].trials
    assert first.in_steps and len(trial.reward) == 60


def test_a_draft_of_a_bids_task_leaves_out_what_is_no_recording(tmp_path):
    task = tidy_table(StepTask("bandit", 60).cohort("all", 1, 2, seed=0))
    task = task.assign(key=task["response"].map({1: "left", 0: "right"}), onset=task.index * 2.7)
    task.loc[task["time"] == 9, "key"] = "timeout"
    for number, (_, rows) in enumerate(task.groupby("subject"), 1):
        path = tmp_path / f"sub-0{number}/beh/sub-0{number}_task-cards_events.tsv"
        path.parent.mkdir(parents=True)
        own = rows.rename(columns={"reward": "feedback", "condition": "block"})
        own[["onset", "block", "key", "feedback"]].to_csv(path, sep="\t", index=False)
    (tmp_path / "participants.tsv").write_text("participant_id\tage\nsub-01\t20\nsub-02\t30\n")
    (tmp_path / "dataset_description.json").write_text('{"Name": "cards"}')
    (tmp_path / "broken.mat").write_text("no such thing")
    said = execute("fdtlearn", "init", tmp_path).stdout
    assert "options: left, right" in said and "Hz" not in said
    assert "Could not be read, for the causes above: `broken.mat`" in said
    found = read(tmp_path)
    assert [(each.name, len(each.conditions[0].trials)) for each in found] == [("01", 4), ("02", 4)]
    assert "Columns not used: `onset`" in execute("fdtlearn", "check", ".", cwd=tmp_path).stdout
