"""One gain for outcomes that are better than expected, and one for the others."""

from fdtlearn.models.learners.rule import CHOICES, CHOSEN, OUTCOME, Parameter, Rule, fixed_rate
from fdtlearn.traces import Array


def update(values: Array, memory: Array, p: Array, step: Array) -> None:
    chosen = int(step[CHOSEN])
    error = step[OUTCOME] - values[chosen]
    values[chosen] += (p[0] if error > 0 else p[1]) * error


RULE = Rule(
    "win-and-loss",
    "Frank and others (2007)",
    CHOICES,
    (
        Parameter("win_gain", 0.4, typical=0.65),
        Parameter("loss_gain", 0.4, typical=0.2),
    ),
    update,
    fixed_rate,
    learns_each_option=True,
)
