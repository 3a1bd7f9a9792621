"""What a file or a tool says of its own data is used, in every format."""

import h5py
import numpy as np
import pandas as pd
import pytest
from generators import awkward_studies
from numpy.testing import assert_allclose, assert_array_equal
from support.lab_files import contents, only_trial, read, save_mat, save_nwb, study, wander

S, R, TIME = wander(200), wander(200, 1), np.arange(200) / 50
LONG = {
    "s": np.r_[S, -S],
    "r": np.r_[R, 2 * R],
    "t": np.r_[TIME, TIME],
    "who": np.repeat([1, 2], 200),
}
SIGNALS = {"stimulus": "s", "response": "r"}


@pytest.mark.parametrize(
    "name",
    """bids_timestamps_in_ms phy_beside_table_in_ms suite2p_rejected_regions abf_gap_free_with_pause
    psychopy_clicked_name jspsych_mouse_records wave_clus_matrix hdf5_shared_stimulus
    parquet_with_time_as_index""".split(),
)
def test_it_reads_as_the_same_data_in_a_plain_file(name, tmp_path):
    awkward_studies.write_all({name: awkward_studies.CASES[name]}, tmp_path)
    found, plain = (contents(read(tmp_path / name / part)) for part in ("", "clean"))
    for one, other in zip(found, plain, strict=True):
        assert_allclose(np.hstack(one[4:7]), np.hstack(other[4:7]), atol=1e-3)


@pytest.mark.parametrize("label", ["resp.who", "who", "info.who"])
def test_sibling_structs_are_one_long_table(tmp_path, label):
    parts = {"stim": {"s": LONG["s"]}, "resp": {"r": LONG["r"]}, "info": {}}
    parts["info" if "info" in label else "resp"]["who"] = LONG["who"]
    save_mat(tmp_path / "a.mat", parts | {"info": parts["info"] or 0})
    keys = {"stimulus": "stim.s", "response": "resp.r", "subject_column": label, "rate": 50}
    first, second = contents(read(study(tmp_path, file="a.mat", **keys)))
    assert_allclose([*first[5:7], *second[5:7]], [S, R, -S, 2 * R])


@pytest.mark.parametrize("file", ["a.mat", "structs.mat", "a.npz", "a.h5", "a.csv"])
def test_keep_picks_rows_in_any_format(tmp_path, file):
    path, table = tmp_path / file, pd.DataFrame(LONG)
    if file == "a.h5":
        with h5py.File(path, "w") as stored:
            stored.update(LONG)
    else:
        save = {
            "a.mat": lambda: save_mat(path, LONG),
            "structs.mat": lambda: save_mat(path, {"d": table.to_records(index=False)}),
            "a.npz": lambda: np.savez(path, **LONG),
            "a.csv": lambda: table.to_csv(path),
        }
        save[file]()
    keys = {key: "d." * ("structs" in file) + name for key, name in SIGNALS.items()}
    trial = only_trial(study(tmp_path, file=file, keep={"who": 2}, **keys))
    assert_allclose([trial.stimulus, trial.response], [-S, 2 * R])


def test_a_key_that_overrules_a_files_clock_is_named(tmp_path):
    series = [{"name": "s", "data": S, "rate": 50.0}, {"name": "r", "data": R, "timestamps": TIME}]
    save_nwb(tmp_path / "a.nwb", series)
    assert not read(study(tmp_path, file="a.nwb", response_rate=50, **SIGNALS))[0].cautions
    (subject,) = read(study(tmp_path, file="a.nwb", response_rate=48, **SIGNALS))
    assert "a.nwb implies 50" in subject.cautions["sidecar-disagrees"]


def test_observed_in_its_own_file_keeps_its_own_times(tmp_path):
    pd.DataFrame({"t": TIME, "s": S, "r": R}).to_csv(tmp_path / "a.csv")
    pd.DataFrame({"t": TIME[20:], "o": 3 * S[20:]}).to_csv(tmp_path / "o.csv")
    keys = {"file": "a.csv", "time": "t", "observed": "o", "observed_file": "o.csv"}
    assert_allclose(only_trial(study(tmp_path, **keys, **SIGNALS)).observed[20:], 3 * S[20:])


@pytest.mark.parametrize("name", ["cluster_groups.csv", "cluster_info.tsv"])
def test_phys_other_files_mark_noise(tmp_path, name):
    np.save(tmp_path / "spike_times.npy", np.linspace(0, 3.9, 90))
    np.save(tmp_path / "spike_clusters.npy", np.arange(90) % 3)
    np.save(tmp_path / "s.npy", S)
    more = ("\tn_spikes", "\t30") if "info" in name else ("", "")
    rows = [f"{n}\t{group}{more[1]}" for n, group in enumerate(["good", "noise", "mua"])]
    (tmp_path / name).write_text("\n".join([f"cluster_id\tgroup{more[0]}", *rows]))
    keys = {"stimulus_file": "s.npy", "response_file": "spike_times.npy", "stimulus_rate": 50}
    keys |= {"stimulus": "data", "response": "data", "subject_column": "spike_clusters.npy"}
    assert [s.name for s in read(study(tmp_path, response_type="spike_times", **keys))] == [
        "0",
        "2",
    ]


@pytest.mark.parametrize(
    "marks", [{"iscell": [[1, 0.9], [0, 0.1], [1, 0.7]]}, {"idx_components_bad": [1]}]
)
def test_regions_that_are_no_cell_are_left_out(tmp_path, marks):
    save_mat(tmp_path / "a.mat", {"F": np.array([R, -R, 2 * R]), "s": S, **marks})
    subjects = read(study(tmp_path, file="a.mat", stimulus="s", response="F(*,:)", rate=50))
    assert [each.name for each in subjects] == ["1", "3"]


def test_a_trackers_likelihood_masks_its_own_point(tmp_path):
    low = np.arange(200) % 40 == 7
    scores = {"nose_likelihood": np.where(low, 0.1, 0.99), "tail_likelihood": 0.0}
    pd.DataFrame({"time": TIME, "s": S, "nose_x": R} | scores).to_csv(tmp_path / "a.csv")
    trial = only_trial(study(tmp_path, file="a.csv", stimulus="s", response="nose_x"))
    assert_array_equal(np.isnan(trial.response), low)


def test_enumerations_booleans_lists_of_one_and_totals(tmp_path):
    chose, paid = (np.median(R) < R) * 1, S > 0
    keys = {"response_type": "choices", "time_unit": "step", "options": ["left", "right"]}
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("c", data=chose, dtype=h5py.enum_dtype({"right": 0, "left": 1}))
        file["paid"] = paid
    trial = only_trial(study(tmp_path, file="a.h5", response="c", reward="paid", **keys))
    assert_array_equal([trial.response, trial.reward], [chose, paid])
    (folder := tmp_path / "table").mkdir()
    rows = [
        f"p1,{n},['{'left' if c else 'right'}'],{p}"
        for n, (c, p) in enumerate(zip(chose, paid, strict=True))
    ]
    (folder / "a.csv").write_text("\n".join(["subject,time,response,reward", *rows, "Total,,,93"]))
    trial = only_trial(study(folder, table="a.csv", **keys))
    assert_array_equal([trial.response, trial.reward], [chose, paid])
