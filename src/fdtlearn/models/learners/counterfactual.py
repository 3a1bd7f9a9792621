"""A reward also says that the other options would not have paid, and a loss that they would."""

from fdtlearn.models.kernels import delta_step
from fdtlearn.models.learners.learner_model import LearnerModel, Named, Parameter, Step, fixed_rate
from fdtlearn.traces import Array


def update(values: Array, state: Named, parameters: Named, step: Step) -> None:
    for option in range(int(step.options)):
        lesson = step.outcome if option == step.chosen else 1 - step.outcome
        values[option] = delta_step(values[option], lesson, parameters.gain)


LEARNER = LearnerModel(
    "counterfactual",
    "Gläscher, Hampton and O'Doherty (2009)",
    "One gain moves the chosen option's value towards the reward, and the others away from it.",
    ("bandit",),
    (Parameter("gain", 0.4),),
    update,
    fixed_rate,
)
