"""A trajectory fit's findings, in the study's own units."""

import math
from dataclasses import replace

import numpy as np

from fdtlearn.fit.drive.measuring import Drive
from fdtlearn.fit.evidence import ConditionEstimate, Fitted, Stimulus
from fdtlearn.fit.trace.findings import Findings
from fdtlearn.fit.trace.rates import mean_delay
from fdtlearn.models.trace.parameters import DELAY, LOG_RATE, ORDER
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Condition


def fitted_of(found: Findings) -> Fitted:
    """For a subject that tracks."""
    fitted = Fitted(
        order=_unless_pinned(found, ORDER, found.fit.measure(found.fit.model.design[0, ORDER])),
        delay=_delay(found),
        log_rate=found.log_rate,
        r2=r2_of(found),
        relative_error=found.relative_error,
        readout=tuple(found.terms),
        in_samples=all(drive.step == 1 for drive in found.drives),
    )
    if found.levels < 2:
        return fitted
    return replace(
        fitted,
        order=_unless_pinned(found, ORDER, found.law.order),
        beta=found.beta,
        practice_shift=found.practice_shift,
        smoothness=found.law.motion.smoothness,
        inverse_nu_scaling=found.inverse_nu_scaling,
        inverse_nu_sigma=found.inverse_nu_by_axis[0],
        inverse_nu_tau=found.inverse_nu_by_axis[1],
        inverse_nu_by_term={term: each.value for term, each in found.inverse_nu_by_term.items()},
    )


def _unless_pinned(found: Findings, row: int, measured: Measured) -> Measured:
    return Measured() if found.fit.is_pinned(row) else measured


def _delay(found: Findings) -> Measured:
    """One that is surely negative, beyond what binning does, only makes up for the fit's shape."""
    delay, step = mean_delay(found.fit), max(drive.step for drive in found.drives)
    return Measured() if delay.high < -step else _unless_pinned(found, DELAY, delay)


def r2_of(found: Findings) -> float:
    return found.explained.share if found.explained.is_known else math.nan


def unfitted_condition(condition: Condition, drive: Drive | None = None) -> ConditionEstimate:
    return ConditionEstimate(
        condition.name,
        condition.step,
        condition.dimensions,
        n_trials=len(condition.trials),
        n_samples=sum(len(trial.response) for trial in condition.trials),
        n_recorded=sum(int(np.isfinite(trial.response).sum()) for trial in condition.trials),
        masked=dict(condition.masked),
        stimulus=stimulus_of(drive) if drive else None,
        shown_noise=_shown_noise(condition),
    )


def _shown_noise(condition: Condition) -> float:
    noise = [t.observed - t.stimulus for t in condition.trials if t.observed is not None]
    return math.sqrt(np.mean(np.nan_to_num(np.concatenate(noise)) ** 2)) if noise else 0.0


def stimulus_of(drive: Drive) -> Stimulus:
    names = ("kind", "sigma", "tau", "diffusion", "amplitude", "frequency", "speed")
    measured = {name: getattr(drive, name) for name in names}
    # τ is 2Σ²/Ω for a target that diffuses, and Σ/v for a smooth one.
    errors = {
        "sigma": drive.sigma_error,
        "tau": drive.sigma_error * (1 + (drive.name == "diffusion")),
    }
    sigma, tau = (0.0 if name in drive.given else error for name, error in errors.items())
    return Stimulus(
        **measured, drive_name=drive.name, drive=drive.value, sigma_error=sigma, tau_error=tau
    )


def fitted_conditions(found: Findings) -> list[ConditionEstimate]:
    """For a subject that tracks."""
    recording, pinned = found.fit.recording, found.fit.pinned[found.fit.model.rows == LOG_RATE]
    conditions = [
        replace(
            unfitted_condition(each.record.condition, each.record.drive),
            log_error=error.log_rms,
            log_rate=Measured() if is_pinned else rate,
            noise=each.noise * recording.stimulus_unit,
        )
        for each, error, rate, is_pinned in zip(
            found.conditions, found.errors, found.log_rates, pinned, strict=True
        )
    ]
    if found.levels < 2:
        return conditions
    law = found.law
    units = math.log(recording.time_unit) + (2 * law.order.value - 2) * math.log(
        recording.stimulus_unit
    )
    return [
        replace(
            condition,
            log_rate_constant=replace(constant, value=constant.value - units),
            rate_constant_line=math.exp(min(line - units, 700)),
        )
        for condition, (constant, line) in zip(conditions, law.rate_constants(), strict=True)
    ]
