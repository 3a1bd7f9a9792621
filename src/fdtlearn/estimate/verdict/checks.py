"""The checks that a class must pass. The first to fail is the verdict's `reason`."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from fdtlearn.estimate.exponent.classes import (
    BANDS,
    FIXED_RATE,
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
from fdtlearn.estimate.exponent.stability import order_trend
from fdtlearn.estimate.fit.least_squares import TrajectoryFit, evidence
from fdtlearn.estimate.fit.rates import mean_delay, time_constants
from fdtlearn.estimate.fit.selection import pure_delay
from fdtlearn.estimate.fit.start import ORDER_BOUNDS
from fdtlearn.estimate.measured import Measured, nu_interval, reciprocal
from fdtlearn.estimate.models.parameters import DELAY, ORDER
from fdtlearn.estimate.models.registry import term_named
from fdtlearn.estimate.models.terms.adaptation import ADAPTATION
from fdtlearn.estimate.models.terms.kernel import LAG
from fdtlearn.estimate.verdict import table
from fdtlearn.estimate.verdict.table import Check, against


def run_checks(found: Findings) -> list[Check]:
    """A check that would be meaningless after an earlier failure is left out."""
    tracking = _tracking(found)
    if tracking.failed:
        return [tracking, enough_levels(found.levels)]
    checks = [
        tracking,
        _lead(found),
        _speed(found),
        _forgetting(found),
        enough_levels(found.levels),
    ]
    if found.levels < 2:
        return checks
    inverse_nu = reported_inverse_nu(found)
    checks += [_power_law(found), _logging_noise(found), precision(inverse_nu)]
    if checks[-1].failed:
        return checks
    at_bound = bool(np.isclose(found.fit.local[0, ORDER], ORDER_BOUNDS).any())
    return [
        *checks,
        plausible_range(inverse_nu, at_bound),
        model_dependence(inverse_nu, found.inverse_nu_by_term),
    ]


def _tracking(found: Findings) -> Check:
    share, is_clear = found.explained.share, found.explained.is_clear
    finding = f"The fit explains {share:.0%} of the repeatable response"
    if not is_clear:
        finding = "The response follows the stimulus no more than noise could by chance"
    remedy = (
        "Check that `stimulus` is the quantity that this subject follows (for a fast noisy "
        "waveform, that may be its spread) and that the clocks agree. If so, record more "
        "repeats or use a larger stimulus."
    )
    check = against(table.NOT_TRACKING, share, f"{finding}.", remedy)
    return replace(check, failed=check.failed or not is_clear)


def _speed(found: Findings) -> Check:
    fit = found.fit
    steps = [record.step for record in fit.recording.records]
    samples = float(np.median(time_constants(fit) / steps))
    finding = f"The median time constant is {samples:.3g} samples"
    remedy = (
        "Under half a sample, it cannot be told from a pure delay. Sample faster, or make the "
        "target harder to see so that the subject must average for longer."
    )
    check = against(table.TOO_FAST, samples, f"{finding}.", remedy)
    is_fixed = classify(reported_inverse_nu(found)) == FIXED_RATE
    # A pure delay reads ν = 1, so that class must also show that there is a memory.
    if not check.failed and is_fixed and not _has_memory(fit):
        remedy = "Add a condition in which the target moves abruptly, or record for longer."
        return Check(
            check.code, True, f"{finding}, but a pure delay fits as well.", remedy, samples
        )
    return check


def _has_memory(fit: TrajectoryFit) -> bool:
    return evidence(pure_delay(fit), fit) > chdtri(len(fit.recording.records) + 1, 0.001)


def _forgetting(found: Findings) -> Check:
    fit = found.fit
    durations = [record.longest_run * record.step for record in fit.recording.records]
    share = float(np.median((time_constants(fit) + fit.local[:, LAG]) / durations))
    return against(
        table.TOO_SLOW,
        share,
        f"The median memory lasts {share:.2g} of a trial.",
        "So the response cannot be told from a running sum of the stimulus. Use longer trials "
        "and a slower target.",
    )


def _lead(found: Findings) -> Check:
    fit = found.fit
    lag = mean_delay(fit, (DELAY, LAG))
    # A learner with several time scales seems a little earlier than one with a single rate.
    step = float(np.median([drive.step for drive in found.drives]))
    half_memory = float(np.median(time_constants(fit))) * fit.recording.time_unit / 2
    earliest = -max(table.EARLIEST_SAMPLES * step, half_memory)
    if lag.high < earliest:
        return against(
            table.LEADS,
            lag.value / step,
            f"The response runs ahead of the stimulus, by {-lag.value / step:.1f} samples.",
            "Check that the clocks agree. If the subject predicts the target, use one that "
            "cannot be predicted, such as filtered noise.",
            earliest / step,
            "below",
        )
    strength = float(fit.local[0, ADAPTATION])
    return against(
        table.LEADS,
        strength,
        f"Adaptation takes back {max(strength, 0):.0%} of a sustained response.",
        "So the response signals change more than level. If the subject follows the stimulus's "
        "rate of change, give that as `stimulus`.",
    )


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
    is_steep = order.low > table.STEEP_ORDER
    check = against(
        table.TWO_MECHANISMS,
        beta.value,
        f"m is {order.value:.2f}, and β is {beta.value:.2f}.",
        "A threshold or a change detector shows both, and has no exponent, since its rate depends "
        "on the error's size against the threshold's. Use larger stimuli, to stay clear of it.",
    )
    return replace(check, failed=bool(check.failed and is_steep and beta.low > 0))


_ONE_SIDE = (
    "So no one exponent describes this range. Look at the rates against the drive for a "
    "threshold or a ceiling, and record more conditions on one side of it."
)


def _power_law(found: Findings) -> Check:
    trend = order_trend(found.fit)
    if abs(trend.value) > max(table.MOST_ORDER_TREND, 2 * trend.margin):
        finding = (
            f"The order m changes by {trend.value:+.0%} from the weakest drive to the strongest."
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
    return measured.widened_by(Measured(0.0, share / 2 * abs(measured.value)))


def precision(inverse_nu: Measured, more: str = "as long") -> Check:
    """`more` names what would narrow the interval, as in "record 3 times as long"."""
    nu, low, high = nu_interval(inverse_nu)
    touched = classes_touched(low, high)
    finding = f"The interval of ν touches {len(touched)} class{'es' * (len(touched) != 1)}"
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


def model_dependence(inverse_nu: Measured, by_term: Mapping[str, Measured]) -> Check:
    """Misfit looks like `other`, so that verdict needs every whole interval to agree."""
    band = band_of(reciprocal(inverse_nu.value))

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
