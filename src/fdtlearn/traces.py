"""The core types that every stage shares."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.int64]
Kind = Literal["diffusing", "sine", "ramp", "smooth", "steps"]
# `trace` is any read-out of the estimate, such as a firing rate; `estimate` is in stimulus units.
ResponseKind = Literal["trace", "estimate", "choices"]
# How a subject is fitted. `unclear` answers may be choices, and are not fitted until declared.
Task = Literal["trace", "reports", "choices", "unclear"]


@dataclass(frozen=True, eq=False)
class Trial:
    """One evenly sampled run; the arrays have one length, and trials may share them.

    `stimulus` is finite, and `response` is NaN where it is missing or masked. `observed` is finite,
    except in a task in steps with a declared response, where NaN means that nothing was shown.
    Choices count down to 0 from the first option, which is the one that `stimulus` describes.
    `reward` is what the chosen option paid. `order` is the trial's place in the subject's
    recording, from 1. `name` is its label in the input, if it had one.

    In steps, `counter` numbers them as the input does, and `forced` is 1 where the subject had no
    choice. Each of the `regressors` has a row for each choice, or one for reports. `columns` holds
    the cells that a user's learner asked for, as text.
    """

    stimulus: Array
    response: Array
    observed: Array | None = None
    reward: Array | None = None
    order: int | None = None
    name: str = ""
    counter: Array | None = None
    forced: Array | None = None
    regressors: Mapping[str, Array] = field(default_factory=dict)
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def shown(self) -> Array:
        """What the subject had to go on."""
        return self.stimulus if self.observed is None else self.observed


@dataclass(frozen=True, eq=False)
class Condition:
    """One setting of the target's motion. Trials may differ in length and stimulus.

    `step` is the time between samples, in seconds (or 1, where time counts steps).
    `kind` and `declared` (sigma, tau, diffusion, amplitude, frequency, speed) override what is
    measured. `masked` counts the response samples that ingest dropped, by cause.
    """

    name: str
    step: float
    trials: tuple[Trial, ...]
    dimensions: float | None = None
    kind: Kind | None = None
    declared: Mapping[str, float] = field(default_factory=dict)
    masked: Mapping[str, int] = field(default_factory=dict)


class FastSummary(NamedTuple):
    """A fast response: its filter at each lag, and the factor on the rate at each of its outputs.

    `removed` is the share of the response's noise that it took out.
    """

    lags: list[float]
    filter: list[float]
    outputs: list[float]
    factors: list[float]
    removed: float


@dataclass(frozen=True, eq=False)
class Subject:
    """One cell, animal or person in one group: the unit that gets a ν.

    `cautions` maps the code of each warning from ingest to a sentence for the user.
    `response_kind` is None where the study does not say. `in_steps` says that time counts the
    steps of a task. `readout` names the terms to fit, where the data are not to choose them.
    `omitted` counts the rows of its files that became neither a sample nor a gap, by cause.
    `task` is None until the study's design is settled, and `misreading` names what the columns
    seem to mean instead. Without `has_stimulus`, the trials' is a constant.
    `carry_over` says whether beliefs run on between trials, unless the data are to decide.
    """

    name: str
    conditions: tuple[Condition, ...]
    group: str = "all"
    animal: str | None = None
    cautions: Mapping[str, str] = field(default_factory=dict)
    response_kind: ResponseKind | None = None
    in_steps: bool = False
    readout: Sequence[str] | None = None
    omitted: Mapping[str, int] = field(default_factory=dict)
    task: Task | None = None
    fast: FastSummary | None = None
    options: int = 2
    has_stimulus: bool = True
    covariates: Mapping[str, float] = field(default_factory=dict)
    misreading: str = ""
    carry_over: bool | None = None


class Settled(NamedTuple):
    """What the whole study says of one subject: its task, and the kinds that it alone misreads.

    `strays` are its covariates that are no values, each with a sentence.
    """

    task: Task
    kinds: dict[str, Kind]
    misreading: str = ""
    strays: dict[str, str] | None = None

    def applied_to(self, subject: Subject) -> Subject:
        if self.strays:
            said = " ".join([subject.cautions.get("miss-codes", ""), *self.strays.values()])
            subject = replace(
                subject,
                cautions={**subject.cautions, "miss-codes": said.strip()},
                covariates={**subject.covariates, **dict.fromkeys(self.strays, np.nan)},
            )
        conditions = tuple(
            replace(each, kind=self.kinds[each.name]) if each.name in self.kinds else each
            for each in subject.conditions
        )
        return replace(subject, task=self.task, conditions=conditions, misreading=self.misreading)


def generator_for(seed: int, *names: str) -> np.random.Generator:
    """A random stream that follows from names, so that adding one subject changes no other."""
    digest = hashlib.sha256("\0".join(names).encode()).digest()
    return np.random.default_rng([seed, int.from_bytes(digest[:8])])
