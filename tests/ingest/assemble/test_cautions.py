"""What reading a table takes for granted, it says."""

import numpy as np
import pandas as pd
import pytest
from support.lab_files import read, study, wander

from fdtlearn.ingest.study.schema import StudyFile

TIME = np.arange(400)
CLEAN = pd.DataFrame({"time": TIME / 50, "stimulus": wander(400), "response": wander(400, 1)})
STEPS = {"time_unit": "step", "response_type": "estimate"}


def two_trials(factor):
    other = CLEAN.assign(trial=2, stimulus=factor * wander(400, 2))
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
