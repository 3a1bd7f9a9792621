"""Which parameters a fit frees, and how conditions share them.

One condition's parameters are a vector, with a row for each that any model has. A prediction is a
matrix with the response's derivative by each parameter in that parameter's row.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fdtlearn.traces import Array, Flags, Indices

DRIFT_TERMS, CURVE_TERMS, STAGE_COUNT = 4, 6, 11
# Compiled code has these numbers built in and is kept between runs, so they are all fixed here.
VALUE, LOG_RATE, ORDER, OFFSET, DELAY, GAIN, BASELINE = range(7)  # VALUE is the prediction itself.
CURVE = BASELINE + DRIFT_TERMS
ADAPTATION, LOG_ADAPTATION_TIME, LOOP_DELAY, LAG, INERTIA, HISTORY, THRESHOLD, DEPTHS = range(
    CURVE + CURVE_TERMS, CURVE + CURVE_TERMS + 8
)
ROW_COUNT = DEPTHS + STAGE_COUNT


@dataclass(frozen=True, eq=False)
class Coefficient:
    """Adds `loading` × its value to one row of each condition's parameters.

    `span` is the size of a large change. It matters only where the data say nothing. One that
    `is_optional` is dropped from a term if the fit leaves it at zero.
    """

    row: int
    loading: Array
    start: float = 0.0
    lower: float = -math.inf
    upper: float = math.inf
    span: float = 10.0
    is_optional: bool = False


@dataclass(frozen=True, eq=False)
class TraceModel:
    parameters: tuple[Coefficient, ...]
    terms: tuple[str, ...] = ()

    @cached_property
    def design(self) -> Array:
        """Shape (conditions, rows, parameters): turns values into each condition's vector."""
        rows = max(ROW_COUNT, self.rows.max() + 1)
        design = np.zeros((len(self.parameters[0].loading), rows, len(self.parameters)))
        for index, parameter in enumerate(self.parameters):
            design[:, parameter.row, index] = parameter.loading
        return design

    @cached_property
    def free(self) -> Flags:
        """Shape (conditions, rows)."""
        return np.asarray(self.design.any(axis=2))

    @cached_property
    def used(self) -> Indices:
        """`VALUE`, then each row that is free in some condition."""
        return np.append(VALUE, np.flatnonzero(self.free.any(axis=0)))

    @cached_property
    def used_design(self) -> Array:
        return np.ascontiguousarray(self.design[:, self.used])

    @cached_property
    def bounds(self) -> Array:
        return np.array([(parameter.lower, parameter.upper) for parameter in self.parameters]).T

    @cached_property
    def ridge(self) -> Array:
        return np.diag([parameter.span**-2 for parameter in self.parameters])

    @cached_property
    def rows(self) -> Array:
        return np.array([parameter.row for parameter in self.parameters])

    @property
    def start(self) -> Array:
        return np.array([parameter.start for parameter in self.parameters])

    def starting_at(self, values: Array) -> "TraceModel":
        pairs = zip(self.parameters, values.tolist(), strict=True)
        moved = (
            Coefficient(p.row, p.loading, v, p.lower, p.upper, p.span, p.is_optional)
            for p, v in pairs
        )
        return TraceModel(tuple(moved), self.terms)

    def changing(self, row: int, **changes: Any) -> "TraceModel":
        """With new bounds or starting values for every parameter of a row."""
        changed = (replace(p, **changes) if p.row == row else p for p in self.parameters)
        return replace(self, parameters=tuple(changed))

    def adding(self, term: str, parameters: Iterable[Coefficient]) -> "TraceModel":
        return TraceModel((*self.parameters, *parameters), (*self.terms, term))
