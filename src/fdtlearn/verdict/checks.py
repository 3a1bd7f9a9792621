"""The checks on an exponent, whatever it was estimated from."""

from collections.abc import Mapping
from dataclasses import replace

from scipy.special import chdtri

from fdtlearn.fit.law.classes import (
    BANDS,
    PARAMETRIC_OR_NESTED,
    PLAUSIBLE_NU,
    UNDETERMINED,
    band_of,
    classes_touched,
    classify,
    nu_interval,
    reciprocal,
    rules_out_two,
)
from fdtlearn.fit.law.rate_law import RateLaw
from fdtlearn.models.trace.registry import term_named
from fdtlearn.stats.measured import UNKNOWN, Measured
from fdtlearn.verdict import table
from fdtlearn.verdict.table import Check, Rule, against, outcome, refusal, untested

_NEARLY_PROPORTIONAL = 0.2
ONE_SIDE = (
    "So the fit finds no one exponent for this range. Look at the rates against the drive: if "
    "they show a threshold or a ceiling, record more conditions on one side of it."
)


def without_practice(inverse_nu: Measured, shift: Measured) -> Measured:
    """1/ν if the drift within blocks went on throughout, with that drift's error."""
    return replace(inverse_nu.widened_by("practice", shift), value=inverse_nu.value + shift.value)


def order_of_blocks(inverse_nu: Measured, shift: Measured) -> Check:
    """Where order goes with drive, the class must hold whatever drift the blocks allow."""
    if not shift.is_known:
        return untested(table.ORDER_EFFECT, "The blocks are not known to come in order of drive.")
    steady = without_practice(inverse_nu, shift)
    nu, low, high = nu_interval(steady)
    failed = classify(steady) != classify(inverse_nu)
    if classify(inverse_nu) == UNDETERMINED:  # Then only a drift that is sure is the cause.
        failed = abs(shift.value) > max(shift.margin, inverse_nu.margin)
    return outcome(
        table.ORDER_EFFECT,
        failed,
        "The blocks come in order of drive. If the change of rate within them went on "
        f"throughout, ν would be {nu:.2f} ({low:.2f} to {high:.2f}).",
        "Interleave the conditions, or put them in a balanced order.",
        nu,
    )


def too_many_conditions(count: int) -> Check | None:
    check = against(
        table.TOO_MANY_CONDITIONS,
        count,
        f"There are {count} conditions, and the limit is {table.TOO_MANY_CONDITIONS.limit}.",
        "Give trials with the same kind, size and time scale of motion one `condition`.",
    )
    return check if check.failed else None


def no_stimulus() -> Check:
    return table.refusal(
        table.NO_STIMULUS,
        "With no `stimulus`, the drive is not known.",
        "For a ν, log the true values, in blocks where they move at different rates.",
    )


def enough_levels(levels: int, in_steps: bool = False) -> Check:
    how = (
        "with blocks whose target drifts at different rates"
        if in_steps
        else "by crossing the stimulus's size with its time scale"
    )
    return against(
        table.TOO_FEW_CONDITIONS,
        levels,
        f"The conditions hold {levels} level{'s' * (levels != 1)} of drive.",
        f"ν compares levels, so record at least three, spanning a factor of ten or more, {how}.",
    )


def one_mechanism(order: Measured, beta: Measured) -> Check:
    """It fails on a steep m beside a β of a threshold's size, or a smaller β that is sure."""
    is_large = beta.value > table.THRESHOLD_BETA
    is_sure = beta.low > 0 and beta.high > table.THRESHOLD_BETA
    return outcome(
        table.TWO_MECHANISMS,
        order.low > table.STEEP_ORDER and (is_large or is_sure),
        f"m is {order.value:.2f}, and β is {beta.value:.2f} ({beta.low:.2f} to {beta.high:.2f}).",
        "A learner may have both, but so does a threshold or a change detector, which has no "
        "exponent. Use larger stimuli: they leave a threshold behind, and a true ν unchanged.",
        beta.value,
    )


def rates_on_a_line(law: RateLaw, rule: Rule = table.NO_POWER_LAW) -> Check:
    if law.freedom < 1:
        return untested(rule, "Too few conditions are left over to test the power law.")
    widened = law.inverse_nu()
    is_near_edge = len(classes_touched(*nu_interval(widened)[1:])) > 1
    limit = table.MOST_SCATTER_NEAR_EDGE if is_near_edge else rule.limit
    finding = f"Beyond their errors, the log rates scatter by {law.scatter:.2f} about a power law"
    excuse = ""
    if widened.error <= 2 * replace(law, allow_scatter=False).inverse_nu().error:
        excuse = "adds little to the error of ν"
    elif law.misfit <= chdtri(law.freedom, 0.005):
        excuse = "may be chance"
    if law.scatter > limit and excuse:
        return outcome(rule, False, f"{finding}, which {excuse}.", ONE_SIDE, law.scatter)
    return against(rule, law.scatter, f"{finding}.", ONE_SIDE, limit)


