"""A gain in proportion to a running mean of the size of the error."""

from fdtlearn.models.learners.rule import COUNT, OUTCOME, SHOWN, UNIT, Parameter, Rule, positive
from fdtlearn.traces import Array


def update(values: Array, memory: Array, p: Array, step: Array) -> None:
    error, associability = step[OUTCOME] - values[0], 1.0 if step[COUNT] == 0 else memory[0]
    values[0] += min(p[0] * associability, 1.0) * error
    memory[0] = associability + p[1] * (abs(error) / step[UNIT] - associability)


RULE = Rule(
    "pearce-hall",
    "Pearce and Hall (1980); Li and others (2011)",
    SHOWN,
    (
        positive("gain", 0.3),
        Parameter("associability_rate", 0.4),
    ),
    update,
)
