"""Small studies with traits from public reports and from the formats' specifications.

    python -m generators.awkward_studies FOLDER [NAME ...] [--fdtlearn COMMAND] [--write-only]

writes one study folder for each, with an EXPECT.txt and, in `clean/`, the same data in a plain
form. It then runs the command on each, prints ok or FAIL, and exits 0 when all hold.
All data are synthetic and seeded. They are samples of kinds of fault.
"""

import argparse
import csv
import json
import re
import shutil
import struct
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import savemat
from scipy.special import expit

from generators import known_answers as known
from generators.awkward_logs import (
    BANDIT,
    CHOICE,
    CLUSTER,
    GUESS,
    MEAN,
    PAID,
    SEEN,
    SLIDER,
    SPIKES,
    STEP,
    N,
    P,
    R,
    S,
    T,
    _bids,
    _kilosort,
    clean,
    clean_bandit,
    clean_slider,
    clean_spikes,
    missed,
    nwb_file,
    nwb_study,
    study,
    text,
    write_all,
)

CASES = {}
SIDES = dict(options=["left", "right"], **BANDIT)
PICKS = list(
    zip(
        STEP.tolist(),
        P.tolist(),
        missed(np.where(CHOICE, "left", "right"), ""),
        missed(PAID.astype(int), ""),
        strict=False,
    )
)


def case(says=None, holds=None, how="check"):
    """`says`: a refusal or caution that matches it will do. Otherwise `fdtlearn check` must show
    what it shows for `clean/`; or, with `holds`, that must be true of the tables of `fdtlearn
    run`."""

    def register(function):
        function.report, function.says, function.holds = function.__name__, says, holds
        function.how = "run" if holds else how
        CASES[function.__name__] = function
        return function

    return register


# ---- Subjects whose answer is known


def reporters(seed=0, size=4, drives=(0.1, 0.6, 3.6), gain=None, middle=200.0, scale=3.0):
    """Kalman filters (ν = 2), or delta rules if `gain` is given."""
    rng, blocks = np.random.default_rng(seed), []
    for subject in range(size):
        for c, drive in enumerate(drives):
            target = rng.normal(0, drive**0.5, 80).cumsum()
            seen = target + rng.normal(size=80)
            belief = (
                pd.Series(np.r_[0, seen[:-1]])
                .ewm(alpha=gain or 2 / (1 + (1 + 4 / drive) ** 0.5), adjust=False)
                .mean()
            )
            values = {
                "stimulus": target,
                "observed": seen,
                "response": belief + rng.normal(0, 0.15, 80),
            }
            blocks.append(
                pd.DataFrame(
                    {"subject": f"p{subject}", "condition": f"c{c}", "time": np.arange(1, 81)}
                    | {key: middle + scale * each for key, each in values.items()}
                )
            )
    return pd.concat(blocks, ignore_index=True).round(2)


