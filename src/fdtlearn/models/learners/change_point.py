"""An observer who weighs each outcome by the chance that the target has jumped.

For outcomes of 0 or 1 it is the exact Bayesian filter, on a grid of chances. Its hazard follows
that of the condition by the power `hazard_retuning`.
"""

import math

from fdtlearn.models.learners.learner_model import (
    SHOWN,
    LearnerModel,
    Named,
    Parameter,
    Step,
    positive,
    real,
)
from fdtlearn.traces import Array

_LEVELS = 20


def update(values: Array, state: Named, parameters: Named, step: Step) -> None:
    chances = state.chances
    if step.is_first:
        odds = parameters.hazard / (1 - parameters.hazard)
        odds *= math.exp(parameters.hazard_retuning * step.relative_hazard)
        state.hazard = odds / (1 + odds)
    if step.updates == 0:
        state.uncertainty, state.mean = 0.5, 0.5
        for level in range(_LEVELS):
            chances[level] = 1 / _LEVELS
    hazard, outcome = state.hazard, step.outcome
    if step.is_binary:
        total = mean = square = 0.0
        for level in range(_LEVELS):
            chance = (level + 0.5) / _LEVELS
            chances[level] *= outcome * chance + (1 - outcome) * (1 - chance)
            total += chances[level]
        for level in range(_LEVELS):
            chances[level] = (1 - hazard) * chances[level] / total + hazard / _LEVELS
            mean += chances[level] * (level + 0.5) / _LEVELS
            square += chances[level] * ((level + 0.5) / _LEVELS) ** 2
        # After a jump, either outcome has a chance of one half.
        state.change = hazard / 2 / total
        state.uncertainty = (square - mean**2) / (mean * (1 - mean))
        # A report's slip fades at the filter's own gain, as it does in any other learner.
        gain = abs(mean - state.mean) / max(abs(outcome - state.mean), 1e-9)
        values[0], state.mean = mean + max(1 - gain, 0.0) * (values[0] - state.mean), mean
        return
    error, share = outcome - values[0], state.uncertainty
    noise = parameters.noise_factor * step.noise
    variance = noise / (1 - share)
    steady = math.exp(-(error**2) / (2 * variance)) / math.sqrt(2 * math.pi * variance)
    state.change = change = hazard / (hazard + (1 - hazard) * steady * step.span)
    gain = change + (1 - change) * share
    posterior_variance = noise * gain + change * (1 - change) * (error * (1 - share)) ** 2
    state.uncertainty = posterior_variance / (posterior_variance + noise)
    values[0] += gain * error


LEARNER = LearnerModel(
    "change-point",
    "Nassar and others (2010, 2012); Yu and Cohen (2008)",
    "It weighs each outcome by the chance that the target has jumped.",
    SHOWN,
    (
        Parameter("hazard", 0.08, typical=0.05),
        real("hazard_retuning", 0.5, 0.6, typical=1.0),
        positive("noise_factor", 1.0, 0.7),
    ),
    update,
    has_exponent=False,
    states={"chances": _LEVELS, "hazard": 1, "uncertainty": 1, "mean": 1, "change": 1},
    recorded=("change", "uncertainty"),
    # A bandit shows no outcome to find a change in, so its observer infers the better option.
    in_bandits="hidden-state",
)
