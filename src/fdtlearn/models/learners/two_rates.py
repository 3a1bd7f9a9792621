"""A weighted mean of a fast and a slow delta rule."""

from fdtlearn.models.learners.rule import OUTCOME, SHOWN, Parameter, Rule, fixed_rate
from fdtlearn.traces import Array


def update(values: Array, memory: Array, p: Array, step: Array) -> None:
    # Each is kept as its distance from the estimate, so that a slip moves both.
    error = step[OUTCOME] - values[0]
    fast, slow = p[0] * (error - memory[0]), p[1] * (error - memory[1])
    move = p[2] * fast + (1 - p[2]) * slow
    memory[0] += fast - move
    memory[1] += slow - move
    values[0] += move


RULE = Rule(
    "two-rates",
    "Wilson, Nassar and Gold (2013)",
    SHOWN,
    (
        Parameter("fast_gain", 0.75),
        Parameter("slow_gain", 0.12),
        Parameter("fast_weight", 0.55),
    ),
    update,
    fixed_rate,
)
