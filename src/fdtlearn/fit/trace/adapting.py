"""A trace's learners, and whether one that adapts takes the place of equation 4.3."""

from dataclasses import replace

import numpy as np

from fdtlearn.fit.evidence import Evidence, Fitted
from fdtlearn.fit.law.classes import RISING_ORDER, classify
from fdtlearn.fit.law.summary import LawSummary
from fdtlearn.fit.trace.curves import cycles, excerpts, spectra
from fdtlearn.fit.trace.diagnostics import (
    EARLIEST_SAMPLES,
    LEAST_SHARE,
    Following,
    TraceDiagnostics,
)
from fdtlearn.fit.trace.findings import Findings
from fdtlearn.fit.trace.learners import TraceEvidence, rate_laws, with_rival, with_stages
from fdtlearn.fit.trace.rates import depth_of_adaptation, mean_delay
from fdtlearn.fit.trace.stages import Stages, fit_stages
from fdtlearn.fit.trace.step_responses import step_curves
from fdtlearn.fit.trace.summary import delay_of, r2_of
from fdtlearn.fit.usable import Valid
from fdtlearn.models.learners import ADAPTING
from fdtlearn.stats.measured import UNKNOWN
from fdtlearn.stats.shares import DECISIVE_LOG_BAYES_FACTOR

_SOME_ADAPTATION = 0.04  # As a fractional order, or a depth
_ON_TARGET = 0.1  # A raw error, over Σ, that leaves no room for adaptation
_FAR_WORSE = 2  # Times the squared residuals of a fit that does not adapt
_FAIRLY_SURE = 0.6  # Of the evidence that tracking needs, where adaptation itself is decisive


def with_learners(evidence: Evidence, found: Findings) -> Evidence:
    order, beta, log_rate = map(evidence.sound, ("order", "beta", "log_rate"))
    has_law = order.is_known and "law" not in evidence.usable.voids
    laws = rate_laws(order, beta, log_rate) if has_law else rate_laws(UNKNOWN, UNKNOWN)
    if found.relative_raw_error < _ON_TARGET:
        return replace(evidence, learners=laws) if has_law else evidence
    frees_order = has_law and order.low > RISING_ORDER
    frees_lag = has_law and "adaptation" in found.terms
    stages = fit_stages(found.fit, frees_order, frees_lag) if _may_adapt(evidence, found) else None
    if stages:
        learners = with_stages(laws, stages)
        if _adapts(learners) and (best := _explanation(stages, learners, found)):
            return _as_adapting(replace(evidence, learners=learners), best, found)
    if not has_law:
        return evidence
    if stages and learners.best not in ADAPTING:
        return replace(evidence, learners=replace(learners, conditions=[]))
    return replace(evidence, learners=with_rival(laws, found.with_adaptation))


def _may_adapt(evidence: Evidence, found: Findings) -> bool:
    """The stages cost as much as the fit of ν, so that must have failed, or left room for them."""
    records = found.fit.recording.records
    return not found.is_estimate and (
        not evidence.reaches(Valid.RATE)
        or not {"law", "readout"}.isdisjoint(evidence.usable.voids)
        or depth_of_adaptation(found.fit) > _SOME_ADAPTATION
        or any(each.whitening[0] and not each.has_repeats for each in records)
    )


def _adapts(evidence: TraceEvidence) -> bool:
    others = [log for name, log in evidence.log_evidence.items() if name not in ADAPTING]
    return evidence.log_evidence[evidence.best] > max(others) + DECISIVE_LOG_BAYES_FACTOR


def _explanation(stages: Stages, evidence: TraceEvidence, found: Findings) -> Findings | None:
    """The best stage's fit, if it is causal and explains the response."""
    fit = stages.fit(evidence.best)
    best = Findings(replace(fit, recording=found.fit.recording), {})
    earliest = -EARLIEST_SAMPLES * max(drive.step for drive in found.drives)
    share, sureness = best.explained.share, best.explained.sureness
    explains = share * min(sureness, 1) > LEAST_SHARE and sureness > _FAIRLY_SURE
    explains = explains or (best.answers_plainly and share > found.explained.share)
    is_worse = "adaptation" not in found.terms and _misfit(best) > _FAR_WORSE * _misfit(found)
    return best if explains and not is_worse and mean_delay(fit).high > earliest else None


def _misfit(found: Findings) -> float:
    return sum(float(np.sum(c.record.residual(c.predicted) ** 2)) for c in found.conditions)


def _as_adapting(evidence: Evidence, best: Findings, found: Findings) -> Evidence:
    assert evidence.learners
    curves = evidence.curves | {"cycles": cycles(best)} | step_curves(best)
    own = classify(evidence.fitted.inverse_nu)
    # The fit of ν allows for any stage that stays the same.
    is_a_term = not ADAPTING[evidence.learners.best].stage.rescales and "adaptation" in found.terms
    if (is_a_term and evidence.reaches(Valid.RATE)) or (
        evidence.reaches(Valid.EXPONENT) and classify(best.inverse_nu) == own
    ):
        return replace(evidence, curves=curves)
    return replace(
        evidence,
        model="adapting",
        fitted=Fitted(r2=r2_of(best), delay=delay_of(best)),
        law=LawSummary(),
        trace=TraceDiagnostics(Following(best.explained.share)),
        curves=curves
        | {"trajectories": excerpts(best, True), "spectra": spectra(best), "errors": []},
    )
