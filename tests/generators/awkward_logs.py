"""Small files with traits from public bug reports and from the formats' specifications.

    python -m generators.awkward_logs FOLDER [NAME ...]

writes one study folder for each, with an EXPECT.txt and, in `clean/`, the same data in a plain
form; then checks each. Try one by hand with `fdtlearn check FOLDER/NAME`.
All data are synthetic and seeded.
"""

import csv
import datetime
import gzip
import json
import re
import sys
import traceback
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import savemat

CASES = {}
N = 400
_rng = np.random.default_rng(0)
T = np.arange(N) * 0.01
STEP = np.arange(1, N + 1)
# A continuous task
S = np.round(_rng.normal(size=N).cumsum(), 3)
R = np.round(np.r_[np.zeros(3), S[:-3]] + _rng.normal(size=N) * 0.1, 3)
# A slider from 0 to 100, in steps
MEAN = np.round(50 + 0.6 * _rng.normal(size=N).cumsum(), 1)
SEEN = np.round(MEAN + 4 * _rng.normal(size=N))
GUESS = np.round(
    pd.Series(np.r_[50, SEEN[:-1]]).ewm(alpha=0.3).mean().to_numpy() + _rng.normal(size=N)
)
# A bandit: 1 is the first option
P = np.round(1 / (1 + np.exp(-0.15 * _rng.normal(size=N).cumsum())), 3)
CHOICE = (_rng.uniform(size=N) < P).astype(float)
PAID = (_rng.uniform(size=N) < np.where(CHOICE, P, 1 - P)).astype(float)
MISS = _rng.uniform(size=N) < 0.05
MISS[[0, -1]] = False
SPIKES = np.sort(_rng.integers(30, 119_000, 600))  # samples at 30 kHz
CLUSTER = _rng.choice([0, 3, 7], 600)
SLIDER = {"response_type": "estimate", "time_unit": "step"}
BANDIT = {"response_type": "choices", "time_unit": "step"}


def case(report, says=None):
    """`says`: where the file is ambiguous, a pattern that a refusal or caution must match."""

    def register(function):
        function.report, function.says = report, says
        CASES[function.__name__] = function
        return function

    return register


def study(d, **keys):
    lines = ["format_version: 1", *(f"{k}: {json.dumps(v)}" for k, v in keys.items())]
    (d / "study.yaml").write_text("\n".join(lines) + "\n")


def text(path, rows, sep=",", encoding="utf-8", **more):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=sep, lineterminator="\n", **more).writerows(rows)


def clean(d, keys=(), **columns):
    (d / "clean").mkdir()
    pd.DataFrame(columns).to_csv(d / "clean/a.csv", index=False)
    study(d / "clean", table="a.csv", **dict(keys))


def missed(values, code=np.nan, where=MISS):
    return [code if m else v for v, m in zip(np.asarray(values).tolist(), where, strict=False)]


def clean_bandit(d, where=MISS):
    clean(
        d,
        BANDIT,
        time=STEP,
        stimulus=P,
        response=missed(CHOICE, where=where),
        reward=missed(PAID, where=where),
    )


def clean_slider(d, **more):
    clean(d, SLIDER, time=STEP, stimulus=MEAN, observed=SEEN, response=missed(GUESS), **more)


def clean_two_people(d, names):
    clean(
        d,
        SLIDER,
        subject=np.repeat(names, N),
        time=np.tile(STEP, 2),
        stimulus=np.tile(MEAN, 2),
        observed=np.tile(SEEN, 2),
        response=np.r_[missed(GUESS), missed(GUESS + 1)],
    )


def clean_spikes(d, times, units=None):
    (d / "clean").mkdir()
    np.savez(d / "clean/a.npz", s=S, spikes=times, **({} if units is None else {"unit": units}))
    study(
        d / "clean",
        file="a.npz",
        stimulus="s",
        stimulus_rate=100,
        response="spikes",
        response_type="spike_times",
        **({} if units is None else {"subject_column": "unit"}),
    )


