"""Is a plan's promise true, and how much time does its design save?

A cell like the demo's is planned for: each trial pools eight presentations at 100 Hz, so one
presentation at a time would take eight times the minutes. Fresh subjects are then simulated on the
plan's files, and analysed by `fdtlearn run`.

The time that a design needs is where the chance of the right verdict, in the hardest class,
reaches the goal: a probit line in √time, through simulated recordings.
"""

import argparse
import math
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from _figures import record
from _parallel import on_all_cores
from _runs import COMMAND, cost
from scipy.optimize import minimize
from scipy.stats import norm

import fdtlearn
from fdtlearn.experiments.planning.design import PlannedDesign
from fdtlearn.experiments.planning.plan_folder import read_plan
from fdtlearn.experiments.planning.search import FEWEST_REPEATS, Search
from fdtlearn.experiments.planning.verification import (
    EXPONENTS,
    SPREAD,
    chances,
    class_of,
    simulate_outcomes,
)

CELL = (
    "--response-time 0.2 --delay 0.04 --frame-rate 50 --range -2.5 2.5 "
    "--firing-rate 800 --modulation 0.875"
)
GOAL = 0.9
HARDEST = 2  # Its band is the narrowest, and adjoins the next.


def check_promise(plan: Path, subjects: int) -> None:
    promised = pd.read_csv(plan / "chances.tsv", sep="\t").query("planned").set_index("nu")
    for nu in EXPONENTS:
        with TemporaryDirectory(dir=plan.parent) as folder:
            study, out = Path(folder, "study"), Path(folder, "results")
            learners = ("--nu", nu, "--mechanism", "error", "--mechanism", "context")
            cohort = ("--subjects", subjects // 2, "--spread", SPREAD, "--seed", 9200)
            cost(COMMAND, "simulate", "--plan", plan, "--out", study, *learners, *cohort)
            cost(COMMAND, "run", study, "--out", out, "--tables-only")
            verdicts = fdtlearn.read_results(out).summary["verdict"]
        promise = 100 * promised["chance"][nu]
        record(f"ν = {nu}: promised chance", promise, "%", at_least=100 * GOAL)
        record(
            f"ν = {nu}: right among {len(verdicts)} fresh subjects",
            100 * (verdicts == class_of(nu)).mean(),
            "%",
            at_least=promise - 10,
            at_most=min(promise + 10, 100),
        )


def naive_design(search: Search, minutes: float) -> PlannedDesign:
    """Equal time on three Σ and two τ."""
    drives = search.drives_at((0.25, 0.5, 1), (10, 40))
    each = 60 * minutes / len(drives)
    repeats = max(math.ceil(each / (search.longest_trial + search.rig.pause)), FEWEST_REPEATS)
    samples = search.samples_in(each / repeats)
    return PlannedDesign(search.rig, drives, (repeats,) * len(drives), samples)


def minutes_needed(
    design_for: Callable[[float], PlannedDesign], times: list[float], subjects: int
) -> float:
    def run(label: str, work: Callable, items: list) -> list:
        return on_all_cores(work, [(nu, number) for nu, number in items if nu == HARDEST])

    hardest = pd.concat(
        chances(simulate_outcomes(design_for(minutes), subjects, 9201, run)).assign(minutes=minutes)
        for minutes in times
    )
    print(hardest.to_string(), flush=True)
    root, chance = np.sqrt(hardest["minutes"] / times[0]), hardest["chance"]

    def misfit(line: np.ndarray) -> float:
        probit = line[0] + line[1] * root
        return -np.sum(chance * norm.logcdf(probit) + (1 - chance) * norm.logsf(probit))

    intercept, slope = minimize(misfit, [0, 1]).x
    return times[0] * ((norm.ppf(GOAL) - intercept) / slope) ** 2


def main(minutes: float, subjects: int, folder: Path) -> None:
    plan = folder / "plan"
    options = ("--minutes", minutes, "--simulations", subjects, "--cores", 2)
    spent = cost(COMMAND, "plan", "--out", plan, *CELL.split(), *options)
    print((plan / "plan.txt").read_text(encoding="utf-8"))
    record(f"A plan for {minutes:g} minutes, verified", spent.seconds, "s", at_most=600)
    start = time.perf_counter()
    search = Search(read_plan(plan)[0].rig, GOAL)
    guess = search.minutes_needed()
    record("The search alone", time.perf_counter() - start, "s")
    check_promise(plan, subjects)

    best = minutes_needed(search.best, [guess * x for x in (0.5, 1, 2)], subjects // 2)
    naive = minutes_needed(
        partial(naive_design, search), [guess * x for x in (1, 2, 4)], subjects // 2
    )
    record("Recording for a 90% chance: the planned design", best, "min")
    record("The same: equal time on 3 Σ × 2 τ", naive, "min")
    record(
        "Recording that the planned design needs, over the naive one's", best / naive, at_most=0.5
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=52)
    parser.add_argument("--subjects", type=int, default=100, help="of each class")
    with TemporaryDirectory() as folder:
        main(**vars(parser.parse_args()), folder=Path(folder))
