"""A trial on an even grid, a condition and covariates, before they make a Subject."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.ingest.cautions import Cautions, ReadingCaution
from fdtlearn.ingest.signals.cleaning import Stray, mask
from fdtlearn.ingest.signals.waveform import Played
from fdtlearn.ingest.study.schema import Treatment
from fdtlearn.traces import Array, Kind, ResponseKind

_RESPONSE_KINDS: dict[str, ResponseKind] = {"estimate": "estimate", "choices": "choices"}


@dataclass
class Run:
    """One trial before its gaps are filled: any of the arrays may hold NaN. `step` is in seconds.

    `masked` counts the response's dropped samples by cause. `beside` holds what else belongs to
    each answer: `forced`, and each `regressor NAME`.
    """

    source: str
    step: float
    stimulus: Array
    response: Array
    observed: Array | None = None
    masked: Counter[str] = field(default_factory=Counter)
    cautions: Cautions = field(default_factory=dict)
    reward: Array | None = None
    start: float = math.nan
    omitted: Counter[str] = field(default_factory=Counter)
    order: int | None = None
    response_kind: ResponseKind | None = None
    in_steps: bool = False
    played: Played | None = None
    name: str = ""
    keys: Treatment = field(default_factory=Treatment)
    beside: dict[str, Array] = field(default_factory=dict)
    counter: Array | None = None
    has_stimulus: bool = True
    strays: list[Stray] = field(default_factory=list)

    def signals(self) -> dict[str, Array]:
        """Those that hold numbers of the user's."""
        own = {name: getattr(self, name) for name in ("observed", "reward", "response")}
        own |= {name: each for name, each in self.beside.items() if name.startswith("regressor")}
        own |= {"stimulus": self.stimulus} if self.has_stimulus else {}
        return {name: values for name, values in own.items() if values is not None}

    @property
    def is_task(self) -> bool:
        """Whether it is declared to hold one answer at each step."""
        return self.in_steps and self.step == 1 and self.response_kind in _RESPONSE_KINDS

    def at(self, places: np.ndarray) -> "Run":
        """These samples of it, with a gap where the place is -1."""

        def taken(values: Array) -> Array:
            return np.append(values, np.nan)[places]

        arrays = {name: taken(v) for name, v in vars(self).items() if isinstance(v, np.ndarray)}
        beside = {name: taken(values) for name, values in self.beside.items()}
        part = replace(self, **arrays, beside=beside, masked=Counter(), omitted=Counter())  # type: ignore[arg-type]
        part.strays = []
        part.masked["gap"] = int(np.isnan(part.response).sum())
        return part

    def declare(self, kind: str | None, time_unit: str | None, order: object = None) -> None:
        """`time_unit` is None where nothing gave one. `order` is as the user wrote it."""
        self.response_kind = _RESPONSE_KINDS.get(kind, "trace") if kind else None
        counts_in_ones = time_unit is None and kind in _RESPONSE_KINDS and self.step == 1
        self.in_steps = time_unit == "step" or counts_in_ones
        if order is not None and re.fullmatch(r"[1-9]\d{0,8}(\.0*)?", str(order)):
            self.order = int(float(str(order)))
        elif order is not None:
            self.cautions[ReadingCaution.ORDER_IGNORED] = (
                "`order` was ignored, since it is not one whole number from 1 up for each trial. "
                "It gives the place of a trial in its subject's recording: 1, 2, 3…"
            )

    def mask_unknown_stimulus(self) -> np.ndarray:
        """Where it is. A task's step that showed nothing, as in a clamp, needs none."""
        unknown = ~np.isfinite(self.stimulus)
        if self.is_task and self.observed is not None:
            unknown &= np.isfinite(self.observed)
        self.response = mask(self.response, unknown, "missing stimulus", self.masked)
        return unknown


@dataclass
class ConditionRuns:
    """A condition's runs by trial name, and what the user declared about it."""

    runs: dict[str, Run] = field(default_factory=dict)
    dimensions: float | None = None
    kind: Kind | None = None
    declared: dict[str, float] = field(default_factory=dict)


class Covariates(dict[str, float]):
    """What describes a subject, such as its age: one number, or NaN where no row has a value."""

    def add(self, name: str, values: Array, locate: Callable[[int], str]) -> None:
        known = np.flatnonzero(np.isfinite(values))
        if math.isnan(self.setdefault(name, math.nan)) and len(known):
            self[name] = float(values[known[0]])
        for place in known[values[known] != self[name]][:1]:
            raise InputError(
                f"{locate(int(place))}: the covariate `{name}` is {values[place]:g}, but "
                f"{self[name]:g} earlier for the same subject. A covariate has one value for each "
                "subject. What varies between steps belongs in `regressors`, and between blocks "
                "in `condition`."
            )
