"""The kinds of value that a key can take, as people type them in YAML or in a spreadsheet."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from fdtlearn.ingest.text.numbers import parse_number

TimeUnit = Literal["s", "ms", "us", "step"]
SECONDS: dict[TimeUnit, float] = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "step": 1.0}
_SPELLINGS: dict[TimeUnit, str] = {
    "s": "s|secs?|seconds?",
    "ms": "ms|msecs?|milliseconds?",
    "us": "[uμ]s|[uμ]secs?|microseconds?",
    "step": "steps?|trials?|frames?|samples?",
}
_WITH_UNIT = re.compile(r"(.*[\d.])\s*([^\W\d]+)")


def time_unit_named(word: str) -> TimeUnit | None:
    spelled = word.strip().casefold()  # which also turns the micro sign into a mu
    return next((u for u, forms in _SPELLINGS.items() if re.fullmatch(forms, spelled)), None)


def _number(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    try:
        return parse_number(value)
    except ValueError:
        raise ValueError("expected a plain number, such as 1500 or 0.25") from None


def _seconds(value: Any) -> Any:
    found = _WITH_UNIT.fullmatch(value.strip()) if isinstance(value, str) else None
    if found and (unit := time_unit_named(found[2])):
        return _number(found[1]) * SECONDS[unit]
    if found:
        raise ValueError("expected a number of seconds, or one with the unit s, ms or us")
    return _number(value)


def _hertz(value: Any) -> Any:
    found = _WITH_UNIT.fullmatch(value.strip()) if isinstance(value, str) else None
    if found and (factor := {"hz": 1, "khz": 1000}.get(found[2].lower())):
        return _number(found[1]) * factor
    return _number(value)


def _word(value: Any) -> Any:
    return re.sub(r"[\s-]+", "_", value.strip().lower()) if isinstance(value, str) else value


def _items(value: Any) -> Any:
    """`L, R` is a list, as it must be written in one cell of a sheet."""
    if not isinstance(value, str):
        return value
    return [item.strip(" '\"") for item in re.split(r"[,;]", value.strip("[] "))]


def _ends(value: Any) -> Any:
    """The numbers in `-25 to 25`, `10-12; 30-31.5` or `[[10, 12]]`."""
    if not isinstance(value, str):
        return value
    spaced = re.sub(r"[\[\]();–]|\.\.|\bto\b|,\s|(?<=[\ds])\s*-\s+|(?<=[\ds])-", " ", value)
    ends = re.sub(r"(?<=\d)\s+(?=[muµμ]?s\b)", "", spaced).split()
    return ends[0].split(",") if len(ends) == 1 else ends


def _intervals(value: Any) -> Any:
    items = _ends(value)
    if not isinstance(items, list | tuple) or not all(isinstance(end, str) for end in items):
        return items
    ends = [end for item in items for end in _ends(item)]
    return [ends[n : n + 2] for n in range(0, len(ends), 2)]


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
Rate = Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_hertz)]
Moment = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_seconds)]
Duration = Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_seconds)]
Margin = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(_seconds)]
Range = Annotated[tuple[Number, Number], BeforeValidator(_ends), AfterValidator(_ordered)]
Interval = Annotated[tuple[Moment, Moment], AfterValidator(_ordered)]
Intervals = Annotated[tuple[Interval, ...], BeforeValidator(_intervals)]
