"""What a result table is, and the columns that hold a value with its interval."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from fdtlearn.pipeline.study import Analysis
    from fdtlearn.stats.measured import Measured

Row = dict[str, Any]


@dataclass(frozen=True)
class Table:
    """A column is a number unless its name ends in `:text`, `:flag` or `:count`.

    `made_by` is the stage that leaves its rows. Those from the `fit` are curves, to which `rows`
    adds the groups' own as frames. A `large` one is too big for a spreadsheet, comes in frames
    too, and is read one subject at a time.
    """

    name: str
    declared: str
    rows: Callable[["Analysis"], Iterable[Any]] = lambda _: ()
    made_by: Literal["fit", "pool", "references"] = "pool"
    large: bool = False

    @cached_property
    def columns(self) -> dict[str, str]:
        """The type of each."""
        pairs = (each.partition(":") for each in self.declared.split())
        return {name: kind or "number" for name, _, kind in pairs}

    @property
    def text(self) -> list[str]:
        return [name for name, kind in self.columns.items() if kind == "text"]

    @property
    def file(self) -> str:
        return f"{self.name}.parquet" if self.large else f"{self.name}.tsv"


def table(declared: str, **traits: Any) -> Callable[[Callable], Table]:
    """Declare the table that has the name of the function which gives its rows."""
    return lambda rows: Table(rows.__name__, declared, rows, **traits)


def with_ends(*names: str) -> str:
    return " ".join(f"{name} {name}_low {name}_high" for name in names)


def ends(name: str, values: Sequence[float]) -> Row:
    return dict(zip(with_ends(name).split(), map(float, values), strict=True))


def interval(
    name: str, measured: "Measured", low: float = -math.inf, high: float = math.inf
) -> Row:
    """Within the limits that the quantity has by its nature."""
    values = (measured.value, measured.low, measured.high)
    return ends(name, [each if math.isnan(each) else min(max(each, low), high) for each in values])


def log_interval(name: str, log: "Measured") -> Row:
    """Nothing, where the data do not determine the number."""
    if log.is_known and not log.is_determined:
        return {}
    logs = (log.value, log.low, log.high)
    return ends(name, [math.inf if each > 700 else math.exp(each) for each in logs])
