"""The hierarchical Gaussian filter with two levels. Variances are in units of the noise."""

import math

from fdtlearn.models.learners.rule import COUNT, NOISE, OUTCOME, SHOWN, Rule, positive, real
from fdtlearn.traces import Array

FIRST_VARIANCE = 0.5
# The published update can make a precision negative, and has no answer then. So it
# keeps a share of the predicted one.
_LEAST_SHARE, _MOST_LOG_VOLATILITY = 0.2, 8.0


def update(values: Array, memory: Array, p: Array, step: Array) -> None:
    if step[COUNT] == 0:
        memory[0], memory[1], memory[2] = FIRST_VARIANCE, p[0], FIRST_VARIANCE
    volatility = math.exp(memory[1])
    predicted = memory[0] + volatility
    variance = predicted / (predicted + 1)
    move = variance * (step[OUTCOME] - values[0])
    weight = volatility / predicted
    surprise = (variance + move**2 / (p[2] * step[NOISE])) / predicted - 1
    expected = 1 / (memory[2] + p[1])
    precision = expected + weight / 2 * (weight + (2 * weight - 1) * surprise)
    memory[0], memory[2] = variance, 1 / max(precision, _LEAST_SHARE * expected)
    memory[1] = min(memory[1] + memory[2] * weight * surprise / 2, _MOST_LOG_VOLATILITY)
    values[0] += move


RULE = Rule(
    "hgf",
    "Mathys and others (2011, 2014)",
    SHOWN,
    (
        real("log_volatility", -1.5, 1.5),
        positive("meta_volatility", 0.2),
        positive("noise_factor", 1.0, 0.7),
    ),
    update,
)
