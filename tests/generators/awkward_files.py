"""Small files of the kinds that labs really have, each with what must be read from it.

    python -m generators.awkward_files FOLDER

writes one study folder for each, with an EXPECT.txt. Try it with `fdtlearn check FOLDER/NAME`.
All data are synthetic.
"""

import csv
import datetime
import gzip
import json
import struct
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

CASES = {}
N = 400
T = np.arange(N) * 0.01
S = np.round(np.random.default_rng(0).normal(size=N).cumsum(), 3)
R = np.round(np.r_[np.zeros(3), S[:-3]] + np.random.default_rng(1).normal(size=N) * 0.1, 3)
HEADER = ["time", "stimulus", "response"]


def case(function):
    CASES[function.__name__] = function
    return function


def study(d, **keys):
    lines = ["format_version: 1", *(f"{k}: {json.dumps(v)}" for k, v in keys.items())]
    (d / "study.yaml").write_text("\n".join(lines) + "\n")


def text(path, rows, sep=",", encoding="utf-8"):
    path.write_text("".join(sep.join(map(str, row)) + "\n" for row in rows), encoding=encoding)


def body():
    return [
        [round(t, 2), s, r] for t, s, r in zip(T.tolist(), S.tolist(), R.tolist(), strict=False)
    ]


def nwb_file(stimulus=True):
    import pynwb

    start = datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC)
    f = pynwb.NWBFile("test", "test", start)
    if stimulus:
        f.add_stimulus(pynwb.TimeSeries(name="target", data=S, unit="deg", rate=100.0))
    return f


def series(name, data, **more):
    import pynwb

    clock = {} if "timestamps" in more else {"rate": 100.0}
    return pynwb.TimeSeries(name=name, data=data, unit="deg", **(clock | more))


def save_nwb(f, d):
    import pynwb

    with pynwb.NWBHDF5IO(d / "a.nwb", "w") as io:
        io.write(f)


def spikes(seed, count=80, end=4.0):
    return np.sort(np.random.default_rng(seed).uniform(0, end, count))


def gapped(first, last):
    r = R.copy()
    r[first:last] = np.nan
    return r


def two_files(d, response, name):
    text(d / "s.tsv", [["target"], *([s] for s in S)])
    study(
        d, stimulus_file="s.tsv", response_file=response, rate=100, stimulus="target", response=name
    )


def labchart(d, preamble, rows, **keys):
    text(d / "a.txt", [["Interval=", "0.01 s"], *preamble, *rows], "\t")
    study(d, file="a.txt", rate=100, stimulus="Target", response="Eye", **keys)


def tobii(d, late):
    rows = [["Recording timestamp [μs]", "Event", "Target X [px]", "Gaze point X [px]"]]
    for i in range(N):
        rows.append([10000 * i, "", S[i], R[i]])
        if i % 100 == 50:
            rows.append([10000 * i + late, "KeyboardEvent", "", ""])
    text(d / "a.tsv", rows, "\t")
    study(d, file="a.tsv", time="Recording timestamp", stimulus="Target X", response="Gaze point X")


def nwb_study(f, d, response, **keys):
    save_nwb(f, d)
    study(d, file="a.nwb", stimulus="target", response=response, **keys)


@case
def nan_rows_shift_clock(d):
    """Expected: 400 samples, of which 100-119 are a gap (5%)."""
    rows = [["n/a"] * 2 if np.isnan(x) else [x, -x] for x in gapped(100, 120)]
    text(d / "physio.tsv", rows, "\t")
    two_files(d, "physio.tsv", "1")


@case
def nan_rows_tidy_rate(d):
    """Expected: 400 samples with 20 masked."""
    r = gapped(100, 120)
    text(
        d / "a.csv", [["stimulus", "response"], *zip(np.where(np.isnan(r), r, S), r, strict=False)]
    )
    study(d, table="a.csv", rate=100)


@case
def nwb_duplicate_unit_ids(d):
    """Expected: 4 subjects (10, 20, 30, 40 Hz), or a refusal that names the repeated ids."""
    f = nwb_file()
    for n, unit in enumerate([0, 1, 0, 1]):
        f.add_unit(id=unit, spike_times=spikes(n, 40 * (n + 1)))
    nwb_study(f, d, "units/*")


