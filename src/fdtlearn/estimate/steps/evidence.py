"""All that later stages need of a subject's task in steps. It travels between jobs as JSON."""

import math
from dataclasses import dataclass, field

from fdtlearn.estimate.steps.likelihood import Curve


@dataclass(frozen=True)
class Schedule:
    """A condition's stimulus. `motion` is its mean squared change per step, which is Ω.

    `relative_error` is that of `motion`. `noise` is the variance of outcomes about the stimulus.
    Subjects who saw the same stimulus have the same `digest`.
    """

    motion: float
    relative_error: float
    steps: int
    is_rough: bool
    noise: float
    order: float
    digest: str


@dataclass(frozen=True)
class StepCondition:
    """`curve` is over log κ, at an error of the size `error_scale`.

    `sums` holds the raw answers by table: for each bin, its count and its sums.
    """

    name: str
    schedule: Schedule
    curve: Curve
    error_scale: float = 1.0
    sums: dict[str, list[list[float]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Answers:
    """What a likelihood finds. Its conditions are in the order of the subject's.

    `tracking` is the log Bayes factor against a subject that ignores the outcomes, and `floor`
    twice the log likelihood ratio of a gain with a floor against one without. `order` is over
    log m, and None for choices. `manner` is what a twin needs to answer in the same way.
    """

    curves: list[Curve]
    error_scales: list[float]
    tracking: float
    manner: dict[str, float]
    order: Curve | None = None
    floor: float = math.nan


@dataclass(frozen=True)
class StepEvidence:
    """As in `Answers`. `is_declared` is False where the answers only look like their kind."""

    response_kind: str
    conditions: list[StepCondition]
    tracking: float
    manner: dict[str, float]
    order: Curve | None = None
    floor: float = math.nan
    is_declared: bool = True