def records(shift=0, **more):
    rows = zip(
        STEP.tolist(), MEAN.tolist(), SEEN.tolist(), missed(GUESS + shift, None), strict=False
    )
    return [dict(n=n, mean=m, seen=s, response=g, **more) for n, m, s, g in rows]


RECORD_KEYS = dict(time="n", stimulus="mean", observed="seen", response="response", **SLIDER)


@case("int-brain-lab/ibllib#54")
def alf_table_pqt(d):
    """IBL's trials table: Parquet named .pqt, choice -1/0/1, feedback -1 on a miss. Expected:
    read."""
    pd.DataFrame(
        {
            "probabilityLeft": P,
            "choice": missed(2 * CHOICE - 1, 0.0),
            "feedbackType": missed(2 * PAID - 1, -1.0),
        }
    ).to_parquet(d / "_ibl_trials.table.pqt")
    study(
        d,
        file="_ibl_trials.table.pqt",
        stimulus="probabilityLeft",
        response="choice",
        reward="feedbackType",
        options=[1, -1],
        **BANDIT,
    )
    clean_bandit(d)


def _alf(d, **keys):
    np.save(d / "trials.probabilityLeft.npy", P)
    np.save(d / "trials.choice.npy", np.array(missed(2 * CHOICE - 1, 0), int))
    np.save(d / "trials.feedbackType.npy", np.array(missed(2 * PAID - 1, -1), int))
    study(
        d,
        stimulus_file="trials.probabilityLeft.npy",
        response_file="trials.choice.npy",
        stimulus="data",
        response="data",
        options=[1, -1],
        **BANDIT,
        **keys,
    )
    clean_bandit(d)


@case("int-brain-lab/ibllib#72")
def alf_reward_in_own_file(d):
    """ALF keeps each column in its own .npy. Expected: `reward` may name one, as
    `subject_column` may."""
    _alf(d, reward="trials.feedbackType.npy")


@case("translationalneuromodeling/tapas#199", says=r"40[03]|length|longer|beyond")
def more_answers_than_inputs(d):
    """Four blocks joined, with one extra answer at each join: 403 answers, 400 inputs, no clock.
    Expected: a refusal or caution, since the answers slip by a step in each block."""
    savemat(
        d / "a.mat",
        {
            "mu": MEAN[:, None],
            "u": SEEN[:, None],
            "y": np.insert(GUESS, [100, 200, 300], 50)[:, None],
        },
    )
    study(d, file="a.mat", stimulus="mu", observed="u", response="y", **SLIDER)


def _timeline():
    rows = [{"trial_type": "html-keyboard-response", "response": "j"}]
    for row in records(trial_type="html-slider-response"):
        rows += [{"trial_type": "html-keyboard-response", "response": None}, row]
    return rows


@case("JATOS/JATOS#297")
def timeline_csv(d):
    """A whole timeline as jsPsych's CSV, with a welcome screen and fixations. Expected: the
    sliders."""
    names = ["trial_type", "response", "n", "mean", "seen"]
    cells = [
        ["null" if row.get(k, "") is None else row.get(k, "") for k in names] for row in _timeline()
    ]
    text(d / "a.txt", [names, *cells], quoting=csv.QUOTE_ALL)
    study(
        d,
        table="a.txt",
        keep={"trial_type": "html-slider-response"},
        **SLIDER,
        columns={"time": "n", "stimulus": "mean", "observed": "seen", "response": "response"},
    )
    clean_slider(d)


