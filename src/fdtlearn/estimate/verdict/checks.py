"""The checks that a class must pass. The first to fail is the verdict's `reason`."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from fdtlearn.estimate.exponent.classes import (
    BANDS,
    PARAMETRIC_OR_NESTED,
    PLAUSIBLE_NU,
    UNDETERMINED,
    band_of,
    classes_touched,
    classify,
    rules_out_two,
)
from fdtlearn.estimate.exponent.findings import Findings
from fdtlearn.estimate.exponent.rate_law import RateLaw
from fdtlearn.estimate.exponent.stability import loop_noise, order_trend
from fdtlearn.estimate.fit.start import ORDER_BOUNDS
from fdtlearn.estimate.measured import Measured, nu_interval, reciprocal
from fdtlearn.estimate.models.parameters import ORDER
from fdtlearn.estimate.models.registry import term_named
from fdtlearn.estimate.verdict import table
from fdtlearn.estimate.verdict.fit_checks import fit_checks
from fdtlearn.estimate.verdict.table import Check, against


def run_checks(found: Findings) -> list[Check]:
    """A check that would be meaningless after an earlier failure is left out."""
    inverse_nu = reported_inverse_nu(found)
    checks = [*fit_checks(found, inverse_nu), enough_levels(found.levels)]
    if checks[0].failed or found.levels < 2:
        return checks
    checks += [*_loop_noise(found), _power_law(found), _logging_noise(found), precision(inverse_nu)]
    if checks[-1].failed:
        return checks
    at_bound = bool(np.isclose(found.fit.local[0, ORDER], ORDER_BOUNDS).any())
    return [
        *checks,
        plausible_range(inverse_nu, at_bound),
        one_mechanism(found.law.coefficient(0), found.beta),
        *order_of_blocks(inverse_nu, found.order_shift),
        model_dependence(inverse_nu, found.inverse_nu_by_term, len(found.terms)),
    ]


def order_of_blocks(inverse_nu: Measured, shift: Measured) -> list[Check]:
    """Where order goes with drive, the drift within blocks says what it could have done."""
    if not shift.is_known:
        return []
    steady = replace(inverse_nu, value=inverse_nu.value + shift.value)
    nu = reciprocal(steady.value)
    differs = band_of(nu) != band_of(reciprocal(inverse_nu.value))
    is_sure = abs(shift.value) > shift.margin
    return [
        Check(
            table.ORDER_EFFECT.code,
            bool(differs or (is_sure and classify(steady) != classify(inverse_nu))),
            "The blocks come in order of drive. If the change of rate within them went on "
            f"throughout, ν would be {nu:.2f}.",
            "Interleave the conditions, or put them in a balanced order.",
            nu,
        )
    ]


def _loop_noise(found: Findings) -> list[Check]:
    if found.law.coefficient(0).low < table.LINEAR_ORDER:
        return []
    share = loop_noise(found.conditions)
    return [
        against(
            table.LOOP_NOISE,
            share,
            f"Noise that the learner itself corrects is {share:.0%} of its error's variance.",
            "The rate then follows an error that is not in the data, which biases m. Use a larger "
            "stimulus, so that the error stands clear of that noise.",
        )
    ]


def enough_levels(levels: int, in_steps: bool = False) -> Check:
    how = (
        "with blocks whose target drifts or jumps at different rates"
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
    """Three things must hold for a failure. The check shows the first that does not."""
    finding = f"m is {order.value:.2f}, and β is {beta.value:.2f}."
    remedy = (
        "A learner may have both, but so does a threshold or a change detector, which has no "
        "exponent. Use larger stimuli: they leave a threshold behind, and a true ν unchanged."
    )
    limits = (order.low, table.STEEP_ORDER), (beta.high, table.THRESHOLD_BETA), (beta.value, None)
    checks = [against(table.TWO_MECHANISMS, value, finding, remedy, most) for value, most in limits]
    return next((check for check in checks if not check.failed), checks[-1])


_ONE_SIDE = (
    "So the fit finds no one exponent for this range. Look at the rates against the drive: if "
    "they show a threshold or a ceiling, record more conditions on one side of it."
)


def _power_law(found: Findings) -> Check:
    trend = order_trend(found.fit)
    if abs(trend.value) > max(table.MOST_ORDER_TREND, 2 * trend.margin):
        finding = (
            f"The fitted m changes by {trend.value:+.0%} from the weakest drive to the strongest."
        )
        limit = table.MOST_ORDER_TREND
        return against(table.NO_POWER_LAW, abs(trend.value), finding, _ONE_SIDE, limit)
    return rates_on_a_line(found.law)


def rates_on_a_line(law: RateLaw) -> Check:
    widened = law.inverse_nu()
    matters = widened.error > 2 * replace(law, allow_scatter=False).inverse_nu().error
    is_near_edge = len(classes_touched(*nu_interval(widened)[1:])) > 1
    limit = table.MOST_SCATTER_NEAR_EDGE if is_near_edge else table.NO_POWER_LAW.limit
    finding = f"Beyond their errors, the log rates scatter by {law.scatter:.2f} about a power law"
    if law.freedom < 1:
        finding = "Too few conditions are left over to test the power law"
    is_sure = law.misfit > chdtri(max(law.freedom, 1), 0.005)
    failed = bool(law.scatter > limit and matters and is_sure)
    if law.scatter > limit and not failed:
        finding += ", which may be chance" if matters else ", which adds little to the error of ν"
    check = against(table.NO_POWER_LAW, law.scatter, f"{finding}.", _ONE_SIDE, limit)
    return replace(check, failed=failed)


def _logging_noise(found: Findings) -> Check:
    return against(
        table.NOISY_STIMULUS,
        found.logging_noise,
        f"White noise in the logged stimulus is {found.logging_noise:.0%} of the error's variance.",
        "That biases ν. Give the commanded stimulus instead of a recording of it. If the subject "
        "really saw this noise, give these values as `observed`.",
        _most_logging_noise(found),
    )


def _most_logging_noise(found: Findings) -> float:
    is_linear = found.fit.local[0, ORDER] <= table.LINEAR_ORDER
    return table.MOST_NOISE_IF_LINEAR if is_linear else table.NOISY_STIMULUS.limit


def reported_inverse_nu(found: Findings) -> Measured:
    """A subject with a noisy stimulus gets no class, but its interval must allow for the bias."""
    measured, share = found.inverse_nu, found.logging_noise
    if found.levels < 2 or share <= _most_logging_noise(found):
        return measured
    # The noise can pass for retuning, which shrinks 1/ν below 1/m.
    size = max(abs(measured.value), 1 / found.fit.local[0, ORDER])
    return measured.widened_by(Measured(0.0, share / 2 * size))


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
    check = against(table.IMPRECISE, len(touched), f"{finding}.", remedy)
    return replace(check, failed=classify(inverse_nu) == UNDETERMINED)


def plausible_range(inverse_nu: Measured, order_at_bound: bool = False) -> Check:
    nu, (lowest, highest) = reciprocal(inverse_nu.value), PLAUSIBLE_NU
    inside = lowest <= nu <= highest
    finding = f"ν is {'in' if inside else 'out'}side {lowest:g} to {highest:g}"
    return Check(
        table.OUT_OF_RANGE.code,
        order_at_bound or not inside,
        finding + (", and the order m is at its bound." if order_at_bound else "."),
        "A speed limit or a threshold gives such values. Use stimuli that stay clear of both.",
        nu,
        lowest if nu < 2 else highest,
        "below" if nu < 2 else "above",
    )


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
        return Check(table.MODEL_DEPENDENT.code, False, "The fit already has every read-out term.")
    term = max(
        by_term, key=lambda t: (disagrees(by_term[t]), abs(by_term[t].value - inverse_nu.value))
    )
    nu = reciprocal(by_term[term].value)
    return Check(
        table.MODEL_DEPENDENT.code,
        disagrees(by_term[term]),
        f"Of the read-out terms left out, `{term_named(term).family}` matters most: with it, "
        f"ν is {nu:.2f}.",
        "The class then is no longer certain, and the data cannot rule that term out. Record "
        "more repeats, or use a more direct read-out.",
        nu,
    )
