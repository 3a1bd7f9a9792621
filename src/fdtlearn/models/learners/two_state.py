"""A fast and a slow state, which learn from one error and each fade towards rest.

Rest is the first outcome. A step with no outcome, as in an error clamp, only lets them fade.
"""

import math

from fdtlearn.models.learners.learner_model import LearnerModel, Named, Parameter, Step, fixed_rate
from fdtlearn.traces import Array


def update(values: Array, state: Named, parameters: Named, step: Step) -> None:
    has_outcome = not math.isnan(step.outcome)
    if step.updates == 0:
        state.rest = step.outcome if has_outcome else values[0]
    error = step.outcome - values[0] if has_outcome else 0.0
    slow = values[0] - state.rest - state.fast  # So a slip of the estimate lasts
    state.fast = parameters.fast_retention * state.fast + parameters.fast_gain * error
    state.slow = parameters.slow_retention * slow + parameters.slow_gain * error
    values[0] = state.rest + state.fast + state.slow


LEARNER = LearnerModel(
    "two-state",
    "Smith, Ghazizadeh and Shadmehr (2006)",
    "Its estimate is the sum of a state that learns and fades fast, and one that does so slowly.",
    ("reports",),
    (
        Parameter("fast_gain", 0.3, sd=1.0),
        Parameter("fast_retention", 0.65, sd=1.0),
        Parameter("slow_gain", 0.08, sd=1.0),
        Parameter("slow_retention", 0.99),
    ),
    update,
    fixed_rate,
    states={"fast": 1, "slow": 1, "rest": 1},
    recorded=("fast", "slow"),
    sees_gaps=True,
    special_cases=("delta-rule", "two-rates"),
)
