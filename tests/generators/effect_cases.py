"""Studies in which one parameter is known to differ by group, by condition or with a trait.

    python -m generators.effect_cases [--seed 0] [--only REGEX]

It reads a table `Results.effects`, and exits 0 when all goals hold.
"""

import argparse
import re
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from generators.nuisance_cases import (
    about,
    both_valued,
    change_point,
    chooser,
    delta,
    expit,
    jumping,
    logit,
    slider,
    study,
    valuing,
)


@dataclass(frozen=True)
class Case:
    """`person(rng, group, trait)` gives a table. `true` holds the (parameter, term) pairs that are
    not zero."""

    learner: str
    person: Callable
    true: tuple = ()
    size: int = 20
    runs: int = 1


def two_blocks(rng, learner, gains, steps=200, **how):
    """A stable and a volatile block in a random order, each with its own gain."""
    frames = []
    for order, name in enumerate(rng.permutation(list(gains)), 1):
        side = np.cumsum(rng.random(steps) < 1 / {"stable": 60, "volatile": 20}[name]) % 2
        blocks = [(str(name), np.where(side, 0.8, 0.2))]
        block = chooser(rng, learner(gains[name]), lambda _, blocks=blocks: blocks, **how)
        frames.append(block.assign(order=order))
    return pd.concat(frames)


def retunes_in(groups, rise=1.0, learner=both_valued, **how):
    def person(rng, group, trait):
        middle, step = logit(about(rng, 0.3)), rise / 2 * (group in groups)
        return two_blocks(
            rng, learner, {"stable": expit(middle - step), "volatile": expit(middle + step)}, **how
        )

    return person


CASES = {
    "gain-by-group": Case(
        "delta-rule",
        lambda rng, g, t: slider(rng, delta(about(rng, {"a": 0.3, "b": 0.5}[g]))),
        (("gain", "group"),),
    ),
    "gain-by-trait": Case(
        "delta-rule",
        lambda rng, g, t: slider(rng, delta(expit(logit(about(rng, 0.4)) + 0.5 * t))),
        (("gain", "trait"),),
    ),
    "hazard-by-group": Case(
        "change-point",
        lambda rng, g, t: slider(rng, change_point(about(rng, {"a": 0.08, "b": 0.25}[g])), jumping),
        (("hazard", "group"),),
    ),
    "gain-by-condition": Case("delta-rule", retunes_in("ab", shown=True), (("gain", "condition"),)),
    "one-group-retunes": Case(
        "delta-rule",
        retunes_in("a", 1.4, shown=True),
        (("gain", "condition"), ("gain", "group:condition")),
        size=30,
    ),
    "sensitivity-by-group": Case(
        "delta-rule",
        lambda rng, g, t: chooser(rng, valuing(about(rng, 0.4)), sharp={"a": 6.0, "b": 3.0}[g]),
        (("sensitivity", "group"),),
    ),
    "nothing-on-a-slider": Case(
        "delta-rule", lambda rng, g, t: slider(rng, delta(about(rng, 0.4))), size=12, runs=7
    ),
    "nothing-in-a-bandit": Case(
        "delta-rule", lambda rng, g, t: chooser(rng, valuing(about(rng, 0.4))), size=12, runs=7
    ),
}


def table_of(case, rng):
    table, _, settings = study(
        rng, lambda group, trait: (case.person(rng, group, trait), {}), case.size, ("a", "b"), True
    )
    return table, settings | {"learners": [case.learner]}


def score(cases, seed, only=""):
    import fdtlearn

    found, wanted, misled, studies = 0, 0, 0, 0
    for name in filter(re.compile(only).search, cases):
        for run in range(cases[name].runs):
            table, settings = table_of(
                cases[name], np.random.default_rng([zlib.crc32(name.encode()), seed, run])
            )
            effects = getattr(fdtlearn.analyse(table, **settings), "effects", None)
            clear = (
                set()
                if effects is None
                else set(
                    effects.loc[effects["p_adjusted"] < 0.05, ["parameter", "term"]].itertuples(
                        index=False, name=None
                    )
                )
            )
            true = set(cases[name].true)
            found, wanted, misled, studies = (
                found + len(clear & true),
                wanted + len(true),
                misled + bool(clear - true),
                studies + 1,
            )
            print(
                f"{name}: found {sorted(clear & true)}, missed {sorted(true - clear)}, false "
                f"{sorted(clear - true)}",
                flush=True,
            )
    print(
        f"true effects found {found}/{wanted} (goal: all but one), studies with a false "
        f"one {misled}/{studies} (goal: at most 15%)"
    )
    return (
        studies > 0
        and found >= max(wanted - 1, min(wanted, 1))
        and misled <= max(0.15 * studies, 1)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="")
    args = parser.parse_args()
    sys.exit(not score(CASES, args.seed, args.only))
