"""A Kalman filter that learns the volatility. Variances are in units of the noise."""

from fdtlearn.models.kernels import delta_step
from fdtlearn.models.learners.learner_model import (
    SHOWN,
    LearnerModel,
    Named,
    Parameter,
    Step,
    positive,
)
from fdtlearn.traces import Array

_FIRST_VARIANCE = 0.5


def update(values: Array, state: Named, parameters: Named, step: Step) -> None:
    if step.updates == 0:
        state.uncertainty, state.volatility = _FIRST_VARIANCE, parameters.first_volatility
    variance, volatility = state.uncertainty, state.volatility
    gain = (variance + volatility) / (variance + volatility + 1)
    move, noise = gain * (step.outcome - values[0]), parameters.noise_factor * step.noise
    # The expected squared step of the target. The new posterior variance equals the gain.
    change = move**2 / noise + variance + gain - 2 * (1 - gain) * variance
    state.uncertainty = gain
    state.volatility = delta_step(volatility, change, parameters.volatility_rate)
    values[0] += move


LEARNER = LearnerModel(
    "volatile-kalman",
    "Piray and Daw (2020)",
    "It is a Kalman filter that learns the volatility.",
    SHOWN,
    (
        Parameter("volatility_rate", 0.2),
        positive("first_volatility", 0.5),
        positive("noise_factor", 1.0, 0.7),
    ),
    update,
    states={"uncertainty": 1, "volatility": 1},
    recorded=("uncertainty", "volatility"),
    special_cases=("delta-rule",),
)
