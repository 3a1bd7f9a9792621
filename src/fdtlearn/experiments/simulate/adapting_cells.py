"""Cells that adapt, and the protocol that tells them apart: a stimulus that switches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import gmean

from fdtlearn.experiments.simulate.stimuli import Target
from fdtlearn.experiments.simulate.trackers import DeltaRule
from fdtlearn.models.adaptation import adapted, differentiated, rescaled
from fdtlearn.traces import Array

PERIODS = (20, 50, 100, 200)  # In response times
STRENGTH, GAMMA, FRACTIONAL_ORDER = 0.45, 1.0, 0.2
ADAPTATION_TIME = 8  # In response times, on the typical stimulus


@dataclass(frozen=True)
class AdaptingCell:
    """A delta rule with a time constant of `response_time` seconds, and then one of the stages."""

    kind: str
    response_time: float = 0.2

    def __call__(self, targets: Sequence[Target], rng: np.random.Generator) -> list[Array]:
        typical, rates = gmean([each.drive.timescale for each in targets]), []
        for target, estimate in zip(
            targets, DeltaRule(self.response_time)(targets, rng), strict=True
        ):
            time = ADAPTATION_TIME * self.response_time / target.step
            if self.kind == "fractional":
                rates.append((1 - STRENGTH / 2) * differentiated(estimate, FRACTIONAL_ORDER, time))
            else:
                gamma = GAMMA * (self.kind == "rescaling")
                time = rescaled(time, target.drive.timescale / typical, gamma)
                rates.append(adapted(np.atleast_2d(estimate), STRENGTH, time)[0])
        return rates
