"""Cells that adapt, and the protocol that tells them apart: a stimulus that switches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import gmean

from fdtlearn.experiments.simulate.stimuli import Target
from fdtlearn.experiments.simulate.trackers import DeltaRule
from fdtlearn.models.learners import ADAPTING
from fdtlearn.models.learners.learner_model import TYPICAL_STRENGTH
from fdtlearn.traces import Array

PERIODS = (20, 50, 100, 200)  # In response times
GAMMA = 1.0
ADAPTATION_TIME = 8  # In response times, on the typical stimulus


@dataclass(frozen=True)
class AdaptingCell:
    """A delta rule with a time constant of `response_time` seconds, and then one of the stages."""

    kind: str
    response_time: float = 0.2

    def __call__(self, targets: Sequence[Target], rng: np.random.Generator) -> list[Array]:
        stage, rates = ADAPTING[self.kind].stage, []
        typical = gmean([each.drive.timescale for each in targets])
        _, gain = stage.matching(TYPICAL_STRENGTH)
        estimates = DeltaRule(self.response_time)(targets, rng)
        for target, estimate in zip(targets, estimates, strict=True):
            time = ADAPTATION_TIME * self.response_time / target.step
            time *= (target.drive.timescale / typical) ** (GAMMA * stage.rescales)
            rates.append(gain * stage.respond(estimate[None], stage.typical, time)[0])
        return rates
