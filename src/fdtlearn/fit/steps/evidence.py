"""All that later stages need of a subject's task in steps. It travels between jobs as JSON."""

import math
from dataclasses import dataclass, field
from typing import Literal

from fdtlearn.stats.likelihood import Curve

BiasKind = Literal["none", "leak", "anchoring", "inertia"]


@dataclass(frozen=True)
class BiasFit:
    """The best fit with one kind of `report_filter.ResponseBias`. `cost` is on the scale of χ².

    `values` are each condition's log κ and then log m, and `information_share` is what the bias's
    own error leaves of their information.
    """

    kept: float
    shift: float
    cost: float
    values: list[float]
    information_share: list[float]


@dataclass(frozen=True)
class StepStimulus:
    """A condition's stimulus. `motion` is its mean squared change per step, which is Ω.

    `relative_error` is that of `motion`. `noise` is the variance of outcomes about the stimulus.
    Subjects who saw the same stimulus have the same `digest`. `hazard` is the share of steps on
    which the target moves.
    """

    motion: float
    relative_error: float
    steps: int
    is_rough: bool
    noise: float
    block_order: float
    digest: str
    hazard: float


@dataclass(frozen=True)
class Halves:
    """The early half of the blocks, then the late one. Each is as in `halves.ratio_sums`.

    The ratio is a gain for reports, and a shift of log κ for choices. `twins` are the same for
    fixed learners who saw these outcomes.
    """

    own: list[list[float]]
    twins: list[list[list[float]]] = field(default_factory=list)


@dataclass(frozen=True)
class StepCondition:
    """`curve` is over log κ, at an error of the size `error_scale`.

    `sums` holds the raw answers by table: for each bin, its count and its sums.
    """

    name: str
    schedule: StepStimulus
    curve: Curve
    error_scale: float
    halves: Halves
    sums: dict[str, list[list[float]]] = field(default_factory=dict)


@dataclass(frozen=True)
class LikelihoodFit:
    """What a likelihood finds. Its conditions are in the order of the subject's.

    `tracking` is the log Bayes factor against a subject that ignores the outcomes, and `floor`
    twice the log likelihood ratio of a gain with a floor against one without. `order` is over
    log m, and None for choices.
    The curves are those with the best of the `biases`, which only reports have.
    """

    curves: list[Curve]
    error_scales: list[float]
    halves: list[Halves]
    tracking: float
    order: Curve | None = None
    floor: float = math.nan
    biases: dict[BiasKind, BiasFit] = field(default_factory=dict)
    left_alone: float = 0.0


@dataclass(frozen=True)
class StepEvidence:
    """As in `LikelihoodFit`. `regressor_units` are their spreads, in typical errors for reports."""

    conditions: list[StepCondition]
    tracking: float
    order: Curve | None = None
    floor: float = math.nan
    biases: dict[BiasKind, BiasFit] = field(default_factory=dict)
    has_stimulus: bool = True
    regressor_units: dict[str, float] = field(default_factory=dict)
    follows: float = 1.0  # The share of the way to the estimate that a report goes in one step
