"""Real nested and QFT learners as ordinary subjects, and the test between nested and fixed.

The stimuli are the six OU conditions of the demo, drawn afresh for each seed.
"""

import argparse
from itertools import product

import numpy as np
import pandas as pd
from _figures import record
from _parallel import on_all_cores

import fdtlearn
from fdtlearn.experiments.simulate.bayesian import BayesianSubject
from fdtlearn.experiments.simulate.stimuli import draw_targets
from fdtlearn.experiments.simulate.studies import DEMO_DRIVES
from fdtlearn.experiments.simulate.subjects import tidy_table
from fdtlearn.reproduce.nested_test import dimension_subject
from fdtlearn.traces import Condition, Subject, Trial, generator_for

RELATIVE_ERROR, TRIALS = 0.25, 4
CLASSES = {"nested": "parametric-or-nested", "qft": "qft"}
RANGES = {"nested": (1.8, 2.2), "qft": (2.7, 3.7)}


def summary_of(subject: Subject) -> dict[str, object]:
    (row,) = fdtlearn.analyse(tidy_table([subject])).summary.to_dict("records")
    return {str(key): value for key, value in row.items()}


def on_ou(case: tuple[str, int]) -> dict[str, object]:
    name, seed = case
    targets, rng = draw_targets(DEMO_DRIVES, 120, 0.02, seed=seed), generator_for(seed, name)
    learner = BayesianSubject(name, [[target.values] * TRIALS for target in targets])
    tuning = learner.match_error(RELATIVE_ERROR, rng)
    conditions = (
        Condition(target.name, target.step, tuple(Trial(target.values, r) for r in responses))
        for target, responses in zip(targets, learner.respond(tuning, rng), strict=True)
    )
    matched = learner.relative_error(tuning) / RELATIVE_ERROR
    return summary_of(Subject(name, tuple(conditions))) | {"matched": matched}


def with_dimensions(case: tuple[str, int]) -> dict[str, object]:
    return summary_of(dimension_subject(*case))


def count_verdicts(found: pd.DataFrame, verdicts: dict[str, str], where: str, goal: int) -> None:
    print(found[["subject", "nu", "dimension_slope", "verdict", "reason"]].to_string())
    for name, other in zip(verdicts, reversed(verdicts), strict=True):
        given = found.loc[found["subject"] == name, "verdict"]
        label = f"`{name}` {where}, {len(given)} seeds: called"
        record(f"{label} `{verdicts[name]}`", (given == verdicts[name]).sum(), at_least=goal)
        record(f"{label} `{verdicts[other]}`", (given == verdicts[other]).sum(), at_most=0)


def main(first_seed: int) -> None:
    seeds = range(first_seed, first_seed + 10)
    found = pd.DataFrame(on_all_cores(on_ou, product(CLASSES, seeds)))
    record("Worst miss of Δ/Σ = 0.25", 100 * np.abs(found["matched"] - 1).max(), "%", at_most=10)
    for name, (low, high) in RANGES.items():
        nu = found.loc[found["subject"] == name, "nu"]
        record(f"`{name}` on OU: mean ν", nu.mean(), at_least=low, at_most=high)
        record(f"`{name}` on OU: sd of ν between seeds", nu.std())
    count_verdicts(found, CLASSES, "on OU", 7)

    names = {"nested": "nested", "parametric": "parametric"}
    found = pd.DataFrame(on_all_cores(with_dimensions, product(names, seeds)))
    count_verdicts(found, names, "with `dimensions`", 9)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=9300)
    main(**vars(parser.parse_args()))
