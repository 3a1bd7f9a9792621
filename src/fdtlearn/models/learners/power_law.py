"""A gain that follows the error: one exact step of dx/dt = −k·e·|e|^(2m−2)."""

from fdtlearn.models.learners.rule import COUNT, OUTCOME, SHOWN, UNIT, Parameter, Rule
from fdtlearn.traces import Array


def update(values: Array, memory: Array, p: Array, step: Array) -> None:
    error, power = step[OUTCOME] - values[0], 2 * p[1] - 2
    if abs(power) < 1e-6:
        values[0] += p[0] * error
        return
    if step[COUNT] == 0:  # `gain` is that at an error of one sd of the outcomes.
        memory[0] = (1 - p[0]) ** -power - 1
    base = max(1 + memory[0] * (abs(error) / step[UNIT] + 1e-9) ** power, 1e-12)
    values[0] += error * (1 - base ** (-1 / power))


RULE = Rule(
    "power-law",
    "Nemenman (2005), equation 4.3",
    SHOWN,
    (
        Parameter("gain", 0.3, typical=0.2),
        Parameter("m", 1.6, 0.55, 6.0, 1.0, typical=2.0),
    ),
    update,
    lambda p: 1 / p["m"],
)
