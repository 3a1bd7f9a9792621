"""Ten times the subjects: spiking units of one NWB file, which share a stimulus, on two cores.

A first `fdtlearn run --tables-only`, with the code already compiled. Needs a quiet machine.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from _figures import record
from _runs import LAST_RELEASE, release, run_tables, write_units

_WARM_UP = 24  # Units, enough to meet all the compiled code


def main(units: int, folder: Path) -> None:
    studies = {n: write_units(n, folder) for n in (_WARM_UP, units // 10, units)}
    earlier = release(LAST_RELEASE, folder)
    for variables in ({}, earlier):
        run_tables(studies[_WARM_UP], _WARM_UP, cores=1, **variables)  # compiles
    few, many = (run_tables(studies[n], n, cores=2) for n in (units // 10, units))
    released = run_tables(studies[units], units, cores=2, **earlier)
    record(f"{units} units from one NWB file", many.seconds, "s")
    record(f"The same at commit {LAST_RELEASE}", released.seconds, "s")
    record("Their ratio", released.seconds / many.seconds, "×", at_least=1.25)
    record("Units that are named", 100 * many.named, "%")
    record(f"The same at commit {LAST_RELEASE}", 100 * released.named, "%")
    record(f"{units} units: peak memory of all processes", many.peak_gb, "GB", at_most=2)
    record("10× the subjects: time", many.seconds / few.seconds, "×", at_most=11)
    record("10× the subjects: peak memory", many.peak_gb / few.peak_gb, "×", at_most=1.5)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, default=1000)
    with TemporaryDirectory() as folder:
        main(**vars(parser.parse_args()), folder=Path(folder))
