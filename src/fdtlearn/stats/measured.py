"""A value with its error, and ν from 1/ν."""

import math
from dataclasses import dataclass

from scipy.special import stdtrit

Z_95 = 1.959964


@dataclass(frozen=True)
class Measured:
    """A value with its standard error, and the degrees of freedom behind that error."""

    value: float = math.nan
    error: float = math.nan
    freedom: float = math.inf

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

    def times(self, factor: float) -> "Measured":
        return Measured(self.value * factor, self.error * abs(factor), self.freedom)

    def widened_by(self, other: "Measured") -> "Measured":
        """This value with another, independent error too, and Welch's degrees of freedom."""
        variance = self.error**2 + other.error**2
        spread = self.error**4 / self.freedom + other.error**4 / other.freedom
        return Measured(self.value, math.sqrt(variance), max(variance**2 / (spread + 1e-300), 1))

    def covering(self, other: "Measured") -> "Measured":
        """This value, with an interval that holds the other's too."""
        reach = abs(other.value - self.value) + other.margin
        if not reach > self.margin > 0:
            return self
        return Measured(self.value, self.error * reach / self.margin, self.freedom)


UNKNOWN = Measured()


def reciprocal(inverse_nu: float) -> float:
    """ν from 1/ν. An error that does not grow with the drive is an infinite ν."""
    return math.inf if inverse_nu <= 0 else 1 / inverse_nu


def nu_interval(inverse_nu: Measured) -> tuple[float, float, float]:
    """ν with the low and high ends of its interval, which is symmetric in 1/ν."""
    return reciprocal(inverse_nu.value), reciprocal(inverse_nu.high), reciprocal(inverse_nu.low)


def gain_per_step(log_rate: float, step: float = 1.0) -> float:
    """The share of an error that is corrected in one step."""
    return -math.expm1(-step * math.exp(min(log_rate, 700)))
