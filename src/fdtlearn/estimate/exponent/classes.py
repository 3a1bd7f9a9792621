"""From an interval of ν to the name of a class."""

import math

from fdtlearn.estimate.measured import Measured, nu_interval

FIXED_RATE = "fixed-rate"
PARAMETRIC_OR_NESTED = "parametric-or-nested"
UNDETERMINED = "undetermined"

BANDS: dict[str, tuple[float, float]] = {
    FIXED_RATE: (0.8, 1.2),
    PARAMETRIC_OR_NESTED: (1.75, 2.25),
    "qft": (2.25, math.inf),
}
PLAUSIBLE_NU = (0.6, 6.0)

MEANINGS: dict[str, str] = {
    FIXED_RATE: "an exponential learning curve: a finite set of hypotheses, "
    "or any filter with a fixed memory",
    PARAMETRIC_OR_NESTED: "a learning curve that falls as 1/N: a model with a fixed number of "
    "parameters, or a nested family of such models",
    "parametric": "a learning curve that falls as 1/N, at a rate that does not depend on how many "
    "parameters the stimulus has: a model with a fixed number of parameters",
    "nested": "a learning curve that falls as 1/N, more slowly when the stimulus has more "
    "parameters: a nested family of models",
    "qft": "a learning curve slower than 1/N: a nonparametric learner with a smoothness prior",
    "other": "a well-measured exponent that belongs to none of the three classes",
    "mixed": "subjects that belong to different classes, so no one exponent describes the group",
    UNDETERMINED: "no class can be named from these recordings",
}


def classes_touched(low: float, high: float) -> list[str]:
    return [name for name, (start, end) in BANDS.items() if low <= end and high >= start]


def band_of(nu: float) -> str | None:
    return next(iter(classes_touched(nu, nu)), None)


def classify(inverse_nu: Measured) -> str:
    """A class needs the estimate inside its band, and an interval that touches no other."""
    nu, low, high = nu_interval(inverse_nu)
    if math.isnan(low):
        return UNDETERMINED
    touched = classes_touched(low, high)
    if not touched:
        return "other"
    return touched[0] if touched == [band_of(nu)] else UNDETERMINED


def nested_or_parametric(dimension_slope: Measured) -> str:
    """Split ν = 2 by the slope of log rate on log dimensions: −½ if nested, 0 if not."""
    # Added parameters change what a sample says a little, and with it even a fixed learner's rate.
    halfway, negligible = -0.25, 0.05
    if dimension_slope.high < 0 and dimension_slope.low <= halfway:
        return "nested"
    if halfway < dimension_slope.low <= negligible and dimension_slope.high >= -negligible:
        return "parametric"
    return PARAMETRIC_OR_NESTED
