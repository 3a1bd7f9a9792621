"""One gain throughout."""

from fdtlearn.models.kernels import delta_step
from fdtlearn.models.learners.learner_model import (
    EVERY,
    InTraces,
    LearnerModel,
    Named,
    Parameter,
    Step,
    fixed_rate,
)
from fdtlearn.traces import Array


def update(values: Array, state: Named, parameters: Named, step: Step) -> None:
    chosen = int(step.chosen)
    values[chosen] = delta_step(values[chosen], step.outcome, parameters.gain)


LEARNER = LearnerModel(
    "delta-rule",
    "Rescorla and Wagner (1972)",
    "It corrects one fixed share of each error.",
    EVERY,
    (Parameter("gain", 0.4),),
    update,
    fixed_rate,
    in_traces=InTraces(),
)
