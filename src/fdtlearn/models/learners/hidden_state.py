"""Bayesian inference of which option is the good one. Its value is that belief."""

from fdtlearn.models.learners.rule import (
    CHOICES,
    CHOSEN,
    OPTIONS,
    OUTCOME,
    Parameter,
    Rule,
    fixed_rate,
)
from fdtlearn.traces import Array


def update(values: Array, memory: Array, p: Array, step: Array) -> None:
    options, reward, total = int(step[OPTIONS]), step[OUTCOME], 0.0
    if_good = reward * p[1] + (1 - reward) * (1 - p[1])
    for option in range(options):
        values[option] *= if_good if option == step[CHOSEN] else 1 - if_good
        total += values[option]
    for option in range(options):
        belief = values[option] / total
        values[option] = (1 - p[0]) * belief + p[0] * (1 - belief) / (options - 1)


RULE = Rule(
    "hidden-state",
    "Hampton, Bossaerts and O'Doherty (2006)",
    CHOICES,
    (
        Parameter("hazard", 0.08),
        Parameter("reliability", 0.8, 0.5),
    ),
    update,
    fixed_rate,
    learns_each_option=True,
)
