"""What was measured of a subject or a group, in the study's own units, and what was fitted.

It holds no verdict. It travels between jobs as JSON, and rows are made only to write a table.
"""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from fdtlearn.fit.law.summary import LawSummary
from fdtlearn.fit.steps.evidence import GainDiagnostics, StepEvidence
from fdtlearn.fit.trace.diagnostics import TraceDiagnostics
from fdtlearn.fit.trace.learners import TraceEvidence
from fdtlearn.fit.trace.profile import Profile
from fdtlearn.fit.usable import Usable, Valid
from fdtlearn.stats.measured import UNKNOWN, Measured
from fdtlearn.traces import Task

Columns = dict[str, Any]
# `adapting` is a linear learner behind a stage that adapts, in the place of equation 4.3.
SubjectModel = Literal["none", "trace", "adapting", "reports", "choices"]
GroupModel = Literal["summed-likelihoods", "mean-response", "mixed-model"]
Obstacle = Literal[
    "", "error", "unclear-type", "misread", "no-condition", "no-outcomes", "too-many", "flat"
]
MOST_CONDITIONS = 100  # The fit's cost grows as the cube of their number.
_OF_THE_RATE = ("log_rate", "delay", "order", "beta", "practice_shift", "gain_rise")
_OF_THE_LAW = ("inverse_nu_scaling", "inverse_nu_sigma", "inverse_nu_tau")
_OF_A_CONDITION = ("log_error", "log_rate", "log_rate_constant")


@dataclass(frozen=True)
class Labels:
    """`group` is `input_group`, or that with the kind of stimulus. A group has no `subject`."""

    subject: str = ""
    group: str = ""
    input_group: str = ""
    animal: str = ""

    @property
    def unit(self) -> str:
        """What is independent of the other subjects."""
        return f"animal {self.animal}" if self.animal else f"subject {self.subject}"


@dataclass(frozen=True)
class Reading:
    """How the recording was taken, before any fit.

    `cautions` are those from its files, and `left_out` gives each unused condition's fault. An
    `obstacle` left nothing to fit; `detail` is then the error, or the name of the misreading.
    """

    cautions: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    kinds: tuple[str, ...] = ()
    is_type_assumed: bool = False
    why_a_trace: str = ""
    obstacle: Obstacle = ""
    detail: str = ""


@dataclass(frozen=True)
class StimulusSummary:
    """A condition's motion, as in `Drive`."""

    kind: str
    sigma: float
    tau: float
    diffusion: float
    amplitude: float
    frequency: float
    speed: float
    drive_name: str
    drive: float
    # Relative. Zero where the study declares the value, or the stimulus is periodic.
    sigma_error: float = 0.0
    tau_error: float = 0.0


@dataclass(frozen=True)
class ConditionEstimate:
    """`stimulus` is None in a condition that was left out.

    `shown_noise` is the rms distance of `observed` from the stimulus.
    """

    name: str
    step: float
    dimensions: float | None
    n_trials: int
    n_samples: int
    n_recorded: int
    masked: dict[str, int]
    stimulus: StimulusSummary | None = None
    log_error: Measured = UNKNOWN
    log_rate: Measured = UNKNOWN
    log_rate_constant: Measured = UNKNOWN
    rate_constant_line: float = math.nan
    noise: float = math.nan
    raw_error: float = math.nan
    shown_noise: float = 0.0


@dataclass(frozen=True)
class Fitted:
    """`inverse_nu_by_term` is 1/ν with each model that the data neither need nor exclude.

    `practice_shift` is what 1/ν would gain without practice or fatigue that go with the drive.
    `gain_rise` is, in steps, the gain at the strongest drive less that at the weakest.
    """

    inverse_nu: Measured = UNKNOWN
    dimension_slope: Measured = UNKNOWN
    order: Measured = UNKNOWN
    beta: Measured = UNKNOWN
    delay: Measured = UNKNOWN
    log_rate: Measured = UNKNOWN
    r2: float = math.nan
    relative_error: float = math.nan
    smoothness: float = math.nan
    inverse_nu_scaling: Measured = UNKNOWN
    inverse_nu_sigma: Measured = UNKNOWN
    inverse_nu_tau: Measured = UNKNOWN
    readout: tuple[str, ...] = ()
    inverse_nu_by_term: dict[str, Measured] = field(default_factory=dict)
    practice_shift: Measured = UNKNOWN
    order_spread: float = math.nan
    beta_spread: float = math.nan
    gain_rise: Measured = UNKNOWN
    in_samples: bool = False  # Whether time counts in ones, and so may not be seconds


@dataclass(frozen=True)
class Pooling:
    """How a group's numbers came from its subjects', who are listed by name.

    It speaks for the `pooled`, of whom those that are `sound` would give a ν alone. `spread` is
    the sd of 1/ν between subjects, and `p_alike` tests that against zero. `shared` holds what was
    fitted to all as one, with each unit's influence, and `met` says who met each condition.
    `is_biased` says that more subjects would hardly narrow the interval. `terms` is the median
    subject's count of read-out terms, and `inverse_nu_by_term` is moved as that subject's is.
    """

    pooled: tuple[str, ...] = ()
    sound: tuple[str, ...] = ()
    spread: float = math.nan
    p_alike: float = math.nan
    shared: dict[str, Measured] = field(default_factory=dict)
    met: dict[str, list[str]] = field(default_factory=dict)
    is_biased: bool = False
    terms: float = 0.0
    inverse_nu_by_term: dict[str, Measured] = field(default_factory=dict)


