"""Task logs, and the files beside the data: each gives the values of a clean file."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest
from generators import awkward_logs
from numpy.testing import assert_allclose
from support.lab_files import (
    only_trial,
    read,
    refusal,
    save_hdf5,
    save_mat,
    save_nwb,
    study,
    wander,
)

from fdtlearn.ingest.assemble.opening import open_study

AWKWARD = """alf_table_pqt alf_reward_in_own_file timeline_csv json_lines r_write_table
spss_null_in_excel lists_in_cells struct_with_blocks bids_start_time phy_noise_cluster
nwb_events_table nwb_interval_series nwb_rate_override_keeps_start nwb_many_rois
json_labels_stay_text json_as_table""".split()
SIGNALS = {"stimulus": "s", "response": "r"}


@pytest.mark.parametrize("name", AWKWARD)
def test_a_log_from_an_independent_generator_reads_as_its_clean_copy(name, tmp_path):
    awkward_logs.write_all({name: awkward_logs.CASES[name]}, tmp_path)
    result, seen = awkward_logs.check(name, tmp_path)
    assert result == "pass" and seen.startswith("same as clean")


def structs(rows):
    array = np.empty(len(rows), [(name, object) for name in rows[0]])
    for number, row in enumerate(rows):
        array[number] = tuple(row.values())
    return array


def labelled(folder, layout):
    """Two people, each in a group, with two conditions of two trials. Returns the file's keys."""
    labels = pd.MultiIndex.from_product(
        [["007", "7"], ["calm", "wild"], [1, 2]], names=["who", "c", "run"]
    )
    trials = labels.to_frame(index=False).assign(g=lambda t: "g" + t["who"])
    trials["s"], trials["r"] = (
        [list(wander(30, n)) for n in range(8)],
        [[n + 0.5] * 29 + [0] for n in range(8)],
    )
    long = trials.explode(["s", "r"]).astype({"s": float, "r": float})
    rows, path = long.to_dict("records"), folder / f"a.{layout.split('-')[-1]}"
    {
        "csv": lambda: long.to_csv(path, index=False),
        "h5": lambda: save_hdf5(path, long),
        "npz": lambda: np.savez(path, **{k: np.array(v.tolist()) for k, v in long.items()}),
        "json": lambda: path.write_text(json.dumps([*rows[:9], *rows[9:], None])),
        "jatos-txt": lambda: path.write_text(f"{json.dumps(rows[:120])}\n{json.dumps(rows[120:])}"),
        "samples-mat": lambda: save_mat(path, {"t": structs(rows)}),
        "trials-mat": lambda: save_mat(path, {"t": structs(trials.to_dict("records"))}),
        "lists-json": lambda: trials.to_json(path, orient="records"),
        "lists-parquet": lambda: trials.to_parquet(path),
        "lists-csv": lambda: trials.to_csv(path, index=False),
    }[layout]()
    prefix = "t." * layout.endswith("mat")
    return {"file": path.name, "rate": 10} | {key: prefix + name for key, name in SIGNALS.items()}


@pytest.mark.parametrize(
    "layout",
    "csv h5 npz json jatos-txt samples-mat trials-mat lists-json lists-parquet lists-csv".split(),
)
def test_every_label_splits_every_layout(layout, tmp_path):
    columns = {
        "subject_column": "who",
        "group_column": "g",
        "condition_column": "c",
        "trial_column": "run",
    }
    found = read(study(tmp_path, **labelled(tmp_path, layout), **columns))
    assert [(each.name, each.group, dict(each.cautions)) for each in found] == [
        ("007", "g007", {}),
        ("7", "g7", {}),
    ]
    trials = [t for each in found for c in each.conditions for t in c.trials]
    assert_allclose([t.stimulus for t in trials], [wander(30, n) for n in range(8)])
    assert [t.response[0] for t in trials] == [n + 0.5 for n in range(8)]


def test_keep_takes_rows_of_one_kind_from_nested_records(tmp_path):
    rows = [{"kind": "intro", "answer": None}]
    for step, value in enumerate(wander(40)):
        rows += [
            {"kind": "cross", "answer": {"value": "j"}},
            {"kind": "Slider", "s": value, "answer": {"value": step}},
        ]
    (tmp_path / "a.json").write_text(json.dumps({"id": "p1", "trials": rows}))
    keys = {"keep": {"kind": "slider"}, "time_unit": "step"}
    for own in (
        {"file": "a.json", "stimulus": "trials.s", "response": "trials.answer.value"},
        {"table": "a.json", "columns": {"stimulus": "s", "response": "answer.value"}},
    ):
        assert_allclose(only_trial(study(tmp_path, **own, **keys)).response, np.arange(40))
        refusal(study(tmp_path, **own, **keys | {"keep": {"kind": "slidr"}}), "`Slider`")
        refusal(study(tmp_path, **own, **keys | {"keep": {"sort": "slider"}}), "`sort`")


def test_results_that_no_column_tells_apart_are_not_joined_in_silence(tmp_path):
    lines = (
        [{"s": s, "r": r} for s, r in zip(wander(30, n), wander(30, 9), strict=True)]
        for n in (1, 2)
    )
    (tmp_path / "a.txt").write_text("".join(map(json.dumps, lines)))
    keys = {"file": "a.txt", "rate": 1, **SIGNALS}
    assert "several-results" in read(study(tmp_path, **keys))[0].cautions
    assert [each.name for each in read(study(tmp_path, **keys, subject_column="result"))] == [
        "1",
        "2",
    ]