def _json_lines(d, name, lines):
    (d / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
    study(d, file=name, subject_column="who", **RECORD_KEYS)
    clean_two_people(d, ["a", "b"])


@case("JATOS/JATOS#258")
def json_lines(d):
    """JSON Lines, a record on each line. Expected: 2 subjects."""
    _json_lines(d, "a.jsonl", records(0, who="a") + records(1, who="b"))


@case("Rdatatable/data.table#763")
def r_write_table(d):
    """R's write.table with its defaults: spaces, quotes, NA, and row names with no header.
    Expected: read, since each row has exactly one more cell and it counts 1, 2, 3."""
    rows = zip(STEP, MEAN, SEEN, missed(GUESS, "NA"), strict=False)
    body = "".join(f'"{n}" {n} {m} {s} {g}\n' for n, m, s, g in rows)
    (d / "a.txt").write_text('"time" "stimulus" "observed" "response"\n' + body)
    study(d, table="a.txt", **SLIDER)
    clean_slider(d)


@case("jasp-stats/jasp-issues#4069")
def spss_null_in_excel(d):
    """SPSS's Excel export has the error cell #NULL! for a missing value. Expected: gaps."""
    import openpyxl

    book = openpyxl.Workbook()
    for row in [
        ["time", "stimulus", "observed", "response"],
        *zip(STEP.tolist(), MEAN, SEEN, missed(GUESS, "#NULL!"), strict=False),
    ]:
        book.active.append(row)
    book.save(d / "a.xlsx")
    study(d, table="a.xlsx", **SLIDER)
    clean_slider(d)


@case("psychopy/psychopy PR 2121")
def lists_in_cells(d):
    """PsychoPy's mouse saved on every frame: a row for each trial, and a list in each cell.
    Expected: 2 trials of 200 samples."""
    text(
        d / "a.csv",
        [
            ["mouse.time", "target.x", "mouse.x"],
            *(
                [str(v[at : at + 200].tolist()) for v in (np.tile(T[:200].round(2), 2), S, R)]
                for at in (0, 200)
            ),
        ],
    )
    study(d, file="a.csv", time="mouse.time", stimulus="target.x", response="mouse.x")
    clean(d, trial=np.repeat([1, 2], 200), time=np.tile(T[:200], 2), stimulus=S, response=R)


def _structs(**fields):
    array = np.empty((N, 1), [(name, object) for name in fields])
    for name, values in fields.items():
        for n, value in enumerate(values):
            array[n, 0][name] = value
    return array


@case("BrainardLab/mQUESTPlus#14")
def struct_with_blocks(d):
    """The same with two runs joined, told apart by a field. Expected: 2 conditions of 200 steps."""
    block = np.repeat([1, 2], 200)
    savemat(d / "a.mat", {"t": _structs(mu=MEAN, seen=SEEN, guess=GUESS, block=block)})
    study(
        d,
        file="a.mat",
        stimulus="t.mu",
        observed="t.seen",
        response="t.guess",
        condition_column="block",
        **SLIDER,
    )
    clean(d, SLIDER, condition=block, time=STEP, stimulus=MEAN, observed=SEEN, response=GUESS)


def _bids(d, name, columns, start=0.0):
    rows = "".join("\t".join(map(str, row)) + "\n" for row in zip(*columns.values(), strict=False))
    (d / f"sub-01_task-a_{name}.tsv.gz").write_bytes(gzip.compress(rows.encode(), mtime=0))
    sidecar = {"SamplingFrequency": 100.0, "StartTime": start, "Columns": list(columns)}
    (d / f"sub-01_task-a_{name}.json").write_text(json.dumps(sidecar))
    return f"sub-01_task-a_{name}.tsv.gz"


@case("translationalneuromodeling/tapas#198")
def bids_start_time(d):
    """The eye's file starts 0.15 s before the stimulus's, as its sidecar says. Expected:
    aligned."""
    study(
        d,
        stimulus_file=_bids(d, "stim", {"target": S}),
        rate=100,
        stimulus="1",
        response="1",
        response_file=_bids(
            d, "physio", {"eye": np.r_[R[:15], R], "pupil": np.ones(N + 15)}, -0.15
        ),
    )
    clean(d, time=T, stimulus=S, response=R)


def _kilosort(d, times, clusters, **keys):
    np.save(d / "spike_times.npy", times)
    np.save(d / "spike_clusters.npy", clusters)
    np.save(d / "s.npy", S)
    (d / "params.py").write_text("dat_path = 'a.bin'\nn_channels_dat = 32\nsample_rate = 30000.\n")
    keys = {k: v for k, v in ({"response_rate": 30000} | keys).items() if v}
    study(
        d,
        stimulus_file="s.npy",
        response_file="spike_times.npy",
        stimulus="data",
        response="data",
        stimulus_rate=100,
        response_type="spike_times",
        subject_column="spike_clusters.npy",
        **keys,
    )


@case("MouseLand/Kilosort#167", says="noise|cluster_group")
def phy_noise_cluster(d):
    """phy's cluster_group.tsv marks cluster 3 as noise. Expected: 2 subjects, or a caution."""
    _kilosort(d, SPIKES.astype("u8")[:, None], CLUSTER.astype("i4"))
    text(
        d / "cluster_group.tsv",
        [["cluster_id", "group"], [0, "good"], [3, "noise"], [7, "good"]],
        "\t",
    )
    clean_spikes(d, SPIKES[CLUSTER != 3] / 30000, CLUSTER[CLUSTER != 3])


def nwb_file(start=0.0):
    import pynwb

    f = pynwb.NWBFile("test", "test", datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC))
    f.add_stimulus(
        pynwb.TimeSeries(name="target", data=S, unit="deg", rate=100.0, starting_time=start)
    )
    return f


