"""A gain in proportion to a running mean of the size of the error. Each option has one."""

from fdtlearn.models.kernels import delta_step
from fdtlearn.models.learners.learner_model import (
    EACH_OPTION,
    EVERY,
    LearnerModel,
    Named,
    Parameter,
    Step,
    positive,
)
from fdtlearn.traces import Array


def update(values: Array, state: Named, parameters: Named, step: Step) -> None:
    chosen, associabilities = int(step.chosen), state.associability
    if step.updates == 0:
        associabilities[: int(step.options)] = 1.0
    error, own = step.outcome - values[chosen], associabilities[chosen]
    values[chosen] += min(parameters.gain * own, 1.0) * error
    associabilities[chosen] = delta_step(own, abs(error) / step.unit, parameters.associability_rate)


LEARNER = LearnerModel(
    "pearce-hall",
    "Pearce and Hall (1980); Li and others (2011)",
    "Its gain follows the size of its recent errors.",
    EVERY,
    (
        positive("gain", 0.3),
        Parameter("associability_rate", 0.4),
    ),
    update,
    states={"associability": EACH_OPTION},
    recorded=("associability",),
    special_cases=("delta-rule",),
)
