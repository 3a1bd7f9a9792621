"""What `fdtlearn run` answers before any job starts."""

import sys

import pytest
from support.runs import execute

from fdtlearn.cli.app import main


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.csv", "absent.csv does not exist"),
        ("good.csv other.csv", "Expected one PATH"),
        ("good.csv --out good.csv", "Results cannot go in good.csv"),
        ("good.csv --out mine", "summary.tsv was not written by fdtlearn"),
        ("good.csv --detail a --tables-only", "Leave one of them out"),
        ("good.csv --cores 0", "--cores"),
        ("empty.csv", "empty.csv"),
        ("short.csv", "response"),
        ("mine", "study.yaml"),
    ],
)
def test_bad_input_exits_2_with_the_cause(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    files = {
        "good.csv": "time,stimulus,response\n0,1,1\n1,2,2\n",
        "short.csv": "time,stimulus\n0,1\n1,2\n",
        "empty.csv": "",
        "mine/summary.tsv": "mine",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(SystemExit) as stop:
        main(["run", *arguments.split()])
    assert stop.value.code == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "results").exists()
    assert {name: (tmp_path / name).read_text() for name in files} == files


@pytest.mark.parametrize(
    ("arguments", "status"), [("--help", 0), ("run --bogus", 2), ("run absent.csv", 2)]
)
def test_quick_answers_import_nothing_heavy(arguments, status, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "fdtlearn", *arguments.split()]
    lines = execute(*command, status=status, cwd=tmp_path).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "pyarrow", "scipy", "snakemake", "matplotlib"}


@pytest.mark.parametrize(
    "line",
    [
        "simulate --nu 1e12",
        "simulate --size 1e300",
        "simulate --readout spikes --firing-rate 1e30",
        "plan --minutes 5 --response-time 0.2 --range 0 1 --frame-rate 50 --noise 1e300",
        "simulate --task choices --steps 3",
    ],
)
def test_an_absurd_number_is_refused_by_its_option(line, tmp_path, capsys):
    with pytest.raises(SystemExit) as stop:
        main([*line.split(), "--out", str(tmp_path / "out")])
    assert stop.value.code == 2 and line.split()[-2] in capsys.readouterr().err


def test_a_terminal_in_latin_1_still_gets_its_help():
    command = ["bash", "-o", "pipefail", "-c", "fdtlearn run --help | iconv -f latin1 -t utf-8"]
    assert "for every subject" in execute(*command, PYTHONIOENCODING="latin-1").stdout
