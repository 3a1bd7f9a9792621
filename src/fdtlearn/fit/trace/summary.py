"""A trajectory fit's findings as evidence, in the study's own units."""

import math
from dataclasses import replace

from fdtlearn.fit.conditions import unfitted_condition
from fdtlearn.fit.drive.measuring import drive_levels
from fdtlearn.fit.evidence import ConditionEstimate, Evidence, Fitted
from fdtlearn.fit.law.rate_law import rate_law
from fdtlearn.fit.law.summary import LawSummary, summarise_law
from fdtlearn.fit.trace.curves import cycles, error_histogram, excerpts, spectra, whole_fit
from fdtlearn.fit.trace.diagnostics import diagnose
from fdtlearn.fit.trace.findings import Findings
from fdtlearn.fit.trace.profile import ROUGH, profile_of
from fdtlearn.fit.trace.rates import mean_delay
from fdtlearn.fit.trace.tracking_error import inverse_nu_by_scaling
from fdtlearn.fit.usable import Valid
from fdtlearn.models.trace.parameters import DELAY, LOG_RATE, ORDER
from fdtlearn.stats.measured import Measured


def with_fit(unfitted: Evidence, found: Findings) -> Evidence:
    """All that the checks read. Of a trace that does not track, that is little."""
    inverse_nu = found.inverse_nu_with_allowances
    fitted = Fitted(inverse_nu, r2=r2_of(found), readout=tuple(found.terms))
    trace, law = diagnose(found, inverse_nu), LawSummary(found.levels)
    if trace.following.tracks:
        fitted = _with_rates(fitted, found)
    if trace.following.tracks and found.levels > 1:
        fitted, law = _with_law(fitted, found), _law_summary(found)
    return replace(unfitted, model="trace", fitted=fitted, law=law, trace=trace)


def with_details(evidence: Evidence, found: Findings) -> Evidence:
    """Each condition's numbers and the curves to draw, as far as the fit is usable."""
    curves = {"trajectories": excerpts(found, evidence.is_fitted), "spectra": spectra(found)}
    curves["fitted"] = whole_fit(found)
    conditions = list(evidence.conditions)
    if evidence.is_fitted:
        conditions[: len(found.drives)] = _fitted_conditions(found)
        histogram = error_histogram(found)
        curves |= {"cycles": cycles(found), "errors": [histogram] if histogram else []}
    for index, error in enumerate(found.raw_errors):
        conditions[index] = replace(conditions[index], raw_error=error)
    return replace(evidence, conditions=tuple(conditions), curves=evidence.curves | curves)


def with_profile(evidence: Evidence, found: Findings) -> Evidence:
    """For pooling. A rough estimate fails some checks by chance, and its group takes them again."""
    inverse_nu = evidence.fitted.inverse_nu
    by_chance = evidence.usable.by_chance and inverse_nu.error > ROUGH
    if inverse_nu.is_known and (evidence.reaches(Valid.EXPONENT) or by_chance):
        return replace(evidence, profile=profile_of(found.fit, found.law, inverse_nu))
    return evidence


def _with_rates(fitted: Fitted, found: Findings) -> Fitted:
    logs = found.log_relative_errors
    return replace(
        fitted,
        order=_unless_pinned(found, ORDER, found.fit.measure(found.fit.model.design[0, ORDER])),
        delay=delay_of(found),
        log_rate=found.log_rate,
        relative_error=math.exp(logs.mean()) if len(logs) else math.nan,
        in_samples=all(drive.step == 1 for drive in found.drives),
    )


def _with_law(fitted: Fitted, found: Findings) -> Fitted:
    law, scaling, rivals = found.law, Measured(), found.alternatives.items()
    if not found.scaling_obstacle:
        scaling = inverse_nu_by_scaling(found.conditions, found.errors)
    return replace(
        fitted,
        dimension_slope=law.slope_on("dimensions"),
        order=_unless_pinned(found, ORDER, law.order),
        # The slope B is on log √S, which is half of log Ω and all of log speed.
        beta=law.slope.times(0.5 if found.drives[0].name == "diffusion" else 1),
        practice_shift=found.practice_shift,
        smoothness=law.motion.smoothness,
        inverse_nu_scaling=scaling,
        inverse_nu_sigma=found.inverse_nu_by_axis[0],
        inverse_nu_tau=found.inverse_nu_by_axis[1],
        inverse_nu_by_term={term: rate_law(fit, law.motion).inverse_nu() for term, fit in rivals},
    )


def _law_summary(found: Findings) -> LawSummary:
    dispensable = [
        (place, record.condition.name)
        for place, record in enumerate(found.fit.recording.records)
        if drive_levels(found.drives[:place] + found.drives[place + 1 :]) > 1
    ]
    return summarise_law(found.law, found.levels, dispensable)


def _unless_pinned(found: Findings, row: int, measured: Measured) -> Measured:
    return Measured() if found.fit.is_pinned(row) else measured


def delay_of(found: Findings) -> Measured:
    """One that is surely negative, beyond what binning does, only makes up for the fit's shape."""
    delay, step = mean_delay(found.fit), max(drive.step for drive in found.drives)
    return Measured() if delay.high < -step else _unless_pinned(found, DELAY, delay)


def r2_of(found: Findings) -> float:
    return found.explained.share if found.explained.is_known else math.nan


def _fitted_conditions(found: Findings) -> list[ConditionEstimate]:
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
    power = 2 * law.order.value - 2
    units = math.log(recording.time_unit) + power * math.log(recording.stimulus_unit)
    return [
        replace(
            condition,
            log_rate_constant=replace(constant, value=constant.value - units),
            rate_constant_line=math.exp(min(line - units, 700)),
        )
        for condition, (constant, line) in zip(conditions, law.rate_constants(), strict=True)
    ]
