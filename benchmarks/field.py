"""Verdicts on the field's standard subjects, which were not built from equation 4.3.

They come from field_cases.py in tests/generators, on seeds that shaped no check.
"""

import argparse
import re

import _shared  # noqa: F401
import pandas as pd
from _figures import record_share
from _parallel import on_all_cores
from generators import field_cases

CASES = field_cases.CASES
FIRST_SEED, REPEATS = 70_000, 12


def outcome(which: tuple[str, int]) -> dict[str, object]:
    name, seed = which
    case = CASES[name]
    found = field_cases.product(field_cases.make(CASES, name, FIRST_SEED + seed), case)
    verdicts, first = set(found["verdict"]), found.iloc[0]
    return {
        "case": name,
        "clear": case.expect == "class",
        "has_nu": case.nu is not None,
        "named": verdicts == {case.answer},
        "wrong": not verdicts <= {"undetermined", case.answer},
        "covered": bool(case.nu and first["nu_low"] <= case.nu <= first["nu_high"]),
    }


def run(names: list[str], repeats: int) -> pd.DataFrame:
    found = pd.DataFrame(on_all_cores(outcome, [(n, s) for s in range(repeats) for n in names]))
    print(found.groupby("case", sort=False)[["named", "covered", "wrong"]].sum().to_string())
    return found


def main(only: str) -> None:
    in_steps = [name for name, case in CASES.items() if case.response_type]
    if re.search(only, "steps"):
        groups = [
            n for n in in_steps if CASES[n].expect == "class" and CASES[n].nu and n != "person-1"
        ]
        found = run(groups, REPEATS)
        record_share(
            "In steps: coverage of clear groups", found["covered"], at_least=92, at_most=98
        )
        found = pd.concat([found, run([name for name in in_steps if name not in groups], REPEATS)])
        record_share("In steps: clear cases named", found["named"][found["clear"]], at_least=90)
        record_share("In steps: wrong verdicts", found["wrong"], at_most=1)
        record_share(
            "One person with ν = 2: wrong verdicts", run(["person-2"], 1000)["wrong"], at_most=0.3
        )
    if re.search(only, "traces"):
        found = run([name for name in CASES if name not in in_steps], REPEATS)
        record_share("Traces: clear cases named", found["named"][found["clear"]], at_least=90)
        record_share(
            "Traces: coverage of clear cases", found["covered"][found["clear"]], at_least=85
        )
        record_share("Traces: wrong verdicts", found["wrong"], at_most=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="steps or traces")
    main(**vars(parser.parse_args()))
