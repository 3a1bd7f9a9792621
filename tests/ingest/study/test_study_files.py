"""study.yaml and the sample sheet: as people write them, and with their faults."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_equal
from support.lab_files import contents, only_trial, read, refusal, study, wander

SHARED = "stimulus: stim\nresponse: eye\nrate: 10\n"
SHEET = (
    "subject\tcondition\tfile\tstart\tstop\n"
    "010\tslow\ta.csv\t0.5\t2.5\n"
    "010\tfast\ta.csv\t2.5\t4.5\n"
    "NA\tslow\ta.csv\t0.5\t3.5\n"
)


@pytest.fixture
def folder(tmp_path):
    pd.DataFrame({"stim": wander(50), "eye": wander(50, 1)}).to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "study.yaml").write_text(SHARED)
    (tmp_path / "samples.tsv").write_text(SHEET)
    return tmp_path


def test_rows_cut_their_windows_and_labels_stay_text(folder):
    first, second = read(folder)
    assert [first.name, second.name] == ["010", "NA"]
    assert_allclose(second.conditions[0].trials[0].response, wander(50, 1)[5:35])


@pytest.mark.parametrize(
    "text",
    [
        SHEET.replace("\t", ","),
        SHEET.replace("\t", ";").replace(".5", ",5"),
        SHEET.replace("subject\tcondition", " Subject \tCONDITION"),
        "Recordings of March\n\n" + SHEET.replace("\n", "\n\t\t\t\t\n"),
        "\ufeff" + SHEET.replace("\n", "\r\n"),
        SHEET.replace("start\tstop", "start (ms)\tstop (ms)").replace(".5", "500"),
        SHEET.replace("\n", "\tNotes\n"),
    ],
)
def test_a_sheet_as_people_save_it(text, folder):
    clean = contents(read(folder))
    (folder / "samples.tsv").write_bytes(text.encode())
    assert_equal(contents(read(folder)), clean)


def test_a_sheet_may_be_a_workbook(folder):
    clean = contents(read(folder))
    sheet = pd.read_csv(folder / "samples.tsv", sep="\t", dtype={0: str}, keep_default_na=False)
    sheet.to_excel(folder / "samples.xlsx", index=False)
    (folder / "samples.tsv").unlink()
    assert_equal(contents(read(folder)), clean)


def test_a_row_overrides_what_the_study_shares(folder):
    swapped = [{"stimulus": "eye", "response": "stim"}]
    study(folder, swapped, file="a.csv", stimulus="stim", response="eye", rate=10)
    assert_allclose(only_trial(folder).response, wander(50))


def test_all_faults_are_listed_at_once(folder):
    (folder / "study.yaml").write_text(SHARED + "time_unti: ms\n")
    (folder / "samples.tsv").write_text(
        "subject\tfile\tresponse\tstart\na\tb.csv\t\t\nb\ta.csv\t\tsoon\nc\ta.csv\teyes\t\n"
    )
    parts = "time_unti", "`time_unit`", "row 2", "b.csv", "row 3", "soon", "row 4", "eyes"
    refusal(folder, *parts)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SHARED + "rate: 20\n", ["line 4", "once"]),
        (SHARED + "format_version: 2\n", ["upgrade"]),
        (SHARED + "settings: {sed: 1}\n", ["`seed`"]),
        (SHARED + "time_unit: fortnight\n", ["fortnight", "ms"]),
        (SHARED.replace("rate: 10", "rate: -10"), ["rate", "-10"]),
        (SHARED.replace("rate: 10\n", ""), ["`rate`"]),
        (SHARED + "response_type: stays\n", ["`step`"]),
        (SHARED + "step: 1 ms\n", ["at least that long"]),
        ("just words", ["key: value"]),
        ("#" * 1_000_001, ["1 MB"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_fault_in_the_study_file_is_explained(text, expected, folder):
    (folder / "study.yaml").write_text(text)
    refusal(folder, *expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SHEET.replace("condition", "conditon"), ["conditon", "`condition`"]),
        (SHEET.replace("010\tfast", "\tfast"), ["row 3", "`subject` is empty"]),
        (SHEET.replace("0.5\t2.5", "2.5\t0.5"), ["row 2", "before `stop`"]),
        (SHEET.replace("0.5\t3.5", "50\t60"), ["row 4"]),
        (SHEET.splitlines()[0], ["no rows"]),
    ],
)
def test_a_fault_in_the_sheet_is_located(text, expected, folder):
    (folder / "samples.tsv").write_text(text)
    refusal(folder, "samples.tsv", *expected)


def test_yaml_builds_no_objects(folder):
    sprung = folder / "sprung"
    tag = f"title: !!python/object/apply:os.mkdir ['{sprung}']\n"
    (folder / "study.yaml").write_text(SHARED + tag)
    refusal(folder, "title")
    assert not sprung.exists()


def test_a_shared_stimulus_is_held_once(folder):
    rows = [{"subject": name} for name in "ab"]
    one, other = read(study(folder, rows, file="a.csv", stimulus="stim", response="eye", rate=10))
    stimuli = (subject.conditions[0].trials[0].stimulus for subject in (one, other))
    assert np.shares_memory(*stimuli)
