"""A gain that follows the drive: κ = gain/√(1 − gain) goes as Ω^β.

In a bandit the other options fade, by a share of that gain.
"""

import math

from fdtlearn.models.learners.rule import (
    CHOSEN,
    COUNT,
    EVERY,
    OPTIONS,
    OUTCOME,
    RELATIVE_DRIVE,
    Parameter,
    Rule,
    real,
)
from fdtlearn.traces import Array


def update(values: Array, memory: Array, p: Array, step: Array) -> None:
    if step[COUNT] == 0:
        kappa = p[0] / math.sqrt(1 - p[0]) * math.exp(p[1] * step[RELATIVE_DRIVE])
        memory[0] = 2 / (1 + math.sqrt(1 + 4 / kappa**2))
    gain, chosen = memory[0], int(step[CHOSEN])
    for option in range(int(step[OPTIONS])):
        if option == chosen:
            values[option] += gain * (step[OUTCOME] - values[option])
        else:
            values[option] -= p[2] * gain * values[option]


RULE = Rule(
    "retuned",
    "Nemenman (2005), equation 4.3",
    EVERY,
    (
        Parameter("gain", 0.4),
        real("beta", 0.25, 0.5),
        Parameter("fading", 0.5, sd=2.0),
    ),
    update,
    lambda p: 1 - p["beta"],
    needs="drives",
)
