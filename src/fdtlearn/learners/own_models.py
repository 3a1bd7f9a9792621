"""A `StepRule` as a model like ours: compiled if numba can, or else called back at each step."""

import ctypes
import math
import operator
import warnings
from collections import namedtuple
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numba
import numpy as np
from numba.extending import overload, overload_method

from fdtlearn.compiled import UPDATE, pointer_to
from fdtlearn.errors import InputError
from fdtlearn.lanes import LANES
from fdtlearn.learners.step_rule import NOT_COMPILED, OF_EVERY_STEP, StepRule
from fdtlearn.models.answers import choices, reports
from fdtlearn.models.learners.learner_model import (
    CHOSEN,
    EVERY,
    OPTIONS,
    OUTCOME,
    STATE_SIZE,
    STEP_SIZE,
    UPDATES,
    LearnerModel,
    Parameter,
)
from fdtlearn.traces import Array, Subject

_OF_ANSWERS = {each.name for each in (*reports.PARAMETERS, *choices.PARAMETERS)}
_LONGEST_LABEL = 100
_LABEL = f"U{_LONGEST_LABEL}"
# Only numbers and checked names go into this text. Both ways of running an update use it.
_GLUE = """
def glue(values, state, parameters, step):
    chosen = int(step[{CHOSEN}])
    memory = memory_in(state, step[{UPDATES}] == 0)
    {asking}
    value = update(values[chosen], step[{OUTCOME}], memory, {arguments})
    values[chosen] = value
    for option in range(int(step[{OPTIONS}])):
        if not math.isfinite(values[option]):
            raise ValueError("it gave a value that is no finite number")
"""


@overload_method(numba.types.Record, "get", prefer_literal=True, strict=False)  # type: ignore[call-arg]
def _get(memory: Any, key: Any, default: Any) -> Any:
    """Compiled, `memory` is a record, in which NaN stands for a key that is absent."""
    if isinstance(key, numba.types.StringLiteral):
        name = key.literal_value
        return lambda memory, key, default: default if math.isnan(memory[name]) else memory[name]
    return None


@overload(operator.contains, prefer_literal=True, strict=False)
def _contains(memory: Any, key: Any) -> Any:
    if isinstance(memory, numba.types.Record) and isinstance(key, numba.types.StringLiteral):
        name = key.literal_value
        return lambda memory, key: not math.isnan(memory[name])
    return None