@case
def nwb_spikes_in_ms(d):
    """Expected: 20 Hz, since study.yaml says `response_time_unit: ms`; without it, a refusal."""
    f = nwb_file()
    f.add_unit(spike_times=np.r_[2.0, spikes(0, 79) * 1e3])
    nwb_study(f, d, "units/*", response_time_unit="ms")


@case
def nwb_time_slice_shifts(d):
    """Expected: the response starts at 0.2 s, beside stimulus sample 20; or a refusal."""
    f = nwb_file()
    f.add_acquisition(series("eye", np.c_[R, R]))
    nwb_study(f, d, "eye[20:400,0]")


@case
def lost_signal_32768(d):
    """Expected (docs/cleaning.md): the 60 samples of -32768 are masked as lost signal."""
    r = np.round(960 + R * 30)
    r[100:160] = -32768
    text(
        d / "a.csv",
        [
            ["time", "stimulus", "response"],
            *zip(T.round(2), np.round(960 + S * 30), r, strict=False),
        ],
    )
    study(d, table="a.csv", margin="50 ms")


@case
def abf1_sweeps_joined(d):
    """An episodic ABF 1.3 file with no synch array. Expected: 3 trials of 1600 samples."""
    r = np.tile(R, 4)
    data = np.round(np.r_[r, r + 1, r + 2] * 327.68).astype("<i2")
    head = bytearray(2048)
    fields = [(0, "4s", b"ABF "), (4, "f", 1.3), (8, "h", 5), (10, "i", data.size), (16, "i", 3)]
    fields += [(40, "i", 4), (120, "h", 1), (122, "f", 1e4), (138, "i", len(r))]
    fields += [(244, "f", 10.0), (252, "i", 32768), (442, "10s", b"IN 0      ")]
    for n in range(16):
        fields += [(410 + 2 * n, "h", -1 if n else 0), (602 + 8 * n, "8s", b"mV      ")]
        fields += [(730 + 4 * n, "f", 1.0), (922 + 4 * n, "f", 0.1), (1050 + 4 * n, "f", 1.0)]
    for at, kind, value in fields:
        struct.pack_into("<" + kind, head, at, value)
    (d / "a.abf").write_bytes(bytes(head) + data.tobytes())
    np.save(d / "s.npy", np.tile(S, 4))
    study(
        d,
        response_file="a.abf",
        stimulus_file="s.npy",
        stimulus="data",
        stimulus_rate=100,
        response="IN 0",
    )


@case
def zero_padded_event_times(d):
    """80 event times padded with 100 zeros, as MED-PC arrays are. Expected: 20 Hz, or a refusal."""
    np.savez(d / "a.npz", s=S, spikes=np.r_[spikes(0).round(2), np.zeros(100)])
    study(
        d,
        file="a.npz",
        stimulus="s",
        response="spikes",
        stimulus_rate=100,
        response_type="spike_times",
    )


@case
def labchart_export(d):
    """Expected: 400 samples."""
    preamble = [["ChannelTitle=", "Target", "Eye"], ["Range=", "10.000 V", "10.000 V"]]
    labchart(d, preamble, body())


@case
def labchart_wrong_channel(d):
    """A LabChart export with no time column, once the refused `Range=` row is removed.
    Expected: Target and Eye, or a refusal, since the header is longer than every row."""
    rows = [[0, s, r, round(np.sin(9 * t), 3)] for t, s, r in body()]
    labchart(d, [["ChannelTitle=", "Trigger", "Target", "Eye", "Pulse"]], rows)


@case
def deeplabcut(d):
    """Expected: some way to name the nose's x."""
    head = [["scorer", *["net"] * 6], ["bodyparts", *["target"] * 3, *["nose"] * 3]]
    head += [["coords", *["x", "y", "likelihood"] * 2]]
    text(d / "a.csv", [*head, *([i, S[i], 0, 0.99, R[i], 0, 0.99] for i in range(N))])
    study(d, file="a.csv", rate=100, stimulus="2", response="5")


@case
def utf16_data_utf8_sheet(d):
    """Expected: 400 steps."""
    rows = [["Trial", "Target", "Slide.RESP"], *([i + 1, S[i], R[i]] for i in range(N))]
    text(d / "a.txt", rows, "\t", "utf-16")
    text(d / "samples.tsv", [["subject", "condition", "file"], ["a", "slow", "a.txt"]], "\t")
    study(
        d,
        time="Trial",
        time_unit="step",
        stimulus="Target",
        response="Slide.RESP",
        encoding="utf-16",
    )


