"""One gain throughout."""

from fdtlearn.models.learners.rule import CHOSEN, EVERY, OUTCOME, Parameter, Rule, fixed_rate
from fdtlearn.traces import Array


def update(values: Array, memory: Array, p: Array, step: Array) -> None:
    chosen = int(step[CHOSEN])
    values[chosen] += p[0] * (step[OUTCOME] - values[chosen])


RULE = Rule(
    "delta-rule", "Rescorla and Wagner (1972)", EVERY, (Parameter("gain", 0.4),), update, fixed_rate
)
