"""A tidy table gives the same subjects however it was saved, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from support.lab_files import contents, only_condition, only_trial, read, refusal, study, wander

from fdtlearn.cli.app import main
from fdtlearn.ingest.assemble import tidy
from fdtlearn.ingest.formats import tables


@pytest.fixture
def table():
    """Conditions of different length and rate: one repeats its stimulus, the other does not."""
    return pd.concat(
        pd.DataFrame(
            {
                "subject": subject,
                "condition": condition,
                "trial": trial,
                "time": (step * np.arange(count)).round(6),
                "stimulus": wander(count, count + trial * (condition == "fast")),
                "response": wander(count, 100 * number + trial),
            }
        )
        for number, subject in enumerate(["001", "1", "NA"])
        for condition, step, count in [("fast", 0.01, 30), ("slow", 0.25, 20)]
        for trial in (1, 2)
    ).reset_index(drop=True)


def saved(tmp_path, text, name="cell.csv", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return tmp_path / name


def test_labels_stay_text_and_values_stay_with_them(table, tmp_path):
    subjects = read(saved(tmp_path, table.to_csv(index=False)))
    assert [subject.name for subject in subjects] == ["001", "1", "NA"]
    for subject in subjects:
        fast, slow = subject.conditions
        assert (subject.group, fast.step, slow.step) == ("all", 0.01, 0.25)
        assert slow.trials[0].stimulus is slow.trials[1].stimulus
        for condition in subject.conditions:
            own = table[(table.subject == subject.name) & (table.condition == condition.name)]
            for trial, (_, rows) in zip(condition.trials, own.groupby("trial"), strict=True):
                assert_array_equal(trial.stimulus, rows.stimulus)
                assert_array_equal(trial.response, rows.response)


def csv(table, **options):
    return table.to_csv(index=False, **options)


FORMS = {
    "tabs": lambda t: csv(t, sep="\t"),
    "semicolons": lambda t: csv(t, sep=";"),
    "bars": lambda t: csv(t, sep="|"),
    "aligned with spaces": lambda t: t.to_string(index=False),
    "decimal commas": lambda t: csv(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: csv(t, decimal=","),
    "all quoted": lambda t: csv(t, quoting=1),
    "byte-order mark": lambda t: "\ufeff" + csv(t),
    "Windows line ends": lambda t: csv(t, lineterminator="\r\n"),
    "old Mac line ends": lambda t: csv(t, lineterminator="\r"),
    "header case and spaces": lambda t: csv(t.rename(columns=lambda name: f" {name.upper()} ")),
    "units in the header": lambda t: csv(t.rename(columns={"response": "Response [Hz]"})),
    "milliseconds": lambda t: csv(t.assign(time=t.time * 1000)).replace("time", "time (ms)"),
    "title rows": lambda t: "Rig 2, response to a moving bar\nExported 3 May\n\n" + csv(t),
    "separator hint": lambda t: "sep=;\n" + csv(t, sep=";"),
    "empty rows": lambda t: csv(t).replace("\nNA", "\n\n,,,,,\nNA") + "\n\n",
    "spaces after commas": lambda t: csv(t).replace(",", ", "),
    "trailing separators": lambda t: csv(t, lineterminator=",\n"),
    "index column": lambda t: t.to_csv(),
    "joined files": lambda t: csv(t[:100]) + csv(t[100:]),
    "typographic minus": lambda t: csv(t).replace("-", "−"),
    "other columns": lambda t: csv(t.assign(remark="fine, I think")),
    "other column order": lambda t: csv(t[t.columns[::-1]]),
    "reversed rows": lambda t: csv(t[::-1]),
    "shuffled rows": lambda t: csv(t.sample(frac=1, random_state=0)),
    "sorted by response": lambda t: csv(t.sort_values("response")),
    "comment lines": lambda t: (
        "# rig 2\n" + csv(t[:100]) + "# pause\n" + csv(t[100:], header=False)
    ),
    "row of units": lambda t: csv(t).replace("\n", "\n,,,s,deg,Hz\n", 1),
}


@pytest.mark.parametrize("form", FORMS)
def test_text_as_people_save_it(form, table, tmp_path):
    clean = read(saved(tmp_path, csv(table), "clean.csv"))
    assert_equal(contents(read(saved(tmp_path, FORMS[form](table)))), contents(clean))


def test_parquet_and_excel_equal_text(table, tmp_path):
    clean = contents(read(saved(tmp_path, csv(table))))
    table.astype({"condition": "category"}).to_parquet(tmp_path / "t.parquet", row_group_size=70)
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"Notes": ["Recorded on rig 2"]}).to_excel(book, sheet_name="About")
        table.to_excel(book, sheet_name="Data", startrow=3, startcol=1, index=False)
    assert_equal(contents(read(tmp_path / "t.parquet")), clean)
    assert_equal(contents(read(tmp_path / "t.xlsx")), clean)


def test_a_table_too_large_for_memory_is_read_in_pieces(table, tmp_path, monkeypatch):
    path = saved(tmp_path, csv(table.sample(frac=1, random_state=1)))
    whole = contents(read(path))
    monkeypatch.setattr(tables, "ROWS_PER_PIECE", 37)
    monkeypatch.setattr(tidy, "_IN_MEMORY", 100)
    assert_equal(contents(read(path)), whole)


def test_study_file_renames_columns_and_names_the_encoding(tmp_path):
    saved(tmp_path, "Tier;µs;Ziel;Rate\nMüller;0;1,5;2\nMüller;500;2,5;3\n", encoding="cp1252")
    columns = {"subject": "Tier", "time": "µs", "stimulus": "Ziel", "response": "Rate"}
    refusal(study(tmp_path, table="cell.csv", columns=columns), "cell.csv", "encoding: cp1252")
    study(tmp_path, table="cell.csv", columns=columns, encoding="cp1252", time_unit="µs")
    assert_equal(
        contents(read(tmp_path)), [("Müller", "all", None, "1", 5e-4, [1.5, 2.5], [2, 3], None)]
    )


def test_gaps_stay_gaps_and_the_subject_is_the_file(tmp_path):
    path = saved(tmp_path, "time,stimulus,response\n0,1,5\n1,2,\n2,3,NaN\n3,4,8\n5,6,9\n6,5,1\n")
    assert read(path)[0].name == "cell"
    assert_array_equal(only_trial(path).stimulus, [1, 2, 3, 4, 5, 6, 5])
    assert_array_equal(only_trial(path).response, [5, np.nan, np.nan, 8, np.nan, 9, 1])
    assert only_condition(path).masked == {"gap": 3}


@pytest.mark.parametrize(
    "stamps",
    [
        lambda t: pd.Timestamp("2024-05-03 23:59:59") + t,
        lambda t: (pd.Timestamp("2024-05-03 12:00", tz="Europe/Paris") + t).map(
            lambda s: s.isoformat()
        ),
        lambda t: (pd.Timestamp("2024-05-03 09:59:59") + t).strftime("%H:%M:%S.%f"),
        lambda t: t,
    ],
    ids=["date and time", "with a zone", "time of day", "duration"],
)
@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_clock_times_count_as_seconds(stamps, suffix, tmp_path):
    time = stamps(pd.to_timedelta(20 * np.arange(100), "ms"))
    table = pd.DataFrame({"time": time, "stimulus": wander(100), "response": wander(100, 1)})
    path = tmp_path / f"cell{suffix}"
    table.to_csv(path, index=False) if suffix == ".csv" else table.to_parquet(path)
    assert_allclose(only_condition(path).step, 0.02, rtol=1e-5)
    assert_array_equal(only_trial(path).response, table.response)


HEADER = "time,stimulus,response\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("time,stimulus,responce\n0,1,2\n", ["no column `response`", "Rename `responce`"]),
        ("estimate,stimulus,response\n0,1,2\n", ["no column `time`", "Add or rename the column"]),
        (HEADER + "0,1,2\n1,2,oops\n", ["row 3", "`response`", "'oops'", "Put a plain number"]),
        (HEADER + "0,1,2\n1,2,3\n2,3,4\n0,4,5\n1,5,6\n2,6,7\n", ["row 5", "2 to 0", "`trial`"]),
        ("", ["is empty", "needs a header row"]),
    ],
    ids=[
        "missing column",
        "no like column",
        "text in a number column",
        "restarting clock",
        "empty file",
    ],
)
def test_run_exits_2_with_one_message(text, expected, tmp_path, capfd):
    with pytest.raises(SystemExit) as stopped:
        main(["run", str(saved(tmp_path, text)), "--out", str(tmp_path / "out"), "--cores", "1"])
    said = capfd.readouterr().err.removeprefix("Reading the recordings")
    (message,) = said.strip().splitlines()
    assert stopped.value.code == 2
    assert all(part in message for part in [str(tmp_path / "cell.csv"), *expected]), message


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\n \n", ["is empty"]),
        (HEADER, ["no rows"]),
        ("0,1,2\n1,2,3\n", ["no column `time`, `stimulus`, `response`"]),
        ("Title\n\n" + HEADER + "\n0,1,2\n1,2 V,3\n", ["row 6", "`stimulus`", "'2 V'"]),
        (HEADER + "0,1,2\n,2,3\n", ["row 3", "the time is missing"]),
        (HEADER + "0,1,2\n0,5,1,5,2,5\n", ["row 3", "more cells"]),
        (HEADER + '0,1.5,2\n1,"1,234",3\n', ["row 3", "decimals or thousands"]),
        ("time,stimulus,response,Response\n0,1,2,3\n", ["columns 3 and 4"]),
        ("time (min),stimulus,response\n0,1,2\n", ["`time (min)`", "s, ms, us or step"]),
        ("subject," + HEADER + "a,0,1,2\n,1,2,3\n", ["row 3", "`subject` is empty"]),
        ("animal," + HEADER + "a,0,1,2\nb,1,2,3\n", ["row 3", "more than one `animal`"]),
        ("dimensions," + HEADER + "2,0,1,2\n3,1,2,3\n", ["row 3", "`dimensions` holds 3"]),
        ("trial," + HEADER + "1,0,1,2\n1,1,2,3\n2,0,1,2\n2,2,2,3\n", ["row 4", "one `step`"]),
        (HEADER + "01/02/2024 10:00:00,1,2\n", ["row 2", "01/02/2024", "2024-05-03"]),
    ],
)
def test_a_fault_is_located(text, expected, tmp_path):
    refusal(saved(tmp_path, text), "cell.csv", *expected)


def test_other_files_name_the_cause(tmp_path):
    refusal(saved(tmp_path, HEADER + "0,1,2\n", encoding="utf-16"), "encoding: utf-16")
    refusal(saved(tmp_path, HEADER, "cell.parquet"), "cannot be read")
    refusal(saved(tmp_path, HEADER, "cell.xls"), "Save it as", ".xlsx")
    refusal(tmp_path / "absent.csv", "does not exist")


def test_a_misspelt_optional_column_is_pointed_out(tmp_path):
    (subject,) = read(saved(tmp_path, "grup," + HEADER + "a,0,1,2\nb,1,2,3\n"))
    assert "`grup`" in subject.cautions["unused-column"]


@pytest.mark.parametrize(("other", "is_alike"), [("Slow", True), ("slow.", True), ("fast", False)])
def test_conditions_that_differ_only_in_spelling_are_pointed_out(other, is_alike, tmp_path):
    rows = (f"{name},{time},{time % 3},1\n" for name in ("slow", other) for time in range(9))
    (tmp_path / "a.csv").write_text("condition,time,stimulus,response\n" + "".join(rows))
    (subject,) = read(tmp_path / "a.csv")
    assert ("similar-labels" in subject.cautions) == is_alike
