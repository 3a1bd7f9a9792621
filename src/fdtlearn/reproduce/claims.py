"""A claim is one measured figure, with the range in which it must lie."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

# Where an expected value comes from. A regression value is an earlier measurement, and no theory.
PAPER, CLOSED_FORM, REGRESSION = "paper", "closed form", "regression value"


@dataclass(frozen=True)
class Claim:
    claim: str
    expected: float
    measured: float
    low: float
    high: float
    source: str

    @property
    def holds(self) -> bool:
        return self.low <= self.measured <= self.high


@dataclass(frozen=True, eq=False)
class Findings:
    """The claims of one part, and the table behind each of its figures, by the figure's name."""

    claims: list[Claim]
    curves: dict[str, pd.DataFrame] = field(default_factory=dict)


def gathered(parts: Sequence[Findings]) -> Findings:
    """Their claims in turn, and for each figure their tables one below another."""
    names = dict.fromkeys(name for part in parts for name in part.curves)
    tables = {name: pd.concat(p.curves[name] for p in parts if name in p.curves) for name in names}
    return Findings([claim for part in parts for claim in part.claims], tables)


def between(
    claim: str, measured: float, expected: float, low: float, high: float, source: str = PAPER
) -> Claim:
    return Claim(claim, float(expected), float(measured), float(low), float(high), source)


def near(
    claim: str, measured: float, expected: float, tolerance: float, source: str = PAPER
) -> Claim:
    return between(claim, measured, expected, expected - tolerance, expected + tolerance, source)
