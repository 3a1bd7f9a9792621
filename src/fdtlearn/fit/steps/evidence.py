"""All that later stages need of a subject's task in steps. It travels between jobs as JSON."""

import math
from dataclasses import dataclass, field
from typing import Literal

from fdtlearn.stats.likelihood import Curve
from fdtlearn.stats.measured import UNKNOWN, Measured

BiasKind = Literal["none", "leak", "anchoring", "inertia"]
LEAST_LOG_BAYES_FACTOR = 3.0  # For answers that follow the outcomes: 20 to 1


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
class OtherScale:
    """Reports against their best running mean of the outcomes. `offset` is in the outcomes' sds."""

    slope: float
    offset: float
    correlation: float
    may_be_units: bool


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
    left_alone: float = 0.0
    other_units: OtherScale | None = None
    bias: BiasKind | None = None  # The kind that the curves allow for


@dataclass(frozen=True)
class GainDiagnostics:
    """The numbers by which a subject's or a group's gains are checked.

    `tracking` and `floor` are as in `LikelihoodFit`, and `order` is m before the law sharpens it.
    `confounding` is the correlation of the blocks' order with their drive, unless that order was
    fitted, with the `order_effect` on log κ. `raw_beta` has no model in it, and `late_beta` is
    what the late halves of the blocks add. The interval of ν allows for a gain that `is_misread`,
    and for one that `retunes_late`. In the conditions of `other_motion`, the target moves unlike
    the rest.
    """

    tracking: float = math.nan
    has_stimulus: bool = True
    floor: float = math.nan
    confounding: float = 0.0
    order_effect: Measured = UNKNOWN
    drive_within_subjects: float = math.nan  # As a share of its variance
    raw_beta: Measured = UNKNOWN
    late_beta: Measured = UNKNOWN
    order: Measured = UNKNOWN
    is_misread: bool = False
    retunes_late: bool = False
    other_motion: tuple[str, ...] = ()
