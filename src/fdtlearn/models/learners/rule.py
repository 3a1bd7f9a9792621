"""What a learner in steps is: a name, a source, parameters with their priors, and one update.

`update(values, memory, p, step)` changes `values` in place after an outcome. Where outcomes are
shown there is one value, the estimate; in a bandit there is one for each option. `memory` starts
each trial at zero, `p` holds the parameters in order, and `step` what the indices below name.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from fdtlearn.compiled import pointer_to
from fdtlearn.traces import Array

OUTCOME, CHOSEN, OPTIONS, COUNT = range(4)  # COUNT is that of the trial's earlier updates.
# Of the condition: the drive Ω per step, which is NaN if unknown, and its log over the study's
# typical one; the variance of outcomes; the share of steps with a jump, likewise as a log ratio
DRIVE, RELATIVE_DRIVE, NOISE, RELATIVE_HAZARD = range(4, 8)
# Of the subject: the outcomes' typical sd and their range, and whether they are 0 or 1
UNIT, SPAN, IS_BINARY = range(8, 11)
STEP_SIZE = 11
MEMORY_SIZE = 32  # And one more for each option

Answers = Literal["reports", "shown", "bandit"]
SHOWN: tuple[Answers, ...] = ("reports", "shown")
CHOICES: tuple[Answers, ...] = ("shown", "bandit")
EVERY: tuple[Answers, ...] = ("reports", "shown", "bandit")


@dataclass(frozen=True)
class Parameter:
    """Its prior is Gaussian about `centre`, on a scale that stretches its limits to infinity.

    `typical` is what a simulated subject has, if that is not the centre.
    """

    name: str
    centre: float
    low: float = 0.0
    high: float = 1.0
    sd: float = 1.5
    typical: float | None = None

    def unbounded(self, value: float) -> float:
        if math.isinf(self.low):
            return value
        return math.log((value - self.low) / (1 if math.isinf(self.high) else self.high - value))

    def bounded(self, values: Array) -> Array:
        if math.isinf(self.low):
            return values
        odds = np.exp(np.clip(values, -25, 25))
        return self.low + (
            odds if math.isinf(self.high) else (self.high - self.low) / (1 + 1 / odds)
        )


def positive(name: str, centre: float, sd: float = 1.5) -> Parameter:
    return Parameter(name, centre, 0.0, math.inf, sd)


def real(name: str, centre: float, sd: float, typical: float | None = None) -> Parameter:
    return Parameter(name, centre, -math.inf, math.inf, sd, typical)


def fixed_rate(parameters: Mapping[str, float]) -> float:
    return 1.0


@dataclass(frozen=True, eq=False)
class Rule:
    """`inverse_nu` is 1/ν in the long run where theory gives it; else a long run measures it.

    One without `has_exponent` has none at all. In choices with a shown outcome, one that
    `learns_each_option` sees only whether its own choice won. One that `needs` levels of drive or
    of drive over noise is, without them, the same model as a simpler learner.
    """

    name: str
    source: str
    answers: tuple[Answers, ...]
    parameters: tuple[Parameter, ...]
    update: Callable[[Array, Array, Array, Array], None]
    inverse_nu: Callable[[Mapping[str, float]], float] | None = None
    has_exponent: bool = True
    learns_each_option: bool = False
    needs: Literal["", "drives", "ratios"] = ""

    def pointer(self) -> Any:
        return pointer_to(self.update)

    def raise_any_fault(self) -> None:
        """Compiled code cannot raise, so a rule in Python keeps its fault until asked."""
