"""Findings as rows of the result tables, in the study's own units."""

import math
from typing import Any

import numpy as np

from fdtlearn.estimate.drive.measuring import Drive
from fdtlearn.estimate.exponent.findings import Findings
from fdtlearn.estimate.fit.rates import mean_delay
from fdtlearn.estimate.measured import Measured, reciprocal
from fdtlearn.estimate.models.readout import ORDER
from fdtlearn.estimate.verdict.judgement import interval_columns, log_columns, nu_columns
from fdtlearn.traces import Condition

Row = dict[str, Any]
_DRIVE_COLUMNS = ("kind", "sigma", "tau", "diffusion", "amplitude", "frequency", "speed")


def fit_row(found: Findings) -> Row:
    """The summary's columns for a subject that tracks."""
    row = {
        "m": float(found.fit.local[0, ORDER]),
        **interval_columns("delay", mean_delay(found.fit)),
        **log_columns("learning_rate", found.log_rate),
        "relative_error": found.relative_error,
        "readout": ";".join(found.terms),
    }
    if found.levels < 2:
        return row
    law = found.law
    by_term = found.inverse_nu_by_term.items()
    return row | {
        "m": law.order,
        # The slope B is on log √S, which is half of log Ω and all of log speed.
        "beta": law.slope / (2 if found.drives[0].name == "diffusion" else 1),
        "smoothness": law.motion.smoothness,
        **nu_columns("nu_scaling", found.inverse_nu_scaling),
        **nu_columns("nu_sigma", found.inverse_nu_by_axis[0]),
        **nu_columns("nu_tau", found.inverse_nu_by_axis[1]),
        "nu_by_term": ";".join(f"{term}:{reciprocal(each.value):.4g}" for term, each in by_term),
    }


def condition_row(condition: Condition, drive: Drive | None) -> Row:
    """What is known of a condition without a fit."""
    samples = sum(len(trial.response) for trial in condition.trials)
    recorded = sum(int(np.isfinite(trial.response).sum()) for trial in condition.trials)
    row: Row = {
        "condition": condition.name,
        "dimensions": condition.dimensions,
        "step": condition.step,
        "n_trials": len(condition.trials),
        "n_samples": samples,
        "masked_fraction": 1 - recorded / max(samples, 1),
        "masked": ";".join(f"{cause}:{n}" for cause, n in condition.masked.items() if n),
    }
    if drive is None:
        return row
    measured = {name: getattr(drive, name) for name in _DRIVE_COLUMNS}
    return row | measured | {"drive_name": drive.name, "drive": drive.value}


def fitted_condition_rows(found: Findings) -> list[Row]:
    """The fit's columns for each condition of a subject that tracks."""
    rows = [
        log_columns("delta_rms", error.log_rms)
        | log_columns("learning_rate", rate)
        | {"noise": each.noise * found.fit.recording.stimulus_unit}
        for each, error, rate in zip(found.conditions, found.errors, found.log_rates, strict=True)
    ]
    if found.levels < 2:
        return rows
    recording, law = found.fit.recording, found.law
    units = math.log(recording.time_unit) + (2 * law.order - 2) * math.log(recording.stimulus_unit)
    # Each rate is stated at the law's m, so that the rates share a unit with their line.
    with_order = law.covariance[:-1, -1] / law.covariance[-1, -1]
    log_rates = law.estimates[:-1] + with_order * (law.order - law.estimates[-1]) - units
    variances = np.diag(law.covariance)[:-1] - with_order * law.covariance[:-1, -1]
    line = (law.design @ law.coefficients)[:-1] - units
    for row, log_rate, variance, expected in zip(rows, log_rates, variances, line, strict=True):
        row |= log_columns("rate_constant", Measured(log_rate, math.sqrt(max(variance, 0))))
        row["rate_constant_line"] = math.exp(min(expected, 700))
    return rows
