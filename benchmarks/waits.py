"""The waits that a user meets, beside those of the last release.

Wall time on two cores, with the code already compiled. The versions take turns. Needs a quiet
machine.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import _shared  # noqa: F401
import pandas as pd
from _figures import record
from _runs import COMMAND, LAST_RELEASE, cost, release, write_table
from support.public_studies import write_public_study
from support.recordings import SHARED

PLAN = "--minutes 10 --response-time 0.2 --range -1 1 --frame-rate 50 --noise 0.1"


def seconds(words: str, folder: Path, variables: dict[str, str]) -> float:
    """OUT stands for a folder that does not exist yet."""
    shutil.rmtree(out := folder / "out", ignore_errors=True)
    return cost(COMMAND, *words.replace("OUT", str(out)).split(), **variables).seconds


def beside_release(folder: Path) -> None:
    versions = [{}, release(LAST_RELEASE, folder)]
    cost(COMMAND, "example", "demo", demo := folder / "demo")
    cost(COMMAND, "simulate", "--task", "estimate", "--subjects", 3, "--out", few := folder / "few")
    for study in (demo, few):
        for variables in versions:
            seconds(f"run {study} --out OUT", folder, variables)  # compiles
    bucket = write_public_study("bucket", SHARED, folder)
    waits = {
        "The demo's report": (f"run {demo} --out OUT", 1.5),
        "The bucket's report": (f"run {bucket} --out OUT", 1.5),
        "The bucket's tables": (f"run {bucket} --out OUT --tables-only", 1),
        "`example demo`": ("example demo OUT", 2),
        "A plan for a cell": (f"plan {PLAN} --out OUT", 2),
        "A plan in steps": ("plan --task estimate --steps 60 --blocks 4 --out OUT", 2),
    }
    for name, (words, goal) in waits.items():
        today, last = (seconds(words, folder, each) for each in versions)
        record(f"{name} ({today:.0f} s), times as fast", last / today, "×", at_least=goal)
    program = f"import fdtlearn; fdtlearn.analyse({str(demo)!r})"
    record("The demo's tables, by `analyse`", cost(sys.executable, "-c", program).seconds, "s")


def one_more_subject(folder: Path) -> None:
    path = write_table(101, folder)
    table, run = pd.read_parquet(path), (COMMAND, "run", path, "--tables-only", "--out")
    table[table["subject"] != "100"].to_parquet(path)
    first = cost(*run, folder / "cells").seconds
    table.to_parquet(path)
    share = cost(*run, folder / "cells").seconds / first
    record(f"One cell more than 100, over their {first:.0f} s", share, "×", at_most=1 / 3)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        beside_release(Path(temporary))
        one_more_subject(Path(temporary))
