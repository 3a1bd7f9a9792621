"""Intervals, exclusions and verdicts on the sixteen kinds of group in _step_kinds.py.

A blank interval is a miss, unless its reason is true of that kind.
"""

import argparse
from itertools import product

import numpy as np
import pandas as pd
from _figures import record_share
from _parallel import on_all_cores
from _step_kinds import KINDS

import fdtlearn
from fdtlearn.experiments.planning.verification import class_of


def outcome(which: tuple[str, int]) -> dict[str, object]:
    name, seed = which
    kind = KINDS[name]
    table = kind.build(np.random.default_rng([seed, list(KINDS).index(name)]))
    row, truth = (
        fdtlearn.analyse(table, response_type=kind.response_type).groups.iloc[0],
        class_of(kind.nu),
    )
    is_excused = np.isnan(row["nu"]) and row["reason"] in kind.true_reasons
    return {
        "kind": name,
        **row[["nu", "nu_low", "nu_high", "m", "reason", "cautions"]],
        "holds": is_excused or row["nu_low"] <= kind.nu <= row["nu_high"],
        "excused": is_excused,
        "named": row["verdict"] == truth,
        "wrong": row["verdict"] not in (truth, "undetermined"),
        "excluded": truth in row["excludes"],
    }


def main(first_seed: int, repeats: int, only: list[str]) -> None:
    seeds = range(first_seed, first_seed + repeats)
    found = pd.DataFrame(on_all_cores(outcome, product(only, seeds)))
    totals = dict.fromkeys(("nu", "nu_low", "nu_high", "m"), "median")
    totals |= dict.fromkeys(("holds", "named", "wrong", "excluded"), "sum")
    words = dict.fromkeys(("reason", "cautions"), lambda column: " ".join(sorted(set(column))))
    print(found.groupby("kind", sort=False).agg(totals | words).round(2).to_string())
    record_share("Intervals that hold the long-run ν", found["holds"], at_least=90)
    record_share("Of all, blank for a true reason", found["excused"])
    record_share("The true class is in `excludes`", found["excluded"], at_most=2)
    record_share("Wrong verdicts", found["wrong"], at_most=1)
    record_share("Named", found["named"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=500)
    parser.add_argument("--repeats", type=int, default=6)
    parser.add_argument("--only", nargs="+", default=list(KINDS), choices=list(KINDS))
    main(**vars(parser.parse_args()))
