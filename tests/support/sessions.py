"""Sessions of steps that are written by hand, or answered by a model."""

import numpy as np

from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.experiments.simulate.step_twins import with_payoffs
from fdtlearn.models.answers.session import Session, session_of
from fdtlearn.models.answers.slider import Slider
from fdtlearn.models.learners import learner_model as step

WORLD = {"drive": 0.3, "relative_drive": 0.8, "span": 20.0}
TASKS = {"reports": "estimate", "shown": "choices", "bandit": "bandit"}


def session(outcomes, answers, is_binary=False, trials=1):
    """Trials of one length, each a condition of its own. Outcomes have an sd of 1."""
    settings = np.zeros((trials, step.STEP_SIZE))
    settings[:, [step.DRIVE, step.RELATIVE_DRIVE, step.SPAN]] = list(WORLD.values())
    settings[:, [step.NOISE, step.UNIT, step.IS_BINARY]] = 1, 1, is_binary
    return Session(
        np.ascontiguousarray(outcomes, float),
        1.0 * answers,
        np.arange(trials + 1) * (len(answers) // trials),
        settings,
        regressors=np.zeros((0, 1, 1)),
        forced=np.zeros(len(answers), bool),
        conditions=np.arange(trials),
        sequence=np.arange(trials),
        continues=np.zeros(trials, bool),
        slider=Slider(lowest=-20.0, highest=20.0),
    )


def simulated(model, named, steps, rng):
    task = StepTask(TASKS[model.answers], steps)
    subject = task.draw("s", 0, 0)
    blank = session_of(subject, task.settings)
    if model.answers == "bandit":
        blank = with_payoffs(subject, blank, rng)
    return blank._replace(answers=model.simulate(blank, named, rng).answer)