def players(seed, steps, gain, sharpness, period):
    """Six delta rules in a bandit whose odds reverse."""
    rng, rows = np.random.default_rng(seed), []
    for subject in range(6):
        values = [0.5, 0.5]
        for step in range(steps):
            chance = (0.8, 0.2)[step // period % 2]
            chose = int(rng.random() < expit(sharpness * (values[1] - values[0])))
            paid = int(chose == (rng.random() < chance))
            values[chose] += gain * (paid - values[chose])
            rows.append((f"p{subject}", step + 1, chance, chose, paid))
    return pd.DataFrame(rows, columns="subject time stimulus response reward".split())


def tracker(rng):
    """One trace in six conditions, with ν = 2."""
    kind = known.Case(
        "class",
        2,
        known.error_driven(2, 60.0),
        readout=known.noisy(1, 0, 0.05),
        trials=1,
        samples=2500,
    )
    return known.record(kind, "a", rng).reset_index(drop=True)


def bouts(rng, count, share, length):
    return np.isin(
        np.arange(count),
        rng.integers(0, count, int(share * count / length))[:, None] + np.arange(length),
    )


def pair(d, awkward, plain, clean_keys=(), **keys):
    awkward.to_csv(d / "a.csv", index=False)
    study(d, table="a.csv", **keys)
    clean(d, keys | dict(clean_keys), **plain)


def is_two(out):
    g = pd.read_csv(out / "groups.tsv", sep="\t").iloc[0]
    seen = f"{g.verdict} ({g.reason}), nu {g.nu:.2f} ({g.nu_low:.2f} to {g.nu_high:.2f}), best {g.best_learner}, cautions {g.cautions}"  # noqa: E501
    return g.verdict == "parametric-or-nested" and abs(g.nu - 2) < 0.15, seen


def learner_is(*right):
    def holds(out):
        g = pd.read_csv(out / "groups.tsv", sep="\t", keep_default_na=False).iloc[0]
        seen = (
            f"{g.reason}, best `{g.best_learner}`, gain {str(g.gain)[:5]}, cautions '{g.cautions}'"
        )
        return bool(set(g.best_learner.split(";")) & set(right)), seen

    return holds


def slope_is_unsure(out):
    rows = pd.read_csv(out / "covariates.tsv", sep="\t").query("quantity == 'gain'")
    return not (rows["low"] > 0).any(), rows[["slope", "low", "high"]].round(4).to_string(
        index=False
    )


# ---- Faults of meaning


@case(r"carr(y|ies|ied) (on|over)|start\w* afresh", learner_is("delta-rule"))
def beliefs_carry_over(d):
    """ampl-psych/EMC2 PR 169: whether values reset is the design's to say. One task is cut into
    runs of 30 steps, the counter runs on, and so do the beliefs. Right: `delta-rule`, gain
    0.1."""
    table = players(1, 300, 0.1, 9.0, 50)
    pair(d, table.assign(trial=(table["time"] - 1) // 30), table, **BANDIT)


@case(r"`stimulus` holds 0|stimulus holds 0", is_two)
def stimulus_zero_on_miss(d):
    """michaelbach/FrACT10#35: a step that timed out logs 0 as what was presented. Here 4% do,
    among values near 200. Right: missed steps, ν = 2 and `kalman`."""
    table = reporters(size=6)
    miss = np.random.default_rng(5).random(len(table)) < 0.04
    plain = table.assign(
        **{key: table[key].mask(miss) for key in ("stimulus", "observed", "response")}
    )
    pair(d, plain.fillna({"stimulus": 0}), plain, **SLIDER)


@case(r"holds 50\b|starting (value|position)|slider's start", is_two)
def slider_left_at_start(d):
    """jspsych/jsPsych#573: an untouched slider logs its starting value. Here 12% of answers are
    exactly 50. Right: they are not scored, and ν = 2."""
    table = reporters(size=6, middle=50, scale=1.2)
    untouched = np.random.default_rng(5).random(len(table)) < 0.12
    pair(
        d,
        *(table.assign(response=table["response"].mask(untouched, code)) for code in (50, np.nan)),
        **SLIDER,
    )


@case(r"`likelihood`", is_two)
def occluded_point_jumps(d):
    """DeepLabCut/DeepLabCut#518: a hidden point is placed on another part, with a low likelihood.
    Right: ν = 2 without those 6% of frames, or a message that names the column."""
    rng = np.random.default_rng(3)
    table = tracker(rng)
    hidden = bouts(rng, len(table), 0.06, 10)
    jumped = table.assign(response=table["response"].mask(hidden, rng.normal(1.9, 0.2, len(table))))
    pair(
        d,
        jumped.assign(likelihood=np.where(hidden, 0.02, 0.99)),
        table.assign(response=table["response"].mask(hidden)),
    )


@case(r"wrap_at", is_two)
def angles_in_a_trace(d):
    """neuroinformatics-unit/movement PR 855: a heading wraps at ±π. Right: ν = 2, or a message
    that names `wrap_at`, as a task in steps gets."""
    table = tracker(np.random.default_rng(3))
    table[["stimulus", "response"]] = (table[["stimulus", "response"]] + 2.5 + np.pi) % (
        2 * np.pi
    ) - np.pi
    pair(d, table, table, {"wrap_at": 6.283185})


@case(r"running total|cumulative|never falls|only rises", learner_is("delta-rule", ""))
def reward_is_running_total(d):
    """No report found. `reward` is the score so far. Right: `delta-rule` with a gain of 0.3, or
    no learner and no gain."""
    table = players(0, 200, 0.3, 5.0, 25)
    pair(d, table.assign(reward=table.groupby("subject")["reward"].cumsum()), table, **BANDIT)


@case(holds=learner_is("kalman", ""))
def learner_named_in_other_units(d):
    """docs/verdicts.md: `other-units` keeps only what was measured without the fit. Kalman
    filters report on half the scale. Right: `kalman`, or no best learner."""
    table = reporters(size=6, middle=0)
    pair(d, table.assign(response=table["response"] / 2), table, **SLIDER)


@case(holds=slope_is_unsure)
def covariate_of_two_animals(d):
    """docs/tasks.md: cells of one animal count as one. Two animals of two ages have five subjects
    each. Right: no interval for the slope on age, since two points always lie on a line."""
    parts = [
        reporters(n, 5, (0.6,), gain).assign(animal=f"m{n}", age=10 * n)
        for n, gain in ((1, 0.3), (2, 0.4))
    ]
    table = pd.concat(parts)
    table.assign(subject=table["animal"] + table["subject"]).to_csv(d / "a.csv", index=False)
    study(d, table="a.csv", covariates=["age"], **SLIDER)


@case(r"very same|twice|copie")
def submission_twice(d):
    """BIDMCDigitalPsychiatry/LAMP-platform#288: one submission is stored twice. The refusal
    advises a `trial` column, which is given here. Right: 400 steps, or the caution that two
    subjects get."""
    table = pd.DataFrame(
        {"subject": "a", "time": STEP, "stimulus": MEAN, "observed": SEEN, "response": GUESS}
    )
    pair(d, pd.concat([table.assign(trial=1), table.assign(trial=2)]), table, **SLIDER)


# ---- Clocks, and files beside the data


@case(r"physio\.json")
def bids_timestamps_in_ms(d):
    """bids-standard/bids-specification PR 1128: an eye tracker's first column is its own clock.
    The sidecar says ms and 100 Hz. Right: a step of 0.01 s, or `sidecar-disagrees`."""
    name = _bids(
        d,
        "recording-eye1_physio",
        {"timestamp": 7_186_000 + 10 * np.arange(N), "x_coordinate": R, "target": S},
    )
    sidecar = d / name.replace(".tsv.gz", ".json")
    sidecar.write_text(
        json.dumps(
            json.loads(sidecar.read_text())
            | {"PhysioType": "eyetrack", "timestamp": {"Units": "ms"}}
        )
    )
    study(d, file=name, time="timestamp", stimulus="target", response="x_coordinate")
    clean(d, time=T, stimulus=S, response=R)


@case(r"params\.py")
def phy_beside_table_in_ms(d):
    """phy's params.py: spike times count samples at 30 kHz. `time_unit: ms` is for the stimulus's
    table, and `stimulus_onset` is given. Right: about 50 Hz in each unit."""
    _kilosort(d, SPIKES.astype("u8"), CLUSTER.astype("i4"))
    pd.DataFrame({"ms": 10 * np.arange(N), "s": S}).to_csv(d / "s.csv", index=False)
    study(
        d,
        stimulus_file="s.csv",
        stimulus="s",
        time="ms",
        time_unit="ms",
        stimulus_onset=0,
        response="data",
        response_file="spike_times.npy",
        response_type="spike_times",
        subject_column="spike_clusters.npy",
    )
    clean_spikes(d, SPIKES / 30000, CLUSTER)


@case(r"iscell")
def suite2p_rejected_regions(d):
    """MouseLand/suite2p#355: F.npy holds every region, and iscell.npy says which are cells.
    Right: 2 subjects."""
    np.save(d / "F.npy", np.array([R, R + 1, 2 * R]))
    np.save(d / "iscell.npy", np.array([[1, 0.9], [0, 0.02], [1, 0.8]]))
    np.save(d / "s.npy", S)
    study(
        d,
        stimulus_file="s.npy",
        response_file="F.npy",
        stimulus="data",
        response="data[*,:]",
        rate=100,
    )
    clean(
        d,
        subject=np.repeat([0, 2], N),
        time=np.tile(T, 2),
        stimulus=np.tile(S, 2),
        response=np.r_[R, 2 * R],
    )


@case(r"starting_time|starts at|own clock")
def nwb_observed_starts_late(d):
    """NWB schema, starting_time: the series in `observed` is as long as the stimulus, and starts
    0.4 s later. Right: it is placed by its own clock, or refused."""
    import pynwb

    seen, f = S + np.random.default_rng(1).normal(size=N), nwb_file()
    f.add_stimulus(
        pynwb.TimeSeries(
            name="shown",
            data=np.r_[seen[40:], np.full(40, seen[-1])],
            unit="deg",
            rate=100.0,
            starting_time=0.4,
        )
    )
    f.add_acquisition(pynwb.TimeSeries(name="eye", data=R, unit="deg", rate=100.0))
    nwb_study(f, d, "eye", observed="shown")
    clean(d, time=T, stimulus=S, response=R, observed=np.r_[[np.nan] * 40, seen[40:]])


@case(r"first trial|each trial's start|silent|no spikes|without spikes")
def nwb_spikes_from_each_trials_start(d):
    """NeurodataWithoutBorders/nwbinspector#688: spike times count from each trial's start, and
    were sorted. Right: a message, since all 600 fall in the first of four trials."""
    f = nwb_file()
    f.add_unit(spike_times=np.sort(SPIKES / 30000 % 1))
    for start in range(4):
        f.add_trial(float(start), start + 1.0)
    nwb_study(f, d, "units/*", trials="trials")


@case(r"pause|gap-free|starts at 2\.5")
def abf_gap_free_with_pause(d):
    """neo's AxonRawIO (and python-neo#1044): a gap-free file may have several episodes, each with
    its start. The second starts at 2.5 s. Right: it meets the stimulus from 2.5 s on, and not
    from 0."""
    kept, head = np.r_[0:150, 250:400], bytearray(6144)
    fields = [
        (0, "4s", b"ABF "),
        (4, "f", 1.83),
        (8, "h", 3),
        (10, "i", 300),
        (16, "i", 1),
        (20, "i", 20200101),
        (40, "i", 13),
    ]
    fields += [
        (92, "i", 12),
        (96, "i", 2),
        (100, "h", 1),
        (120, "h", 1),
        (122, "f", 1e4),
        (138, "i", 300),
        (244, "f", 10.0),
    ]
    fields += [(252, "i", 32768), (442, "10s", b"IN 0      "), (602, "8s", b"mV      ")]
    for at, kind, value in fields + [(410 + 2 * n, "h", -1) for n in range(1, 16)]:
        struct.pack_into("<" + kind, head, at, value)
    episodes = struct.pack("<4i", 0, 150, 250, 150).ljust(512, b"\0")
    (d / "a.abf").write_bytes(bytes(head) + episodes + R[kept].astype("<f4").tobytes())
    np.save(d / "s.npy", S)
    study(
        d,
        response_file="a.abf",
        response="IN 0",
        stimulus_file="s.npy",
        stimulus="data",
        stimulus_rate=100,
    )
    clean(d, trial=np.repeat([1, 2], 150), time=T[kept], stimulus=S[kept], response=R[kept])


# ---- Ordinary files that are refused


@case()
def psychopy_clicked_name(d):
    """psychopy/psychopy PR 4405 and PR 4839: by default a mouse saves a list of clicks, so a
    choice is `['left']`, or `[]` on a miss. Right: 400 choices, as for numbers such as
    `[51.0]`."""
    text(
        d / "a.csv",
        [
            ["n", "p", "mouse.clicked_name", "paid"],
            *([n, p, str([c] if c else []), r] for n, p, c, r in PICKS),
        ],
    )
    study(
        d,
        file="a.csv",
        time="n",
        stimulus="p",
        response="mouse.clicked_name",
        reward="paid",
        **SIDES,
    )
    clean_bandit(d)


@case(r"`file:`|rename")
def jspsych_stimulus_is_text(d):
    """makebrainwaves/BrainWaves#58: jsPsych's own column `stimulus` holds HTML or a path. Right:
    a bandit with no `stimulus`, or a refusal that says how to leave the column out."""
    rows = ([n, "<p>Pick one</p>", c or "null", r] for n, _, c, r in PICKS)
    text(
        d / "a.csv",
        [["trial_index", "stimulus", "response", "reward"], *rows],
        quoting=csv.QUOTE_ALL,
    )
    study(d, table="a.csv", columns={"time": "trial_index"}, **SIDES)
    clean(d, BANDIT, time=STEP, response=missed(CHOICE), reward=missed(PAID))


@case()
def jspsych_mouse_records(d):
    """jspsych/jsPsych PR 2228: each trial has a list of records, with a text field `event` that
    no key names. Right: 2 trials of 200 samples, as without that field."""
    moves = [
        {"x": r, "y": s, "t": 10 * (n % 200), "event": "mousemove"}
        for n, (s, r) in enumerate(zip(S, R, strict=False))
    ]
    (d / "a.json").write_text(
        json.dumps([{"mouse_tracking_data": moves[at : at + 200]} for at in (0, 200)])
    )
    study(
        d,
        file="a.json",
        stimulus="mouse_tracking_data.y",
        response="mouse_tracking_data.x",
        time="mouse_tracking_data.t",
        time_unit="ms",
    )
    clean(d, trial=np.repeat([1, 2], 200), time=np.tile(T[:200], 2), stimulus=S, response=R)


@case()
def wave_clus_matrix(d):
    """csn-le/wave_clus#58: one matrix holds the cluster and the time in ms. Right: 3 subjects."""
    savemat(d / "a.mat", {"cluster_class": np.c_[CLUSTER + 1, SPIKES / 30], "s": S})
    study(
        d,
        file="a.mat",
        stimulus="s",
        stimulus_rate=100,
        response="cluster_class(:,2)",
        subject_column="cluster_class(:,1)",
        response_type="spike_times",
        response_time_unit="ms",
    )
    clean_spikes(d, SPIKES / 30000, CLUSTER + 1)


@case()
def hdf5_shared_stimulus(d):
    """h5py's `visititems` meets each object once, under one name. Two cells share a stimulus by a
    hard link. Right: 400 samples of the second."""
    import h5py

    with h5py.File(d / "a.h5", "w") as f:
        f["cell1/s"], f["cell1/r"], f["cell2/r"] = S, R + 1, R
        f["cell2/s"] = f["cell1/s"]
    study(d, file="a.h5", stimulus="cell2/s", response="cell2/r", rate=100)
    clean(d, time=T, stimulus=S, response=R)


@case()
def parquet_with_time_as_index(d):
    """pandas' `to_parquet` keeps an index that counts evenly in the metadata alone. Right: 400
    steps."""
    table = pd.DataFrame(
        {"stimulus": MEAN, "observed": SEEN, "response": missed(GUESS)},
        pd.RangeIndex(1, N + 1, name="time"),
    )
    table.to_parquet(d / "a.parquet")
    study(d, table="a.parquet", response_type="estimate")
    clean_slider(d)


@case(r"`prefix`|prefix:", how="snakemake")
def module_with_prefix(d):
    """snakemake/snakemake PR 1310: a module's `prefix` goes before each of its paths. Right: a
    dry run plans lab/out/summary.tsv from lab/a.csv, or a message names `prefix`."""
    (d / "lab").mkdir()
    for folder in (d, d / "lab"):
        reporters(size=1).to_csv(folder / "a.csv", index=False)
    (d / "Snakefile").write_text(
        'import fdtlearn\n\nmodule cells:\n    snakefile: fdtlearn.snakefile()\n    prefix: "lab"\n'
        '    config: {"study": "a.csv", "out": "out", "tables_only": True}\n\nuse rule * from cells as cells_*\n\n'  # noqa: E501
        'rule wanted:\n    default_target: True\n    input: "lab/out/summary.tsv"\n'
    )


# ---- Running


def _call(folder, *words):
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def _shown(output):
    """The counts and each condition's row, without labels; and whether the stimulus has gaps."""
    rows = [
        line.split()[1:]
        for line in output.splitlines()
        if line.startswith("  ") and not line.startswith("  condition")
    ]
    counts = re.findall(r"(?m)^(\d+ subjects?):|^([\d,]+ samples; [\d,]+ gaps)", output)
    return "; ".join(
        [*map("".join, counts), *map(" ".join, rows), *["bridged"] * ("bridged" in output)]
    )


def judge(name, folder, command):
    write = CASES[name]

    def named(words):
        return bool(
            write.says
            and re.search(
                write.says,
                " ".join(words.replace(str(folder.absolute()), "").replace(name, "").split()),
            )
        )

    if write.how == "snakemake":
        status, output = _call(
            folder, str(Path(command).with_name("snakemake")), "--dry-run", "--cores", "1"
        )
        return not status or named(output), output[max(output.find("Exception") - 12, 0) :]
    if write.how == "run":
        status, output = _call(
            folder, command, "run", ".", "--tables-only", "--cores", "1", "--out", "results"
        )
        if status:
            return named(output), f"refused: {output}"
        holds, seen = write.holds(folder / "results")
        checks = pd.read_csv(
            folder / "results/checks.tsv", sep="\t", dtype=str, keep_default_na=False
        )
        told = checks["message"][
            checks["failed"].str.lower().eq("true") | checks["role"].eq("caution")
        ]
        return holds or named(" ".join([output, *told])), seen
    status, output = _call(folder, command, "check", ".", "--plot", "check.png")
    if status:
        return named(output), f"refused: {output}"
    if named(" ".join(re.findall(r"(?m)^Caution.*", output))):
        return True, "a caution names it"
    if not (folder / "clean").exists():
        return False, f"accepted: {_shown(output)}"
    wanted = _shown(_call(folder / "clean", command, "check", ".", "--plot", "check.png")[1])
    return _shown(output) == wanted, f"{_shown(output)}  |  clean: {wanted}"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--fdtlearn", default="fdtlearn")
    parser.add_argument("--write-only", action="store_true")
    args = parser.parse_args()
    names, failed = args.names or list(CASES), 0
    write_all(
        {name: CASES[name] for name in names if not (args.folder / name).exists()}, args.folder
    )
    if args.write_only:
        return 0
    command = str(
        Path(shutil.which(args.fdtlearn) or sys.exit(f"No command {args.fdtlearn}")).absolute()
    )
    for name in names:
        began = time.time()
        holds, seen = judge(name, args.folder / name, command)
        failed += not holds
        print(
            f"{'ok' if holds else 'FAIL':4} {name} ({time.time() - began:.0f} s): {' '.join(seen.split())[:330]}",  # noqa: E501
            flush=True,
        )
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