def nwb_study(f, d, response, manager=None, **keys):
    import pynwb

    with pynwb.NWBHDF5IO(d / "a.nwb", "w", manager=manager) as io:
        io.write(f)
    study(d, file="a.nwb", **({"stimulus": "target", "response": response} | keys))


@case("NWB schema: /events")
def nwb_events_table(d):
    """pynwb 4's EventsTable in /events, where the schema now puts events. Expected: 600 events."""
    f = nwb_file()
    table = f.create_events_table(name="licks", description="x")
    for time in SPIKES / 30000:
        table.add_row(timestamp=time)
    nwb_study(f, d, "licks/timestamp", response_type="spike_times")
    clean_spikes(d, SPIKES / 30000)


@case("NWB schema: IntervalSeries", says="interval|stop")
def nwb_interval_series(d):
    """Licks as an IntervalSeries: +1 at each start, -1 at each end. Expected: 100 events, not
    200."""
    import pynwb

    starts = 0.005 + np.sort(np.random.default_rng(2).choice(130, 100, replace=False)) * 0.03
    f = nwb_file()
    f.add_acquisition(
        pynwb.misc.IntervalSeries(
            "licks", np.tile([1, -1], 100).astype("i1"), np.c_[starts, starts + 0.02].ravel()
        )
    )
    nwb_study(f, d, "licks", response_type="spike_times")
    clean_spikes(d, starts)


@case("NWB schema: starting_time")
def nwb_rate_override_keeps_start(d):
    """Both series start at 0.15 s, and `response_rate` corrects the file's wrong rate, as a
    message advises. Expected: starting_time still holds."""
    import pynwb

    f = nwb_file(0.15)
    f.add_acquisition(
        pynwb.TimeSeries(name="eye", data=R, unit="deg", rate=0.01, starting_time=0.15)
    )
    nwb_study(f, d, "eye", response_rate=100)
    clean(d, time=T, stimulus=S, response=R)


@case("NWB schema: time is the first axis")
def nwb_many_rois(d):
    """A correct series of 400 frames x 4001 ROIs, with a rate. Expected: read."""
    import pynwb

    data = np.zeros((N, 4001), "f4")
    data[:, 0] = R
    f = nwb_file()
    f.add_acquisition(
        pynwb.TimeSeries(
            name="F", data=pynwb.H5DataIO(data, compression="gzip"), unit="a", rate=100.0
        )
    )
    nwb_study(f, d, "F[:,0]", time_axis="first")
    clean(d, time=T, stimulus=S, response=R)


@case("docs/data.md: labels stay text")
def json_labels_stay_text(d):
    """JSON strings "007" and "7" as subjects, in different conditions. Expected: 2 subjects."""
    (d / "a.json").write_text(json.dumps(records(0, who="007", c="x") + records(1, who="7", c="y")))
    study(d, file="a.json", subject_column="who", condition_column="c", **RECORD_KEYS)
    clean_two_people(d, ["007", "7"])