@case
def psychopy_instruction_rows(d):
    """Expected: 400 steps, as `table:` gives for the same file."""
    rows = [["trials.thisN", "target", "slider.response", "instr.started"], ["", "", "", 0.51]]
    text(d / "a.csv", rows + [[i, S[i], R[i], ""] for i in range(N)])
    study(
        d,
        file="a.csv",
        time="trials.thisN",
        time_unit="step",
        stimulus="target",
        response="slider.response",
    )


@case
def long_cell(d):
    """An unused column has one JSON cell of 140 kB. Expected: 400 steps."""
    moves = [{"x": i % 900, "y": i % 500, "t": i * 16, "event": "mousemove"} for i in range(3000)]
    cells = [json.dumps(moves, separators=(",", ":"))] + ["[]"] * (N - 1)
    table = pd.DataFrame({"trial_index": range(N), "target": S, "answer": R, "mouse": cells})
    table.to_csv(d / "a.csv", index=False, quoting=csv.QUOTE_ALL)
    study(
        d, file="a.csv", time="trial_index", time_unit="step", stimulus="target", response="answer"
    )


@case
def event_rows_same_stamp(d):
    """Event rows have no target or gaze. Expected: 400 samples at 0.01 s."""
    tobii(d, 0)


@case
def bids_physio_gz(d):
    """Expected: 400 samples."""
    rows = "".join(f"{s}\t{r}\n" for s, r in zip(S, R, strict=False))
    (d / "a_physio.tsv.gz").write_bytes(gzip.compress(rows.encode(), mtime=0))
    study(d, file="a_physio.tsv.gz", rate=100, stimulus="1", response="2")


@case
def kilosort_clusters(d):
    """Expected: some way to get 3 subjects."""
    np.save(d / "spike_times.npy", np.round(T * 30000).astype("u8")[:, None])
    np.save(d / "spike_clusters.npy", np.arange(N, dtype="i4") % 3)
    np.save(d / "s.npy", S)
    study(
        d,
        stimulus_file="s.npy",
        response_file="spike_times.npy",
        stimulus="data",
        response="data",
        stimulus_rate=100,
        response_rate=30000,
        response_type="spike_times",
        subject_column="spike_clusters.npy",
    )


@case
def nwb_transposed(d):
    """12 ROIs x 400 frames. Expected: a refusal that says the series is transposed."""
    f = nwb_file()
    f.create_processing_module("ophys", "x").add(series("F", np.stack([R + i for i in range(12)])))
    nwb_study(f, d, "F[:,*]")


@case
def nwb_nan_stop_time(d):
    """The last trial has no stop_time, and `stop: 3` leaves it out. Expected: 2 trials."""
    f = nwb_file()
    f.add_acquisition(series("eye", R))
    for start, stop in [(0.0, 1.5), (1.5, 3.0), (3.0, np.nan)]:
        f.add_trial(start_time=start, stop_time=stop)
    nwb_study(f, d, "eye", trials="trials", stop=3)


@case
def nwb_step_continuity(d):
    """The stimulus has continuity "step". Expected: held values, 400 samples at 0.01 s."""
    f = nwb_file(False)
    times = np.array([0, 0.3, 0.5, 1.2, 1.4, 2.5, 2.9, 3.6])
    f.add_stimulus(series("target", S[:8], timestamps=times, continuity="step"))
    f.add_acquisition(series("eye", R))
    nwb_study(f, d, "eye")


@case
def nwb_empty_obs_intervals(d):
    """Unit 1 was never observed. Expected: all masked."""
    f = nwb_file()
    f.add_unit(spike_times=spikes(0), obs_intervals=[[0.0, 4.0]])
    f.add_unit(spike_times=[], obs_intervals=np.zeros((0, 2)))
    nwb_study(f, d, "units/1")


