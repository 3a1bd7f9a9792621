"""What the estimator says of a subject or a group, in the study's own units.

These are what the stages pass on. Rows are made from them only when a table is written.
"""

import math
from dataclasses import dataclass, field, replace
from typing import Any

from fdtlearn.fit.law.classes import nu_interval
from fdtlearn.fit.steps.evidence import StepEvidence
from fdtlearn.fit.trace.learners import TraceEvidence
from fdtlearn.fit.trace.profile import Profile
from fdtlearn.models.learners import ADAPTING
from fdtlearn.stats.measured import UNKNOWN, Measured
from fdtlearn.traces import Task
from fdtlearn.verdict.judgement import Judgement
from fdtlearn.verdict.table import NOT_TRACKING, RULES, Stands

Columns = dict[str, Any]
_OF_THE_RATE = ("log_rate", "delay", "order", "beta", "practice_shift", "gain_rise")
_OF_THE_LAW = ("inverse_nu_scaling", "inverse_nu_sigma", "inverse_nu_tau")
_OF_A_CONDITION = ("log_error", "log_rate", "log_rate_constant")


@dataclass(frozen=True)
class Stimulus:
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
    stimulus: Stimulus | None = None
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
    inverse_nu_by_term: dict[str, float] = field(default_factory=dict)
    practice_shift: Measured = UNKNOWN
    order_spread: float = math.nan
    beta_spread: float = math.nan
    gain_rise: Measured = UNKNOWN
    in_samples: bool = False  # Whether time counts in ones, and so may not be seconds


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
class Estimate:
    """`steps` holds the likelihoods of a task in steps, and `profile` that of a trace, for
    pooling. `noise_removed` is the share that a waveform explained. `design_finding` compares the
    conditions of a group that has no ν.

    `curves` holds what the report draws, by table. No later stage reads it.
    """

    judgement: Judgement
    fitted: Fitted = field(default_factory=Fitted)
    conditions: tuple[ConditionEstimate, ...] = ()
    labels: Labels = Labels()
    steps: StepEvidence | None = None
    curves: dict[str, list[Columns]] = field(default_factory=dict, compare=False, repr=False)
    task: Task = "trace"
    noise_removed: float = math.nan
    profile: Profile | None = None
    learners: TraceEvidence | None = None
    best_learners: tuple[str, ...] = ()
    learner_finding: str = ""
    design_finding: str = ""
    covariates: dict[str, float] = field(default_factory=dict)

    @property
    def in_steps(self) -> bool:
        return self.task in ("reports", "choices")

    @property
    def tracks(self) -> bool:
        """False only where a check found that it does not."""
        return not self.judgement.fails(NOT_TRACKING)

    @property
    def adapts(self) -> bool:
        return bool(self.best_learners) and set(self.best_learners) <= ADAPTING.keys()

    @property
    def verdict(self) -> str:
        return self.judgement.verdict

    @property
    def reason(self) -> str:
        return self.judgement.reason

    @property
    def nu(self) -> float:
        return nu_interval(self.judgement.inverse_nu)[0]

    def sound(self, quantity: str) -> Measured:
        """`inverse_nu`, `dimension_slope` or a field of `fitted`, if it can be pooled."""
        needs = Stands.RATE if quantity in _OF_THE_RATE else Stands.EXPONENT
        source = self.fitted if hasattr(self.fitted, quantity) else self.judgement
        is_void = quantity in RULES[self.reason].voids or self.judgement.stands < needs
        return UNKNOWN if is_void else getattr(source, quantity)

    def vouched(self) -> "Estimate":
        """Without the numbers that its failed check undermines. Only this is ever published."""
        judgement, fitted, conditions = self.judgement, self.fitted, self.conditions
        changes: dict[str, Any] = {name: self.sound(name) for name in _OF_THE_RATE + _OF_THE_LAW}
        if judgement.stands < Stands.BOUNDS:
            judgement = replace(judgement, inverse_nu=UNKNOWN, dimension_slope=UNKNOWN)
            changes["inverse_nu_by_term"] = {}
        if judgement.stands < Stands.RATE:
            changes["relative_error"] = math.nan
            blank: dict[str, Any] = dict.fromkeys(_OF_A_CONDITION, UNKNOWN)
            conditions = tuple(replace(c, **blank, rate_constant_line=math.nan) for c in conditions)
        fitted = replace(fitted, **changes)
        return replace(self, judgement=judgement, fitted=fitted, conditions=conditions)
