"""A trace's verdict: which tests it takes, and what its interval must allow for."""

from collections.abc import Sequence
from functools import partial

from fdtlearn.fit.law.classes import UNDETERMINED, classify, reciprocal
from fdtlearn.fit.trace.findings import Findings
from fdtlearn.fit.trace.stability import loop_noise, order_trend
from fdtlearn.models.trace.parameters import ORDER
from fdtlearn.stats.measured import Measured
from fdtlearn.verdict import checks, table
from fdtlearn.verdict.cautions import design_cautions, fit_cautions, fragility
from fdtlearn.verdict.fit_checks import fit_tests
from fdtlearn.verdict.judgement import Judgement
from fdtlearn.verdict.sequence import Tests, run_checks
from fdtlearn.verdict.table import Check, Stands, against, caution, outcome, untested

# The error of 1/ν, relative, for logging noise as large as the tracking error. The bias is far
# smaller while a law is linear and the noise passes its check.
_NOISE_BIAS, _NOISE_BIAS_IF_LINEAR = 0.5, 0.1


def judge(found: Findings, cautions: Sequence[Check], of_group: Tests | None = None) -> Judgement:
    """`cautions` are those from before the fit."""
    narrow = _allowing_for_logging_noise(found)
    inverse_nu = narrow.covering("free fit", found.free_inverse_nu)
    tests: Tests = {
        **fit_tests(found, inverse_nu),
        table.TOO_FEW_CONDITIONS: checks.enough_levels(found.levels),
        table.LOOP_NOISE: partial(_loop_noise, found),
        table.NO_POWER_LAW: partial(_power_law, found),
        table.NOISY_STIMULUS: partial(_logging_noise, found),
        table.IMPRECISE: partial(checks.precision, inverse_nu),
        table.OUT_OF_RANGE: lambda: checks.plausible_range(
            inverse_nu, found.fit.is_pinned(ORDER), found.beta
        ),
        table.TWO_MECHANISMS: lambda: checks.one_mechanism(found.law.order, found.beta),
        table.ORDER_EFFECT: lambda: checks.order_of_blocks(inverse_nu, found.practice_shift),
        table.MODEL_DEPENDENT: lambda: checks.model_dependence(
            inverse_nu, found.inverse_nu_by_term, len(found.terms)
        ),
        **(of_group or {}),
    }
    cautions = [*cautions, *design_cautions(found)]
    if found.free_fit:
        tests = {**tests, table.READOUT_DECIDES: partial(_readout, found, inverse_nu)}
        cautions.append(caution("term-left-out", _terms_left_out(found)))
    taken = run_checks(tests)
    so_far = Judgement(inverse_nu, taken)
    if so_far.stands > Stands.NOTHING:
        cautions += fit_cautions(found)
    if not so_far.failure:
        cautions += fragility(found)
    return Judgement(inverse_nu, [*taken, *cautions], found.dimension_slope)


def _terms_left_out(found: Findings) -> str:
    names = ", ".join(f"`{name}`" for name in found.terms_left_out)
    return f"The data need {names}, which `readout` leaves out. The interval allows for that."


def _readout(found: Findings, inverse_nu: Measured) -> Check:
    """It fails where the terms that the data need would give a class that the fit has not."""
    free = found.free_inverse_nu
    return outcome(
        table.READOUT_DECIDES,
        classify(free) not in (UNDETERMINED, classify(inverse_nu)),
        f"With the terms that the data need, ν is {reciprocal(free.value):.2f}.",
        "Add them to `readout`, or leave that key out.",
        reciprocal(free.value),
    )


def _loop_noise(found: Findings) -> Check:
    if found.law.order.low < table.LINEAR_ORDER:
        return untested(table.LOOP_NOISE, "It shows only where the rate rises with the error.")
    share = loop_noise(found.conditions)
    return against(
        table.LOOP_NOISE,
        share,
        f"Noise that the learner itself corrects is {share:.0%} of its error's variance.",
        "The rate then follows an error that is not in the data, which biases m. Use a larger "
        "stimulus, so that the error stands clear of that noise.",
    )


def _power_law(found: Findings) -> Check:
    trend = order_trend(found.fit)
    if abs(trend.value) > max(table.MOST_ORDER_TREND, 2 * trend.margin):
        finding = (
            f"The fitted m changes by {trend.value:+.0%} from the weakest drive to the strongest."
        )
        limit = table.MOST_ORDER_TREND
        return against(table.NO_POWER_LAW, abs(trend.value), finding, checks.ONE_SIDE, limit)
    return checks.rates_on_a_line(found.law)


def _logging_noise(found: Findings) -> Check:
    return against(
        table.NOISY_STIMULUS,
        found.logging_noise,
        f"White noise in the logged stimulus is {found.logging_noise:.0%} of the error's variance.",
        "That biases ν. Give the commanded stimulus instead of a recording of it. If the subject "
        "really saw this noise, give these values as `observed`.",
        table.MOST_NOISE_IF_LINEAR if _is_linear(found) else None,
    )


def _is_linear(found: Findings) -> bool:
    return bool(found.fit.local[0, ORDER] <= table.LINEAR_ORDER)


def _allowing_for_logging_noise(found: Findings) -> Measured:
    measured, share = found.inverse_nu, found.logging_noise
    if found.levels < 2 or not share:
        return measured
    is_mild = _is_linear(found) and share <= table.MOST_NOISE_IF_LINEAR
    # The noise can pass for retuning, which shrinks 1/ν below 1/m.
    size = max(abs(measured.value), 1 / found.fit.local[0, ORDER])
    bias = _NOISE_BIAS_IF_LINEAR if is_mild else _NOISE_BIAS
    return measured.widened_by("logging noise", bias * share * size)
