"""The optimal gain for a random walk in noise. One factor multiplies drive over noise.

With one estimate the gain is the steady state's. In a bandit each option has a variance, which
grows while that option is not chosen.
"""

import math

from fdtlearn.models.learners.rule import (
    CHOSEN,
    COUNT,
    DRIVE,
    EVERY,
    NOISE,
    OPTIONS,
    OUTCOME,
    Rule,
    positive,
)
from fdtlearn.traces import Array

_USUAL_RATIO = 0.1


def update(values: Array, memory: Array, p: Array, step: Array) -> None:
    ratio = p[0] * (_USUAL_RATIO if math.isnan(step[DRIVE]) else step[DRIVE] / step[NOISE]) + 1e-9
    gain, chosen, options = (
        2 / (1 + math.sqrt(1 + 4 / ratio)),
        int(step[CHOSEN]),
        int(step[OPTIONS]),
    )
    if options > 1:
        for option in range(options):  # Variances are in units of the noise.
            memory[option] = (1.0 if step[COUNT] == 0 else memory[option]) + ratio
        gain = memory[chosen] / (memory[chosen] + 1)
        memory[chosen] = gain
    values[chosen] += gain * (step[OUTCOME] - values[chosen])


RULE = Rule(
    "kalman",
    "Kalman (1960); Daw and others (2006)",
    EVERY,
    (positive("drive_factor", 1.0, 2.0),),
    update,
    lambda _: 0.5,
    needs="ratios",
)
