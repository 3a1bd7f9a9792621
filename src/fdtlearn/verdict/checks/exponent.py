"""Whether an exponent names one class, and names it whatever else is allowed for."""

from dataclasses import replace

from fdtlearn.fit.evidence import Fitted
from fdtlearn.fit.law.block_order import CONFOUNDED
from fdtlearn.fit.law.classes import (
    BANDS,
    FIXED_RATE,
    LINEAR_ORDER,
    PARAMETRIC_OR_NESTED,
    PLAUSIBLE_NU,
    UNDETERMINED,
    band_of,
    classes_allowed,
    classes_touched,
    classify,
    nu_interval,
    reciprocal,
    rules_out_two,
)
from fdtlearn.fit.usable import Usable, Valid
from fdtlearn.models.learners import LEARNERS
from fdtlearn.models.trace.registry import term_named
from fdtlearn.stats.measured import Measured
from fdtlearn.verdict import wording
from fdtlearn.verdict.check import (
    CLEAR,
    Judgement,
    Outcome,
    at_least,
    at_most,
    check,
    of_exponent,
    of_steps,
    of_trace_exponent,
    outcome,
    refusal,
    untested,
)

_NO_ORDER = "The blocks are not known to come in order of drive."


def _without_practice(fitted: Fitted) -> Measured:
    """1/ν if the drift within blocks went on throughout, with that drift's error."""
    inverse_nu, shift = fitted.inverse_nu, fitted.practice_shift
    return replace(inverse_nu.widened_by("practice", shift), value=inverse_nu.value + shift.value)


def excludes(case: Judgement) -> list[str]:
    """The classes that are ruled out, under every model that the data allow."""
    fitted, inverse_nu = case.evidence.fitted, case.evidence.fitted.inverse_nu
    if case.usable.level < Valid.BOUNDS or not inverse_nu.is_known:
        return []
    if case.fails("learner-disagrees"):
        return []
    readings = [inverse_nu]
    if case.failure:
        readings += [replace(inverse_nu, value=m.value) for m in fitted.inverse_nu_by_term.values()]
    if case.failure and fitted.practice_shift.is_known:
        readings.append(_without_practice(fitted))
    allowed = {name for each in readings for name in classes_allowed(each)}
    if case.reason == "model-dependent" and (case.evidence.in_steps or not allowed):
        return []  # The rival has no exponent at all, or the fit has the wrong model.
    return [name for name in BANDS if name not in allowed]


@check(
    "order-decides",
    "The order of the blocks does not decide the class",
    "practice or fatigue could explain the result",
    Usable(Valid.RATE, ("beta",)),
    of_trace_exponent,
)
def order_decides(case: Judgement) -> Outcome:
    """Where order goes with drive, the class must hold whatever drift the blocks allow."""
    fitted = case.evidence.fitted
    inverse_nu, shift, steady = fitted.inverse_nu, fitted.practice_shift, _without_practice(fitted)
    if not shift.is_known:
        return untested(_NO_ORDER)
    failed = classify(steady) != classify(inverse_nu)
    if classify(inverse_nu) == UNDETERMINED:  # Then only a drift that is sure is the cause.
        failed = abs(shift.value) > max(shift.margin, inverse_nu.margin)
    return outcome(
        failed,
        "The blocks come in order of drive. If the change of rate within them went on "
        f"throughout, ν would be {wording.nu(steady.value)} ({wording.nu_span(steady)}).",
        "Interleave the conditions, or put them in a balanced order.",
        reciprocal(steady.value),
    )


@order_decides.also(of_steps)
def order_passes_for_beta(case: Judgement, limit: float = 0.1) -> Outcome:
    """A class must not rest on a β that goes with the order. Less moves 1/ν by a band's width."""
    confounding, beta = case.evidence.gains.confounding, case.evidence.fitted.beta
    if abs(confounding) <= CONFOUNDED:
        return untested(_NO_ORDER)
    failed = abs(beta.value) > max(beta.margin, limit) and band_of(case.nu) != FIXED_RATE
    return outcome(failed, wording.confounded(confounding), wording.BALANCE, abs(confounding))


