"""The chance that a group is named rightly, by its size, from groups of simulated subjects."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.traces import generator_for

_POOL = 4  # Groups are drawn from this many times their size, so that they seldom overlap.
_LEAST_POOL = 100
_FIRST_LOOK = 16  # Groups

# Like `map`, with a label for a progress bar in front.
Runner = Callable[[str, Callable[[Any], Any], Sequence[Any]], Iterable[Any]]


@dataclass(frozen=True, eq=False)
class Truth:
    """Subjects whose right `name` is known. `simulate` makes and fits the one of a given number.

    `columns` label their rows, and `stream` names the random numbers that draw their groups.
    """

    name: str
    simulate: Callable[[int], Any]
    columns: dict[str, Any]
    stream: tuple[str, ...]

    @classmethod
    def of_learner(cls, name: str, simulate: Callable[[str, int], Any]) -> "Truth":
        return cls(name, partial(simulate, name), {"learner": name}, (name,))


def power(
    truths: Sequence[Truth],
    name_group: Callable[[list[Any]], tuple[str, ...]],
    sizes: Sequence[int],
    goal: float,
    groups: int,
    seed: int,
    run: Runner,
    pool_size: int | None = None,
) -> pd.DataFrame:
    """Each truth's chance to be named alone, and to be passed over for another.

    Parameters
    ----------
    truths
        What is simulated.
    name_group
        Gives the names that a group of fitted subjects earns: none, one, or several that tie.
    sizes, goal
        Group sizes are tried in turn, until every truth's chance reaches the goal. One that is
        too small for the hardest truth so far has no rows.
    groups, seed
        How many groups are drawn for each truth and size, and the seed of those draws.
    run
        Runs the simulations, and names the groups.
    pool_size
        The subjects of each truth that groups are drawn from. By default it grows with the size.
    """
    pools: dict[Truth, list[Any]] = {truth: [] for truth in truths}
    rows: list[dict[str, Any]] = []

    def named(truth: Truth, size: int, may_stop: bool) -> list[tuple[str, ...]]:
        """Empty if it `may_stop`, and too many groups have failed for the rest to matter."""
        pool, rng = pools[truth], generator_for(seed, *truth.stream, str(size))
        found: list[tuple[str, ...]] = []
        if wanted := range(len(pool), pool_size or max(_POOL * size, _LEAST_POOL)):
            pool += run(f"Simulating {len(wanted)} subjects", truth.simulate, wanted)
        while left := groups - len(found):
            count = min(left, max(len(found), _FIRST_LOOK)) if may_stop else left
            # By number, so that no subject is sent to a worker more than once
            drawn = list(draw_groups(range(len(pool)), size, count, rng))
            found += run(f"Pooling groups of {size}", partial(_named, name_group, pool), drawn)
            if may_stop and groups - (len(found) - found.count((truth.name,))) < goal * groups:
                return []
        return found

    hardest: Truth | None = None
    for size in sizes:
        # The truth that did worst comes first, and where it falls short the rest are not run.
        first = {hardest: named(hardest, size, size != sizes[-1])} if hardest else {}
        if not all(first.values()):
            continue
        for truth, pool in pools.items():
            found = first.get(truth) or named(truth, size, False)
            right, independent = found.count((truth.name,)), min(len(pool), groups)
            shares = {
                "simulations": groups,
                "chance": right / groups,
                "error": binomial_error(right * independent // groups, independent),
                "wrong": sum(bool(names) and truth.name not in names for names in found) / groups,
            }
            rows.append({"subjects": size} | truth.columns | shares)
        chances = [row["chance"] for row in rows[-len(truths) :]]
        if min(chances) >= goal:
            break
        hardest = truths[int(np.argmin(chances))]
    return pd.DataFrame(rows)


def _named(name_group: Callable, pool: Sequence[Any], members: list[int]) -> tuple[str, ...]:
    return tuple(name_group([pool[n] for n in members]))


def draw_groups(
    pool: Sequence[Any], size: int, groups: int, rng: np.random.Generator, replace: bool = False
) -> Iterator[list[Any]]:
    for _ in range(groups):
        yield [pool[n] for n in rng.choice(len(pool), size, replace=replace)]


def binomial_error(right: Any, count: int) -> Any:
    """Adding two successes and two failures keeps the error above 0 when all are right."""
    shrunk = (right + 2) / (count + 4)
    return np.sqrt(shrunk * (1 - shrunk) / (count + 4))


def describe_power(chances: pd.DataFrame, goal: float, unit: str, remedy: str) -> list[str]:
    """Lines on the largest group of `power`. `remedy` names the options that would reach `goal`."""
    size = chances["subjects"].max()
    last, aim = chances[chances["subjects"] == size], "learner" if "learner" in chances else "class"
    lines = [f"\nWith {size} {unit}{'s' * int(size > 1)}, the chance of the right {aim} is:"]
    for row in last.to_dict("records"):
        truth = f"it is {row['learner']}" if aim == "learner" else f"ν = {row['nu']}"
        lines.append(
            f"  {row['chance']:.0%} (± {row['error']:.0%}) if {truth}, and {row['wrong']:.0%} wrong"
        )
    if last["chance"].min() < goal:
        lines.append(f"That misses the goal of {goal:.0%}. Plan again with more {remedy}.")
    return lines
