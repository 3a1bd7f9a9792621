"""What every model of a trace gives the fit: its parameters, its effect, and where to start."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from fdtlearn.models.trace.parameters import Coefficient, TraceModel
from fdtlearn.traces import Array, Flags, Indices


@dataclass(frozen=True, eq=False)
class ModelledTrace:
    """One condition's prediction on its way from the stimulus to the response.

    Row `VALUE` of `rows` is the signal, and each other `live` row its derivative by that row's
    parameter. Runs lie end to end, split at `starts`. `step` is the time between samples.
    """

    rows: Array
    live: Flags
    free: Flags
    shown: Array
    starts: Indices
    step: float
    error_scale: float
    spline: Array


@dataclass(frozen=True, eq=False)
class Standing:
    """The fit so far, from which a term is proposed. `model` starts at the fitted values.

    The arrays have an entry for each condition, and `duration` is the shortest of their runs.
    """

    model: TraceModel
    time_constants: Array
    log_sizes: Array
    size_levels: int
    steps: Array
    duration: float

    @property
    def shared(self) -> Array:
        """The loading of a parameter that all conditions share."""
        return np.ones(len(self.steps))

    def each_but_one(self, row: int, span: float) -> list[Coefficient]:
        """Parameters that let each condition depart from the row's mean."""
        count = len(self.steps)
        return [Coefficient(row, loading - 1 / count, span=span) for loading in np.eye(count)[1:]]


Effect = Callable[[ModelledTrace, Array], None]


@dataclass(frozen=True, eq=False)
class Term:
    """An addition to the plain model, which is kept where the data call for it.

    `propose` gives the models to start from, mildest first, or none where the term does not apply.
    A read-out's `effect` changes the signal in place, given the condition's parameters. With
    `is_dynamics`, it makes the signal from the stimulus instead of equation 4.3. A term that only
    frees rows of others has none. `family` is the name that users see, and `replaces` a term whose
    effect this one takes over. `example` holds a value for each row that it adds, for its tests.
    It is proposed only for a fit that has the terms that it `builds_on`.
    """

    name: str
    family: str
    propose: Callable[[Standing, str], list[TraceModel]]
    effect: Effect | None = None
    example: Mapping[int, float] = field(default_factory=dict)
    is_dynamics: bool = False
    replaces: str = ""
    builds_on: tuple[str, ...] = ()
    # Whether a class must survive this term where the data merely fail to exclude it. Any term
    # that they hint at is a rival.
    is_rival: bool = True
    # Whether one linear step from the fit without it shows what it would gain.
    is_nearly_linear: bool = False
    # Whether a response that is the estimate itself, with a gain of 1, can have it.
    suits_estimates: bool = False


@dataclass(frozen=True)
class Whitening:
    """Takes `share` of the running mean of earlier values from each value of the noise.

    The mean keeps the fraction `keep` per sample. `gain` is the share of variance that this saves.
    """

    share: float = 0.0
    keep: float = 0.0
    gain: float = -math.inf


# From a condition's noise and the learner's time constant in samples, to the filter that suits it.
NoiseModel = Callable[[Array, float], Whitening]
