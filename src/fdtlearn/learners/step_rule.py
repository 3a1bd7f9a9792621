"""A user's own learner for a task in steps, in plain Python."""

import ctypes
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from fdtlearn.errors import InputError
from fdtlearn.models.answers import choices, reports
from fdtlearn.models.learners import LEARNERS
from fdtlearn.models.learners.learner_model import (
    CHOSEN,
    EVERY,
    GUESSING,
    IS_FIRST,
    OUTCOME,
    UPDATES,
    LearnerModel,
    Parameter,
)

_UPDATE = ctypes.CFUNCTYPE(None, *4 * [ctypes.POINTER(ctypes.c_double)])
_OF_ANSWERS = {each.name for each in (*reports.PARAMETERS, *choices.PARAMETERS)}


@dataclass(frozen=True)
class StepRule:
    """Your own learner for a task in steps.

    Parameters
    ----------
    name
        What the tables call it. No built-in learner may have it.
    update
        `update(estimate, outcome, memory, **parameters)` returns the estimate after an outcome. In
        a bandit, the estimate is the value of the chosen option, and the outcome its reward.
        `memory` is a dict that starts each trial empty, unless beliefs carry over.
    parameters
        Each one's (low, high), where high may be `math.inf`, or both may be infinite. If the
        model of answers has one of the same name, such as `leak`, the tables call yours `own_leak`.
    """

    name: str
    update: Callable[..., float]
    parameters: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if (
            not self.name
            or ";" in self.name
            or self.name in (*LEARNERS, GUESSING.name, "all", "none")
        ):
            raise InputError(f"A learner cannot be named {self.name!r}. Give it a name of its own.")
        for name, (low, high) in self.parameters.items():
            if not low < high or (math.isinf(low) and not math.isinf(high)):
                raise InputError(
                    f"The learner `{self.name}` gives `{name}` the limits {low:g} and {high:g}. "
                    "Give the lower first, and make the upper infinite if the lower is."
                )


@dataclass(frozen=True, eq=False)
class _PythonLearner(LearnerModel):
    faults: list[Exception] = field(default_factory=list)

    @property
    def pointer(self) -> Any:
        return self.update

    def raise_any_fault(self) -> None:
        for fault in self.faults:
            raise InputError(
                f"The learner `{self.name}` failed ({type(fault).__name__}: {fault}). Correct its "
                "update, or narrow the limits of its parameters."
            ) from fault


def as_learner_model(own: StepRule) -> LearnerModel:
    """The compiled fit calls back into Python at each step."""
    faults: list[Exception] = []
    memory: dict[str, Any] = {}
    given: dict[str, float] = {}

    def update(values: Any, _: Any, parameters: Any, step: Any) -> None:
        if faults:
            return
        if step[UPDATES] == 0:
            memory.clear()
        if step[IS_FIRST]:
            given.update(zip(own.parameters, parameters[: len(own.parameters)], strict=True))
        chosen = int(step[CHOSEN])
        try:
            values[chosen] = own.update(values[chosen], step[OUTCOME], memory, **given)
            if not math.isfinite(values[chosen]):
                raise ValueError(f"it returned {values[chosen]}, with {given}")
        except Exception as fault:
            faults.append(fault)

    parameters = tuple(
        Parameter(
            f"own_{name}" if name in _OF_ANSWERS else name,
            0.0 if math.isinf(low) else low + 1 if math.isinf(high) else (low + high) / 2,
            low,
            high,
        )
        for name, (low, high) in own.parameters.items()
    )
    return _PythonLearner(
        own.name, "", "It is your own learner.", EVERY, parameters, _UPDATE(update), faults=faults
    )
