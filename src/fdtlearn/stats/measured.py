"""A value with its error, and where that error comes from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from scipy.special import stdtr, stdtrit

from fdtlearn.traces import Array

Z_95 = 1.959964


@dataclass(frozen=True)
class Measured:
    """A value with its standard error, and the degrees of freedom behind that error.

    `influences` holds what each independent unit adds to the value, so that values which share
    units can be paired. `allowances` holds, by name, the errors beyond sampling that `error`
    includes; they add in squares.
    """

    value: float = math.nan
    error: float = math.nan
    freedom: float = math.inf
    influences: dict[str, float] = field(default_factory=dict, hash=False)
    allowances: dict[str, float] = field(default_factory=dict, hash=False)

    @classmethod
    def sandwich(
        cls, value: float, shares: Array, least_variance: float = 0.0, freedom: float | None = None
    ) -> "Measured":
        """From what each unit adds to the value. `freedom` is by default one less than they."""
        error = math.sqrt(max(float(shares @ shares), least_variance))
        return cls(float(value), error, max(len(shares) - 1, 1) if freedom is None else freedom)

    @classmethod
    def jackknife(cls, value: float, draws: Array, units: Sequence[str]) -> "Measured":
        """From the value without each of the units in turn."""
        shares = (draws.mean() - draws) * math.sqrt(1 - 1 / len(units))
        return cls.sandwich(value, shares).with_influences(units, shares)

    @classmethod
    def ratio(cls, above: Array, below: Array, count: int) -> "Measured":
        """Of two sums over units, of which `count` hold data."""
        value = above.sum() / below.sum()
        shares = (above - value * below) / below.sum() * math.sqrt(count / (count - 1))
        return cls.sandwich(value, shares, freedom=count - 1)

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return float(stdtrit(min(self.freedom, 1e6), 0.975)) * self.error

    @property
    def low(self) -> float:
        return self.value - self.margin

    @property
    def high(self) -> float:
        return self.value + self.margin

    @property
    def p(self) -> float:
        """Two-sided, against zero."""
        if not self.is_known:
            return math.nan
        return 2 * float(stdtr(min(self.freedom, 1e6), -abs(self.value / self.error)))

    @property
    def is_known(self) -> bool:
        return math.isfinite(self.value + self.error) and self.error > 0

    @property
    def is_determined(self) -> bool:
        """Whether the number that this is the log of is known to within a factor of a hundred."""
        return self.margin < math.log(100)

    @property
    def normal(self) -> "Measured":
        """With the Gaussian error that gives the same interval."""
        return Measured(self.value, self.margin / Z_95)

    def with_influences(self, units: Sequence[str], shares: Array) -> "Measured":
        return replace(self, influences=dict(zip(units, shares.tolist(), strict=True)))

    def times(self, factor: float) -> "Measured":
        return Measured(
            self.value * factor,
            self.error * abs(factor),
            self.freedom,
            {unit: share * factor for unit, share in self.influences.items()},
            {name: error * abs(factor) for name, error in self.allowances.items()},
        )

    def widened_by(self, name: str, allowance: "Measured | float") -> "Measured":
        """This value with another, independent error too, and Welch's degrees of freedom."""
        other = allowance if isinstance(allowance, Measured) else Measured(0.0, allowance)
        return self._allowing(name, other.error, *self._welch(other))

    def covering(self, name: str, other: "Measured") -> "Measured":
        """This value, with an interval that holds the other's too."""
        reach = abs(other.value - self.value) + other.margin
        if not reach > self.margin > 0:
            return self
        error = self.error * reach / self.margin
        return self._allowing(name, math.sqrt(abs(error**2 - self.error**2)), error, self.freedom)

    def change_to(self, other: "Measured", paired: bool = True) -> "Measured":
        """The other less this. It is `paired` as far as their influences share units."""
        change = Measured(other.value - self.value, *self._welch(other))
        shared = sum(its * other.influences.get(unit, 0) for unit, its in self.influences.items())
        if not (paired and shared):
            return change
        error = math.sqrt(max(change.error**2 - 2 * shared, 0))
        return Measured(change.value, error, min(self.freedom, other.freedom))

    def _welch(self, other: "Measured") -> tuple[float, float]:
        """The error of a sum of the two, and its degrees of freedom."""
        variance = self.error**2 + other.error**2
        spread = self.error**4 / self.freedom + other.error**4 / other.freedom
        return math.sqrt(variance), max(variance**2 / (spread + 1e-300), 1)

    def _allowing(self, name: str, added: float, error: float, freedom: float) -> "Measured":
        named = {name: math.hypot(self.allowances.get(name, 0.0), added)} if added else {}
        return Measured(self.value, error, freedom, self.influences, self.allowances | named)


UNKNOWN = Measured()
