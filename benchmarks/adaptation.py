"""Cells that adapt in a known way: are they named, and do the intervals hold the truth?"""

import sys
from itertools import product

import _shared  # noqa: F401
import pandas as pd
from _figures import record_share
from _parallel import on_all_cores
from generators import learner_cases

import fdtlearn

SEEDS = range(7100, 7115)
TIMES = {"cell-adapts": 1.25, "cell-transient": 0.5, "wandering-adapts": 1.25}
SCALES = dict(zip(("c0", "c1", "c2", "c3"), (4, 10, 20, 40), strict=True))


def outcomes(task: tuple[str, int]) -> list[tuple[str, bool]]:
    name, seed = task
    results = fdtlearn.analyse(
        learner_cases.make(learner_cases.CASES, name, seed), response_type="trace"
    )
    (true,), found = learner_cases.CASES[name].learners, results.groups["best_learner"].item()
    rows = [("named", found == true), ("wrong", bool(found) and true not in found.split(";"))]
    own = results.parameters.query("learner == @true").set_index("parameter")
    truths = {"gamma": 1.0} if true == "rescaling" else {}
    truths |= {"fractional_order": 0.2} if true == "fractional" else {}
    truths |= {"time_constant": TIMES[name]} if name in TIMES else {}
    for parameter, truth in truths.items():
        rows.append(
            (
                parameter,
                parameter in own.index
                and own.at[parameter, "low"] < truth < own.at[parameter, "high"],
            )
        )
    for each in results.adaptation.itertuples() if true != "fractional" else ():
        truth = TIMES.get(name) or SCALES[each.condition] / 8
        rows.append(("condition", each.time_constant_low < truth < each.time_constant_high))
    return rows


if __name__ == "__main__":
    names = [name for name in learner_cases.CASES if name.startswith(("cell", "wandering"))]
    tasks = product(names, map(int, sys.argv[1:]) if sys.argv[1:] else SEEDS)
    table = pd.DataFrame([row for rows in on_all_cores(outcomes, list(tasks)) for row in rows])
    met = dict(list(table.groupby(0)[1]))
    record_share("Cells whose learner is named", met.pop("named"), at_least=85)
    record_share("Cells given a wrong learner", met.pop("wrong"), at_most=2)
    words = {"gamma": "γ", "fractional_order": "the fractional order"}
    words |= {"time_constant": "the time of adaptation", "condition": "that time in one condition"}
    for key, what in words.items():
        record_share(f"Intervals that hold {what}", met[key], at_least=90)