@case
def nwb_intervals_in_module(d):
    """Expected: 2 trials from processing/behavior/blocks."""
    import pynwb

    f = nwb_file()
    f.add_acquisition(series("eye", R))
    table = pynwb.epoch.TimeIntervals(name="blocks", description="x")
    table.add_row(start_time=0.0, stop_time=2.0)
    table.add_row(start_time=2.0, stop_time=4.0)
    f.create_processing_module("behavior", "x").add(table)
    nwb_study(f, d, "eye", trials="blocks")


@case
def nwb_event_series(d):
    """The events are the series' timestamps. Expected: those, or a way to name them."""
    f = nwb_file()
    sizes = np.random.default_rng(0).uniform(0.5, 3, 80)
    f.add_acquisition(series("events", sizes, timestamps=spikes(0), continuity="instantaneous"))
    nwb_study(f, d, "events", response_type="spike_times", response_time_unit="s")


@case
def mat_cell_then_row(d):
    """Each cell is channels x time. Expected: 2 trials."""
    from scipy.io import savemat

    trial, time = np.empty((2, 1, 2), object)
    for n in range(2):
        trial[0, n], time[0, n] = np.stack([S, R]), T
    savemat(d / "a.mat", {"data": {"trial": trial, "time": time}})
    study(
        d,
        file="a.mat",
        stimulus="data.trial{:}(1,:)",
        response="data.trial{:}(2,:)",
        time="data.time",
    )


