"""Does a plan for a group of flies keep its promise, on flies that it did not simulate?"""

import argparse
from functools import partial

from _figures import record, record_share
from _parallel import on_all_cores

from fdtlearn.experiments.planning.design import PlannedDesign
from fdtlearn.experiments.planning.planner import make_plan
from fdtlearn.experiments.planning.power import binomial_error
from fdtlearn.experiments.planning.rig import Rig
from fdtlearn.experiments.planning.verification import _outcome, class_of, judge_together

FLY = Rig(0.4, 6, 1600, 500, 0.04, firing_rate=50, modulation=0.83, log=True, waveform="fresh")
UNUSED = 10_000  # Subjects' numbers from here on have seeds that no plan uses.


def verdict(design: PlannedDesign, size: int, which: tuple[int, int]) -> str:
    """Odd groups follow the context, and even ones the error."""
    nu, group = which
    numbers = [UNUSED + 2 * (group * size + fly) + group % 2 for fly in range(size)]
    return judge_together(_outcome(design, 0, (nu, n))["estimate"] for n in numbers).verdict


def main(groups: int) -> None:
    plan = make_plan(FLY, 40, 0.9, 100, 0, lambda _, work, items: on_all_cores(work, items))
    record("Flies of 40 minutes that the plan asks for", plan.group_size)
    for row in plan.planned.query("nu > 1").itertuples():
        drawn = [(row.nu, group) for group in range(groups)]
        right = [
            v == class_of(row.nu)
            for v in on_all_cores(partial(verdict, plan.design, plan.group_size), drawn)
        ]
        error = (row.group_error**2 + binomial_error(sum(right), groups) ** 2) ** 0.5
        record(f"ν = {row.nu}: promised chance", 100 * row.group_chance, "%")
        record_share(
            f"ν = {row.nu}: right in fresh groups",
            right,
            at_least=100 * (row.group_chance - 2 * error),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", type=int, default=20, help="of each class")
    main(**vars(parser.parse_args()))
