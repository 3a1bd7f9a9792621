"""The waits that a user meets, through each interface, and beside those of the last release.

Wall time on two cores, with the code already compiled unless it says otherwise. The versions take
turns, and each runs once. Needs a quiet machine.
"""

import shutil
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import _shared  # noqa: F401
import pandas as pd
from _figures import record
from _parallel import on_all_cores
from _runs import (
    COMMAND,
    LAST_RELEASE,
    cost,
    cpu_of_analyse,
    release,
    run_tables,
    write_long_table,
    write_table,
    write_units,
)
from support.public_studies import write_public_study
from support.recordings import SHARED

import fdtlearn

PLAN = "--minutes 10 --response-time 0.2 --range -1 1 --frame-rate 50 --noise 0.1"
STEPS = "--task estimate --steps 60 --blocks 4"
FASTER = f"times as fast as at {LAST_RELEASE}"
Variables = dict[str, str]


def seconds(words: str, folder: Path, status: int = 0, **variables: str) -> float:
    """OUT stands for a folder that does not exist yet."""
    shutil.rmtree(out := folder / "out", ignore_errors=True)
    return cost(
        COMMAND, *words.replace("OUT", str(out)).split(), status=status, **variables
    ).seconds


def in_python(study: Path, then: str = "", cores: int = 1) -> float:
    program = f"import fdtlearn; fdtlearn.analyse({str(study)!r}, cores={cores}){then}"
    return cost(sys.executable, "-c", program).seconds


def starting(demo: Path, folder: Path) -> None:
    for name, words, status in (
        ("`--help`", "--help", 0),
        ("A usage error", "run --no-such-option", 2),
        ("A missing file", "run absent.csv --out OUT", 2),
    ):
        record(name, median(seconds(words, folder, status) for _ in range(5)), "s", at_most=1)
    tables, cache = f"run {demo} --out OUT --tables-only", str(folder / "cache")
    record(
        "The demo's tables, compiling first", seconds(tables, folder, NUMBA_CACHE_DIR=cache), "s"
    )
    record("The same, already compiled", seconds(tables, folder), "s")
    again = cost(COMMAND, "run", demo, "--out", folder / "out", "--tables-only")
    record("The same again, unchanged", again.seconds, "s")


def through_each_interface(name: str, study: Path, folder: Path) -> None:
    snakemake = (COMMAND.with_name("snakemake"), "--snakefile", fdtlearn.snakefile(), "--cores", 2)
    config = ("--directory", folder / f"{study.name}-direct", "--config", f"study={study}")
    times = {
        "the command": seconds(f"run {study} --out OUT", folder),
        "Snakemake": cost(*snakemake, *config).seconds,
        "Python": in_python(study, f".save({f'{study}-saved'!r}, report=True)", cores=2),
    }
    for interface, spent in times.items():
        record(f"The report of {name}, by {interface}", spent, "s")


def beside_release(demo: Path, folder: Path, last: Variables) -> None:
    bucket = write_public_study("bucket", SHARED, folder)
    waits = {
        "The demo's report": (f"run {demo} --out OUT", 1.5),
        "The bucket's report": (f"run {bucket} --out OUT", 1.5),
        "`example demo`": ("example demo OUT", 2),
        "A plan for a cell": (f"plan {PLAN} --out OUT", 2),
        "A plan in steps": (f"plan {STEPS} --out OUT", 2),
        "The bucket's tables": (f"run {bucket} --out OUT --tables-only", 1),
    }
    for name, (words, goal) in waits.items():
        today, before = seconds(words, folder), seconds(words, folder, **last)
        record(f"{name} ({today:.0f} s), {FASTER}", before / today, "×", at_least=goal)
    record(
        "The bucket's tables, against `analyse` on one core",
        in_python(bucket) / today,
        "×",
        at_least=1,
    )
    people = f"pandas.read_csv({str(SHARED / 'recordings/bucket/bucket.csv')!r})"
    cells = f"pandas.read_parquet({str(write_table(36, folder))!r})"
    for name, table, keys, goal in (
        ("the bucket", people, "response_type='estimate'", 2),
        ("36 cells that do not adapt", cells, "", 1.1),
    ):
        ratio = cpu_of_analyse(table, keys) / cpu_of_analyse(table, keys, **last)
        record(f"CPU time of `analyse` on {name}, over that then", ratio, "×", at_most=goal)


def large_studies(folder: Path, last: Variables) -> None:
    path, count = write_long_table(20_000_000, folder)
    today, before = (run_tables(path, count, 2, **each) for each in ({}, last))
    name = f"A CSV of 20 million rows ({today.seconds:.0f} s), {FASTER}"
    record(name, before.seconds / today.seconds, "×", at_least=3)
    record("Peak memory of that CSV", today.peak_gb, "GB", at_most=4)
    path.unlink()
    few, units = run_tables(write_units(100, folder), 100, 2), write_units(1000, folder)
    today, before = (run_tables(units, 1000, 2, **each) for each in ({}, last))
    name = f"1000 units of one NWB file ({today.seconds:.0f} s), {FASTER}"
    record(name, before.seconds / today.seconds, "×", at_least=1.25)
    record(
        "Of 1000 units, those that are named", 100 * today.named, "%", at_least=100 * before.named
    )
    record("Peak memory of 1000 units", today.peak_gb, "GB", at_most=2)
    record("Their time, over that of 100 units", today.seconds / few.seconds, "×", at_most=11)
    record("Their peak memory, over that of 100", today.peak_gb / few.peak_gb, "×", at_most=1.5)


def what_the_workflow_adds(folder: Path) -> None:
    table = write_table(200, folder)
    plain, (one, two) = in_python(table), (run_tables(table, 200, n).seconds for n in (1, 2))
    record(f"200 cells on two cores ({two:.0f} s), against one", one / two, "×", at_least=1.7)
    record("What the workflow adds to `analyse`, on one core", one - plain, "s", at_most=13)
    record("What the workflow adds, as a share", 100 * (one / plain - 1), "%", at_most=15)


def one_more_subject(folder: Path) -> None:
    path = write_table(101, folder)
    table, run = pd.read_parquet(path), (COMMAND, "run", path, "--tables-only", "--out")
    table[table["subject"] != "100"].to_parquet(path)
    first = cost(*run, folder / "cells").seconds
    table.to_parquet(path)
    share = cost(*run, folder / "cells").seconds / first
    record(f"One cell more than 100, over their {first:.0f} s", share, "×", at_most=1 / 3)


def main(folder: Path) -> None:
    last, demo, people = release(LAST_RELEASE, folder), folder / "demo", folder / "people"
    cost(COMMAND, "example", "demo", demo)
    cost(COMMAND, "simulate", "--task", "estimate", "--subjects", 6, "--out", people)
    plans = (f"plan {each} --simulations 4 --out OUT" for each in (PLAN, f"{STEPS} --subjects 4"))
    # Both versions compile at once, since nothing is being timed yet.
    first = [f"run {demo} --out OUT", f"run {people} --out OUT", "example demo OUT", *plans]
    versions = [(folder / "today", {}), (folder / "before", last)]
    on_all_cores(lambda n: [seconds(w, versions[n][0], **versions[n][1]) for w in first], (0, 1))
    starting(demo, folder)
    through_each_interface("six people", people, folder)
    cost(COMMAND, "example", "yourself", me := folder / "me")
    record("A task's page", seconds(f"task {me}", folder), "s")
    beside_release(demo, folder, last)
    large_studies(folder, last)
    what_the_workflow_adds(folder)
    one_more_subject(folder)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
