"""The kinds of value that a key can take, as people type them in YAML or in a spreadsheet."""

import re
from collections.abc import Callable
from numbers import Real
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, WrapValidator

from fdtlearn.ingest.text.names import label
from fdtlearn.ingest.text.numbers import parse_number

TimeUnit = Literal["s", "ms", "us", "step"]
SECONDS: dict[TimeUnit, float] = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "step": 1.0}
_SPELLINGS: dict[TimeUnit, str] = {
    "s": "s|secs?|seconds?",
    "ms": "ms|msecs?|milliseconds?",
    "us": "[uμ]s|[uμ]secs?|microseconds?",
    "step": "steps?|trials?|frames?|samples?",
}
_LONGEST_TIME = 1e15
_WITH_UNIT = re.compile(r"(.*[\d.])\s*([^\W\d]+)")


def time_unit_named(word: str) -> TimeUnit | None:
    spelled = word.strip().casefold()  # which also turns the micro sign into a mu
    return next((u for u, forms in _SPELLINGS.items() if re.fullmatch(forms, spelled)), None)


class Samples(float):
    """A time given as a count of samples, whose length only the recording knows."""


def in_seconds(value: Any, step: float, origin: float = 0.0) -> Any:
    return origin + value * step if isinstance(value, Samples) else value


def _number(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    try:
        return parse_number(value)
    except ValueError:
        raise ValueError("expected a plain number, such as 1500 or 0.25") from None


def _sign(value: Any) -> Any:
    signs = {1.0: 1, -1.0: -1}
    return signs.get(_number(value), value) if isinstance(value, str | float) else value


def seconds(value: Any) -> Any:
    found = _WITH_UNIT.fullmatch(value.strip()) if isinstance(value, str) else None
    if found and (unit := time_unit_named(found[2])):
        return Samples(_number(found[1])) if unit == "step" else _number(found[1]) * SECONDS[unit]
    if found:
        raise ValueError("expected a number of seconds, or one with the unit s, ms or us")
    return _number(value)


def _time(value: Any, check: Callable[[Any], float]) -> float:
    value = seconds(value)
    checked = check(value)
    if abs(checked) > _LONGEST_TIME:
        raise ValueError(f"expected a time of at most {_LONGEST_TIME:g} s")
    return Samples(checked) if isinstance(value, Samples) else checked


def _hertz(value: Any) -> Any:
    found = _WITH_UNIT.fullmatch(value.strip()) if isinstance(value, str) else None
    if found and (factor := {"hz": 1, "khz": 1000}.get(found[2].lower())):
        return _number(found[1]) * factor
    return _number(value)


def _word(value: Any) -> Any:
    return re.sub(r"[\s-]+", "_", value.strip().lower()) if isinstance(value, str) else value


def _items(value: Any) -> Any:
    """`L, R` is a list, as it must be written in one cell of a sheet."""
    if isinstance(value, Real):
        return [label(value)]
    if isinstance(value, list | tuple):
        return [label(item) if isinstance(item, Real) else item for item in value]
    if not isinstance(value, str):
        return value
    return [item.strip(" '\"") for item in re.split(r"[,;]", value.strip("[] "))]


# A comma between two ranges, as in `10-12,30-31`, is no decimal mark.
_END, _TO = r"[\d.]+\s*(?:[mu]?s|sec|samples?)?\s*", r"(?:-|–|\.\.|to)"
_BETWEEN_RANGES = re.compile(rf"({_END}{_TO}\s*{_END}),(?=(?:{_END}){_TO}\s*\d)")


def _ends(value: Any) -> Any:
    """The numbers in `-25 to 25`, `10-12; 30-31.5` or `[[10, 12]]`."""
    if not isinstance(value, str):
        return value
    value = _BETWEEN_RANGES.sub(r"\1;", value)
    spaced = re.sub(r"[\[\]();–]|\.\.|\bto\b|,\s|(?<=[\dsc])\s*-\s+|(?<=[\dsc])-", " ", value)
    ends = re.sub(r"(?<=\d)\s+(?=[^\W\d])", "", spaced).split()
    return ends[0].split(",") if len(ends) == 1 else ends


def _intervals(value: Any) -> Any:
    items = _ends(value)
    if not isinstance(items, list | tuple) or not all(isinstance(end, str) for end in items):
        return [_sharing_unit(pair) for pair in items] if isinstance(items, list | tuple) else items
    ends = list(items) if isinstance(value, str) else [e for item in items for e in _ends(item)]
    if len(ends) % 2:  # Then commas part intervals. Otherwise they mark decimals.
        ends = [end for item in ends for end in item.split(",")]
    return [_sharing_unit(ends[n : n + 2]) for n in range(0, len(ends), 2)]


def _sharing_unit(pair: Any) -> Any:
    """In `200-900 ms`, the unit is that of both ends."""
    if not (isinstance(pair, list) and len(pair) == 2 and all(isinstance(e, str) for e in pair)):
        return pair
    first, last = (_WITH_UNIT.fullmatch(end.strip()) for end in pair)
    return [pair[0] + last[2], pair[1]] if last and not first else pair


def _ordered(ends: tuple[float, float]) -> tuple[float, float]:
    if not ends[0] < ends[1]:
        raise ValueError("expected the lower end first, then a higher one")
    return ends


def _bracketed(value: Any) -> Any:
    return f"[{', '.join(map(str, value))}]" if isinstance(value, list | tuple) else value


def axes_of(address: str) -> list[str]:
    """The addresses in `[x, y]`. Commas within an index, as in `pos[:,0]`, part nothing."""
    if not (address.startswith("[") and address.endswith("]")):
        return [address]
    return [each.strip(" '\"") for each in re.split(r",(?![^()\[\]{}]*[)\]}])", address[1:-1])]


Axes = Annotated[str, BeforeValidator(_bracketed)]
Word = BeforeValidator(_word)
Items = BeforeValidator(_items)
Unit = Annotated[TimeUnit, BeforeValidator(lambda word: time_unit_named(str(word)) or word)]
Number = Annotated[float, BeforeValidator(_number)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_number)]
Sign = Annotated[Literal[1, -1], BeforeValidator(_sign)]
Rate = Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_hertz)]
Moment = Annotated[float, Field(allow_inf_nan=False), WrapValidator(_time)]
Duration = Annotated[float, Field(gt=0, allow_inf_nan=False), WrapValidator(_time)]
Margin = Annotated[float, Field(ge=0, allow_inf_nan=False), WrapValidator(_time)]
Range = Annotated[tuple[Number, Number], BeforeValidator(_ends), AfterValidator(_ordered)]
Interval = Annotated[tuple[Moment, Moment], AfterValidator(_ordered)]
Intervals = Annotated[tuple[Interval, ...], BeforeValidator(_intervals)]
