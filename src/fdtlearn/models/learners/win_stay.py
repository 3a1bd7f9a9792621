"""Win-stay, lose-shift: only the last outcome counts."""

from fdtlearn.models.learners.learner_model import CHOICES, LearnerModel, Named, Step, fixed_rate
from fdtlearn.traces import Array


def update(values: Array, state: Named, parameters: Named, step: Step) -> None:
    for option in range(int(step.options)):
        values[option] = step.outcome if option == step.chosen else 0.5


LEARNER = LearnerModel(
    "win-stay",
    "Robbins (1952)",
    "It stays after a win and shifts after a loss.",
    CHOICES,
    (),
    update,
    fixed_rate,
    learns_each_option=True,
)
