"""A tracker with firing-rate adaptation."""

from dataclasses import dataclass

from fdtlearn.experiments.simulate.trackers import Tracker
from fdtlearn.learners import track_langevin


@dataclass(frozen=True)
class Overshooting:
    """Subtracts a slow copy of the estimate, as firing-rate adaptation does."""

    tracker: Tracker
    strength: float = 0.15
    time: float = 1.5

    def __call__(self, targets, rng):
        return [
            estimate - self.strength * track_langevin(estimate, 1, 1 / self.time, target.step)
            for target, estimate in zip(targets, self.tracker(targets, rng), strict=True)
        ]
