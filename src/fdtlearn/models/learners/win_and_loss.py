"""One gain for outcomes that are better than expected, and one for the others."""

from fdtlearn.models.kernels import delta_step
from fdtlearn.models.learners.learner_model import (
    CHOICES,
    LearnerModel,
    Named,
    Parameter,
    Step,
    fixed_rate,
)
from fdtlearn.traces import Array


def update(values: Array, state: Named, parameters: Named, step: Step) -> None:
    chosen = int(step.chosen)
    gain = parameters.win_gain if step.outcome > values[chosen] else parameters.loss_gain
    values[chosen] = delta_step(values[chosen], step.outcome, gain)


LEARNER = LearnerModel(
    "win-and-loss",
    "Frank and others (2007)",
    "It has one gain for outcomes that are better than expected, and one for the others.",
    CHOICES,
    (
        Parameter("win_gain", 0.4, typical=0.65),
        Parameter("loss_gain", 0.4, typical=0.2),
    ),
    update,
    fixed_rate,
    learns_each_option=True,
    special_cases=("delta-rule",),
)
