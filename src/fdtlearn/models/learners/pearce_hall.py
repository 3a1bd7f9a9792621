"""A gain in proportion to a running mean of the size of the error."""

from fdtlearn.models.kernels import delta_step
from fdtlearn.models.learners.learner_model import (
    SHOWN,
    LearnerModel,
    Named,
    Parameter,
    Step,
    positive,
)
from fdtlearn.traces import Array


def update(values: Array, state: Named, parameters: Named, step: Step) -> None:
    error = step.outcome - values[0]
    associability = 1.0 if step.updates == 0 else state.associability
    values[0] += min(parameters.gain * associability, 1.0) * error
    surprise = abs(error) / step.unit
    state.associability = delta_step(associability, surprise, parameters.associability_rate)


LEARNER = LearnerModel(
    "pearce-hall",
    "Pearce and Hall (1980); Li and others (2011)",
    "Its gain follows the size of its recent errors.",
    SHOWN,
    (
        positive("gain", 0.3),
        Parameter("associability_rate", 0.4),
    ),
    update,
    states={"associability": 1},
    special_cases=("delta-rule",),
)
