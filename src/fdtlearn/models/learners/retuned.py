"""A gain that follows the drive: κ = gain/√(1 − gain) goes as Ω^β.

In a bandit the other options fade, by a share of that gain.
"""

import math

from fdtlearn.models.kernels import delta_step, steady_gain
from fdtlearn.models.learners.learner_model import (
    EVERY,
    Departure,
    InTraces,
    LearnerModel,
    Named,
    Parameter,
    Step,
    real,
)
from fdtlearn.traces import Array


def update(values: Array, state: Named, parameters: Named, step: Step) -> None:
    if step.is_first:
        kappa = parameters.gain / math.sqrt(1 - parameters.gain)
        state.gain = steady_gain((kappa * math.exp(parameters.beta * step.relative_drive)) ** 2)
    gain, chosen = state.gain, int(step.chosen)
    for option in range(int(step.options)):
        if option == chosen:
            values[option] = delta_step(values[option], step.outcome, gain)
        else:
            values[option] -= parameters.fading * gain * values[option]


LEARNER = LearnerModel(
    "retuned",
    "Nemenman (2005), equation 4.3",
    "Its gain goes as a power of the drive.",
    EVERY,
    (
        Parameter("gain", 0.4),
        real("beta", 0.25, 0.5),
        Parameter("fading", 0.5, sd=2.0),
    ),
    update,
    lambda p: 1 - p["beta"],
    needs="drives",
    states={"gain": 1},
    spans_exponents=True,
    in_traces=InTraces(Departure("beta", held=0, slack=0.04, moved=0.55, spread=0.2)),
    simpler="delta-rule",
    special_cases=("delta-rule", "forgetting", "kalman"),
)
