"""Numbers as a sentence can hold them, and the phrases that a check and a caution share."""

import math

from fdtlearn.fit.evidence import OwnExponent
from fdtlearn.fit.law.classes import nu_interval, reciprocal
from fdtlearn.stats.measured import Measured

BALANCE = "Balance the order within each subject, or give subjects different orders."


def number(value: float, form: str = "z.2f") -> str:
    if math.isnan(value):
        return "unknown"
    return f"{'-' * (value < 0)}∞" if math.isinf(value) else format(value, form)


def interval(measured: Measured) -> str:
    """For example `0.50 (0.42 to 0.58)`."""
    value, low, high = map(number, (measured.value, measured.low, measured.high))
    return f"{value} ({low} to {high})" if math.isfinite(measured.margin) else value


def nu(inverse_nu: float) -> str:
    return "too large to measure" if inverse_nu <= 0 else number(reciprocal(inverse_nu))


def nu_span(inverse_nu: Measured) -> str:
    return " to ".join(map(number, nu_interval(inverse_nu)[1:]))


def own_exponent(own: OwnExponent) -> str:
    """What follows a learner's name."""
    if not own.has_exponent:
        return "has no exponent"
    if not math.isfinite(own.long_run.value):
        return "has a ν that this design cannot give"
    if own.long_run.value <= 0:
        return "retunes so strongly that it has no finite ν"
    in_the_end = f"{reciprocal(own.long_run.value):.2g}"
    if not abs(own.here - own.long_run.value) > max(own.long_run.margin, 0.05):
        return f"has ν = {in_the_end}"
    here = f"ν = {reciprocal(own.here):.2g}" if own.here > 0 else "no finite ν"
    return f"reads {here} in blocks this short, and tends to {in_the_end}"


def late_retuning(late: Measured) -> str:
    return (
        f"β is larger by {interval(late)} in the late halves of the blocks than in the early ones."
    )


def confounded(correlation: float) -> str:
    return (
        f"The order of the blocks goes with their drive (r = {correlation:+.2f}), so practice or "
        "fatigue would pass for an effect of the drive."
    )
