"""A delta rule for the chosen option, while the others fade."""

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
    for option in range(int(step[OPTIONS])):
        if option == step[CHOSEN]:
            values[option] += p[0] * (step[OUTCOME] - values[option])
        else:
            values[option] -= p[1] * values[option]


RULE = Rule(
    "forgetting",
    "Ito and Doya (2009)",
    CHOICES,
    (
        Parameter("gain", 0.4),
        Parameter("fading", 0.3),
    ),
    update,
    fixed_rate,
    learns_each_option=True,
)
