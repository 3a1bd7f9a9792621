"""Simulated subjects of the learners that `fdtlearn simulate` knows by name."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from fdtlearn.errors import InputError
from fdtlearn.experiments.simulate.bayesian import Bayesian
from fdtlearn.experiments.simulate.kinds import LANGEVIN, Mechanism
from fdtlearn.experiments.simulate.readouts import Readout
from fdtlearn.experiments.simulate.stimuli import Target
from fdtlearn.experiments.simulate.subjects import simulate_subject, slowness
from fdtlearn.experiments.simulate.trackers import (
    Adapted,
    AdaptingCell,
    DeltaRule,
    Kalman,
    Langevin,
    Tracker,
)
from fdtlearn.models.learners import ADAPTING, LEARNERS, delta_rule, kalman
from fdtlearn.theory.parameters import require_above
from fdtlearn.traces import Subject

# Of the learners that do not adapt, these are set by a response time alone.
_FILTERS: dict[str, Callable[[float], Tracker]] = {
    delta_rule.LEARNER.name: DeltaRule,
    kalman.LEARNER.name: Kalman,
}


@dataclass(frozen=True)
class Cohort:
    """`size` subjects of one learner. `nu` and `mechanism` apply to `langevin` alone.

    The logarithms of their response times have the sd `spread`.
    """

    learner: str
    nu: float
    mechanism: Mechanism
    size: int
    response_time: float
    spread: float
    delay: float
    adaptation: float = 0.0

    def __post_init__(self) -> None:
        require_above("--nu", self.nu, 0.5, why="Below that, the error does not settle.")
        require_above("--response-time", self.response_time)
        require_above("--spread", self.spread, or_equal=True)
        require_above("--delay", self.delay, or_equal=True)

    @property
    def name(self) -> str:
        return f"nu{self.nu:g}-{self.mechanism}" if self.learner == LANGEVIN else self.learner

    def subjects(
        self, targets: Sequence[Target], readout: Readout, seed: int, reference: float | None
    ) -> Iterator[Subject]:
        """One group. A Langevin learner has its response time at the drive `reference`."""
        for number in range(1, self.size + 1):
            name = f"{self.name}-{number}"
            time = self.response_time * slowness(name, self.spread, seed)
            order = self.adaptation * (self.learner not in ADAPTING)  # Those have their own.
            tracker = Adapted(self._tracker(time, reference), order, self.response_time)
            yield simulate_subject(
                name, tracker, targets, readout, delay=self.delay, group=self.name, seed=seed
            )

    def _tracker(self, response_time: float, reference: float | None) -> Tracker:
        if self.learner == LANGEVIN:
            return Langevin(self.nu, self.mechanism, response_time, reference)
        if self.learner in ADAPTING:
            return AdaptingCell(self.learner, response_time)
        if self.learner in _FILTERS:
            return _FILTERS[self.learner](response_time)
        return Bayesian(self.learner, response_time)


def require_tracker(learner: str) -> None:
    if learner in LEARNERS and learner not in (*ADAPTING, *_FILTERS):
        raise InputError(f"--learner {learner} answers once a step, so give a --task.")
