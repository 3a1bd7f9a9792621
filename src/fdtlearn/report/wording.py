"""Numbers and lists as they read in a sentence."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import pandas as pd

from fdtlearn.labels import printable

MISSING = "–"
MOST_NAMED = 4  # More groups than this are counted.
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: Any, digits: int = 3) -> str:
    """A value to `digits` significant figures; a dash where it is missing."""
    if pd.isna(value):
        return MISSING
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    rounded = float(f"{value:.{digits}g}")
    if rounded == 0:
        return "0"
    if 1e-3 <= abs(rounded) < 1e5:
        return f"{rounded:.12g}".replace("-", "−")
    mantissa, power = f"{rounded:.{digits - 1}e}".split("e")
    factor = "" if float(mantissa) == 1 else f"{float(mantissa):g}×".replace("-", "−")
    return f"{factor}10{str(int(power)).translate(_SUPERSCRIPTS)}"


def decimals(value: Any, places: int = 2) -> str:
    """A value of order one, such as an exponent, to a fixed number of places."""
    if pd.isna(value) or abs(value) >= 100:
        return number(value)
    return f"{value:z.{places}f}".replace("-", "−")


def span(low: Any, high: Any) -> str:
    """The ends of an interval of order one."""
    if pd.isna(low) or pd.isna(high):
        return MISSING
    return f"{decimals(low)} to {decimals(high)}"


def with_interval(value: Any, low: Any, high: Any, digits: int | None = None) -> str:
    """For example `1.04 (0.98 to 1.11)`. Give significant `digits` unless it is of order one."""
    texts = [
        decimals(each) if digits is None else number(each, digits) for each in (value, low, high)
    ]
    if texts[0] == "∞":
        return "too large to measure" if texts[1] in ("∞", MISSING) else f"above {texts[1]}"
    return texts[0] if MISSING in texts else "{} ({} to {})".format(*texts)


def percent(fraction: Any) -> str:
    if pd.isna(fraction):
        return MISSING
    return "<0.1%" if 0 < fraction < 0.001 else f"{number(round(100 * fraction, 1))}%"


def counted(count: int, noun: str) -> str:
    """For example `1 subject` or `1,200 subjects`."""
    return f"{int(count):,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """For example `a, b and c`."""
    *first, last = list(items) or [""]
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def named(noun: str, name: str) -> str:
    """A name with no letter reads as a count or a value, unless it is told what it names."""
    return name if any(map(str.isalpha, name)) else f"{noun} {name}"


def names_of(noun: str, names: Sequence[str]) -> str:
    """For example `saline and drug`, or `groups 1 and 4`."""
    if all(named(noun, name) == name for name in names):
        return listed(names)
    return f"{noun}{'s' * (len(names) > 1)} {listed(names)}"


def fit_label(label: str, width: int = 28, most_lines: Literal[1, 2] = 2) -> str:
    """A label that is too long for its lines keeps both ends, where names differ."""
    label = printable(" ".join(label.split()))
    lines = textwrap.wrap(label, width)
    if len(lines) <= most_lines:
        return "\n".join(lines)
    kept = width * most_lines // 2
    return label[: kept - 1] + "…" + "\n" * (most_lines - 1) + label[-kept:]
