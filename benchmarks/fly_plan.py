"""Does a plan keep its promise, on subjects that it did not simulate? And are errors honest?"""

import argparse
from functools import partial

import numpy as np
from _figures import record, record_share
from _parallel import on_all_cores

from fdtlearn.experiments.planning.design import PlannedDesign
from fdtlearn.experiments.planning.planner import make_plan
from fdtlearn.experiments.planning.rig import Rig
from fdtlearn.experiments.planning.search import Search
from fdtlearn.experiments.planning.verification import _outcome, class_of, judge_together
from fdtlearn.stats.measured import Measured

H1 = {"firing_rate": 50, "modulation": 0.83, "log": True, "waveform": "fresh"}
FLY = Rig(0.4, 6, 1600, 500, 0.04, **H1, adaptation=0.2, lead_in=4.0)
TRACE = Rig(0.5, -10, 10, 40, 0.1, noise=2.5)
UNUSED = 10_000  # Subjects' numbers from here on have seeds that no plan uses.


def fresh_group(design: PlannedDesign, size: int, which: tuple[int, int]) -> tuple[str, Measured]:
    """Odd groups follow the context, and even ones the error."""
    nu, group = which
    numbers = [UNUSED + 2 * (group * size + fly) + group % 2 for fly in range(size)]
    each = [_outcome(design, 0, (nu, number))["estimate"] for number in numbers]
    found = judge_together(each) if size > 1 else each[0]
    return found.verdict, found.evidence.fitted.inverse_nu


def record_errors(whose: str, found: list[tuple[float, Measured]]) -> None:
    scores = np.array([(each.value - 1 / nu) / each.error for nu, each in found if each.is_known])
    record(f"{whose}: errors over scatter", np.mean(scores**2) ** -0.5, at_least=0.9, at_most=1.25)
    record_share(f"{whose}: cover", (e.low < 1 / nu < e.high for nu, e in found), at_least=92)


def main(groups: int, simulations: int) -> None:
    linear = [(2, 2 * n + 1) for n in range(150)]
    found = on_all_cores(partial(fresh_group, Search(TRACE, 0.9).best(20), 1), linear)
    record_errors("Linear learners with ν = 2, on a plan of 20 minutes", [(2, e) for _, e in found])
    plan = make_plan(FLY, 40, 0.9, simulations, 0, lambda _, work, each: on_all_cores(work, each))
    record("Adapting flies of 40 minutes that the plan asks for", plan.group_size)
    every = []
    for row in plan.planned.itertuples():
        drawn = [(row.nu, group) for group in range(groups)]
        found = list(on_all_cores(partial(fresh_group, plan.design, plan.group_size), drawn))
        every += [(row.nu, measured) for _, measured in found]
        record(f"ν = {row.nu}: promised chance", 100 * row.group_chance, "%")
        right = [verdict == class_of(row.nu) for verdict, _ in found]
        record_share(
            f"ν = {row.nu}: right in fresh groups", right, at_least=100 * row.group_chance - 10
        )
    record_errors("Those groups", every)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", type=int, default=12, help="of each class")
    parser.add_argument("--simulations", type=int, default=50)
    main(**vars(parser.parse_args()))
