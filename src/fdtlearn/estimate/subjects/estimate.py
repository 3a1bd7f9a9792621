"""What the estimator says of a subject or a group, in the study's own units.

These are what the stages pass on. Rows are made from them only when a table is written.
"""

import math
from dataclasses import dataclass, field
from typing import Any

from fdtlearn.estimate.measured import UNKNOWN, Measured, nu_interval
from fdtlearn.estimate.steps.evidence import StepEvidence
from fdtlearn.estimate.verdict.judgement import Judgement
from fdtlearn.estimate.verdict.table import Stands

Columns = dict[str, Any]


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
    """`stimulus` is None in a condition that was left out."""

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


@dataclass(frozen=True)
class Fitted:
    """`inverse_nu_by_term` is 1/ν with each model that the data neither need nor exclude.

    `order_shift` is what 1/ν would gain without practice or fatigue, where those go with the drive.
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
    order_shift: Measured = UNKNOWN
    order_spread: float = math.nan
    beta_spread: float = math.nan
    in_steps: bool = False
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
    """`steps` holds the likelihoods of a task in steps, for pooling.

    `curves` holds what the report draws, by table. No later stage reads it.
    """

    judgement: Judgement
    fitted: Fitted = field(default_factory=Fitted)
    conditions: tuple[ConditionEstimate, ...] = ()
    labels: Labels = Labels()
    steps: StepEvidence | None = None
    curves: dict[str, list[Columns]] = field(default_factory=dict, compare=False, repr=False)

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
        """`inverse_nu`, `dimension_slope` or a field of `fitted`, unless a check voids it."""
        of_the_rate = ("log_rate", "delay", "order", "beta", "order_shift")
        needs = Stands.RATE if quantity in of_the_rate else Stands.EXPONENT
        source = self.fitted if hasattr(self.fitted, quantity) else self.judgement
        return getattr(source, quantity) if self.judgement.stands >= needs else UNKNOWN
