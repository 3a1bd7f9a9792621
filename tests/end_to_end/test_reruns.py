import os

import pandas as pd
import pytest
from support.runs import cells, execute, finished_rules, tables

import fdtlearn
from fdtlearn.pipeline.store.schedule import BATCH_SUBJECTS


def run(table, out, *more):
    """The rules that ran."""
    log = out / "logs/fdtlearn-snakemake.log"
    log.unlink(missing_ok=True)
    execute("fdtlearn", "run", table, "--out", out, "--tables-only", *more)
    return finished_rules(log.read_text(encoding="utf-8")) if log.exists() else []


def test_an_unchanged_study_runs_no_job_even_if_moved(clean, copied):
    assert run(*copied) == []
    assert tables(copied[1]) == clean.tables


def test_a_lost_table_is_restored_without_fitting(clean, copied):
    (copied[1] / "groups.tsv").unlink()
    assert run(*copied) == ["publish"]
    assert tables(copied[1]) == clean.tables


@pytest.mark.slow
def test_a_changed_file_with_its_old_size_and_time_stamp_is_noticed(clean, copied):
    table, out = copied
    before = table.stat()
    table.write_bytes(table.read_bytes().replace(b"\n001,", b"\n002,"))
    os.utime(table, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run(table, out, "--", "--dry-run") == []
    assert tables(out) == clean.tables
    assert run(table, out) == ["estimate", "ingest", "pool", "publish"]
    assert "002" in set(fdtlearn.read_results(out).summary["subject"])


@pytest.mark.slow
def test_adding_a_subject_redoes_one_batch_and_removing_it_leaves_no_trace(tmp_path):
    table, out = tmp_path / "cells.csv", tmp_path / "out"
    many = cells({f"cell{i}": 1 for i in range(BATCH_SUBJECTS + 2)}, duration=0.2)
    many.to_csv(table, index=False)
    assert run(table, out).count("estimate") == 2
    before = tables(out)

    pd.concat([cells({"visitor": 2}, duration=0.2), many]).to_csv(table, index=False)
    assert run(table, out) == ["estimate", "ingest", "pool", "publish"]
    added = tables(out)["conditions.tsv"].splitlines()
    assert [row for row in added if b"visitor" not in row] == before["conditions.tsv"].splitlines()

    many.to_csv(table, index=False)
    run(table, out)
    assert tables(out) == before
    assert not [
        path for path in out.rglob("*") if path.is_file() and b"visitor" in path.read_bytes()
    ]
