"""An observer who weighs each outcome by the chance that the target has jumped.

For outcomes of 0 or 1 it is the exact Bayesian filter, on a grid of chances. Its hazard follows
that of the condition by the power `hazard_retuning`.
"""

import math

from fdtlearn.models.learners.rule import (
    COUNT,
    IS_BINARY,
    NOISE,
    OUTCOME,
    RELATIVE_HAZARD,
    SHOWN,
    SPAN,
    Parameter,
    Rule,
    positive,
    real,
)
from fdtlearn.traces import Array

_LEVELS = 20
_HAZARD, _UNCERTAINTY, _MEAN = range(_LEVELS, _LEVELS + 3)


def update(values: Array, memory: Array, p: Array, step: Array) -> None:
    if step[COUNT] == 0:
        odds = p[0] / (1 - p[0]) * math.exp(p[1] * step[RELATIVE_HAZARD])
        memory[_HAZARD], memory[_UNCERTAINTY], memory[_MEAN] = odds / (1 + odds), 0.5, 0.5
        for level in range(_LEVELS):
            memory[level] = 1 / _LEVELS
    hazard, outcome = memory[_HAZARD], step[OUTCOME]
    if step[IS_BINARY]:
        total = mean = 0.0
        for level in range(_LEVELS):
            chance = (level + 0.5) / _LEVELS
            memory[level] *= outcome * chance + (1 - outcome) * (1 - chance)
            total += memory[level]
        for level in range(_LEVELS):
            memory[level] = (1 - hazard) * memory[level] / total + hazard / _LEVELS
            mean += memory[level] * (level + 0.5) / _LEVELS
        # A report's slip fades at the filter's own gain, as it does in any other learner.
        gain = abs(mean - memory[_MEAN]) / max(abs(outcome - memory[_MEAN]), 1e-9)
        values[0], memory[_MEAN] = mean + max(1 - gain, 0.0) * (values[0] - memory[_MEAN]), mean
        return
    error, noise, share = outcome - values[0], p[2] * step[NOISE], memory[_UNCERTAINTY]
    variance = noise / (1 - share)
    steady = math.exp(-(error**2) / (2 * variance)) / math.sqrt(2 * math.pi * variance)
    change = hazard / (hazard + (1 - hazard) * steady * step[SPAN])
    gain = change + (1 - change) * share
    posterior_variance = noise * gain + change * (1 - change) * (error * (1 - share)) ** 2
    memory[_UNCERTAINTY] = posterior_variance / (posterior_variance + noise)
    values[0] += gain * error


RULE = Rule(
    "change-point",
    "Nassar and others (2010, 2012); Yu and Cohen (2008)",
    SHOWN,
    (
        Parameter("hazard", 0.08, typical=0.05),
        real("hazard_retuning", 0.5, 0.6, typical=1.0),
        positive("noise_factor", 1.0, 0.7),
    ),
    update,
    has_exponent=False,
)
