"""A study and its results as each format stored them. Never regenerate these folders."""

from pathlib import Path

import pandas as pd
import pytest
from support.lab_files import read
from support.tracking import estimate

import fdtlearn
from fdtlearn.ingest.study import schema
from fdtlearn.pipeline.store import layout

STORED = sorted(Path(__file__).parent.glob("format-*"))
each_format = pytest.mark.parametrize("folder", STORED, ids=lambda folder: folder.name)


def test_the_current_formats_have_an_example():
    assert len(STORED) == max(schema.FORMAT_VERSION, layout.FORMAT_VERSION)


@each_format
def test_results_open_whole(folder):
    results = fdtlearn.read_results(folder / "results")
    tables = list(folder.glob("results/*.tsv"))
    assert len(tables) >= 9
    for path in tables:
        stored = pd.read_csv(path, sep="\t").dropna(axis=1, how="all")
        opened = getattr(results, path.stem)[stored.columns].replace("", float("nan"))
        pd.testing.assert_frame_equal(opened, stored, check_dtype=False, check_index_type=False)
    for name in ("trajectories", "errors"):
        stored = pd.read_parquet(folder / f"results/{name}.parquet").query("subject == 'two'")
        assert len(getattr(results, name)("two", "drug")) == len(stored) > 0
    assert results.provenance["settings"]["seed"] == 1


@each_format
def test_the_study_still_gives_its_true_exponents(folder):
    found = {subject.name: estimate(subject).row["nu"] for subject in read(folder / "study")}
    assert found == pytest.approx({"one": 1, "two": 2}, abs=0.1)
