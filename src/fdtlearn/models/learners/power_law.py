"""A gain that follows the error: one exact step of dx/dt = −k·e·|e|^(2m−2)."""

from fdtlearn.models.kernels import share_left
from fdtlearn.models.learners.learner_model import (
    SHOWN,
    Departure,
    InTraces,
    LearnerModel,
    Named,
    Parameter,
    Step,
)
from fdtlearn.traces import Array


def update(values: Array, state: Named, parameters: Named, step: Step) -> None:
    error, power = step.outcome - values[0], 2 * parameters.m - 2
    if abs(power) < 1e-6:
        values[0] += parameters.gain * error
        return
    if step.is_first:  # `gain` is that at an error of one sd of the outcomes.
        state.growth = (1 - parameters.gain) ** -power - 1
    size = abs(error) / step.unit + 1e-9
    values[0] += error * (1 - share_left(state.growth * size**power, power))


LEARNER = LearnerModel(
    "power-law",
    "Nemenman (2005), equation 4.3",
    "Its gain goes as a power of the current error.",
    SHOWN,
    (
        Parameter("gain", 0.3, typical=0.2),
        Parameter("m", 1.6, 0.55, 6.0, 1.0, typical=2.0),
    ),
    update,
    lambda p: 1 / p["m"],
    states={"growth": 1},
    spans_exponents=True,
    in_traces=InTraces(Departure("m", held=1, slack=0.06, moved=2.2, spread=0.45)),
    special_cases=("delta-rule",),
)
