"""A trace's learners, and what adaptation does to its verdict."""

from dataclasses import replace

import numpy as np

from fdtlearn.fit.evidence import Estimate, Fitted
from fdtlearn.fit.law.classes import classify
from fdtlearn.fit.trace.curves import cycles, excerpts, spectra
from fdtlearn.fit.trace.findings import Findings
from fdtlearn.fit.trace.learners import TraceEvidence, rate_laws, with_rival, with_stages
from fdtlearn.fit.trace.rates import mean_delay
from fdtlearn.fit.trace.stages import EXPONENTIAL, Stages, fit_stages
from fdtlearn.fit.trace.summarising import r2_of
from fdtlearn.models.learners import ADAPTING
from fdtlearn.models.trace.parameters import ADAPTATION
from fdtlearn.stats.measured import UNKNOWN
from fdtlearn.stats.shares import DECISIVE_LOG_BAYES_FACTOR
from fdtlearn.verdict import table
from fdtlearn.verdict.judgement import Judgement
from fdtlearn.verdict.table import Check, Stands, outcome, refusal

_SOME_ADAPTATION = 0.08
_ON_TARGET = 0.1  # A raw error, over Σ, that leaves no room for adaptation
_FAR_WORSE = 2  # Times the squared residuals of a fit that does not adapt
_FAIRLY_SURE = 0.6  # Of the evidence that tracking needs, where adaptation itself is decisive
# After these, m and β describe no learner.
_NO_LAW = (table.NO_POWER_LAW.code, table.OUT_OF_RANGE.code, table.TWO_MECHANISMS.code)
# These leave a class open, and so say nothing of whether adaptation is in its way.
_OPEN = (table.CLEAR.code, table.IMPRECISE.code, table.MODEL_DEPENDENT.code)


def with_learners(estimate: Estimate, found: Findings) -> Estimate:
    order, beta = estimate.sound("order"), estimate.sound("beta")
    has_law = order.is_known and estimate.reason not in _NO_LAW
    laws = (
        rate_laws(order, beta, estimate.sound("log_rate"))
        if has_law
        else rate_laws(UNKNOWN, UNKNOWN)
    )
    if found.relative_raw_error < _ON_TARGET:
        return replace(estimate, learners=laws) if has_law else estimate
    frees_order = has_law and order.low > table.RISING_ORDER
    frees_lag = has_law and "adaptation" in found.terms
    stages = fit_stages(found.fit, frees_order, frees_lag) if _may_adapt(estimate, found) else None
    if stages:
        evidence = with_stages(laws, stages)
        if _adapts(evidence) and (best := _explanation(stages, evidence, found)):
            return _as_adapting(replace(estimate, learners=evidence), best, found)
    if not has_law:
        return estimate
    if stages and evidence.best not in ADAPTING:
        return replace(estimate, learners=replace(evidence, conditions=[]))
    return replace(estimate, learners=with_rival(laws, found.with_adaptation))


def _may_adapt(estimate: Estimate, found: Findings) -> bool:
    """The stages cost as much as the fit of ν, so that must have failed, or left room for them."""
    records = found.fit.recording.records
    return not found.is_estimate and (
        estimate.judgement.stands < Stands.RATE
        or estimate.reason in (*_NO_LAW, table.MODEL_DEPENDENT.code)
        or abs(found.fit.local[0, ADAPTATION]) > _SOME_ADAPTATION
        or any(each.whitening[0] and not each.has_repeats for each in records)
    )


def _adapts(evidence: TraceEvidence) -> bool:
    others = [log for name, log in evidence.log_evidence.items() if name not in ADAPTING]
    return evidence.log_evidence[evidence.best] > max(others) + DECISIVE_LOG_BAYES_FACTOR


def _explanation(stages: Stages, evidence: TraceEvidence, found: Findings) -> Findings | None:
    """The best stage's fit, if it is causal and explains the response."""
    fit = stages.fit(evidence.best)
    best = Findings(replace(fit, recording=found.fit.recording), {})
    earliest = -table.EARLIEST_SAMPLES * max(drive.step for drive in found.drives)
    share, sureness = best.explained.share, best.explained.evidence
    explains = share * min(sureness, 1) > table.NOT_TRACKING.limit and sureness > _FAIRLY_SURE
    explains = explains or (best.answers_plainly and share > found.explained.share)
    is_worse = "adaptation" not in found.terms and _misfit(best) > _FAR_WORSE * _misfit(found)
    return best if explains and not is_worse and mean_delay(fit).high > earliest else None


def _misfit(found: Findings) -> float:
    return sum(
        float(np.sum(((each.record.response - each.predicted) * each.record.root_weight) ** 2))
        for each in found.conditions
    )


def _as_adapting(estimate: Estimate, best: Findings, found: Findings) -> Estimate:
    judgement, curves = estimate.judgement, estimate.curves | {"cycles": cycles(best)}
    assert estimate.learners
    # One fixed time of adaptation is what the fit of ν allows for.
    is_allowed_for = (
        estimate.learners.best == EXPONENTIAL.name and "adaptation" in found.terms
    ) or (estimate.reason in _OPEN and classify(best.inverse_nu) == classify(judgement.inverse_nu))
    if judgement.stands >= Stands.RATE and is_allowed_for:
        return replace(estimate, curves=curves)
    share = best.explained.share
    checks: list[Check] = [
        outcome(
            table.NOT_TRACKING,
            False,
            f"An adapting learner explains {share:.0%} of the repeatable response.",
            "",
            share,
        ),
        refusal(
            table.ADAPTS,
            "The response adapts, and its learning cannot be told from that.",
            "Report the adaptation. A ν needs a response that holds its level: try a target that "
            "wanders faster than the response adapts.",
        ),
    ]
    checks += [
        each
        for each in judgement.checks
        if each.role == "caution" and each.code not in table.OF_THE_FIT
    ]
    curves |= {"trajectories": excerpts(best, True), "spectra": spectra(best), "errors": []}
    return replace(
        estimate,
        judgement=Judgement(UNKNOWN, checks),
        fitted=Fitted(r2=r2_of(best)),
        curves=curves,
        profile=None,
    )
