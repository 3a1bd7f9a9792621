"""How often intervals hold the true ν, and how often a verdict is wrong.

The subjects come from hard_cases.py in FDTLEARN_SHARED, a generator that shares no code with
this package, and its own `score` judges them too. Each goes through `fdtlearn.analyse`,
and its row is kept in results/calibration.tsv.
"""

import argparse
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from _figures import record
from _parallel import on_all_cores
from _shared import generator

import fdtlearn
from fdtlearn.planning.verification import class_of

known_answers, hard_cases = generator("known_answers"), generator("hard_cases")
CASES = known_answers.CASES | hard_cases.CASES
ROWS = Path(__file__).parents[1] / "results/calibration.tsv"


def outcome(seed: int, numbered: tuple[int, str]) -> dict[str, object]:
    number, name = numbered
    case = CASES[name]
    table = known_answers.record(case, f"s{number}", np.random.default_rng([seed, number]))
    (row,) = fdtlearn.analyse(table).summary.to_dict("records")
    return {**row, "case": name, "expect": case.expect, "true_nu": case.nu}


def passes_score(found: pd.DataFrame) -> bool:
    truth = ["case", "expect", "true_nu"]
    with TemporaryDirectory() as folder:
        study, summary = Path(folder, "study.csv"), Path(folder, "summary.tsv")
        found[["subject", *truth]].to_csv(study.with_suffix(".truth.tsv"), sep="\t", index=False)
        found.drop(columns=truth).to_csv(summary, sep="\t", index=False)
        return bool(known_answers.score(study, summary))


def main(seed: int, repeats: int) -> None:
    found = pd.DataFrame(on_all_cores(partial(outcome, seed), enumerate(list(CASES) * repeats)))
    ROWS.parent.mkdir(exist_ok=True)
    found.to_csv(ROWS, sep="\t", index=False)
    passed = passes_score(found)
    named = found["verdict"] != "undetermined"
    truth = found["true_nu"].map(class_of, na_action="ignore").where(found["expect"] != "decline")
    right = found["verdict"] == truth
    covered = found["true_nu"].between(found["nu_low"], found["nu_high"])
    clear, hard, classless = (found["expect"] == kind for kind in ("class", "safe", "decline"))

    def share(what: str, met: pd.Series, among: pd.Series, **goal: float) -> None:
        record(
            f"{what} ({met[among].sum()} of {among.sum()})", 100 * met[among].mean(), "%", **goal
        )

    share("Wrong verdicts, all subjects", named & ~right, named | ~named, at_most=1)
    share("Coverage, all that have a true ν", covered, clear | hard, at_least=93, at_most=97)
    share("Coverage, clear cases", covered, clear, at_least=93, at_most=97)
    share("Coverage, hard cases given a class", covered, hard & named)
    share("Right class, clear cases", right, clear, at_least=90)
    share("Right class, hard cases", right, hard, at_least=70)
    share("Declined, learners outside the theory", ~named, classless)
    if not passed:
        sys.exit("The generator's own goals are missed.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=9003)
    parser.add_argument("--repeats", type=int, default=15, help="subjects of each case")
    main(**vars(parser.parse_args()))
