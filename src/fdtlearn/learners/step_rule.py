"""A user's own learner for a task in steps, in plain Python."""

import inspect
import keyword
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from fdtlearn.errors import InputError

# A learner that we add later gives way to a user's of the same name, so this list never grows.
_TAKEN = (
    "all none guessing delta-rule retuned power-law kalman two-rates pearce-hall volatile-kalman "
    "hgf change-point forgetting win-and-loss win-stay hidden-state"
).split()
NOT_COMPILED = "ran in plain Python, which is slow, since numba cannot compile it."
OF_EVERY_STEP = ("condition", "chosen", "values")


@dataclass(frozen=True)
class StepRule:
    """Your own learner for a task in steps.

    Parameters
    ----------
    name
        What the tables call it.
    update
        `update(estimate, outcome, memory, **parameters)` returns the estimate after an outcome. In
        a bandit, the estimate is the value of the chosen option, and the outcome its reward.
        `memory` is a dict that starts each trial empty, unless beliefs carry over. An update with
        an argument `step` gets the `condition`, the `chosen` option, the `values` of all options,
        which it may change, and its `columns`. It is then also called where the outcome is NaN.
    parameters
        Each one's (low, high), where high may be `math.inf`, or both may be infinite. The prior's
        centre may follow, and then its sd on the scale that stretches those limits to infinity.
    columns
        The columns of the table that `step` has: a list of those with numbers, or a dict that
        gives each as `float` or `str`.
    states
        Keys of `memory` to record in `Results.steps`.
    each_option
        Where outcomes are shown, value each option by whether choosing it won, as in a bandit.
    """

    name: str
    update: Callable[..., float]
    parameters: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    columns: Sequence[str] | Mapping[str, type] = ()
    states: Sequence[str] = ()
    each_option: bool = False

    def __post_init__(self) -> None:
        if not self.name or ";" in self.name or self.name in _TAKEN:
            raise InputError(f"A learner cannot be named {self.name!r}. Give it a name of its own.")
        for name, (low, high, *prior) in self.parameters.items():
            if not low < high or (math.isinf(low) and not math.isinf(high)):
                raise InputError(
                    f"The learner `{self.name}` gives `{name}` the limits {low:g} and {high:g}. "
                    "Give the lower first, and make the upper infinite if the lower is."
                )
            if prior and not (low < prior[0] < high and all(sd > 0 for sd in prior[1:])):
                raise InputError(
                    f"The learner `{self.name}` gives `{name}` the prior {prior}. Give a centre "
                    "between its limits, and an sd above zero."
                )
        for name in self.columns:
            if not name.isidentifier() or keyword.iskeyword(name) or name in OF_EVERY_STEP:
                raise InputError(
                    f"The learner `{self.name}` cannot have `step.{name}` as a column. Write "
                    f"underscores for spaces, and rename one of {', '.join(OF_EVERY_STEP)}."
                )
        if self.columns and not self._asks_for_step:
            raise InputError(
                f"The learner `{self.name}` names columns, so its update needs an argument `step`."
            )

    @property
    def _asks_for_step(self) -> bool:
        asked = inspect.signature(self.update).parameters
        return "step" in asked and "step" not in self.parameters
