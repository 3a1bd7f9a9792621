"""A weighted mean of a fast and a slow delta rule."""

from fdtlearn.models.learners.learner_model import (
    SHOWN,
    LearnerModel,
    Named,
    Parameter,
    Step,
    fixed_rate,
)
from fdtlearn.traces import Array


def update(values: Array, state: Named, parameters: Named, step: Step) -> None:
    # Each is kept as its distance from the estimate, so that a slip moves both.
    error = step.outcome - values[0]
    fast = parameters.fast_gain * (error - state.fast)
    slow = parameters.slow_gain * (error - state.slow)
    move = parameters.fast_weight * fast + (1 - parameters.fast_weight) * slow
    state.fast += fast - move
    state.slow += slow - move
    values[0] += move


LEARNER = LearnerModel(
    "two-rates",
    "Wilson, Nassar and Gold (2013)",
    "Its estimate is a weighted mean of a fast and a slow delta rule.",
    SHOWN,
    (
        Parameter("fast_gain", 0.75),
        Parameter("slow_gain", 0.12),
        Parameter("fast_weight", 0.55),
    ),
    update,
    fixed_rate,
    states={"fast": 1, "slow": 1},
    special_cases=("delta-rule",),
)
