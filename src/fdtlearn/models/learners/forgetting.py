"""A delta rule for the chosen option, while the others fade."""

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
    for option in range(int(step.options)):
        if option == step.chosen:
            values[option] = delta_step(values[option], step.outcome, parameters.gain)
        else:
            values[option] -= parameters.fading * values[option]


LEARNER = LearnerModel(
    "forgetting",
    "Ito and Doya (2009)",
    "The chosen option's value follows a delta rule, while the others fade.",
    CHOICES,
    (
        Parameter("gain", 0.4),
        Parameter("fading", 0.3),
    ),
    update,
    fixed_rate,
    learns_each_option=True,
    special_cases=("delta-rule",),
)
