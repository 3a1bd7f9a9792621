"""What reading a table takes for granted, it says."""

import numpy as np
import pandas as pd
import pytest
from support.lab_files import read, study, wander

from fdtlearn.errors import InputError
from fdtlearn.ingest.assemble.opening import open_study
from fdtlearn.ingest.assemble.subjects import read_subjects
from fdtlearn.ingest.study.schema import StudyFile
from fdtlearn.ingest.study.study_file import write_study

TIME = np.arange(400)
CLEAN = pd.DataFrame({"time": TIME / 50, "stimulus": wander(400), "response": wander(400, 1)})
STEPS = {"time_unit": "step", "response_type": "estimate"}


def two_trials(factor):
    other = CLEAN.assign(trial=2, stimulus=factor * wander(400, 2), response=wander(400, 3))
    return pd.concat([CLEAN.assign(trial=1), other])


@pytest.mark.parametrize(
    ("table", "keys", "expected"),
    [
        (CLEAN, {"rate": 50}, []),
        (CLEAN.assign(time=TIME // 50), {"rate": 50}, []),
        (CLEAN.drop(range(100, 200)), {"rate": 50}, ["uneven-stamps"]),
        (CLEAN.iloc[np.r_[:100, 200:400, 100:200]], {"rate": 50}, ["uneven-stamps"]),
        (CLEAN.assign(observed=CLEAN["stimulus"].mask(TIME % 100 > 50)), {}, ["stimulus-gaps"]),
        (CLEAN.assign(Genotype="wt"), {}, ["unused-column"]),
        (two_trials(1.5), {}, []),
        (pd.concat([CLEAN.assign(trial=1), CLEAN.assign(trial=2)]), {}, ["copied-response"]),
        (CLEAN.assign(session=TIME // 200), {}, ["unused-column"]),
        (two_trials(8), {}, ["uneven-drive"]),
        (CLEAN.assign(time=TIME), STEPS, ["no-outcomes"]),
        (CLEAN.assign(time=TIME, observed=wander(400, 2)), STEPS, []),
    ],
)
def test_cautions(tmp_path, table, keys, expected):
    table.to_csv(tmp_path / "table.csv", index=False)
    (subject,) = read(study(tmp_path, table="table.csv", **keys))
    assert list(subject.cautions) == expected


@pytest.mark.parametrize(
    ("typed", "intervals"),
    [
        ("10-12,30-31,40-45", [(10, 12), (30, 31), (40, 45)]),
        ("10 to 12,30 to 31,40 to 45", [(10, 12), (30, 31), (40, 45)]),
        ("1,5-2,5; 3,5-4,5", [(1.5, 2.5), (3.5, 4.5)]),
    ],
)
def test_a_comma_parts_intervals_or_marks_decimals(typed, intervals):
    assert list(StudyFile(exclude=typed).exclude) == intervals


def test_a_star_over_files_of_different_sizes_pairs_nobody(tmp_path):
    rng = np.random.default_rng(0)
    for name, count in (("a", 5), ("b", 7)):
        np.savez(
            tmp_path / f"{name}.npz", s=rng.normal(size=99).cumsum(), r=rng.normal(size=(99, count))
        )
    keys = {"stimulus": "s", "response": "r[:,*]", "rate": 10}
    sheet = pd.DataFrame({"file": ["a.npz", "b.npz"], "group": ["a", "b"]})
    write_study(tmp_path, keys, sheet)
    with pytest.raises(InputError, match="7 subjects here, but 5"):
        list(read_subjects(open_study(tmp_path)))
    write_study(tmp_path, keys, sheet.assign(subject=["a", "b"]))
    assert len({each.name for each in read_subjects(open_study(tmp_path))}) == 12
