"""How often intervals hold the truth, and how often a verdict is wrong.

The subjects come from hard_cases.py in tests/generators, a generator that shares no code with
this package, and its own `score` judges them too. Each goes through `fdtlearn.analyse`,
and its row is kept in results/calibration.tsv.
"""

import argparse
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import _shared  # noqa: F401
import numpy as np
import pandas as pd
from _figures import record, record_share
from _parallel import on_all_cores
from _true_numbers import beside_truth, recorded_with_truth
from generators import field_cases, hard_cases, known_answers

import fdtlearn
from fdtlearn.experiments.planning.verification import class_of

NUMBERS = {
    "delay": "the delay",
    "learning_rate": "1 / time constant",
    "delta_rms": "Δ_rms",
    "m": "m",
    "beta": "β",
    "gain": "a group's gain in steps",
    "difference": "a difference in ν",
}
CASES = known_answers.CASES | hard_cases.CASES
ROWS = Path(__file__).parents[1] / "results/calibration.tsv"


def outcome(seed: int, numbered: tuple[int, str]) -> dict[str, object]:
    number, name = numbered
    case = CASES[name]
    rng = np.random.default_rng([seed, number])
    table, truth = recorded_with_truth(name, case, f"s{number}", rng)
    results = fdtlearn.analyse(table)
    (row,) = results.summary.to_dict("records")
    numbers = [
        each
        for name, true in truth.items()
        for each in beside_truth(
            results.conditions if name == "delta_rms" else results.summary, name, true
        )
    ]
    return {**row, "case": name, "expect": case.expect, "true_nu": case.nu, "numbers": numbers}


def two_groups(seed: int, number: int) -> list[dict]:
    """People at a fixed rate beside a smaller and vaguer group, whose ν is 1, 2 or 3."""
    rng, nu = np.random.default_rng([seed, number, 1]), 1 + number % 3
    sure = field_cases.group(field_cases.person(1), size=16)(rng).assign(group="a")
    vague = field_cases.group(field_cases.person(nu, trials=40), size=6)(rng).assign(group="b")
    table = pd.concat([sure, vague.assign(subject="v" + vague["subject"])], ignore_index=True)
    results = fdtlearn.analyse(table, response_type="estimate")
    names = {"difference": "difference", "low": "difference_low", "high": "difference_high"}
    contrast = results.contrasts.query("quantity == 'nu'").rename(columns=names)
    return [
        *beside_truth(contrast, "difference", nu - 1),
        *beside_truth(results.groups.head(1), "gain", field_cases.kalman_gain(1.0)),
    ]


def record_numbers(numbers: pd.DataFrame) -> None:
    """A blank is a miss."""
    for quantity, name in NUMBERS.items():
        rows = numbers[numbers["quantity"] == quantity]
        errors = rows["value"] - rows["truth"]
        if quantity in ("beta", "difference"):
            bias = f"{errors.median():.2g}"
        else:
            bias = f"{(errors / rows['truth']).median():.2%}"
        record_share(
            f"Coverage of {name}, with a median bias of {bias}", rows["holds"], at_least=90
        )


def passes_score(found: pd.DataFrame) -> bool:
    truth = ["case", "expect", "true_nu"]
    with TemporaryDirectory() as folder:
        study, summary = Path(folder, "study.csv"), Path(folder, "summary.tsv")
        found[["subject", *truth]].to_csv(study.with_suffix(".truth.tsv"), sep="\t", index=False)
        found.drop(columns=truth).to_csv(summary, sep="\t", index=False)
        return bool(known_answers.score(study, summary))


def main(seed: int, repeats: int) -> None:
    found = pd.DataFrame(on_all_cores(partial(outcome, seed), enumerate(list(CASES) * repeats)))
    pairs = on_all_cores(partial(two_groups, seed), range(8 * repeats))
    numbers = pd.DataFrame(each for part in (*found.pop("numbers"), *pairs) for each in part)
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
    record_numbers(numbers)
    if not passed:
        sys.exit("The generator's own goals are missed.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=9003)
    parser.add_argument("--repeats", type=int, default=15, help="subjects of each case")
    main(**vars(parser.parse_args()))
