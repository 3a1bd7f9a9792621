"""Estimates as rows of the result tables. Nothing reads these back to compute with."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.fit.evidence import ConditionEstimate, Estimate
from fdtlearn.fit.law.classes import nu_interval, reciprocal
from fdtlearn.models.kernels import gain_per_step
from fdtlearn.pipeline.tables.frames import Row, repeated, typed
from fdtlearn.pool.contrasts import Contrast, condition_contrasts
from fdtlearn.pool.group import Group
from fdtlearn.pool.raw_answers import raw_answers
from fdtlearn.stats.measured import Measured
from fdtlearn.verdict import statement

_QUANTITY_NAMES = {"inverse_nu": "nu", "log_rate": "learning_rate", "log_error": "delta_rms"}


def summary_row(estimate: Estimate) -> Row:
    estimate = estimate.vouched()
    judgement, fitted = estimate.judgement, estimate.fitted
    by_term = fitted.inverse_nu_by_term.items()
    return {
        **_labels(estimate),
        "animal": estimate.labels.animal,
        **_columns("nu", *nu_interval(judgement.inverse_nu)),
        "verdict": judgement.verdict,
        "reason": judgement.reason,
        "cautions": ";".join(judgement.cautions),
        "explanation": statement.explanation(estimate),
        "finding": statement.finding(estimate),
        "excludes": ";".join(statement.excludes(estimate)),
        "mechanism": statement.mechanism(estimate),
        "task": estimate.task,
        "best_learner": ";".join(estimate.best_learners),
        "learner_finding": estimate.learner_finding,
        "noise_removed": estimate.noise_removed,
        **_gain(fitted.log_rate if estimate.in_steps else Measured(), 1.0),
        **interval("gain_rise", fitted.gain_rise),
        **interval("retuning", statement.retuning(judgement.inverse_nu)),
        "m_spread": fitted.order_spread,
        "beta_spread": fitted.beta_spread,
        "inverse_nu": judgement.inverse_nu.value,
        "inverse_nu_se": judgement.inverse_nu.error,
        **interval("dimension_slope", judgement.dimension_slope),
        **interval("m", fitted.order),
        **interval("beta", fitted.beta),
        **interval("delay", fitted.delay),
        **log_interval("learning_rate", fitted.log_rate),
        "r2": fitted.r2,
        "relative_error": fitted.relative_error,
        "smoothness": fitted.smoothness,
        **_columns("nu_scaling", *nu_interval(fitted.inverse_nu_scaling)),
        **_columns("nu_sigma", *nu_interval(fitted.inverse_nu_sigma)),
        **_columns("nu_tau", *nu_interval(fitted.inverse_nu_tau)),
        "readout": ";".join(fitted.readout),
        "nu_by_term": ";".join(f"{term}:{reciprocal(value):.4g}" for term, value in by_term),
    }


def group_row(group: Group) -> Row:
    counts = Counter(each.verdict for each in group.members).most_common()
    return summary_row(group.estimate) | {
        "n_subjects": len(group.members),
        "pooling": group.pooling,
        "n_pooled": len(group.pooled),
        "heterogeneity": group.spread,
        "counts": ";".join(f"{verdict}:{count}" for verdict, count in counts),
    }


def condition_rows(estimate: Estimate) -> list[Row]:
    return [_labels(estimate) | _condition_row(each) for each in estimate.vouched().conditions]


def check_rows(estimate: Estimate) -> list[Row]:
    names = ("role", "value", "limit", "fails", "failed", "status", "message")
    return [
        _labels(estimate) | {"check": check.code} | {name: getattr(check, name) for name in names}
        for check in estimate.judgement.checks
    ]


def contrast_row(contrast: Contrast) -> Row:
    difference, low, high = contrast.in_own_units
    row = {
        "group_a": contrast.a,
        "group_b": contrast.b,
        "quantity": _QUANTITY_NAMES.get(contrast.quantity, contrast.quantity),
        "difference": difference,
        "low": low,
        "high": high,
        "paired": contrast.difference.is_paired,
        "n_paired": contrast.difference.pairs,
    }
    is_log = contrast.quantity.startswith("log_")
    return row | (log_interval("ratio", contrast.difference.change) if is_log else {})


def condition_contrast_rows(group: Group) -> list[Row]:
    name = {"group": group.estimate.labels.group}
    return [
        name | contrast_row(each) | {"condition_a": each.a, "condition_b": each.b}
        for each in condition_contrasts(group)
    ]


def update_rows(group: Group) -> list[Row]:
    return _raw_rows(group, "updates", "error", "gain")


def reversal_rows(group: Group) -> list[Row]:
    return _raw_rows(group, "reversals", "step", "share")


def _raw_rows(group: Group, table: str, place: str, ratio: str) -> list[Row]:
    labels = {"group": group.estimate.labels.group}
    return [
        labels
        | {"condition": each.condition, place: each.place, "n_samples": each.count}
        | interval(ratio, each.ratio)
        for each in raw_answers(group.members, table)
    ]


def curve_table(name: str, estimates: Iterable[Estimate]) -> pd.DataFrame:
    """Joined as arrays, since a frame for each part would cost more than drawing up the curves."""
    parts = [_labels(each) | part for each in estimates for part in each.curves.get(name, ())]
    if not parts:
        return typed(name)
    counts = [max(map(np.size, part.values())) for part in parts]

    def joined(column: str) -> Any:
        values = [part[column] for part in parts]
        if isinstance(values[0], str):
            return repeated(values, counts)
        return np.concatenate(values)

    return typed(name, pd.DataFrame({column: joined(column) for column in parts[0]}))


def _labels(estimate: Estimate) -> Row:
    return {"subject": estimate.labels.subject, "group": estimate.labels.group}


def _condition_row(condition: ConditionEstimate) -> Row:
    names = (
        "dimensions",
        "step",
        "n_trials",
        "n_samples",
        "noise",
        "rate_constant_line",
        "raw_error",
    )
    return {
        "condition": condition.name,
        **{name: getattr(condition, name) for name in names},
        "masked_fraction": 1 - condition.n_recorded / max(condition.n_samples, 1),
        "masked": ";".join(f"{cause}:{n}" for cause, n in condition.masked.items() if n),
        **(asdict(condition.stimulus) if condition.stimulus else {}),
        **log_interval("delta_rms", condition.log_error),
        **log_interval("learning_rate", condition.log_rate),
        **_gain(condition.log_rate, condition.step),
        **log_interval("rate_constant", condition.log_rate_constant),
    }


def interval(name: str, measured: Measured) -> Row:
    return _columns(name, measured.value, measured.low, measured.high)


def _gain(log_rate: Measured, step: float) -> Row:
    ends = (log_rate.value, log_rate.low, log_rate.high)
    return (
        _columns("gain", *(gain_per_step(end, step) for end in ends))
        if log_rate.is_determined
        else {}
    )


def log_interval(name: str, log: Measured) -> Row:
    """Nothing, where the data do not determine the number."""
    if log.is_known and not log.is_determined:
        log = Measured()
    ends = (log.value, log.low, log.high)
    return _columns(name, *(math.inf if end > 700 else math.exp(end) for end in ends))


def _columns(name: str, value: float, low: float, high: float) -> Row:
    return {name: float(value), f"{name}_low": float(low), f"{name}_high": float(high)}
