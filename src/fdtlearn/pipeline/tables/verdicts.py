"""Each subject's and each group's verdict, its conditions, its checks, and what was fitted."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

from fdtlearn.pipeline.tables.table import Row, ends, interval, log_interval, table, with_ends

if TYPE_CHECKING:
    from fdtlearn.pipeline.study import Analysis
    from fdtlearn.stats.measured import Measured
    from fdtlearn.verdict.check import Judgement

_VERDICT = f"{with_ends('nu')} verdict:text reason:text cautions:text explanation:text"
_FIT = (
    f"{with_ends('nu_scaling')} m beta {with_ends('delay')} r2 {with_ends('learning_rate')} "
    f"relative_error inverse_nu inverse_nu_se {with_ends('nu_sigma', 'nu_tau', 'dimension_slope')} "
    f"smoothness readout:text nu_by_term:text m_low m_high beta_low beta_high {with_ends('gain')} "
    "excludes:text mechanism:text finding:text"
)
_LEARNER = "best_learner:text learner_finding:text"
_CONDITION = (
    "group:text condition:text kind:text sigma tau diffusion amplitude frequency speed "
    f"drive_name:text drive {with_ends('delta_rms', 'learning_rate', 'rate_constant')} "
    "rate_constant_line noise dimensions step n_trials:count n_samples:count masked_fraction "
    f"masked:text {with_ends('gain')} raw_error sigma_error tau_error"
)


@table(
    f"subject:text group:text animal:text protocol:text {_VERDICT} {_FIT} nearest_reference:text "
    f"task:text noise_removed {_LEARNER}"
)
def summary(study: "Analysis") -> Iterator[Row]:
    for each in study.subjects:
        yield summary_row(each) | {"protocol": study.protocols.get(each.labels, "")}


@table(
    f"group:text n_subjects:count {_VERDICT} pooling:text n_pooled:count heterogeneity counts:text "
    f"{_FIT} m_spread beta_spread task:text {with_ends('retuning', 'gain_rise')} {_LEARNER} "
    f"{with_ends('explained')} explained_by_delta_rule"
)
def groups(study: "Analysis") -> Iterator[Row]:
    from fdtlearn.verdict.statement import explained_ends

    for group in study.groups:
        explained = group.best.explained
        pooling, model = group.evidence.pooling, group.evidence.model
        counts = Counter(each.verdict for each in group.members).most_common()
        way = model if model == "mean-response" else "population" if pooling else "single-subject"
        yield summary_row(group) | {
            "n_subjects": len(group.members),
            "pooling": way,
            "n_pooled": len(group.pooled),
            "heterogeneity": pooling.spread if pooling else None,
            **ends("explained", explained_ends(group)),
            "explained_by_delta_rule": explained and min(max(explained.by_delta_rule, 0), 1),
            "counts": ";".join(f"{verdict}:{count}" for verdict, count in counts),
        }


@table(f"subject:text {_CONDITION}")
def conditions(study: "Analysis") -> Iterator[Row]:
    return (row for each in study.subjects for row in condition_rows(each))


@table(_CONDITION)
def group_conditions(study: "Analysis") -> Iterator[Row]:
    return (row for each in study.fitted_as_one for row in condition_rows(each))


@table(
    "subject:text group:text check:text role:text value limit failed:flag message:text fails:text "
    "status:text"
)
def checks(study: "Analysis") -> Iterator[Row]:
    return (row for each in (*study.subjects, *study.fitted_as_one) for row in check_rows(each))


@table(
    "subject:text group:text model:text terms:text carry_over:flag drive:text learners:text "
    "pooled:flag left_out_for:text"
)
def fits(study: "Analysis") -> Iterator[Row]:
    from fdtlearn.verdict.cautions.groups import left_out

    for group in study.groups:
        causes = left_out(group)
        for each in group.members:
            cause = causes.get(each.labels.subject, "")
            yield _fit_row(each) | {"pooled": not cause, "left_out_for": cause}
    yield from map(_fit_row, study.fitted_as_one)


def summary_row(case: "Judgement") -> Row:
    from fdtlearn.fit.law.classes import nu_interval, reciprocal
    from fdtlearn.verdict import statement

    evidence = case.evidence.vouched()
    fitted, by_term = evidence.fitted, evidence.fitted.inverse_nu_by_term.items()
    return {
        **_labels(case),
        "animal": evidence.labels.animal,
        **ends("nu", nu_interval(fitted.inverse_nu)),
        "verdict": case.verdict,
        "reason": case.reason,
        "cautions": ";".join(case.cautions),
        "explanation": statement.explanation(case),
        "finding": statement.finding(case),
        "excludes": ";".join(statement.excludes(case)),
        "mechanism": statement.mechanism(case),
        "task": evidence.task,
        "best_learner": ";".join(case.best.names),
        "learner_finding": statement.learner_finding(case),
        "noise_removed": evidence.noise_removed,
        **(_gain(fitted.log_rate, 1.0) if evidence.in_steps else {}),
        **interval("gain_rise", fitted.gain_rise),
        **interval("retuning", statement.retuning(fitted.inverse_nu)),
        "m_spread": fitted.order_spread,
        "beta_spread": fitted.beta_spread,
        "inverse_nu": fitted.inverse_nu.value,
        "inverse_nu_se": fitted.inverse_nu.error,
        **interval("dimension_slope", fitted.dimension_slope),
        **interval("m", fitted.order),
        **interval("beta", fitted.beta),
        **interval("delay", fitted.delay),
        **log_interval("learning_rate", fitted.log_rate),
        "r2": fitted.r2,
        "relative_error": fitted.relative_error,
        "smoothness": fitted.smoothness,
        **ends("nu_scaling", nu_interval(fitted.inverse_nu_scaling)),
        **ends("nu_sigma", nu_interval(fitted.inverse_nu_sigma)),
        **ends("nu_tau", nu_interval(fitted.inverse_nu_tau)),
        "readout": ";".join(fitted.readout),
        "nu_by_term": ";".join(f"{term}:{reciprocal(each.value):.4g}" for term, each in by_term),
    }


def condition_rows(case: "Judgement") -> Iterator[Row]:
    names = "dimensions step n_trials n_samples noise rate_constant_line raw_error".split()
    for each in case.evidence.vouched().conditions:
        yield {
            **_labels(case),
            "condition": each.name,
            **{name: getattr(each, name) for name in names},
            "masked_fraction": 1 - each.n_recorded / max(each.n_samples, 1),
            "masked": ";".join(f"{cause}:{n}" for cause, n in each.masked.items() if n),
            **(asdict(each.stimulus) if each.stimulus else {}),
            **log_interval("delta_rms", each.log_error),
            **log_interval("learning_rate", each.log_rate),
            **_gain(each.log_rate, each.step),
            **log_interval("rate_constant", each.log_rate_constant),
        }


def check_rows(case: "Judgement") -> Iterator[Row]:
    names = "role value limit fails failed status message".split()
    for each in case.outcomes:
        yield _labels(case) | {"check": each.code} | {name: getattr(each, name) for name in names}


def _fit_row(case: "Judgement") -> Row:
    evidence = case.evidence
    drive = "felt" if evidence.trace.is_drive_felt else "stimulus"
    return _labels(case) | {
        "model": evidence.model,
        "terms": ";".join(evidence.fitted.readout),
        "carry_over": evidence.steps.carry_over > 0 if evidence.steps else None,
        "drive": drive if evidence.law.levels else None,
        "learners": ";".join(evidence.best.compared),
    }


def _labels(case: "Judgement") -> Row:
    return {"subject": case.labels.subject, "group": case.labels.group}


def _gain(log_rate: "Measured", step: float) -> Row:
    from fdtlearn.models.kernels import gain_per_step

    logs = (log_rate.value, log_rate.low, log_rate.high)
    return ends("gain", [gain_per_step(x, step) for x in logs]) if log_rate.is_determined else {}
