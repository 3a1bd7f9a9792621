"""No row of a file and no key of a study goes missing in silence."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_equal
from support.lab_files import contents, read, save_hdf5, save_mat, save_nwb, study, wander

from fdtlearn.errors import InputError
from fdtlearn.ingest.study.schema import RecordingKeys

COUNT = 200
SIGNALS = {"stimulus": "stimulus", "response": "response"}


@pytest.mark.parametrize("seed", range(20))
def test_every_row_is_a_sample_a_gap_or_a_counted_omission(seed, tmp_path):
    rng = np.random.default_rng(seed)
    stimulus, response = wander(COUNT, seed), wander(COUNT, seed + 100)
    lines, gaps = [], []
    for at in range(COUNT):
        fault = rng.choice(["", "gap", "event", "blank", "comment"], p=[0.8, *[0.05] * 4])
        fault = fault if 0 < at < COUNT - 1 else ""
        gaps.append(fault == "gap")
        lines.append(f"{at / 100},{stimulus[at]},{'NaN' if gaps[-1] else response[at]},")
        extra = {"event": f"{at / 100},,,beep", "blank": "", "comment": "# a note"}
        lines += [extra[fault]] if fault in extra else []
    (tmp_path / "a.csv").write_text("\n".join(["time,stimulus,response,event", *lines, ""]))
    for keys in ({"table": "a.csv"}, {"file": "a.csv", "time": "time", **SIGNALS}):
        (subject,) = read(study(tmp_path, **keys))
        (trial,) = subject.conditions[0].trials
        assert_allclose(trial.response, np.where(gaps, np.nan, response))
        assert_allclose(trial.stimulus, stimulus)
        assert COUNT + sum(subject.omitted.values()) == len(lines)


def saved(folder, form):
    """The keys that read one recording from a file of this form."""
    signals = {"stimulus": 50 + wander(COUNT), "response": wander(COUNT, 1)}
    table = pd.DataFrame(signals | {"time": np.arange(COUNT) / 10})
    path = folder / f"a.{form.removeprefix('tidy-')}"
    writers = {
        ".csv": lambda: table.to_csv(path, index=False),
        ".xlsx": lambda: table.to_excel(path, index=False),
        ".parquet": lambda: table.to_parquet(path),
        ".json": lambda: path.write_text(json.dumps(table.to_dict("list"))),
        ".pqt": lambda: table.to_parquet(path),
        ".jsonl": lambda: table.to_json(path, orient="records", lines=True),
        ".h5": lambda: save_hdf5(path, table),
        ".npz": lambda: np.savez(path, **table),
        ".mat": lambda: save_mat(path, {name: table[name].to_numpy() for name in table}),
        ".nwb": lambda: save_nwb(
            path,
            [
                {"name": k, "data": v, "timestamps": table["time"].values}
                for k, v in signals.items()
            ],
        ),
    }
    writers[path.suffix]()
    if form.startswith("tidy"):
        return {"table": path.name}
    return {"file": path.name, **SIGNALS} | ({} if form == "nwb" else {"time": "time"})


# For each key, a value that must change what is read, or else be spoken of.
VALUES = {
    "time_unit": "ms",
    "rate": 50,
    "start": 2,
    "stop": 15,
    "step": 0.2,
    "kind": "sine",
    "stimulus_transform": "log",
    "envelope": 1,
    "valid_range": [-3, 3],
    "margin": 0.5,
    "speed_limit": 15,
    "speed_margin": 0.5,
    "exclude": [[3, 4]],
    "response_type": "estimate",
    "options": ["a", "b"],
    **dict.fromkeys(["subject", "group", "condition", "animal"], "other"),
    **dict.fromkeys(["dimensions", "sigma", "tau", "diffusion", "amplitude", "speed"], 3),
    "frequency": 3,
    "order": "2",
    "stimulus_rate": 20,
    "response_rate": 20,
    "waveform_rate": 20,
    "waveform_time_unit": "ms",
    "stimulus_time_unit": "ms",
    "response_time_unit": "ms",
    "stimulus_onset": 1,
    "observed": "time",
    "wrap_at": 3,
    "answer": "after",
    **dict.fromkeys(["response_sign", "reward_sign"], -1),
    **dict.fromkeys(
        [
            *("file", "time", "trials", "stimulus", "response", "other_stimulus", "side", "reward"),
            *(f"{label}_column" for label in ("subject", "group", "condition", "trial")),
            *(f"{role}_{part}" for role in SIGNALS for part in ("file", "time")),
            *("observed_file", "waveform", "waveform_file", "waveform_time", "forced"),
            *("stimulus_off", "stimulus_values"),
        ],
        "absent",
    ),
}
# On one evenly sampled trace these say nothing new. Tests of their own cover them.
NEED_OTHER_DATA = {"trial", "time_axis", "stimulus_type", "sync"}


def test_every_key_has_a_value_to_try():
    assert VALUES.keys() | NEED_OTHER_DATA == RecordingKeys.model_fields.keys()


def everything(folder, keys):
    subjects = read(study(folder, **keys))
    about = [
        (s.response_kind, dict(s.cautions), c.kind, dict(c.declared), c.dimensions, t.order)
        for s in subjects
        for c in s.conditions
        for t in c.trials
    ]
    return [contents(subjects), about]


@pytest.mark.parametrize(
    "form",
    "tidy-csv tidy-pqt tidy-json tidy-jsonl csv xlsx parquet json jsonl npz h5 mat nwb".split(),
)
def test_every_key_takes_effect_or_is_refused_or_cautioned(form, tmp_path):
    keys = saved(tmp_path, form)
    ignored = []
    for key, value in VALUES.items():
        masking = {"valid_range": [-3, 3]} if key == "margin" else {}
        plain = everything(tmp_path, keys | masking)
        try:
            assert_equal(everything(tmp_path, keys | masking | {key: value}), plain)
        except (AssertionError, InputError):
            continue
        ignored.append(key)
    assert not ignored