@dataclass(frozen=True, eq=False)
class OwnModel(LearnerModel):
    """`faults` holds what its update raised, since compiled code cannot pass that on."""

    rule: Any = None
    faults: list[str] = field(default_factory=list)

    @cached_property
    def _row(self) -> np.dtype:
        """What `step` holds besides the values."""
        given = self.rule.columns
        kinds = {name: given[name] if isinstance(given, Mapping) else float for name in given}
        fields = [(name, _LABEL if kind is str else float) for name, kind in kinds.items()]
        return np.dtype([("condition", _LABEL), *fields], align=True)

    def told(self, subject: Subject) -> Array:
        if not self.sees_gaps:
            return super().told(subject)
        trials = [(c.name, trial) for c in subject.conditions for trial in c.trials]
        rows = np.zeros(sum(len(trial.response) for _, trial in trials), self._row)
        for name in self._row.names or ():
            cells = [
                cell
                for condition, trial in trials
                for cell in trial.columns.get(name, [condition] * len(trial.response))
            ]
            try:
                rows[name] = (
                    [cell or math.nan for cell in cells] if self._is_number(name) else cells
                )
            except ValueError as error:
                raise InputError(
                    f"The learner `{self.name}` takes `{name}` as numbers, but for subject "
                    f"{subject.name} it {error}. Give `columns={{'{name}': str}}`."
                ) from None
            if max(map(len, cells)) > _LONGEST_LABEL:
                raise InputError(f"Shorten the labels in `{name}` to {_LONGEST_LABEL} characters.")
        return rows.view(float).reshape(len(rows), -1)

    def _is_number(self, column: str) -> bool:
        return self._row[column].kind == "f"

    def _glue(self, update: Callable, memory_in: Callable, **ways: Callable) -> Callable:
        names, asking = self._row.names or (), ""
        arguments = [f"**{{{n!r}: parameters[{k}]}}" for k, n in enumerate(self.rule.parameters)]
        if all(name.isidentifier() for name in self.rule.parameters):
            arguments = [f"{n}=parameters[{k}]" for k, n in enumerate(self.rule.parameters)]
        if self.sees_gaps:
            cells = [f"{'float' if self._is_number(n) else 'str'}(row[{n!r}])" for n in names]
            cells[1:1] = ["chosen", f"floats(values, int(step[{OPTIONS}]))"]
            asking = f"row = floats(step, {STEP_SIZE + self._row.itemsize // 8})[{STEP_SIZE}:]"
            asking += ".view(ROW)[0]"
            arguments.append(f"step=Step({', '.join(cells)})")
        scope: dict[str, Any] = ways | {"update": update, "memory_in": memory_in, "math": math}
        scope |= {"ROW": self._row, "Step": namedtuple("Step", [*OF_EVERY_STEP, *names[1:]])}
        places = {"CHOSEN": CHOSEN, "UPDATES": UPDATES, "OUTCOME": OUTCOME, "OPTIONS": OPTIONS}
        exec(_GLUE.format(asking=asking, arguments=", ".join(arguments), **places), scope)
        return scope["glue"]

    @cached_property
    def _in_python(self) -> Any:
        # Each lane has its own state, and so its own memory.
        memory_at = lru_cache(LANES)(lambda _: dict[str, Any]())

        def memory_in(state: Any, is_new: bool) -> dict[str, Any]:
            memory = memory_at(ctypes.addressof(state.contents))
            if is_new:
                memory.clear()
            return memory

        glue = self._glue(self.rule.update, memory_in, floats=lambda at, n: _floats(at, (n,)))

        def update(values: Any, state: Any, parameters: Any, step: Any) -> None:
            try:
                if not self.faults:
                    glue(values, state, parameters, step)
                for place, name in enumerate(self.recorded):
                    state[place] = memory_in(state, False).get(name, math.nan)
            except Exception as fault:
                self._note(f"{type(fault).__name__}: {fault}", parameters)

        return UPDATE(update)

    def _note(self, fault: str, parameters: Any) -> None:
        given = ", ".join(f"{n}={parameters[k]:.3g}" for k, n in enumerate(self.rule.parameters))
        self.faults.append(fault + f", with {given}" * bool(given))

    @cached_property
    def _report_fault(self) -> Any:
        fault = "it raised an error, or gave a value that is no finite number"
        return UPDATE(lambda _, __, own, ___: None if self.faults else self._note(fault, own))

    @cached_property
    def compiled(self) -> Any:
        """None where numba cannot compile the update."""
        update = getattr(self.rule.update, "py_func", self.rule.update)
        texts = [each for each in update.__code__.co_consts if isinstance(each, str)]
        keys = dict.fromkeys([*self.recorded, *filter(str.isidentifier, texts), " "])
        size, record, report = len(keys), np.dtype([(k, float) for k in keys]), self._report_fault

        def memory_in(state: Any, is_new: bool) -> Any:
            numbers = numba.carray(state, size)
            if is_new:
                numbers[:] = np.nan
            return numbers.view(record)[0]

        jit = numba.njit(boundscheck=True)
        glue = jit(self._glue(jit(update), jit(memory_in), floats=numba.carray))

        def guarded(values: Any, state: Any, parameters: Any, step: Any) -> None:
            try:
                glue(values, state, parameters, step)
            except Exception:
                report(values, state, parameters, step)

        return pointer_to(guarded, {}, {}, {}, {}, cache=False) if size <= STATE_SIZE else None

    @cached_property
    def is_compiled(self) -> bool:
        try:
            with warnings.catch_warnings(action="ignore"):
                return self.compiled is not None
        except Exception:  # numba has no one class for what it cannot compile.
            return False

    @property
    def credit(self) -> str:
        return "Your own" if self.is_compiled else f"Your own. It {NOT_COMPILED}"

    @property
    def pointer(self) -> Any:
        return self.compiled if self.is_compiled else self._in_python

    def raise_any_fault(self) -> None:
        if self.faults:
            fault, self.faults[:] = self.faults[0], []
            raise InputError(
                f"The learner `{self.name}` failed ({fault}). Correct its update, or narrow the "
                "limits of its parameters."
            )


_floats = np.ctypeslib.as_array


def as_learner_model(own: StepRule) -> OwnModel:
    def parameter(name: str, low: float, high: float, *prior: float) -> Parameter:
        usual = 0.0 if math.isinf(low) else low + 1 if math.isinf(high) else (low + high) / 2
        name = f"own_{name}" if name in _OF_ANSWERS else name
        return Parameter(name, (*prior, usual)[0], low, high, *prior[1:2])

    return OwnModel(
        own.name,
        "",
        "It is your own learner.",
        EVERY,
        tuple(parameter(name, *limits) for name, limits in own.parameters.items()),
        states=dict.fromkeys(own.states, 1),
        recorded=tuple(own.states),
        sees_gaps=own._asks_for_step,
        learns_each_option=own.each_option,
        rule=own,
    )
