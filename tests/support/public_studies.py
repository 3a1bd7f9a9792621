"""Each study of FDTLEARN_SHARED/recordings as a folder that fdtlearn can run, with no script."""

from pathlib import Path

import pandas as pd

from fdtlearn.examples.public import PUBLIC_EXAMPLES, write_public_example
from fdtlearn.ingest.assemble.opening import open_study
from fdtlearn.ingest.assemble.subjects import read_subjects
from fdtlearn.ingest.study.study_file import write_study
from fdtlearn.pipeline.analysis import analyse_subjects
from fdtlearn.pipeline.wanted import Wanted

_FISH = {"file": "fish/dorisOriginal.mat", "response": "fish(9).fishX", "rate": 25}
_CURSOR = {"time": "tts", "stimulus": ["txs", "tys"], "response": ["cxs", "cys"]}
_KEYS = {
    "beads": {"table": "beads/beads.csv", "response_type": "choices"},
    "mice": {"table": "mice/mice.csv", "response_type": "choices"},
    "reversals": {"table": "reversals/reversals.csv", "response_type": "choices"},
    "four-arms": {
        "table": "four-arms/four-arms.csv",
        "columns": {
            "subject": "id2",
            "group": "cond",
            "time": "trial",
            "response": "deck",
            "reward": "payoff",
        },
        "response_type": "choices",
        "options": [1, 2, 3, 4],
    },
    "magnitudes": {
        "table": "magnitudes/magnitudes.csv",
        "response_type": "choices",
        "regressors": {"points": ["points_1", "points_0"]},
        "covariates": ["anxiety"],
    },
    "sliders": {
        "table": "sliders/sliders.csv",
        "columns": {
            "trial": "session_idx",
            "time": "outcome_idx",
            "stimulus": "hidden_parameter",
            "observed": "outcome",
            "response": "estimate",
        },
        "response_type": "estimate",
        "answer": "after",
    },
    "vortex": {"table": "vortex/vortex.csv", "response_type": "estimate", "wrap_at": 360},
    "y-maze": {"table": "y-maze/y-maze.csv", "response_type": "choices"},
    "reaches": {"table": "reaches/reaches.csv", "response_type": "estimate"},
    "fly-ear": {"table": "fly-ear/fly-ear.csv"},
    "looms": {"table": "looms/looms.csv"},
    "ellipses": {"table": "cursor/ellipses.parquet", "response_type": "estimate"},
    "moth": {
        "stimulus_type": "intervals",
        "stimulus": "valve ON",
        "stimulus_off": "valve OFF",
        "stimulus_values": [1, 1, 1, 2, 2, 2, 3, 3, 3],
        "response": "spike times",
        "response_type": "spike_times",
        "step": "20 ms",
    },
    "bipolar": {"file": "bipolar/bipolar.csv", "stimulus": "light", "response": "BC*"},
    "cursor": _CURSOR | {"subject": "hand", "response_type": "estimate"},
    "fish": _FISH | {"stimulus": "fish(9).shuttleX"},
    "fish-commanded": _FISH | {"stimulus": "shuttle", "stimulus_file": "fish/shuttle.mat"},
}


def write_public_study(name, shared, folder):
    recordings, folder = Path(shared, "recordings"), Path(folder, name)
    if name in PUBLIC_EXAMPLES:
        return write_public_example(name, folder, recordings / name)
    keys = {
        key: str(recordings / value) if key.endswith(("table", "file")) else value
        for key, value in _KEYS[name].items()
    }
    files = [str(recordings / f"cursor/random-{speed}.json") for speed in (50, 80)]
    sheet = pd.DataFrame({"condition": ["50", "80"], "file": files}) if name == "cursor" else None
    if name == "moth":
        spikes = sorted(map(str, recordings.glob("moth/*_SPK.txt")))
        sheet = pd.DataFrame(
            {"subject": [Path(each).name[:8] for each in spikes], "response_file": spikes}
        )
        sheet["stimulus_file"] = sheet["response_file"].str.replace("_SPK.", "_STIM.")
    write_study(folder, keys, sheet)
    return folder


def analyse_folder(folder):
    """The tables of `fdtlearn run --tables-only`, in this process."""
    study = open_study(folder)
    return analyse_subjects(
        read_subjects(study), study.name, study.settings, Wanted.of(study.options)
    )
