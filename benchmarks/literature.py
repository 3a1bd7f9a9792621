"""Verdicts on twenty kinds of subject from published models, which _literature.py lists.

Their author had seen neither the estimator nor its other test cases.
"""

import argparse
from itertools import product

import numpy as np
import pandas as pd
from _figures import record
from _literature import KINDS
from _parallel import on_all_cores

import fdtlearn
from fdtlearn.experiments.planning.verification import class_of


def outcome(which: tuple[str, int]) -> dict[str, object]:
    name, seed = which
    kind = KINDS[name]
    table = kind.build(np.random.default_rng([seed, list(KINDS).index(name)]))
    results = fdtlearn.analyse(table, response_type=kind.response_type)
    verdicts = set((results.groups if table["subject"].nunique() > 1 else results.summary).verdict)
    truth = class_of(kind.nu) if kind.nu else None
    return {
        "kind": name,
        "has_nu": bool(kind.nu),
        "named": verdicts == {truth},
        "wrong": not verdicts <= {"undetermined", truth},
    }


def main(first_seed: int) -> None:
    found = pd.DataFrame(on_all_cores(outcome, product(KINDS, range(first_seed, first_seed + 10))))
    print(found.groupby("kind", sort=False)[["named", "wrong"]].sum().to_string())
    wrong, named = found["wrong"], found["named"][found["has_nu"]]
    record(f"Wrong verdicts ({wrong.sum()} of {len(wrong)})", 100 * wrong.mean(), "%", at_most=1)
    record(f"Named, of those with a ν ({named.sum()} of {len(named)})", 100 * named.mean(), "%")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=100)
    main(**vars(parser.parse_args()))