@case
def mat_char_choices(d):
    """A 1 x 400 char vector 'LRL…'. Expected: 400 choices."""
    from scipy.io import savemat

    savemat(d / "a.mat", {"p": 0.2 + 0.6 * (np.arange(N) // 50 % 2), "c": "LRLL" * 100})
    study(
        d,
        file="a.mat",
        stimulus="p",
        response="c",
        time_unit="step",
        response_type="choices",
        options=["L", "R"],
    )


@case
def mat_missing_event_field(d):
    """As Bpod saves it: a trial with no such event has no field. Expected: 3 trials, one silent."""
    from scipy.io import savemat

    trials = np.empty((1, 3), object)
    for n in range(3):
        trials[0, n] = {"Events": {"Tup": 4.0} if n == 1 else {"Port1In": spikes(n)}}
    savemat(d / "a.mat", {"Trial": trials, "s": S})
    study(
        d,
        file="a.mat",
        stimulus="s",
        stimulus_rate=100,
        response="Trial.Events.Port1In",
        response_type="spike_times",
    )


@case
def excel_uncached_formulas(d):
    """Expected: a message that the formulas have no saved values."""
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["time", "stimulus", "response"])
    for i, (t, s, _) in enumerate(body()):
        book.active.append([t, s, f"=B{i + 2}*2"])
    book.save(d / "a.xlsx")
    study(d, table="a.xlsx")


def plain(d, **keys):
    text(d / "a.csv", [HEADER, *body()])
    study(d, table="a.csv", **keys)


def labelled(d, column, labels):
    rows = [[f"s{n}", label, *row] for n, label in enumerate(labels) for row in body()]
    text(d / "a.csv", [["subject", column, *HEADER], *rows])
    study(d, table="a.csv")


@case
def group_in_two_spellings(d):
    """Expected: one group, or a caution that names both spellings."""
    labelled(d, "group", ["WT", "wt", "WT"])


@case
def copied_subject(d):
    """Two subjects hold the very same responses, as when a file is copied by mistake.
    Expected: a caution that names both."""
    labelled(d, "group", ["a", "a"])


@case
def decimal_comma_in_interval(d):
    """Expected: 1.5 to 2.5 s masked, or a refusal as ambiguous."""
    plain(d, exclude="1,5-2,5")


@case
def unit_after_interval(d):
    """Expected: 0.2 to 0.9 s masked."""
    plain(d, exclude="200-900 ms")


@case
def step_in_samples(d):
    """Expected: a step of 0.02 s."""
    plain(d, step="2 samples")


@case
def setting_with_unit(d):
    """Expected: 0.2 s, since values may carry units."""
    plain(d, settings={"max_delay": "200 ms"})


@case
def one_column_twice(d):
    """Expected: a refusal, since stimulus and response are one column."""
    plain(d, columns={"stimulus": "response", "response": "response"})


@case
def thousands_separator(d):
    """Whole numbers, with 1.019 beside 971. Expected: a refusal as ambiguous."""
    counts = [f"{n:,}".replace(",", ".") for n in np.round(1000 + 20 * (R - R.mean())).astype(int)]
    rows = zip(range(0, 10 * N, 10), np.round(S * 20).astype(int), counts, strict=False)
    text(d / "a.csv", [["time (ms)", "stimulus", "response"], *rows], ";")
    study(d, table="a.csv")


@case
def two_sheets(d):
    """The draft was edited and saved as CSV. Expected: a refusal that names both."""
    text(d / "a.csv", [HEADER, *body()])
    text(d / "samples.tsv", [["subject", "file"], ["old", "a.csv"]], "\t")
    text(d / "samples.csv", [["subject", "file"], ["new", "a.csv"]])
    study(d, time="time", stimulus="stimulus", response="response")


@case
def joined_in_other_order(d):
    """Two exports were joined, and the second header has another order. Expected: one subject
    with two conditions, or a refusal."""
    first = [["subject", "condition", *HEADER], *(["a", "slow", *row] for row in body())]
    second = [["condition", "subject", *HEADER], *(["fast", "a", *row] for row in body())]
    text(d / "a.csv", first + second)
    study(d, table="a.csv")


@case
def clock_time_under_ms(d):
    """Expected: a step of 0.01 s, or a refusal."""
    rows = [[f"13:00:{t:06.3f}", s, r] for t, s, r in body()]
    text(d / "a.csv", [["time (ms)", "stimulus", "response"], *rows])
    study(d, table="a.csv")


@case
def unclosed_quote(d):
    """A note holds one quotation mark. Expected: 400 samples, or a refusal that names row 102."""
    notes = {100: '"moved', 300: 'screen 24"'}
    text(
        d / "a.csv",
        [[*HEADER, "note"], *([*row, notes.get(i, "")] for i, row in enumerate(body()))],
    )
    study(d, table="a.csv")


@case
def code_in_stimulus(d):
    """One stimulus value is -999. Expected: masked, or named."""
    text(d / "a.csv", [HEADER, *([t, -999 if t == 2 else s, r] for t, s, r in body())])
    study(d, table="a.csv")


@case
def comment_lines(d):
    """Lines that start with # stand above a list of spike times. Expected: 20 Hz."""
    text(
        d / "spikes.txt",
        [["# duration (ms): 4000"], ["# intensity: 76"], [], *([t] for t in spikes(0))],
    )
    np.save(d / "s.npy", S)
    study(
        d,
        stimulus_file="s.npy",
        stimulus="data",
        stimulus_rate=100,
        response_file="spikes.txt",
        response="1",
        response_type="spike_times",
    )


@case
def label_for_each_trial(d):
    """Trials are rows, and a vector gives each one's condition. Expected: 2 conditions of 3
    trials."""
    from scipy.io import savemat

    signals = {"target": np.tile(S, (6, 1)), "response": np.tile(R, (6, 1))}
    savemat(d / "a.mat", signals | {"width": [11, 17] * 3})
    study(
        d, file="a.mat", stimulus="target", response="response", rate=100, condition_column="width"
    )


@case
def far_cell(d):
    """One stray value in the last column. Expected: read as fast as without it."""
    import openpyxl

    book = openpyxl.Workbook()
    for row in [HEADER, *body()]:
        book.active.append(row)
    book.active["XFD1"] = "x"
    book.save(d / "a.xlsx")
    study(d, table="a.xlsx")


@case
def gap_among_many_trials(d):
    """1000 trials, and one NaN in the stimulus. Expected: read as fast as without it."""
    trial, sample = np.divmod(np.arange(50_000), 50)
    stimulus = np.random.default_rng(0).normal(size=(1000, 50)).cumsum(axis=1).ravel()
    table = pd.DataFrame({"trial": trial, "time": sample * 0.01, "stimulus": stimulus})
    table = table.assign(response=np.roll(stimulus, 2))
    table.loc[25, "stimulus"] = np.nan
    table.to_parquet(d / "a.parquet")
    study(d, table="a.parquet")


def write_all(cases, root):
    for name, write in cases.items():
        folder = Path(root) / name
        folder.mkdir(parents=True)
        with warnings.catch_warnings(action="ignore"):
            write(folder)
        lines = (line.strip() for line in write.__doc__.splitlines())
        (folder / "EXPECT.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    write_all(CASES, sys.argv[1])
