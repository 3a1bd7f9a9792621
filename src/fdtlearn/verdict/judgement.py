"""From an interval and its checks to a verdict, a reason and an explanation."""

import math
from dataclasses import dataclass

from fdtlearn.fit.law.classes import (
    BANDS,
    MEANINGS,
    PARAMETRIC_OR_NESTED,
    UNDETERMINED,
    band_of,
    classify,
    nested_or_parametric,
    nu_interval,
)
from fdtlearn.stats.measured import UNKNOWN, Measured
from fdtlearn.verdict.table import CAUSES, CLEAR, HETEROGENEOUS, Check, Rule, Stands


@dataclass(frozen=True)
class Judgement:
    """`checks` includes the cautions that were raised."""

    inverse_nu: Measured
    checks: list[Check]
    dimension_slope: Measured = UNKNOWN

    @property
    def failure(self) -> Check | None:
        return next((c for c in self.checks if c.failed and c.role == "check"), None)

    def fails(self, rule: Rule) -> bool:
        """Whether or not an earlier check has failed too."""
        return any(check.failed and check.code == rule.code for check in self.checks)

    @property
    def reason(self) -> str:
        return self.failure.code if self.failure else CLEAR.code

    @property
    def verdict(self) -> str:
        if self.failure:
            return "mixed" if self.failure.code == HETEROGENEOUS.code else UNDETERMINED
        name = classify(self.inverse_nu)
        return nested_or_parametric(self.dimension_slope) if name == PARAMETRIC_OR_NESTED else name

    @property
    def remedy(self) -> str:
        return self.failure.remedy if self.failure else ""

    @property
    def grounds(self) -> str:
        """The verdict and why, without the remedy."""
        if self.failure:
            causes = [check.message for check in self.checks if check.code in CAUSES]
            return " ".join([f"{self.verdict.capitalize()}.", *causes, self.failure.finding])
        nu, low, high = nu_interval(self.inverse_nu)
        end = "∞" if math.isinf(high) else f"{high:.2f}"
        return (
            f"ν = {nu:.2f} (95% interval {low:.2f} to {end}), so the class is {self.verdict}. "
            f"That means {MEANINGS[self.verdict]}.{_near_miss(nu, low, high)}"
        )

    @property
    def explanation(self) -> str:
        return f"{self.grounds} {self.remedy}".strip()

    @property
    def cautions(self) -> list[str]:
        return list(dict.fromkeys(check.code for check in self.checks if check.role == "caution"))

    @property
    def stands(self) -> Stands:
        return self.failure.stands if self.failure else CLEAR.stands


def _near_miss(nu: float, low: float, high: float) -> str:
    ideal, (start, end) = round(min(nu, 3)), BANDS.get(band_of(nu) or "", (0, math.inf))
    if math.isinf(end) or low <= ideal <= high or (start <= low and high <= end):
        return ""
    return (
        f" But the interval excludes {ideal} and reaches outside the band of {start:g} to "
        f"{end:g}, so this is the nearest class, and no exact match."
    )