@check(
    "model-dependent",
    "The class survives other models",
    "the class depends on how the response is modelled",
    Usable(Valid.EXPONENT, ("readout",)),
    lambda evidence: evidence.trace.terms_left_out is not None,
)
def readout_decides(case: Judgement) -> Outcome:
    """It fails where the terms that the data need would give a class that the fit has not."""
    free = case.evidence.trace.free_inverse_nu
    return outcome(
        classify(free) not in (UNDETERMINED, classify(case.evidence.fitted.inverse_nu)),
        f"With the terms that the data need, ν is {wording.nu(free.value)}.",
        "Add them to `readout`, or leave that key out.",
        reciprocal(free.value),
    )


@check(
    "learner-disagrees",
    "The best learner agrees with the class",
    "the learner that fits best contradicts it",
    Usable(Valid.RATE, ("beta",)),
    lambda evidence: evidence.best.support and evidence.fitted.inverse_nu.is_known,
    weighs_others=True,
)
def learner_disagrees(case: Judgement, limit: float = 6.0) -> Outcome | None:
    """The best learner must beat all that agree with the class, by twice a decisive factor."""
    evidence, ruled_out = case.evidence, excludes(case)
    if case.reason not in (CLEAR, imprecise.code) and not ruled_out:
        return None
    support, exponents = evidence.best.support, evidence.best.exponents
    allowed = [band for name, band in BANDS.items() if name not in ruled_out]
    allowed.append(nu_interval(evidence.fitted.inverse_nu)[1:])

    def agrees(name: str) -> bool:
        if evidence.labels.subject and LEARNERS[name].spans_exponents:
            return True  # One subject's own m or β is not the group's.
        _, low, high = nu_interval(exponents[name].long_run)
        overlaps = any(not (low > end or high < start) for start, end in allowed)
        return exponents[name].has_exponent and overlaps

    best = max(support, key=support.__getitem__)
    lead = support[best] - max((support[n] for n in support if agrees(n)), default=support[best])
    return outcome(
        lead > limit,
        f"As measured, ν is {wording.nu(evidence.fitted.inverse_nu.value)}, and the learner that "
        f"fits best, `{best}`, {wording.own_exponent(exponents[best])}.",
        "So this reading comes from the design, and is no class of theirs. Report the learner. "
        "Longer blocks, or a target that drifts and never jumps, may give a ν.",
        lead,
    )


@check(
    "imprecise",
    "ν is precise enough to name one class",
    "the interval of ν is too wide",
    Usable(Valid.EXPONENT),
    of_exponent,
    ends=True,
)
def imprecise(case: Judgement) -> Outcome:
    """A class is named only where the others are ruled out."""
    inverse_nu = case.evidence.fitted.inverse_nu
    nu, low, high = nu_interval(inverse_nu)
    touched = classes_touched(low, high)
    if len(touched) > 1:
        finding = f"The interval of ν is too wide to choose between {' and '.join(touched)}"
    elif touched and band_of(nu) is None:
        finding = f"ν lies between the classes, yet it could be that of {touched[0]}"
    elif touched and not rules_out_two(inverse_nu) and PARAMETRIC_OR_NESTED not in touched:
        finding = f"ν looks like that of {touched[0]}, but with so little data a true 2 often would"
    else:
        finding = f"The data allow {touched[0]} alone" if touched else "ν is that of no class"
    # To fit between the edges that now stand in its way, with a fair chance.
    edges = [1 / edge for name in BANDS if name != band_of(nu) for edge in BANDS[name]]
    room = min(abs(inverse_nu.value - edge) for edge in edges if edge)
    factor = (1.4 * inverse_nu.margin / max(room, 1e-9)) ** 2
    remedy = (
        f"If ν stays where it is, recording about {max(float(f'{factor:.2g}'), 2):.0f} times "
        f"{_what_narrows(case)} would settle it; a wider range of drives helps too."
        if factor < 100
        else "More of the same recording is unlikely to settle it: widen the range of drives "
        "(`fdtlearn plan` finds a design)."
    )
    return outcome(classify(inverse_nu) == UNDETERMINED, f"{finding}.", remedy, len(touched))


def _what_narrows(case: Judgement) -> str:
    pooling = case.evidence.pooling
    if not pooling or case.evidence.model == "mean-response":
        return "as many steps" if of_steps(case.evidence) else "as long"
    if pooling.is_biased:
        return "as long in each subject"
    units = {each.labels.unit for each in case.pooled}
    return "as many animals" if 1 < len(units) < len(pooling.pooled) else "as many subjects"