def test_an_inherited_sidecar_gives_names_and_rate_unless_a_key_disagrees(tmp_path):
    path = tmp_path / "sub-01/beh/sub-01_task-a_physio.tsv.gz"
    path.parent.mkdir(parents=True)
    np.savetxt(path, np.c_[wander(50), wander(50, 1)], delimiter="\t")
    sidecar = tmp_path / "task-a_physio.json"
    sidecar.write_text(
        json.dumps({"SamplingFrequency": 25, "StartTime": -3, "Columns": ["s", "r"]})
    )
    keys = {"file": "sub-01/beh/sub-01_task-a_physio.tsv.gz", **SIGNALS}
    for more, step, cautions in (
        ({}, 0.04, []),
        ({"rate": 25}, 0.04, []),
        ({"rate": 50}, 0.02, ["sidecar-disagrees"]),
    ):
        (subject,) = read(study(tmp_path, **keys, **more))
        assert (subject.conditions[0].step, list(subject.cautions)) == (step, cautions)
    assert sidecar in open_study(tmp_path).input_files


def test_phys_parameters_give_the_rate_and_are_never_run(tmp_path):
    np.save(tmp_path / "spike_times.npy", np.array([250, 2250], "u8"))
    np.save(tmp_path / "s.npy", wander(30))
    (tmp_path / "params.py").write_text("raise SystemExit\nsample_rate = 1000.\n")
    keys = {"stimulus_file": "s.npy", "response_file": "spike_times.npy", "stimulus_rate": 10}
    trial = only_trial(
        study(tmp_path, **keys, stimulus="data", response="data", response_type="spike_times")
    )
    assert np.flatnonzero(trial.response).tolist() == [2, 22]


def test_time_stamps_are_the_events_whatever_the_data_hold(tmp_path):
    licks = {"name": "r", "data": [0.51, 0.62, 0.73], "timestamps": [1.05, 2.05, 2.55]}
    save_nwb(tmp_path / "a.nwb", [{"name": "s", "data": wander(30), "rate": 10.0}, licks])
    trial = only_trial(study(tmp_path, file="a.nwb", **SIGNALS, response_type="spike_times"))
    assert np.flatnonzero(trial.response).tolist() == [10, 20, 25]


def test_more_answers_than_outcomes_are_a_question(tmp_path):
    keys = {"file": "a.npz", "time_unit": "step", "response_type": "estimate", **SIGNALS}
    np.savez(tmp_path / "a.npz", s=wander(40), r=wander(43))
    refusal(study(tmp_path, **keys), "43 steps", "stop: 40")
    assert len(only_trial(study(tmp_path, **keys, stop=40)).response) == 40
    np.savez(tmp_path / "a.npz", s=wander(40), r=wander(41))
    assert "lengths-differ" in read(study(tmp_path, **keys))[0].cautions


@pytest.mark.parametrize("key", ["table", "file"])
@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv.gz", lambda: gzip.compress(b"1" * 2**22) * 1000, "16 MB"),
        (
            "a.csv.gz",
            lambda: (
                gzip.compress(b"time,stimulus,response\n")
                + gzip.compress(b"1,2,3\n" * 10**6) * 2000
            ),
            "rows",
        ),
        (
            "a.json",
            lambda: json.dumps([{f"k{n}": 1} for n in range(20_000)]).encode(),
            "20,000 different",
        ),
    ],
    ids=["one-line", "endless-rows", "own-keys"],
)
def test_a_file_far_past_a_limit_is_refused_unread(key, name, content, said, tmp_path):
    (tmp_path / name).write_bytes(content())
    signals = {"stimulus": "stimulus", "response": "response"} if key == "file" else {}
    refusal(study(tmp_path, **{key: name}, **signals), said, "limit")


@pytest.mark.parametrize("tracked", [False, True])
def test_a_list_of_records_in_a_log_does_not_replace_its_rows(tracked, tmp_path):
    first = {"kind": "instructions", "view_history": [{"page": 0}, {"page": 1}]}
    mouse = {"mouse": [{"x": 1}, {"x": 2}]} if tracked else {}
    rows = [
        {"kind": "slider", "time": n, "stimulus": n % 7, "response": n % 5, **mouse}
        for n in range(40)
    ]
    (tmp_path / "log.json").write_text(json.dumps(rows if tracked else [first, *rows]))
    trial = only_trial(study(tmp_path, table="log.json", keep={"kind": "slider"}))
    assert_allclose(trial.response, np.arange(40) % 5)


def test_a_logs_own_result_is_not_taken_for_the_number_of_the_result(tmp_path):
    rows = [{"time": n, "stimulus": n % 7, "response": n % 5, "result": "win"} for n in range(40)]
    (tmp_path / "log.txt").write_text(f"{json.dumps(rows)}\n{json.dumps(rows)}")
    keys = {"stimulus": "stimulus", "response": "response", "time": "time"}
    assert len(read(study(tmp_path, file="log.txt", subject_column="result_number", **keys))) == 2