def precision(inverse_nu: Measured, more: str = "as long") -> Check:
    """`more` names what would narrow the interval, as in "record 3 times as long"."""
    nu, low, high = nu_interval(inverse_nu)
    touched = classes_touched(low, high)
    finding = (
        f"The interval of ν touches the band of {len(touched)} class{'es' * (len(touched) != 1)}"
    )
    if touched and band_of(nu) is None:
        finding += ", and the estimate lies in none"
    # To fit between the edges that now stand in its way, with a fair chance.
    edges = [1 / edge for name in BANDS if name != band_of(nu) for edge in BANDS[name]]
    room = min(abs(inverse_nu.value - edge) for edge in edges if edge)
    factor = (1.4 * inverse_nu.margin / max(room, 1e-9)) ** 2
    if len(touched) == 1 and not rules_out_two(inverse_nu) and PARAMETRIC_OR_NESTED not in touched:
        finding += ", but with so little data a true ν of 2 reads so far out too often"
    remedy = (
        f"If ν stays where it is, recording about {max(float(f'{factor:.2g}'), 2):.0f} times "
        f"{more} would settle it; a wider range of drives helps too."
        if factor < 100
        else "More of the same recording is unlikely to settle it: widen the range of drives "
        "(`fdtlearn plan` finds a design)."
    )
    failed = classify(inverse_nu) == UNDETERMINED
    return outcome(table.IMPRECISE, failed, f"{finding}.", remedy, len(touched))


def plausible_range(
    inverse_nu: Measured, order_at_bound: bool = False, beta: Measured = UNKNOWN
) -> Check:
    nu, (lowest, highest) = reciprocal(inverse_nu.value), PLAUSIBLE_NU
    inside = lowest <= nu <= highest
    finding = f"ν is {'in' if inside else 'out'}side {lowest:g} to {highest:g}"
    remedy = "A speed limit or a threshold gives such values. Use stimuli that stay clear of both."
    if abs(beta.value - 1) < max(beta.margin, _NEARLY_PROPORTIONAL) and beta.low > 0.5:
        finding += f", since the rate grows in proportion to the drive (β = {beta.value:.2f})"
        remedy = (
            "Its error then does not grow with the drive, as in a cell that rescales. Report β."
        )
    if order_at_bound:
        return refusal(table.OUT_OF_RANGE, f"{finding}, but the order m is at its bound.", remedy)
    if nu < 2:
        return against(table.OUT_OF_RANGE, nu, f"{finding}.", remedy, lowest, "below")
    return against(table.OUT_OF_RANGE, nu, f"{finding}.", remedy, highest, "above")


def model_dependence(
    inverse_nu: Measured, by_term: Mapping[str, Measured], terms: float = 0
) -> Check:
    """Misfit looks like `other`, so that verdict needs few `terms` in the fit, and every whole
    interval to agree."""
    band = band_of(reciprocal(inverse_nu.value))
    if not band and terms > table.MOST_TERMS_BETWEEN_CLASSES:
        return against(
            table.MODEL_DEPENDENT,
            terms,
            f"ν lies between the classes, but in a fit that needs {terms:g} read-out terms.",
            "A learner that the model does not describe reads the same. If the response is the "
            "estimate itself, give `response_type: estimate`; or name its terms in `readout`.",
            table.MOST_TERMS_BETWEEN_CLASSES,
            "above",
        )

    def disagrees(other: Measured) -> bool:
        return band_of(reciprocal(other.value)) != band if band else classify(other) != "other"

    if not by_term:
        finding = "The data rule out each read-out term that the fit lacks."
        return outcome(table.MODEL_DEPENDENT, False, finding, "")
    term = max(
        by_term, key=lambda t: (disagrees(by_term[t]), abs(by_term[t].value - inverse_nu.value))
    )
    nu = reciprocal(by_term[term].value)
    return outcome(
        table.MODEL_DEPENDENT,
        disagrees(by_term[term]),
        f"Of the read-out terms left out, `{term_named(term).family}` matters most: with it, "
        f"ν is {nu:.2f}.",
        "The class then is no longer certain, and the data cannot rule that term out. Record "
        "more repeats, or use a more direct read-out.",
        nu,
    )