@check(
    "out-of-range",
    "ν is plausible",
    "the fitted exponent is implausible",
    Usable(Valid.RATE, ("law",), by_chance=True),
    of_exponent,
)
def out_of_range(case: Judgement, nearly_proportional: float = 0.2) -> Outcome:
    nu, (lowest, highest), beta = case.nu, PLAUSIBLE_NU, case.evidence.fitted.beta
    finding = f"ν is {'in' if lowest <= nu <= highest else 'out'}side {lowest:g} to {highest:g}"
    remedy = "A speed limit or a threshold gives such values. Use stimuli that stay clear of both."
    if abs(beta.value - 1) < max(beta.margin, nearly_proportional) and beta.low > 0.5:
        finding += f", since the rate grows in proportion to the drive (β = {beta.value:.2f})"
        remedy = (
            "Its error then does not grow with the drive, as in a cell that rescales. Report β."
        )
    if case.evidence.trace.is_order_at_bound:
        return refusal(f"{finding}, but the order m is at its bound.", remedy)
    if nu < 2:
        return at_least(nu, lowest, f"{finding}.", remedy)
    return at_most(nu, highest, f"{finding}.", remedy)


@check(
    "two-mechanisms",
    "The error or the context sets the rate, and not both",
    "the rate follows both the error and the context, as it does behind a threshold",
    Usable(Valid.RATE, ("law",), by_chance=True),
    of_exponent,
)
def two_mechanisms(case: Judgement, steep: float = 1.5, least_beta: float = 0.25) -> Outcome:
    """Simulated thresholds show a `steep` m with `least_beta`. True learners show only one."""
    order, beta = case.evidence.fitted.order, case.evidence.fitted.beta
    if case.evidence.trace.is_order_at_bound:
        order = case.evidence.trace.order
    has_beta = beta.value > least_beta or (beta.low > 0 and beta.high > least_beta)
    return outcome(
        order.low > steep and has_beta,
        f"m is {wording.number(order.value)}, and β is {wording.interval(beta)}.",
        "A learner may have both, but so does a threshold or a change detector, which has no "
        "exponent. Use larger stimuli: they leave a threshold behind, and a true ν unchanged.",
        beta.value,
    )


@readout_decides.also(of_trace_exponent)
def model_dependent(case: Judgement, most_terms: int = 2) -> Outcome:
    """A misfit gathers terms and reads as `other`, so that verdict needs few, and all to agree."""
    fitted, pooling, band = case.evidence.fitted, case.evidence.pooling, band_of(case.nu)
    by_term, terms = fitted.inverse_nu_by_term, float(len(fitted.readout))
    if pooling and case.evidence.model != "mean-response":
        by_term, terms = pooling.inverse_nu_by_term, pooling.terms
    if not band and terms > most_terms:
        return at_most(
            terms,
            most_terms,
            f"ν lies between the classes, but in a fit that needs {terms:g} read-out terms.",
            "A learner that the model does not describe reads the same. If the response is the "
            "estimate itself, give `response_type: estimate`; or name its terms in `readout`.",
        )
    if not by_term:
        return outcome(False, "The data rule out each read-out term that the fit lacks.")

    def disagrees(other: Measured) -> bool:
        return band_of(reciprocal(other.value)) != band if band else classify(other) != "other"

    term, other = max(
        by_term.items(), key=lambda p: (disagrees(p[1]), abs(p[1].value - fitted.inverse_nu.value))
    )
    return outcome(
        disagrees(other),
        f"Of the read-out terms left out, `{term_named(term).family}` matters most: with it, "
        f"ν is {wording.nu(other.value)}.",
        "The class then is no longer certain, and the data cannot rule that term out. Record "
        "more repeats, or use a more direct read-out.",
        reciprocal(other.value),
    )


@readout_decides.also(of_steps)
def floor_not_excluded(case: Judgement, limit: float = -4.0) -> Outcome:
    """A class that rests on m needs a floor to fit this much worse, as χ², not merely no better."""
    gains = case.evidence.gains
    if not gains.order.value > LINEAR_ORDER:
        return untested("The class does not rest on m, so needs no floor ruled out.")
    return at_most(
        gains.floor,
        limit,
        "The gain rises with the error, and the likelihood ratio for a floor is "
        f"{gains.floor:.3g}.",
        "A gain with a floor has no exponent, and these data cannot rule one out. Record more "
        "steps.",
    )
