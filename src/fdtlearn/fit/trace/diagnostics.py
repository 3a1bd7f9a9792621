"""The numbers by which a trajectory fit is checked: against the raw data, and against itself."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri

from fdtlearn.fit.drive.measuring import overall_speed, varied_axes
from fdtlearn.fit.law.classes import FIXED_RATE, LINEAR_ORDER, classify
from fdtlearn.fit.trace import stability
from fdtlearn.fit.trace.findings import Findings
from fdtlearn.fit.trace.least_squares import evidence
from fdtlearn.fit.trace.rates import depth_of_adaptation, mean_delay, time_constants
from fdtlearn.fit.trace.raw import peak_correlation
from fdtlearn.fit.trace.residuals import agreement_of_trials
from fdtlearn.fit.trace.selection import pure_delay
from fdtlearn.models.trace.parameters import (
    DELAY,
    LAG,
    LOOP_DELAY,
    ORDER,
)
from fdtlearn.stats.measured import UNKNOWN, Measured

# Only a trace that tracks is measured further, so these limits of its checks are needed here.
LEAST_SHARE = 0.2  # A fit that explains less of the repeatable response describes something else.
RAW_CORRELATION, _RAW_CHANCE = 0.5, 1e-5  # Raw traces that clearly go together
MOST_AGREEMENT = 5  # Standard errors. Trials with nothing in common agree by fewer.
EARLIEST_SAMPLES = 1.5  # Binning alone can advance a response by a sample.

_CHANGES_CHANCE = 0.001  # A peak in the correlation of the changes that is no accident

InCondition = tuple[str, float]


@dataclass(frozen=True)
class Following:
    """Whether a response follows its stimulus. `sureness` is over 1 where the fit beats chance.

    The rest is measured only where the fit alone leaves doubt.
    """

    share: float = math.nan
    sureness: float = math.nan
    raw_correlation: float = math.nan  # Unless chance could give it
    agreement_of_trials: float = math.nan
    stands_out: bool = False

    @property
    def by_fit(self) -> bool:
        return self.sureness > 1 and not self.share < LEAST_SHARE

    @property
    def by_raw_traces(self) -> bool:
        return abs(self.raw_correlation) > RAW_CORRELATION

    @property
    def tracks(self) -> bool:
        is_unexplained = self.agreement_of_trials > MOST_AGREEMENT
        return self.by_fit or self.by_raw_traces or (self.stands_out and not is_unexplained)


@dataclass(frozen=True)
class TraceDiagnostics:
    """Times are in samples, and a pair is the condition that does worst, with its value."""

    following: Following = Following()
    # The stimuli
    is_periodic: bool = False
    rest_ratio: float = math.nan  # Between ramps' shares of the time in motion
    varied_axes: tuple[bool, bool] = (False, False)  # Size, and time scale
    logging_noise: float = math.nan  # Over the error's variance
    # The read-out
    is_estimate: bool = False
    is_narrowed: bool = False  # The user chose the terms.
    terms_left_out: tuple[str, ...] | None = None  # By the user, though the data need them
    free_inverse_nu: Measured = UNKNOWN  # With those terms
    # Time
    latest_lag: float = math.nan
    negative_delay: float = math.nan  # In the study's units, where it is surely too early
    time_constant: float = math.nan
    is_pure_delay: bool = False
    memory_share: float = math.nan  # Of a trial
    adaptation: float = 0.0  # As in `rates.depth_of_adaptation`
    # Against the raw data
    relative_raw_error: float = math.nan
    error_over_raw: InCondition = ("", 0.0)
    error_not_found: InCondition | None = None
    spectral_misfit: InCondition = ("", 0.0)
    # The law
    order: Measured = UNKNOWN
    is_order_at_bound: bool = False
    is_linear: bool = True
    order_trend: Measured = UNKNOWN
    loop_noise: float = math.nan
    drift: Measured = UNKNOWN
    asymmetry: Measured = UNKNOWN
    is_drive_felt: bool = False
    scaling_obstacle: str = ""
    largest_relative_error: float = math.nan


def diagnose(found: Findings, inverse_nu: Measured) -> TraceDiagnostics:
    """Each stage is measured only if the one before it gives it a meaning."""
    drives, levels = found.drives, found.levels
    moving = [(overall_speed(d) / d.speed) ** 2 for d in drives if d.kind == "ramp"]
    needed = Findings(found.free_fit, {}).terms if found.free_fit else []
    left_out = tuple(term for term in needed if term not in found.terms)
    first = TraceDiagnostics(
        _following(found),
        is_periodic=any(math.isfinite(drive.frequency) for drive in drives),
        rest_ratio=max(moving) / min(moving) if moving and levels > 1 else math.nan,
        varied_axes=varied_axes(drives) if levels > 1 else (False, False),
        is_estimate=found.is_estimate,
        is_narrowed=found.is_narrowed,
        terms_left_out=left_out if found.free_fit else None,
        free_inverse_nu=found.free_inverse_nu,
    )
    if not first.following.tracks:
        return first
    second = _against_raw_data(_of_time(first, found, inverse_nu), found)
    return _of_law(second, found) if levels > 1 else second


def _following(found: Findings) -> Following:
    following = Following(found.explained.share, found.explained.sureness)
    if not following.by_fit and (raw := found.raw_peak).chance < _RAW_CHANCE:
        following = replace(following, raw_correlation=raw.correlation)
    if following.tracks:
        return following
    agreement = agreement_of_trials(found.conditions)
    return replace(following, agreement_of_trials=agreement, stands_out=found.answers_plainly)


def _of_time(so_far: TraceDiagnostics, found: Findings, inverse_nu: Measured) -> TraceDiagnostics:
    fit, records = found.fit, found.fit.recording.records
    times, delay = time_constants(fit), mean_delay(fit)
    sample = float(np.median([drive.step for drive in found.drives]))
    # A lead must show in the raw traces too, and in a cycle adaptation can pass for one.
    may_lead = delay.high < -EARLIEST_SAMPLES * sample
    may_lead |= so_far.is_periodic and "adaptation" in found.terms
    lag = raw_lag(found) if may_lead else mean_delay(fit, (DELAY, LAG, LOOP_DELAY)).high
    # A learner with several time scales seems a little earlier than one with a single rate.
    half_memory = float(np.median(times)) * fit.recording.time_unit / 2
    is_early = delay.high < -max(EARLIEST_SAMPLES * sample, half_memory)
    durations = [record.duration for record in records]
    return replace(
        so_far,
        latest_lag=lag / sample,
        negative_delay=delay.value if is_early else math.nan,
        time_constant=float(np.median(times / [record.step for record in records])),
        # A pure delay reads ν = 1, so only that class must show that there is a memory.
        is_pure_delay=classify(inverse_nu) == FIXED_RATE
        and not evidence(pure_delay(fit), fit) > chdtri(len(records) + 1, 0.001),
        memory_share=float(np.median((times + fit.local[:, LAG]) / durations)),
        adaptation=depth_of_adaptation(fit),
        drift=found.drift,
        asymmetry=stability.rate_asymmetry(found.conditions),
    )


def raw_lag(found: Findings) -> float:
    """Fast cycles pin the joint correlation's peak, so each periodic condition's phase counts."""
    raw = found.raw_peak
    by_phase = [
        spectrum.longest_lag(np.sign(raw.correlation)) * drive.step
        for spectrum, drive in zip(found.spectra, found.drives, strict=True)
        if np.isfinite(drive.frequency)
    ]
    # Noise swamps the changes first, and their peak then lies anywhere.
    changes = peak_correlation(found.fit.recording, of_changes=True)
    return min([raw.lag, *by_phase, *[changes.lag] * (changes.chance < _CHANGES_CHANCE)])


def _against_raw_data(so_far: TraceDiagnostics, found: Findings) -> TraceDiagnostics:
    names = [record.condition.name for record in found.fit.recording.records]

    def worst(values: np.ndarray) -> InCondition:
        return names[values.argmax()], float(values.max())

    ratios = np.exp([error.log_rms.low for error in found.errors]) / found.raw_errors
    not_found = (
        (name, raw)
        for name, error, raw in zip(names, found.errors, found.raw_errors, strict=True)
        if np.isnan(error.log_rms.value) and np.isfinite(raw)
    )
    return replace(
        so_far,
        logging_noise=found.logging_noise,
        relative_raw_error=found.relative_raw_error,
        error_over_raw=worst(np.where(np.isnan(ratios), 0, ratios)),
        error_not_found=next(not_found, None),
        spectral_misfit=worst(np.array([spectrum.misfit for spectrum in found.spectra])),
    )


def _of_law(so_far: TraceDiagnostics, found: Findings) -> TraceDiagnostics:
    order = found.law.order
    is_nonlinear = not order.low < LINEAR_ORDER  # Noise in a linear loop does no harm.
    return replace(
        so_far,
        order=order,
        is_order_at_bound=bool(found.fit.is_pinned(ORDER)),
        is_linear=found.is_linear,
        order_trend=stability.order_trend(found.fit),
        loop_noise=stability.loop_noise(found.conditions) if is_nonlinear else math.nan,
        is_drive_felt=found.law.motion.is_felt,
        scaling_obstacle=found.scaling_obstacle,
        largest_relative_error=float(np.exp(found.log_relative_errors.max(initial=-np.inf))),
    )
