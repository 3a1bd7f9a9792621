"""What study.yaml and a row of the sample sheet may say. docs/data.md explains each key."""

import codecs
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator

from fdtlearn.formula import FACTORS, parsed, terms_of
from fdtlearn.ingest.formats.table import TableHints
from fdtlearn.ingest.text.names import plain
from fdtlearn.ingest.text.values import (
    Axes,
    Duration,
    Intervals,
    Items,
    Margin,
    Moment,
    Positive,
    Range,
    Rate,
    Samples,
    Sign,
    TimeUnit,
    Unit,
    Word,
    seconds,
)
from fdtlearn.settings import Settings
from fdtlearn.traces import Kind

FORMAT_VERSION = 1
SHEET_FILE = "samples.tsv"
USUAL_SHEETS = (SHEET_FILE, "samples.csv", "samples.xlsx")
MOST_OPTIONS = 20
DECLARED = ("sigma", "tau", "diffusion", "amplitude", "frequency", "speed")

Role = Literal["stimulus", "response", "waveform"]
ResponseType = Literal["trace", "estimate", "spike_times", "spike_counts", "choices", "stays"]


class Treatment(BaseModel):
    """What applies to a tidy table and to a sample sheet's recordings alike."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    time_unit: Unit | None = None
    rate: Rate | None = None
    start: Moment | None = None
    stop: Moment | None = None
    step: Duration | None = None
    kind: Annotated[Kind, Word] | None = None
    stimulus_transform: Annotated[Literal["none", "log"], Word] = "none"
    envelope: Duration | None = None
    waveform: str | None = None
    valid_range: Range | None = None
    margin: Margin = 0.0
    speed_limit: Positive | None = None
    speed_margin: Margin = 0.0
    exclude: Intervals = ()
    response_type: Annotated[ResponseType, Word] | None = None
    options: Annotated[tuple[str, ...], Items] | None = None
    wrap_at: Positive | None = None
    response_sign: Sign = 1
    reward_sign: Sign = 1
    answer: Annotated[Literal["before", "after"], Word] = "before"

    @field_validator("options")
    @classmethod
    def _distinct(cls, options: tuple[str, ...] | None) -> tuple[str, ...] | None:
        distinct = len({name.casefold() for name in options or ()})
        if options and not 2 <= distinct == len(options) <= MOST_OPTIONS:
            raise ValueError(
                f"expected from 2 to {MOST_OPTIONS} different labels, such as `[L, R]`"
            )
        return options

    @property
    def has_answers(self) -> bool:
        """Whether the responses are answers, which may come step by step."""
        return self.response_type in ("estimate", "choices")

    @property
    def counts_steps(self) -> bool:
        return self.has_answers and self.time_unit == "step" and self.step is None


class RecordingKeys(Treatment):
    """One row of the sample sheet, together with the values that study.yaml shares."""

    subject: str | None = None
    group: str = "all"
    condition: str | None = None
    trial: str | None = None
    animal: str | None = None
    dimensions: Positive | None = None
    order: str | None = None

    sigma: Positive | None = None
    tau: Duration | None = None
    diffusion: Positive | None = None
    amplitude: Positive | None = None
    frequency: Rate | None = None
    speed: Positive | None = None

    file: str | None = None
    time: str | None = None
    trials: str | None = None
    subject_column: str | None = None
    group_column: str | None = None
    condition_column: str | None = None
    trial_column: str | None = None
    time_axis: Annotated[Literal["first", "last"], Word] | None = None

    stimulus: Axes | None = None
    stimulus_file: str | None = None
    stimulus_time: str | None = None
    stimulus_rate: Rate | None = None
    stimulus_time_unit: Unit | None = None
    stimulus_type: Annotated[Literal["trace", "changes", "intervals"], Word] = "trace"
    stimulus_off: str | None = None
    stimulus_values: Annotated[list[str], Items] | None = None
    stimulus_onset: Moment | Annotated[Literal["start"], Word] | None = None
    sync: str | None = None
    other_stimulus: str | None = None
    observed: Axes | None = None
    observed_file: str | None = None
    waveform_file: str | None = None
    waveform_time: str | None = None
    waveform_rate: Rate | None = None
    waveform_time_unit: Unit | None = None

    response: Axes | None = None
    response_file: str | None = None
    response_time: str | None = None
    response_rate: Rate | None = None
    response_time_unit: Unit | None = None
    side: str | None = None
    reward: str | None = None
    forced: str | None = None

    def time_unit_for(self, role: Role) -> TimeUnit | None:
        return getattr(self, f"{role}_time_unit") or self.time_unit

    @property
    def declared(self) -> dict[str, float]:
        return {name: value for name in DECLARED if (value := getattr(self, name)) is not None}


class WithoutStimulus(RecordingKeys):
    """A row with no true values. Its `stimulus` names the outcomes, for their clock."""


class Presentation(BaseModel):
    """What the report says about a study. None of it changes a number."""

    title: str = ""
    time_unit: str = "s"
    stimulus_unit: str = ""
    response_unit: str = ""
    credit: str = ""
    licence: str = ""
    detail: list[str] = []


class StudyFile(RecordingKeys):
    format_version: int = FORMAT_VERSION
    samples: str | None = None
    table: str | None = None
    columns: dict[str, str] = {}
    readout: Annotated[list[str], Items] | None = None
    learners: Annotated[list[str], Items] | None = None
    regressors: dict[str, Annotated[list[str], Items]] = {}
    covariates: Annotated[list[str], Items] = []
    effects: str | None = None
    carry_over: bool | None = None
    keep: dict[str, Annotated[list[str], Items]] = {}
    encoding: str = "utf-8-sig"
    decimal: Literal[".", ","] | None = None
    settings: Settings = Settings()

    title: str = ""
    stimulus_unit: str = ""
    response_unit: str = ""
    credit: str = ""
    licence: str = ""
    detail: Annotated[list[str], Items] = []
    _step_columns: list[str] = []

    @property
    def step_columns(self) -> list[str]:
        """Those that a user's learner asks for, which no key names."""
        return self._step_columns

    def carry_columns(self, names: Iterable[str]) -> None:
        self._step_columns = sorted(set(names))

    def table_hints(self, expected: Collection[str]) -> TableHints:
        return TableHints(expected, self.encoding, self.decimal, self.keep)

    @property
    def shared(self) -> dict[str, Any]:
        """The keys that it gives for every row of the sample sheet."""
        keys = self.model_fields_set & set(RecordingKeys.model_fields)
        return {key: getattr(self, key) for key in keys}

    @property
    def regressor_columns(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.regressors.values() for name in each))

    @field_validator("settings", mode="before")
    @classmethod
    def _with_units(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "max_delay" not in given:
            return given
        delay = given["max_delay"]
        with suppress(ValueError):  # Settings then names the fault.
            delay = delay if isinstance(seconds(delay), Samples) else seconds(delay)
        return given | {"max_delay": delay}

    @field_validator("readout", "learners")
    @classmethod
    def _plain_names(cls, names: list[str] | None, field: ValidationInfo) -> list[str] | None:
        spelled = [plain(name).replace("_", "-") for name in names or ()]
        if field.field_name == "learners" and spelled == ["all"]:
            return None
        return names and [name for name in spelled if name not in ("", "none")]

    @field_validator("effects")
    @classmethod
    def _formula(cls, formula: str | None) -> str | None:
        return formula if formula and terms_of(formula) else None

    def model_post_init(self, context: Any) -> None:
        """What a formula names is a covariate, whether or not it is listed."""
        listed = {plain(name): name for name in (*self.covariates, *FACTORS)}
        for name in parsed(self.effects or "")[1]:
            if (own := listed.setdefault(plain(name), name)) not in (*self.covariates, *FACTORS):
                self.covariates.append(own)
            elif own != name and own not in FACTORS:
                self.covariates[self.covariates.index(own)] = name

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name
        except LookupError:
            raise ValueError("expected an encoding such as utf-8, cp1252 or utf-16") from None

    @field_validator("format_version")
    @classmethod
    def _known_version(cls, version: int) -> int:
        if not 1 <= version <= FORMAT_VERSION:
            raise ValueError(f"this fdtlearn reads version {FORMAT_VERSION}, so upgrade it")
        return version
