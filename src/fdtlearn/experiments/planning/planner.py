"""Plan an experiment: the best design for a budget, and what simulation says of it."""

import math
from dataclasses import dataclass

import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.experiments.planning.design import PlannedDesign
from fdtlearn.experiments.planning.power import Runner
from fdtlearn.experiments.planning.rig import Rig
from fdtlearn.experiments.planning.search import Search
from fdtlearn.experiments.planning.verification import (
    chances,
    class_of,
    group_plan,
    simulate_outcomes,
)

MOST_SAMPLES = 5_000_000  # in one subject's recording
# The approximation knows nothing of the checks, so longer times are tried until one is enough.
_LONGER = (1, 1.4, 2, 4)
_FAR_LONGER = 6


@dataclass(frozen=True, eq=False)
class Plan:
    """`chances` has a row for each class and recording time; `planned` marks the design's own.

    `minutes_needed` is the approximation's guess at the time that reaches the `goal`.
    """

    design: PlannedDesign
    goal: float
    chances: pd.DataFrame
    minutes_needed: float
    relative_error: float

    @property
    def planned(self) -> pd.DataFrame:
        return self.chances[self.chances["planned"]]

    @property
    def reaches_goal(self) -> bool:
        return bool(self.planned["chance"].min() >= self.goal)

    @property
    def sufficient_minutes(self) -> float | None:
        """The least simulated time that reaches the goal in every class, as do all longer ones."""
        worst = self.chances.groupby("minutes")["chance"].min()
        enough = worst.sort_index(ascending=False).cummin() >= self.goal
        return float(enough[enough].index.min()) if enough.any() else None

    @property
    def group_size(self) -> int | None:
        """The subjects that a group's verdict needs, whatever its class."""
        sizes = self.planned["group_size"]
        return None if sizes.isna().any() else int(sizes.max())


def make_plan(
    rig: Rig, minutes: float, goal: float, simulations: int, seed: int, run: Runner
) -> Plan:
    """`simulations` subjects of each class test the design, and half as many each other time."""
    most_minutes = MOST_SAMPLES * rig.step / 60
    if not 0 < minutes <= most_minutes:
        raise InputError(
            f"--minutes must be above 0 and at most {most_minutes:,.0f} ({MOST_SAMPLES:,} "
            f"samples), but is {minutes:g}. It is the recording time of one subject."
        )
    search = Search(rig, goal)
    needed = search.minutes_needed()
    if minutes < search.least_minutes:
        raise InputError(
            f"No design fits in {minutes:g} minutes. The shortest takes "
            f"{math.ceil(search.least_minutes):,}, and a {goal:.0%} chance needs roughly "
            f"{math.ceil(needed):,}. Plan again with that as --minutes."
        )
    design = search.best(minutes)
    outcomes = simulate_outcomes(design, simulations, seed, run)
    own = chances(outcomes).join(group_plan(outcomes, goal, seed, run))
    # Where a group will do, nobody would record one subject for so much longer.
    longest = min(
        most_minutes, _FAR_LONGER * minutes if own["group_size"].notna().all() else math.inf
    )
    tried = {minutes: own.assign(planned=True)}

    def is_enough(time: float) -> bool:
        """Simulate this time, unless a like one has been."""
        time = _round_up(max(time, search.least_minutes))
        time = next((other for other in tried if abs(math.log(time / other)) < 0.15), time)
        if time not in tried and time <= longest:
            others = simulate_outcomes(search.best(time), math.ceil(simulations / 2), seed, run)
            tried[time] = chances(others).assign(planned=False)
        return time in tried and tried[time]["chance"].min() >= goal

    is_enough(needed / 2)
    start = needed if is_enough(minutes) else max(needed, minutes)
    for factor in _LONGER:
        if is_enough(factor * start):
            break
    table = pd.concat(tried[time].assign(minutes=time) for time in sorted(tried))
    table.insert(0, "minutes", table.pop("minutes"))
    table.insert(2, "class", table["nu"].map(class_of))
    table = table.astype({"group_size": "Int64"}).reset_index(drop=True)
    return Plan(design, goal, table, needed, search.relative_error(design.drives))


def _round_up(minutes: float) -> float:
    """To two figures, and to a whole number from 1 up."""
    unit = 10.0 ** (math.floor(math.log10(minutes)) - (minutes >= 10))
    return round(math.ceil(minutes / unit) * unit, 9)
