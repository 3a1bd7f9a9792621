"""What can be said of a condition with no fit: its size, what was masked, and its stimulus."""

import math

import numpy as np

from fdtlearn.fit.drive.measuring import Drive
from fdtlearn.fit.evidence import ConditionEstimate, StimulusSummary
from fdtlearn.traces import Condition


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


def stimulus_of(drive: Drive) -> StimulusSummary:
    names = ("kind", "sigma", "tau", "diffusion", "amplitude", "frequency", "speed")
    measured = {name: getattr(drive, name) for name in names}
    # τ is 2Σ²/Ω for a target that diffuses, and Σ/v for a smooth one.
    errors = {
        "sigma": drive.sigma_error,
        "tau": drive.sigma_error * (1 + (drive.name == "diffusion")),
    }
    sigma, tau = (0.0 if name in drive.given else error for name, error in errors.items())
    return StimulusSummary(
        **measured, drive_name=drive.name, drive=drive.value, sigma_error=sigma, tau_error=tau
    )
