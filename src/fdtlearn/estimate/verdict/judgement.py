"""From an interval and its checks to a verdict, a reason and an explanation."""

import math
from dataclasses import dataclass
from typing import Any

from fdtlearn.estimate.exponent.classes import (
    MEANINGS,
    PARAMETRIC_OR_NESTED,
    UNDETERMINED,
    classify,
    nested_or_parametric,
)
from fdtlearn.estimate.exponent.findings import Findings
from fdtlearn.estimate.measured import UNKNOWN, Measured, nu_interval
from fdtlearn.estimate.verdict.cautions import design_cautions, fit_cautions, fragility
from fdtlearn.estimate.verdict.checks import Check, run_checks

CLEAR = "clear"


@dataclass(frozen=True)
class Judgement:
    """`checks` includes the cautions that were raised."""

    inverse_nu: Measured
    checks: list[Check]
    dimension_slope: Measured = UNKNOWN

    @property
    def failure(self) -> Check | None:
        return next((c for c in self.checks if c.failed and c.role == "check"), None)

    @property
    def reason(self) -> str:
        return self.failure.code if self.failure else CLEAR

    @property
    def verdict(self) -> str:
        if self.failure:
            return "mixed" if self.failure.code == "heterogeneous" else UNDETERMINED
        name = classify(self.inverse_nu)
        return nested_or_parametric(self.dimension_slope) if name == PARAMETRIC_OR_NESTED else name

    @property
    def explanation(self) -> str:
        if self.failure:
            # A raw waveform fails whichever check comes first, and is the cause all the same.
            causes = [check.message for check in self.checks if check.code == "white-stimulus"]
            return " ".join([f"{self.verdict.capitalize()}.", *causes, self.failure.message])
        nu, low, high = nu_interval(self.inverse_nu)
        end = "∞" if math.isinf(high) else f"{high:.2f}"
        return (
            f"ν = {nu:.2f} (95% interval {low:.2f} to {end}), so the class is {self.verdict}. "
            f"That means {MEANINGS[self.verdict]}."
        )

    def row(self) -> dict[str, Any]:
        codes = [check.code for check in self.checks if check.role == "caution"]
        return {
            **nu_columns("nu", self.inverse_nu),
            "verdict": self.verdict,
            "reason": self.reason,
            "cautions": ";".join(dict.fromkeys(codes)),
            "explanation": self.explanation,
            "inverse_nu": self.inverse_nu.value,
            "inverse_nu_se": self.inverse_nu.error,
            **interval_columns("dimension_slope", self.dimension_slope),
        }

    def check_rows(self) -> list[dict[str, Any]]:
        names = ("role", "value", "limit", "failed", "message")
        return [{"check": c.code} | {name: getattr(c, name) for name in names} for c in self.checks]


def judge(found: Findings, earlier: list[Check]) -> Judgement:
    """`earlier` are the checks and cautions from before the fit."""
    tracking, *others = run_checks(found)
    checks = [tracking, *earlier, *others, *design_cautions(found)]
    if not tracking.failed:
        checks += fit_cautions(found)
    checks.sort(key=lambda check: check.role == "caution")
    if not Judgement(found.inverse_nu, checks).failure:
        checks += fragility(found)
    return Judgement(found.inverse_nu, checks, found.dimension_slope)


def nu_columns(name: str, inverse_nu: Measured) -> dict[str, float]:
    return _columns(name, *nu_interval(inverse_nu))


def interval_columns(name: str, measured: Measured) -> dict[str, float]:
    return _columns(name, measured.value, measured.low, measured.high)


def log_columns(name: str, log: Measured) -> dict[str, float]:
    ends = (log.value, log.low, log.high)
    return _columns(name, *(math.inf if end > 700 else math.exp(end) for end in ends))


def _columns(name: str, value: float, low: float, high: float) -> dict[str, float]:
    return {name: float(value), f"{name}_low": float(low), f"{name}_high": float(high)}
