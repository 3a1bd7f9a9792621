"""The workflow as Snakemake's own users meet it."""

import shutil
import zipfile

import pytest
from support.runs import CHECKOUT, cells, execute, finished_rules, tables

import fdtlearn

MODULE = """
import fdtlearn

module cells:
    snakefile: fdtlearn.snakefile()
    config: {"study": "cells.csv", "out": "mine", "tables_only": True}

use rule * from cells as cells_*

rule count:
    default_target: True
    input: "mine/summary.tsv"
    output: "count.txt"
    shell: "wc -l < {input} > {output}"
"""


def test_the_lint_passes(tmp_path):
    done = execute("snakemake", "--lint", "--snakefile", fdtlearn.snakefile(), cwd=tmp_path)
    assert "good condition" in done.stdout + done.stderr


UPSTREAM = """
rule export:
    input: "raw.csv"
    output: {output}
    shell: "cp {{input}} {{output}}"
"""


def subjects(folder):
    return fdtlearn.read_results(folder / "mine").summary["subject"].tolist()


def run_module(folder):
    return finished_rules(execute("snakemake", "--cores", 2, cwd=folder).stderr)


def test_the_module_follows_a_rule_that_writes_the_table(clean, tmp_path):
    (tmp_path / "Snakefile").write_text(MODULE + UPSTREAM.format(output='"cells.csv"'))
    cells({"first": 1}, duration=5).to_csv(tmp_path / "raw.csv", index=False)
    run_module(tmp_path)
    assert subjects(tmp_path) == ["first"]

    shutil.copy(clean.table, tmp_path / "raw.csv")
    run_module(tmp_path)
    assert tables(tmp_path / "mine") == clean.tables
    assert int((tmp_path / "count.txt").read_text()) == 5

    (tmp_path / "raw.csv").touch()
    assert set(run_module(tmp_path)) <= {"export", "cells_study_files", "count"}


@pytest.mark.slow
@pytest.mark.parametrize("output", ['"lab/cells.csv"', 'temp("lab/cells.csv")'])
def test_the_module_follows_a_rule_that_writes_a_file_of_a_folder(output, tmp_path):
    rules = MODULE.replace('"cells.csv"', '"lab"') + UPSTREAM.format(output=output)
    (tmp_path / "Snakefile").write_text(rules)
    (tmp_path / "lab").mkdir()
    (tmp_path / "lab/study.yaml").write_text("format_version: 1\ntable: cells.csv\n")
    for name in ("first", "second"):
        cells({name: 1}, duration=5).to_csv(tmp_path / "raw.csv", index=False)
        run_module(tmp_path)
        assert subjects(tmp_path) == [name]
    shutil.rmtree(tmp_path / "mine/.fdtlearn")
    cells({"third": 1}, duration=5).to_csv(tmp_path / "raw.csv", index=False)
    execute("snakemake", "--cores", 1, "--", "lab/cells.csv", cwd=tmp_path)
    run_module(tmp_path)
    assert subjects(tmp_path) == ["third"]


@pytest.mark.slow
def test_as_a_module_with_a_report(clean, tmp_path):
    shutil.copy(clean.table, tmp_path / "cells.csv")
    (tmp_path / "Snakefile").write_text(MODULE)

    def snakemake(*arguments, status=0):
        return execute("snakemake", "--cores", 2, *arguments, cwd=tmp_path, status=status).stderr

    snakemake()
    assert tables(tmp_path / "mine") == clean.tables
    assert int((tmp_path / "count.txt").read_text()) == 5

    snakemake("--report", "report.zip")
    with zipfile.ZipFile(tmp_path / "report.zip") as report:
        assert any(name.endswith("summary.tsv") for name in report.namelist())
    assert finished_rules(snakemake()) == []

    (tmp_path / "mine/groups.tsv").write_text("edited")
    assert finished_rules(snakemake()) == ["cells_publish", "cells_withdraw", "count"]
    assert [path.read_text() for path in tmp_path.glob("mine/groups.edited-*")] == ["edited"]

    (tmp_path / "cells.csv").write_text("")
    assert "cells.csv" in snakemake(status=1)
    assert not (tmp_path / "mine/summary.tsv").exists()


@pytest.mark.slow
def test_the_example_study_in_a_checkout(tmp_path):
    for name in ("Snakefile", "environment.yml"):
        shutil.copy(CHECKOUT / name, tmp_path)
    for name in ("workflow", "scripts", "data"):
        shutil.copytree(CHECKOUT / name, tmp_path / name, ignore=shutil.ignore_patterns("*.csv"))
    execute("snakemake", "--cores", 2, cwd=tmp_path)
    out = tmp_path / "results/demo"
    results = fdtlearn.read_results(out)
    assert results.summary.set_index("subject")["verdict"].to_dict() == {
        "not-tracking": "undetermined",
        "nu1": "fixed-rate",
        "nu2-context": "parametric-or-nested",
        "nu2-error": "parametric-or-nested",
        "nu3-context": "qft",
        "nu3-error": "qft",
    }
    assert set(results.references["learner"]) == {"nested", "qft", "kalman", "delta-rule"}
    assert {"ingest", "estimate", "pool", "reference", "compare", "report"} <= {
        log.parent.name for log in out.glob("logs/*/*.log")
    }

    # The command finds the same results current, and redraws only the report for more detail.
    run = ["fdtlearn", "run", "data/demo"]
    assert "Report: results/demo/report.html" in execute(*run, cwd=tmp_path).stdout
    assert "'nu1'" in execute(*run, "--detail", "nu", cwd=tmp_path).stderr
    log = (out / "logs/fdtlearn-snakemake.log").read_text(encoding="utf-8")
    assert finished_rules(log) == ["draw_figures", "draw_report", "publish"]
