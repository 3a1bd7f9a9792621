"""How often the intervals of a covariate's slope and a regressor's weight hold the truth."""

import sys
from itertools import product

import _shared  # noqa: F401
import pandas as pd
from _figures import record
from _parallel import on_all_cores
from support.influenced import KEYS, SLOPE, WEIGHT, influenced_group

import fdtlearn

GROUPS = 80  # Of each kind


def intervals(task: tuple[str, int]) -> list[dict]:
    kind, seed = task
    table, covariates = influenced_group(kind, seed), ["age", "dose", "height"]
    found = fdtlearn.analyse(table, response_type=kind, covariates=covariates, **KEYS[kind])
    best, rows = found.groups["best_learner"].item().split(";")[0], []
    real = {("age", "gain"), ("age", f"{best}: gain"), ("dose", "gain: volatile - calm")}
    for row in found.covariates.dropna().itertuples():
        is_real = (row.covariate, row.quantity) in real
        if is_real or row.covariate == "height":
            what = f"slopes of {'0.05' if is_real else '0'}"
            rows.append((kind, what, row.quantity, SLOPE * is_real, row.slope, row.low, row.high))
    for row in found.parameters.query("subject == '' and learner == @best").itertuples():
        if (truth := {"push": WEIGHT, "decoy": 0}.get(row.parameter)) is not None:
            rows.append((kind, f"weights of {truth}", "", truth, row.value, row.low, row.high))
    names = ("kind", "what", "quantity", "truth", "value", "low", "high")
    return [dict(zip(names, row, strict=True)) for row in rows]


if __name__ == "__main__":
    tasks = list(product(KEYS, range(int(sys.argv[1]) if sys.argv[1:] else GROUPS)))
    table = pd.DataFrame([row for rows in on_all_cores(intervals, tasks) for row in rows])
    table["holds"] = table["truth"].between(table["low"], table["high"])
    detail = table[table["truth"] > 0].groupby(["kind", "what", "quantity"])
    print(detail.agg(value=("value", "mean"), holds=("holds", "mean"), n=("holds", "size")))
    for what, rows in table.groupby("what"):
        name = f"Intervals that hold {what}, of {len(rows):,}"
        record(name, 100 * rows["holds"].mean(), "%", at_least=92, at_most=98)
