"""Bayesian inference of which option is the good one. Its value is that belief."""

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
    options, reward, total = int(step.options), step.outcome, 0.0
    if_good = reward * parameters.reliability + (1 - reward) * (1 - parameters.reliability)
    for option in range(options):
        values[option] *= if_good if option == step.chosen else 1 - if_good
        total += values[option]
    for option in range(options):
        belief, hazard = values[option] / total, parameters.hazard
        values[option] = (1 - hazard) * belief + hazard * (1 - belief) / (options - 1)


LEARNER = LearnerModel(
    "hidden-state",
    "Hampton, Bossaerts and O'Doherty (2006)",
    "It infers which option is the good one.",
    CHOICES,
    (
        Parameter("hazard", 0.08),
        Parameter("reliability", 0.8, 0.5),
    ),
    update,
    fixed_rate,
    learns_each_option=True,
)
