"""A trajectory fit's findings, in the study's own units."""

import math
from dataclasses import fields, replace

import numpy as np

from fdtlearn.estimate.drive.measuring import Drive
from fdtlearn.estimate.exponent.findings import Findings
from fdtlearn.estimate.fit.rates import mean_delay
from fdtlearn.estimate.models.parameters import ORDER
from fdtlearn.estimate.subjects.estimate import ConditionEstimate, Fitted, Stimulus
from fdtlearn.traces import Condition


def fitted_of(found: Findings) -> Fitted:
    """For a subject that tracks."""
    fitted = Fitted(
        order=found.fit.measure(found.fit.model.design[0, ORDER]),
        delay=mean_delay(found.fit),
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
        order=found.law.coefficient(0),
        beta=found.beta,
        order_shift=found.order_shift,
        smoothness=found.law.motion.smoothness,
        inverse_nu_scaling=found.inverse_nu_scaling,
        inverse_nu_sigma=found.inverse_nu_by_axis[0],
        inverse_nu_tau=found.inverse_nu_by_axis[1],
        inverse_nu_by_term={term: each.value for term, each in found.inverse_nu_by_term.items()},
    )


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
    )


def stimulus_of(drive: Drive) -> Stimulus:
    measured = {each.name: getattr(drive, each.name) for each in fields(Stimulus)[:-4]}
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
    recording = found.fit.recording
    conditions = [
        replace(
            unfitted_condition(each.record.condition, each.record.drive),
            log_error=error.log_rms,
            log_rate=rate,
            noise=each.noise * recording.stimulus_unit,
        )
        for each, error, rate in zip(found.conditions, found.errors, found.log_rates, strict=True)
    ]
    if found.levels < 2:
        return conditions
    law = found.law
    units = math.log(recording.time_unit) + (2 * law.order - 2) * math.log(recording.stimulus_unit)
    return [
        replace(
            condition,
            log_rate_constant=replace(constant, value=constant.value - units),
            rate_constant_line=math.exp(min(line - units, 700)),
        )
        for condition, (constant, line) in zip(conditions, law.rate_constants(), strict=True)
    ]