@case("docs/formats.md: a list of records is a table")
def json_as_table(d):
    """A list of records with the tidy names, given as `table:`. Expected: read."""
    rows = [
        dict(zip(["time", "stimulus", "observed", "response"], row.values(), strict=False))
        for row in records()
    ]
    (d / "a.json").write_text(json.dumps(rows))
    study(d, table="a.json", **SLIDER)
    clean_slider(d)


# ---- Writing and checking


def write_all(cases, root):
    for name, write in cases.items():
        folder = Path(root) / name
        folder.mkdir(parents=True)
        with warnings.catch_warnings(action="ignore"):
            write(folder)
        lines = [write.report, *(line.strip() for line in write.__doc__.splitlines())]
        (folder / "EXPECT.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


def _read(folder):
    """These two names are internal: `fdtlearn check` is the judge if they move."""
    from fdtlearn.ingest.assemble.opening import open_study
    from fdtlearn.ingest.assemble.subjects import read_subjects

    return list(read_subjects(open_study(folder)))


def _arrays(trial):
    """A reward counts only where there was a choice, and on any scale, as in the fit."""
    paid = trial.reward
    if paid is not None:
        paid = np.where(np.isnan(trial.response), np.nan, paid)
        paid = (paid - np.nanmin(paid)) / (np.nanmax(paid) - np.nanmin(paid))
    return {
        "stimulus": trial.stimulus,
        "response": trial.response,
        "observed": trial.observed,
        "reward": paid,
    }


def _difference(got, wanted):
    def shape(subjects):
        return [[[len(t.response) for t in c.trials] for c in s.conditions] for s in subjects]

    if shape(got) != shape(wanted):
        return f"samples by subject, condition and trial are {shape(got)}, not {shape(wanted)}"
    for subjects in zip(got, wanted, strict=False):
        for conditions in zip(*(s.conditions for s in subjects), strict=False):
            if not np.isclose(*(c.step for c in conditions)):
                return "the steps differ"
            for one, other in zip(*(map(_arrays, c.trials) for c in conditions), strict=False):
                for key, a in one.items():
                    if (a is None) != (other[key] is None):
                        return f"only one has `{key}`"
                    if a is not None and (
                        n := (~np.isclose(a, other[key], atol=1e-5, equal_nan=True)).sum()
                    ):
                        return f"`{key}` differs at {n} of {len(a)} samples"
    return ""


def check(name, root):
    """`pass`, `refused`, `misread` or `traceback`, and what was seen."""
    from fdtlearn import InputError

    folder, says = Path(root).absolute() / name, CASES[name].says
    wanted = _read(folder / "clean") if (folder / "clean").exists() else None
    try:
        got = _read(folder)
    except InputError as fault:
        said = " ".join(str(fault).replace(f"{folder}/", "").split())
        return "pass" if says and re.search(says, said) else "refused", said
    except Exception:
        return "traceback", traceback.format_exc()
    usual = {code for s in wanted or () for code in s.cautions}
    cautions = {code: why for s in got for code, why in s.cautions.items() if code not in usual}
    said = " ".join(cautions.values()).replace(f"{folder}/", "")
    difference = _difference(got, wanted) if wanted else "it was accepted"
    passed = not difference or (says and re.search(says, said))
    left_out = {why: n for s in got for why, n in s.omitted.items() if n}
    return (
        "pass" if passed else "misread",
        f"{difference or 'same as clean'}; cautions: {cautions or 'none'}; left out: "
        f"{left_out or 'none'}",
    )


if __name__ == "__main__":
    root, names = sys.argv[1], sys.argv[2:] or list(CASES)
    write_all({name: CASES[name] for name in names if not (Path(root) / name).exists()}, root)
    results = {name: check(name, root) for name in names}
    for name, (result, seen) in results.items():
        print(f"{result:9} {name} [{CASES[name].report}]: {seen[:600]}")
    sys.exit(any(result != "pass" for result, _ in results.values()))