@dataclass(frozen=True)
class GainGap:
    """The largest of `count` differences in gain between two conditions."""

    lower: str
    higher: str
    ends: tuple[float, float, float]
    count: int
    is_clear: bool = False  # After the correction over all of the study's comparisons


@dataclass(frozen=True)
class OwnExponent:
    """A fitted learner's 1/ν in the long run, and as it reads in the study's own blocks."""

    long_run: Measured = UNKNOWN
    here: float = math.nan
    has_exponent: bool = True


@dataclass(frozen=True)
class Explained:
    """The `share` of what can be predicted that the best learner predicts, and the delta rule's.

    `missed` is the kind of miss that holds much of the rest, if one does.
    """

    share: Measured
    by_delta_rule: float
    missed: str


@dataclass(frozen=True)
class BestLearner:
    """What the comparison of learners found. `names` are the best of those `compared`.

    With `guessing` none learns, and with `none-adapts` only learners that adapt were asked for.
    `shares` are each one's in a group, with its interval; `parameters` and `exponent` are the
    first one's. `by_pooled_law` are the best by the group's own m and β, where those differ.
    `support` and `exponents` are of all our learners in steps, whether or not they were asked for.
    """

    compared: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    kind: Literal["", "one", "tie", "mixture", "guessing", "none-adapts"] = ""
    shares: tuple[tuple[float, float, float], ...] = ()
    parameters: dict[str, Measured] = field(default_factory=dict)
    exponent: OwnExponent | None = None
    counted: int = 0  # The subjects that a group's rests on
    by_pooled_law: tuple[str, ...] = ()
    support: dict[str, float] = field(default_factory=dict)
    exponents: dict[str, OwnExponent] = field(default_factory=dict)
    has_richer_forms: bool = False  # Which were tried, and are counted as it
    explained: Explained | None = None


@dataclass(frozen=True)
class Evidence:
    """`model` is what was fitted, and says which of `law`, `trace` and `gains` are filled in.

    `steps` and `profile` hold likelihoods, for pooling. `noise_removed` is the share that a
    waveform explained. `odd_terms` are a group's usual read-out terms, where another's differ.
    `curves` holds what the report draws, by table, and no later stage reads it.
    """

    labels: Labels = Labels()
    task: Task = "trace"
    model: SubjectModel | GroupModel = "none"
    reading: Reading = Reading()
    fitted: Fitted = Fitted()
    conditions: tuple[ConditionEstimate, ...] = ()
    law: LawSummary = LawSummary()
    trace: TraceDiagnostics = TraceDiagnostics()
    gains: GainDiagnostics = GainDiagnostics()
    steps: StepEvidence | None = None
    profile: Profile | None = None
    learners: TraceEvidence | None = None
    best: BestLearner = BestLearner()
    pooling: Pooling | None = None
    gain_gap: GainGap | None = None
    is_rise_clear: bool = False  # A group's `gain_rise`, after the correction
    odd_terms: tuple[str, ...] | None = None
    noise_removed: float = math.nan
    covariates: dict[str, float] = field(default_factory=dict)
    usable: Usable = Usable()
    curves: dict[str, list[Columns]] = field(default_factory=dict, compare=False, repr=False)

    @property
    def in_steps(self) -> bool:
        return self.task in ("reports", "choices")

    @property
    def is_fitted(self) -> bool:
        """Whether the fit describes the response at all."""
        return self.reaches(Valid.TRACKING) and "fit" not in self.usable.voids

    def reaches(self, level: Valid) -> bool:
        return self.usable.level >= level

    def sound(self, quantity: str) -> Measured:
        """A field of `fitted`, if it can be pooled."""
        needs = Valid.RATE if quantity in _OF_THE_RATE else Valid.EXPONENT
        if quantity == "delay" and self.model == "adapting":  # Its latency needs no rate.
            return self.fitted.delay
        is_void = quantity in self.usable.voids or not self.reaches(needs)
        return UNKNOWN if is_void else getattr(self.fitted, quantity)

    def vouched(self) -> "Evidence":
        """Without the numbers that are not usable. Only this is ever published."""
        conditions = self.conditions
        changes: dict[str, Any] = {name: self.sound(name) for name in _OF_THE_RATE + _OF_THE_LAW}
        if not self.reaches(Valid.BOUNDS):
            changes |= {"inverse_nu": UNKNOWN, "dimension_slope": UNKNOWN, "inverse_nu_by_term": {}}
        if not self.reaches(Valid.RATE):
            changes["relative_error"] = math.nan
            blank: dict[str, Any] = dict.fromkeys(_OF_A_CONDITION, UNKNOWN)
            conditions = tuple(replace(c, **blank, rate_constant_line=math.nan) for c in conditions)
        if not self.is_fitted:
            changes |= {"readout": (), "smoothness": math.nan}
        return replace(self, fitted=replace(self.fitted, **changes), conditions=conditions)
