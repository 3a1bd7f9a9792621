"""The optimal gain for a random walk in noise. One factor multiplies drive over noise.

With one estimate the gain is the steady state's. In a bandit each option has a variance, which
grows while that option is not chosen.
"""

import math

from fdtlearn.models.kernels import delta_step, steady_gain
from fdtlearn.models.learners.learner_model import (
    EACH_OPTION,
    EVERY,
    LearnerModel,
    Named,
    Step,
    positive,
)
from fdtlearn.traces import Array

_USUAL_RATIO = 0.1


def update(values: Array, state: Named, parameters: Named, step: Step) -> None:
    ratio = _USUAL_RATIO if math.isnan(step.drive) else step.drive / step.noise
    ratio = parameters.drive_factor * ratio + 1e-9
    gain, chosen, variances = steady_gain(ratio), int(step.chosen), state.uncertainty
    if step.options > 1:
        for option in range(int(step.options)):  # Variances are in units of the noise.
            variances[option] = (1.0 if step.updates == 0 else variances[option]) + ratio
        gain = variances[chosen] / (variances[chosen] + 1)
    variances[chosen] = gain
    values[chosen] = delta_step(values[chosen], step.outcome, gain)


LEARNER = LearnerModel(
    "kalman",
    "Kalman (1960); Daw and others (2006)",
    "It has the best gain for a random walk seen through noise.",
    EVERY,
    (positive("drive_factor", 1.0, 2.0),),
    update,
    lambda _: 0.5,
    needs="ratios",
    states={"uncertainty": EACH_OPTION},
    recorded=("uncertainty",),
)
