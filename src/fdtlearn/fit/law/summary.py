"""How well the rates follow their power law, in plain numbers, for traces and steps alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from scipy.special import chdtri

from fdtlearn.fit.law.classes import classes_touched, nu_interval
from fdtlearn.fit.law.rate_law import RateLaw
from fdtlearn.stats.measured import UNKNOWN, Measured

# Of log rate. Simulated Bayesian learners scatter less than the first about their line. The second
# holds where the scatter brings another class within reach.
_MOST_SCATTER, _MOST_SCATTER_NEAR_EDGE = 0.2, 0.1


@dataclass(frozen=True)
class LawSummary:
    """`inverse_nu` has only the line's own errors, and `error_on_line` leaves out the scatter.

    `without` has 1/ν and the χ² that is left, on leaving out each condition.
    """

    levels: int = 0
    freedom: int = 0
    scatter: float = math.nan
    misfit: float = math.nan
    inverse_nu: Measured = UNKNOWN
    error_on_line: float = math.nan
    without: dict[str, tuple[float, float]] = field(default_factory=dict)

    @property
    def most_scatter(self) -> float:
        is_near_edge = len(classes_touched(*nu_interval(self.inverse_nu)[1:])) > 1
        return _MOST_SCATTER_NEAR_EDGE if is_near_edge else _MOST_SCATTER

    @property
    def scatter_matters(self) -> bool:
        return not self.inverse_nu.error <= 2 * self.error_on_line

    @property
    def is_off_line(self) -> bool:
        is_large = self.scatter > self.most_scatter and self.scatter_matters
        return is_large and bool(self.misfit > chdtri(self.freedom, 0.005))


def summarise_law(law: RateLaw, levels: int, dispensable: Sequence[tuple[int, str]]) -> LawSummary:
    """`dispensable` are the places and names of the conditions to leave out in turn."""
    rest = {name: law.without(place) for place, name in dispensable if law.freedom > 0}
    return LawSummary(
        levels,
        law.freedom,
        law.scatter,
        law.misfit,
        law.inverse_nu(),
        replace(law, allow_scatter=False).inverse_nu().error,
        {name: (each.inverse_nu().value, each.misfit) for name, each in rest.items()},
    )
