"""Which of a fit's numbers can be built on. Pooling reads this, and never a verdict."""

from dataclasses import dataclass
from enum import IntEnum


class Valid(IntEnum):
    """The most that the numbers can say."""

    NOTHING = 0
    TRACKING = 1
    RATE = 2
    BOUNDS = 3  # ν's interval allows for a fault, but is not pooled with others.
    EXPONENT = 4


@dataclass(frozen=True)
class Usable:
    """`voids` names what is lost even at this `level`.

    That is a field of `Fitted`; the power `law` as a learner's description; the choice of
    `readout`; or the whole `fit`. A rough estimate may have lost them `by_chance`.
    """

    level: Valid = Valid.EXPONENT
    voids: tuple[str, ...] = ()
    by_chance: bool = False
