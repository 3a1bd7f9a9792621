"""All that later stages need of a subject's task in steps. It travels between jobs as JSON."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from fdtlearn.stats.likelihood import Curve
from fdtlearn.stats.measured import UNKNOWN, Measured

LEAST_LOG_BAYES_FACTOR = 3.0  # For answers that follow the outcomes: 20 to 1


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

    `sums` holds the raw answers by table: for each bin, its count and its sums. `growth` is as
    in `raw.correction_growth`.
    """

    name: str
    schedule: StepStimulus
    curve: Curve
    error_scale: float
    halves: Halves
    sums: dict[str, list[list[float]]] = field(default_factory=dict)
    growth: float = 0.0


@dataclass(frozen=True)
class OtherScale:
    """Reports against their best running mean of the outcomes. `offset` is in the outcomes' sds."""

    slope: float
    offset: float
    correlation: float
    may_be_units: bool


@dataclass(frozen=True)
class StepEvidence:
    """From `shared` to `floor`, these are as in `GainFit`.

    `carry_over` is the log odds that beliefs run on between trials, and infinite if that was
    declared. `regressor_units` are their spreads, in typical errors for reports. `span` is the
    outcomes' range.
    """

    conditions: list[StepCondition]
    shared: list[list[float]]
    pooled_shifts: list[float]
    pooled_shared: list[list[float]]
    tracking: float
    tracking_score: float
    order: Measured | None = None
    floor: float = math.nan
    carry_over: float = 0.0
    has_stimulus: bool = True
    regressor_units: dict[str, float] = field(default_factory=dict)
    left_alone: float = 0.0
    other_units: OtherScale | None = None
    span: float = 1.0


def least_growth(subjects: Iterable[StepEvidence]) -> tuple[float, str]:
    """The z, over all subjects, of the condition whose corrections grow least with the error."""
    scores = defaultdict(list)
    for condition in (each for subject in subjects for each in subject.conditions):
        scores[condition.name].append(condition.growth)
    return min((sum(each) / len(each) ** 0.5, name) for name, each in scores.items())


@dataclass(frozen=True)
class GainDiagnostics:
    """The numbers by which a subject's or a group's gains are checked.

    `tracking` and `floor` are as in `GainFit`, and `order` is m before the law sharpens it.
    `confounding` is the correlation of the blocks' order with their drive, unless that order was
    fitted, with the `order_effect` on log κ. `raw_beta` has no model in it, and `late_beta` is
    what the late halves of the blocks add. The interval of ν allows for a gain that `is_misread`,
    and for one that `retunes_late`. In the conditions of `other_motion`, the target moves unlike
    the rest. `least_growth` is as in the function of that name.
    """

    tracking: float = math.nan
    has_stimulus: bool = True
    floor: float = math.nan
    confounding: float = 0.0
    order_effect: Measured = UNKNOWN
    drive_within_subjects: float = math.nan  # As a share of its variance
    raw_beta: Measured = UNKNOWN
    late_beta: Measured = UNKNOWN
    least_growth: tuple[float, str] = (0.0, "")
    growth_in_group: float = 0.0  # The z of that for a subject's whole group
    order: Measured = UNKNOWN
    is_misread: bool = False
    retunes_late: bool = False
    other_motion: tuple[str, ...] = ()
