"""The hierarchical Gaussian filter with two levels. Variances are in units of the noise.

In a bandit each option has a variance, which grows while it is not chosen, and all share one
volatility.
"""

import math

from fdtlearn.models.learners.learner_model import (
    EACH_OPTION,
    EVERY,
    LearnerModel,
    Named,
    Step,
    positive,
    real,
)
from fdtlearn.traces import Array

FIRST_VARIANCE = 0.5
# The published update can make a precision negative, and has no answer then. So it
# keeps a share of the predicted one.
_LEAST_SHARE, _MOST_LOG_VOLATILITY = 0.2, 8.0


def update(values: Array, state: Named, parameters: Named, step: Step) -> None:
    variances, chosen = state.uncertainty, int(step.chosen)
    if step.updates == 0:
        state.volatility_variance, state.log_volatility = FIRST_VARIANCE, parameters.log_volatility
    volatility = math.exp(state.log_volatility)
    for option in range(int(step.options)):
        variances[option] = (variances[option] if step.updates else FIRST_VARIANCE) + volatility
    predicted = variances[chosen]
    variance = predicted / (predicted + 1)
    move = variance * (step.outcome - values[chosen])
    weight = volatility / predicted
    surprise = (variance + move**2 / (parameters.noise_factor * step.noise)) / predicted - 1
    expected = 1 / (state.volatility_variance + parameters.meta_volatility)
    precision = expected + weight / 2 * (weight + (2 * weight - 1) * surprise)
    variances[chosen] = variance
    state.volatility_variance = 1 / max(precision, _LEAST_SHARE * expected)
    rise = state.volatility_variance * weight * surprise / 2
    state.log_volatility = min(state.log_volatility + rise, _MOST_LOG_VOLATILITY)
    values[chosen] += move


LEARNER = LearnerModel(
    "hgf",
    "Mathys and others (2011, 2014)",
    "Its gain follows a volatility that it infers, on two levels.",
    EVERY,
    (
        real("log_volatility", -1.5, 1.5),
        positive("meta_volatility", 0.2),
        positive("noise_factor", 1.0, 0.7),
    ),
    update,
    states={"log_volatility": 1, "volatility_variance": 1, "uncertainty": EACH_OPTION},
    recorded=("uncertainty", "log_volatility"),
    special_cases=("delta-rule",),
)
