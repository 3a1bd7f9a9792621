"""From an interval of ν to the name of a class."""

import math

from fdtlearn.stats.measured import Measured

FIXED_RATE = "fixed-rate"
PARAMETRIC_OR_NESTED = "parametric-or-nested"
UNDETERMINED = "undetermined"

BANDS: dict[str, tuple[float, float]] = {
    FIXED_RATE: (0.8, 1.2),
    PARAMETRIC_OR_NESTED: (1.75, 2.25),
    "qft": (2.25, math.inf),
}
PLAUSIBLE_NU = (0.6, 6.0)
LINEAR_ORDER = 1.2  # An m under this is as good as 1.
RISING_ORDER = 1.1  # An m surely above this is a gain that rises with the error.
_WIDER = 1.55

MEANINGS: dict[str, str] = {
    FIXED_RATE: "an exponential learning curve: a finite set of hypotheses, "
    "or any filter with a fixed memory",
    PARAMETRIC_OR_NESTED: "a learning curve that falls as 1/N: a model with a fixed number of "
    "parameters, or a nested family of such models",
    "parametric": "a learning curve that falls as 1/N, at a rate that does not depend on how many "
    "parameters the stimulus has: a model with a fixed number of parameters",
    "nested": "a learning curve that falls as 1/N, more slowly when the stimulus has more "
    "parameters: a nested family of models",
    "qft": "an error that grows more slowly with the drive than a parametric learner's: a "
    "nonparametric learner (QFT, for quantum field theory), or any other whose rate rises as "
    "steeply with the error or the drive",
    "other": "a well-measured exponent that belongs to none of the three classes",
    "mixed": "subjects that belong to different classes, so no one exponent describes the group",
    UNDETERMINED: "no class can be named from these recordings",
}


def reciprocal(inverse_nu: float) -> float:
    """ν from 1/ν. An error that does not grow with the drive is an infinite ν."""
    return math.inf if inverse_nu <= 0 else 1 / inverse_nu


def nu_interval(inverse_nu: Measured) -> tuple[float, float, float]:
    """ν with the low and high ends of its interval, which is symmetric in 1/ν."""
    return reciprocal(inverse_nu.value), reciprocal(inverse_nu.high), reciprocal(inverse_nu.low)


def classes_touched(low: float, high: float) -> list[str]:
    return [name for name, (start, end) in BANDS.items() if low <= end and high >= start]


def band_of(nu: float) -> str | None:
    return next(iter(classes_touched(nu, nu)), None)


def rules_out_two(inverse_nu: Measured) -> bool:
    """The middle band is narrow, so a rough estimate of ν = 2 can only ever be named wrongly.

    Leaving it takes about the 99.8% interval. Precise data pass this whenever they miss the band.
    """
    return abs(inverse_nu.value - 0.5) > _WIDER * inverse_nu.margin


def classes_allowed(inverse_nu: Measured) -> list[str]:
    touched = classes_touched(*nu_interval(inverse_nu)[1:])
    is_allowed = {PARAMETRIC_OR_NESTED: not rules_out_two(inverse_nu)}
    return [name for name in BANDS if name in touched or is_allowed.get(name)]


def classify(inverse_nu: Measured) -> str:
    """A class needs the estimate inside its band, and an interval that allows no other."""
    if math.isnan(inverse_nu.margin + inverse_nu.value):
        return UNDETERMINED
    allowed = classes_allowed(inverse_nu)
    if not allowed:
        return "other"
    return allowed[0] if allowed == [band_of(reciprocal(inverse_nu.value))] else UNDETERMINED


def nested_or_parametric(dimension_slope: Measured) -> str:
    """Split ν = 2 by the slope of log rate on log dimensions: −½ if nested, 0 if not."""
    # Added parameters change what a sample says a little, and with it even a fixed learner's rate.
    halfway, negligible = -0.25, 0.05
    if dimension_slope.high < 0 and dimension_slope.low <= halfway:
        return "nested"
    if halfway < dimension_slope.low <= negligible and dimension_slope.high >= -negligible:
        return "parametric"
    return PARAMETRIC_OR_NESTED
