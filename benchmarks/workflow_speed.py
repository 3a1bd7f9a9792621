"""What a second core gains, and what the workflow adds to the same work in one Python process.

Wall time of a first `fdtlearn run --tables-only` on a Parquet table, with the code already
compiled. The cases take turns, and each one's best time counts. Needs a quiet machine.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from _figures import record
from _runs import cost, run_tables, write_table

ONE_PROCESS = """
import sys, fdtlearn, pandas
results = fdtlearn.analyse(pandas.read_parquet(sys.argv[1]))
for name in ("summary", "groups", "contrasts", "conditions", "checks"):
    getattr(results, name).to_csv(f"{sys.argv[1]}.{name}.tsv", sep="\\t")
"""


def main(subjects: int, rounds: int, folder: Path) -> None:
    run_tables(write_table(3, folder), 3, cores=1)  # compiles
    table = write_table(subjects, folder)
    turns = []
    for _ in range(rounds):
        plain = cost(sys.executable, "-c", ONE_PROCESS, table)
        turns.append([plain, run_tables(table, subjects, 1), run_tables(table, subjects, 2)])
        print("One process, one core, two cores:", *turns[-1], sep="\n  ")
    plain, one, two = (min(turn.seconds for turn in case) for case in zip(*turns, strict=True))
    record(f"{subjects} subjects on two cores", two, "s")
    record("Two cores against one", one / two, "×", at_least=1.7)
    record("What the workflow adds to the fits, on one core", one - plain, "s", at_most=13)
    record("The same as a share", 100 * (one / plain - 1), "%", at_most=15)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subjects", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=1)
    with TemporaryDirectory() as folder:
        main(**vars(parser.parse_args()), folder=Path(folder))
