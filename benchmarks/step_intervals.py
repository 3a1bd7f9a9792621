"""Coverage, and errors over scatter, in fresh groups of steps whose numbers are known.

The groups are those of nuisance_cases.py in tests/generators, and clean Kalman filters.
"""

import argparse
import math
from itertools import product

import _shared  # noqa: F401
import numpy as np
import pandas as pd
from _figures import record, record_share
from _parallel import on_all_cores
from generators import nuisance_cases as cases

import fdtlearn

FIRST_SEED = 9000
GAINS = {"plain": 0.4, "bandit_plain": 0.4, "shown_plain": 0.3}
HONEST = {"at_least": 92, "at_most": 98}


def kalman_plain(seed: int) -> tuple[pd.DataFrame, cases.Truth]:
    rng = np.random.default_rng(seed)

    def person() -> tuple[pd.DataFrame, dict]:
        factor = math.exp(0.5 * rng.normal())
        return cases.slider(rng, cases.kalman(factor)), {"drive_factor": factor}

    table, truth = cases.others(rng, ("kalman",), person, medians={"drive_factor": 1.0})
    truth.nu = 2.0
    return table, truth


CLEAN = {name: cases.KINDS[name] for name in (*GAINS, "change_point_plain")}
CLEAN["kalman_plain"] = kalman_plain
KINDS = CLEAN | {"slow_hand": cases.KINDS["slips_through_slow_hand"]}


def intervals(which: tuple[str, int]) -> list[tuple]:
    name, seed = which
    table, truth = KINDS[name](seed)
    results = fdtlearn.analyse(table, **truth.settings)
    group, nu = results.groups.iloc[0], 1.0 if truth.same_gain else truth.nu
    rows = [("1/ν", "", 1 / nu, 1 / group.nu, 1 / group.nu_high, 1 / group.nu_low)]
    rows += [("gain", "", GAINS.get(name), group.gain, group.gain_low, group.gain_high)]
    for row in results.parameters.itertuples():
        if (row.learner, row.parameter) in truth.parameters:
            median, own = truth.parameters[row.learner, row.parameter]
            true = own[row.subject] if row.subject else median
            rows.append((f"`{row.parameter}`", row.subject, true, row.value, row.low, row.high))
    return [(name, *row) for row in rows]


def main(repeats: int, only: list[str]) -> None:
    jobs = product(only, range(FIRST_SEED, FIRST_SEED + repeats))
    found = pd.DataFrame(
        [row for rows in on_all_cores(intervals, jobs) for row in rows],
        columns=["kind", "quantity", "subject", "truth", "value", "low", "high"],
    ).dropna()
    found = found.assign(
        holds=(found.low <= found.truth) & (found.truth <= found.high),
        of_group=found.subject == "",
        miss=found.value - found.truth,
        error=(found.high - found.low) / 3.92,
    )
    totals = {"holds": "mean", "miss": ["mean", "std"], "error": "mean"}
    print(found.groupby(["of_group", "kind", "quantity"]).agg(totals).round(3).to_string())
    clean = found[found.kind.isin(CLEAN)]
    groups, is_parameter = clean[clean.of_group], clean.quantity.str.startswith("`")
    for quantity in ("1/ν", "gain"):
        own = groups[groups.quantity == quantity]
        record_share(f"Groups' intervals that hold {quantity}", own.holds, **HONEST)
    for whose, rows in (("Groups'", clean.of_group), ("Subjects'", ~clean.of_group)):
        own = clean[rows & is_parameter]
        record_share(f"{whose} intervals that hold a parameter", own.holds, **HONEST)
    hazards = clean[~clean.of_group & (clean.quantity == "`hazard`")]
    record_share("Subjects' intervals that hold `hazard`", hazards.holds, **HONEST)
    for what, rows in groups.groupby(groups.quantity.where(~is_parameter, "a parameter")):
        scatter = (rows.miss / rows.error).groupby([rows.kind, rows.quantity]).var().mean() ** 0.5
        record(f"Groups' errors over scatter, {what}", 1 / scatter, at_least=0.9, at_most=1.25)
    slow = found[(found.kind == "slow_hand") & (found.quantity == "1/ν")]
    record("A true ν of 2 behind a slow hand reads", 1 / slow.value.mean())
    record_share("Its intervals that hold 2", slow.holds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=24)
    parser.add_argument("--only", nargs="+", default=list(KINDS), choices=list(KINDS))
    main(**vars(parser.parse_args()))
