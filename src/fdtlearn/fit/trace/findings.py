"""Everything that is measured on one subject's conditions of one kind."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fdtlearn import tuned
from fdtlearn.fit.drive.measuring import Drive, drive_levels, varied_axes
from fdtlearn.fit.law.block_order import block_order_of
from fdtlearn.fit.law.classes import LINEAR_ORDER
from fdtlearn.fit.law.rate_law import RateLaw, best_rate_law
from fdtlearn.fit.trace import raw, residuals
from fdtlearn.fit.trace.least_squares import TrajectoryFit
from fdtlearn.fit.trace.rates import log_learning_rate, logging_noise
from fdtlearn.fit.trace.records import prepare
from fdtlearn.fit.trace.selection import discount_noise, select_readout, with_readout
from fdtlearn.fit.trace.spectra import Spectrum, spectrum_of
from fdtlearn.fit.trace.stability import rate_drift
from fdtlearn.fit.trace.start import fit_plain
from fdtlearn.fit.trace.tracking_error import TrackingError, tracking_error
from fdtlearn.models.trace.parameters import ADAPTATION, ORDER
from fdtlearn.models.trace.registry import TERMS, term_named
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array, Condition, Subject

# The best fit to noise stands out by under 5 sds, and one burst by chance fills too few blocks.
_PLAIN, _SOME_EVIDENCE = 8.0, 0.4
# A fit of most of a response, which leaves its rest by more sds than a random walk would
_MOST, _OVER_REST = 0.5, 30.0
# Logging noise, over the error's variance: it misleads a linear law less.
MOST_NOISE_IF_LINEAR = 0.5


@dataclass(frozen=True, eq=False)
class Findings:
    """`alternatives` are the fit with each read-out term that it lacks.

    `is_narrowed` says that the user chose the terms, and `free_fit` is as in `Selection`.
    `resampled` replaces the error of 1/ν, where the response is a mean over subjects.
    """

    fit: TrajectoryFit
    alternatives: dict[str, TrajectoryFit]
    resampled: Measured | None = None
    is_estimate: bool = False
    is_narrowed: bool = False
    free_fit: TrajectoryFit | None = None
    with_adaptation: TrajectoryFit | None = None

    @cached_property
    def drives(self) -> list[Drive]:
        return [record.drive for record in self.fit.recording.records]

    @cached_property
    def levels(self) -> int:
        return drive_levels(self.drives)

    @cached_property
    def terms(self) -> list[str]:
        return sorted({term_named(term).family for term in self.fit.model.terms})

    @cached_property
    def free_inverse_nu(self) -> Measured:
        return Findings(self.free_fit, {}).inverse_nu if self.free_fit else Measured()

    @cached_property
    def conditions(self) -> list[residuals.FittedCondition]:
        return [residuals.fitted_condition(self.fit, index) for index in range(len(self.drives))]

    @cached_property
    def explained(self) -> residuals.Explained:
        return residuals.explained(self.fit, self.conditions)

    @cached_property
    def answers_plainly(self) -> bool:
        """Whether the response is surely tied to the stimulus, however little that explains."""
        is_likely = self.explained.sureness > _SOME_EVIDENCE
        if is_likely and residuals.stands_out(self.conditions) > _PLAIN:
            return True
        return self.explained.share > _MOST and residuals.over_rest(self.conditions) > _OVER_REST

    @cached_property
    def raw_peak(self) -> raw.Peak:
        return raw.peak_correlation(self.fit.recording)

    @cached_property
    def raw_errors(self) -> list[float]:
        conditions = [record.condition for record in self.fit.recording.records]
        return raw.raw_errors(conditions, self.is_estimate)

    @property
    def relative_raw_error(self) -> float:
        """The typical raw error over Σ, or NaN unless the units agree."""
        return float(np.median(np.divide(self.raw_errors, [drive.sigma for drive in self.drives])))

    @cached_property
    def spectra(self) -> list[Spectrum]:
        return [spectrum_of(each.record, each.predicted) for each in self.conditions]

    @cached_property
    def drift(self) -> Measured:
        return rate_drift(self.conditions)

    @cached_property
    def practice_shift(self) -> Measured:
        """What 1/ν would gain if the drift within blocks went on throughout.

        It is unknown unless the order of the blocks goes with their drive.
        """
        order, law = block_order_of(self.fit.recording.records), self.law
        if not order or not order.is_confounded:
            return Measured()
        estimates = law.estimates - np.append(order.places / order.span, 0)
        steady = replace(law, estimates=estimates).inverse_nu()
        return self.drift.times(steady.value - law.inverse_nu().value)

    @cached_property
    def law(self) -> RateLaw:
        return best_rate_law(self.fit)

    @cached_property
    def inverse_nu(self) -> Measured:
        return Measured() if self.levels < 2 else self.resampled or self.law.inverse_nu()

    @property
    def is_linear(self) -> bool:
        return bool(self.fit.local[0, ORDER] <= LINEAR_ORDER)

    @property
    def inverse_nu_with_allowances(self) -> Measured:
        """For noise in the logged stimulus, and for terms that the user left out."""
        measured = self.inverse_nu
        if self.levels > 1 and (share := self.logging_noise):
            is_mild = self.is_linear and share <= MOST_NOISE_IF_LINEAR
            # The noise can pass for retuning, which shrinks 1/ν below 1/m.
            size = max(abs(measured.value), 1 / self.fit.local[0, ORDER])
            bias = tuned.LOGGING_NOISE_BIAS_IF_LINEAR if is_mild else tuned.LOGGING_NOISE_BIAS
            measured = measured.widened_by("logging noise", bias * share * size)
        return measured.covering("free fit", self.free_inverse_nu)

    @cached_property
    def logging_noise(self) -> float:
        return logging_noise(self.fit)

    @cached_property
    def inverse_nu_by_axis(self) -> tuple[Measured, Measured]:
        """Along Σ at a fixed time scale, then along the time scale at fixed Σ."""
        if self.law.freedom < 1 or not all(varied_axes(self.drives)):
            return Measured(), Measured()
        sizes = np.log([drive.sigma for drive in self.drives])
        law = replace(self.law, extra={**self.law.extra, "sigma": sizes})
        return law.inverse_nu(along="sigma"), law.inverse_nu()

    @cached_property
    def log_rates(self) -> list[Measured]:
        return [log_learning_rate(self.fit, alone) for alone in np.eye(len(self.drives))]

    @cached_property
    def log_rate(self) -> Measured:
        return log_learning_rate(self.fit, np.full(len(self.drives), 1 / len(self.drives)))

    @cached_property
    def errors(self) -> list[TrackingError]:
        unit = self.fit.recording.stimulus_unit
        pairs = zip(self.conditions, self.log_rates, strict=True)
        return [tracking_error(condition, unit, rate) for condition, rate in pairs]

    @cached_property
    def log_relative_errors(self) -> Array:
        """log Δ/Σ in the conditions that have a Δ."""
        logs = np.array([error.log_rms.value for error in self.errors])
        return (logs - np.log([drive.sigma for drive in self.drives]))[np.isfinite(logs)]

    @cached_property
    def scaling_obstacle(self) -> str:
        """Why the scaling laws do not apply, if they do not."""
        if self.drives[0].kind == "steps":
            return "no scaling law holds for steps"
        if any(error.keeps_shown_noise for error in self.errors):
            return "no average over trials removes the noise in `observed`"
        return ""


def fit_conditions(
    conditions: Sequence[Condition], drives: Sequence[Drive], like: Subject, max_delay: float | None
) -> Findings:
    """`like` says what the response is."""
    is_estimate = like.response_kind == "estimate"
    plain = discount_noise(fit_plain(prepare(conditions, drives), max_delay, is_estimate))
    terms = [term for term in TERMS if term.suits_estimates or not is_estimate]
    if like.readout is None:
        chosen = select_readout(plain, terms)
    else:
        chosen = with_readout(plain, like.readout, terms)
    is_narrowed = like.readout is not None
    fits = (chosen.free_fit or chosen.fit, *chosen.tried.values())
    adapted = next((fit for fit in fits if ADAPTATION in fit.model.rows), None)
    return Findings(
        chosen.fit, chosen.alternatives, None, is_estimate, is_narrowed, chosen.free_fit, adapted
    )
