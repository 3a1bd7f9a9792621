"""Results belong to their study, wherever the two are moved."""

import shutil

import pytest
from support.runs import cells, execute, tables

import fdtlearn
from fdtlearn.ingest.study.study_file import write_study


def run(project, *arguments, status=0):
    return execute("fdtlearn", "run", *arguments, "--tables-only", cwd=project, status=status)


def everything(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "lock")
    return {path: path.read_bytes() for path in files}


@pytest.fixture
def project(tmp_path):
    """Monday's results are in results/data, where Tuesday's would go too."""
    for day in ("mon", "tue"):
        (tmp_path / "project" / day).mkdir(parents=True)
        cells({day: 1}, duration=5).to_csv(tmp_path / "project" / day / "data.csv", index=False)
    run(tmp_path / "project", "mon/data.csv")
    return tmp_path / "project"


def test_only_an_explicit_out_replaces_the_results_of_another_study(project):
    monday = tables(project / "results/data")
    shutil.rmtree(project / "results/data/.fdtlearn")
    moved = project.rename(project.with_name("renamed"))
    out = moved / "results/data"
    assert "estimat" in run(moved, "mon/data.csv", "--response-type", "estimat", status=2).stderr
    before = everything(out)
    said = run(moved, "tue/data.csv", status=2).stderr
    assert "mon/data.csv" in said and "--out" in said
    assert everything(out) == before and tables(out) == monday

    copy = shutil.copytree(moved, moved.with_name("copy"))
    assert "Replacing" not in run(copy, "mon/data.csv").stderr
    assert tables(copy / "results/data") == monday

    said = run(moved, "tue/data.csv", "--out", "results/data").stderr
    assert "Replacing the results of mon/data.csv" in said
    assert fdtlearn.read_results(out).summary["subject"].item() == "tue"


@pytest.mark.slow
def test_a_type_that_the_table_does_not_have_changes_nothing(project):
    before = everything(project / "results/data")
    run(project, "mon/data.csv", "--response-type", "choices", status=2)
    assert everything(project / "results/data") == before


@pytest.mark.slow
def test_withdrawn_results_keep_their_owner(project):
    table = project / "mon/data.csv"
    content = table.read_bytes()
    table.write_text("")
    run(project, "mon/data.csv", status=2)
    assert not (project / "results/data/summary.tsv").exists()
    run(project, "tue/data.csv", status=2)
    table.write_bytes(content)
    run(project, "mon/data.csv")


@pytest.mark.slow
def test_another_study_file_in_the_same_folder_is_another_study(tmp_path):
    (tmp_path / "lab").mkdir()
    for name in ("one", "two"):
        cells({name: 1}, duration=5).to_csv(tmp_path / f"lab/{name}.csv", index=False)
    write_study(tmp_path / "lab", {"table": "one.csv"})
    text = (tmp_path / "lab/study.yaml").read_text()
    (tmp_path / "lab/other.yaml").write_text(text.replace("one.csv", "two.csv"))
    run(tmp_path, "lab")
    assert "lab/study.yaml" in run(tmp_path, "lab/other.yaml", status=2).stderr
    run(tmp_path, "lab/study.yaml")
    assert fdtlearn.read_results(tmp_path / "results/lab").summary["subject"].item() == "one"


@pytest.mark.slow
def test_snakemake_itself_keeps_to_the_same_rule(project):
    config = ("--config", "study=tue/data.csv", "tables_only=True")
    command = ("snakemake", "--cores", 1, "--snakefile", fdtlearn.snakefile(), *config)
    said = execute(*command, cwd=project, status=1).stderr
    assert "mon/data.csv" in said and "out=" in said
    assert fdtlearn.read_results(project / "results/data").summary["subject"].item() == "mon"
