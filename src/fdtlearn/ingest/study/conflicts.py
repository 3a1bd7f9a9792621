"""Keys that contradict each other, which is a fault, or have nothing to act on, a caution."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from fdtlearn.ingest.cautions import Cautions, ReadingCaution
from fdtlearn.ingest.formats.records import JSON
from fdtlearn.ingest.formats.tables import EXCEL, TABLE_SUFFIXES, TEXT
from fdtlearn.ingest.study.schema import RecordingKeys, StudyFile, Treatment
from fdtlearn.ingest.text.names import listing

_CLEANING = ("valid_range", "margin", "speed_limit", "speed_margin")
CLOCK_PREFIXES = ("", "stimulus_", "response_", "waveform_")


def row_faults(row: RecordingKeys, study: StudyFile) -> Iterator[str]:
    for role in ("stimulus", "response"):
        if not getattr(row, role):
            yield f"`{role}` is not given. Name its column, variable or channel."
    for prefix in CLOCK_PREFIXES:
        if getattr(row, f"{prefix}time") and getattr(row, f"{prefix}rate"):
            yield f"both `{prefix}time` and `{prefix}rate` are given. Keep one."
    if row.start is not None and row.stop is not None and row.start >= row.stop:
        yield f"`start` ({row.start:g}) must come before `stop` ({row.stop:g})."
    if row.stimulus_onset == "start" and row.start is None and not row.trials:
        yield "`stimulus_onset: start` needs a window. Give `start`, or `trials`."
    if row.response_type == "stays" and row.step is None:
        yield "stays need a `step`: the length of the bins in which time on each side is counted."
    if row.observed_file and not row.observed:
        yield "`observed_file` needs `observed`, the name of its signal."
    for key in ("waveform_file", "waveform_time", "waveform_rate", "waveform_time_unit"):
        if getattr(row, key) and not row.waveform:
            yield f"`{key}` needs `waveform`, the name of its signal."
    for key in ("stimulus_off", "stimulus_values"):
        if getattr(row, key) and row.stimulus_type != "intervals":
            yield f"`{key}` goes with `stimulus_type: intervals`. Add that, or remove it."
    if row.stimulus_type == "intervals" and not row.stimulus_off:
        yield "`stimulus_type: intervals` needs `stimulus_off`, the times at which it went off."
    if row.side and row.response_type != "stays":
        yield "`side` goes with `response_type: stays`. Add that, or remove it."
    if row.options and row.response_type not in ("choices", "stays"):
        yield "`options` go with `response_type: choices` or `stays`. Add that, or remove them."
    if row.other_stimulus and (row.envelope or row.observed):
        yield "`other_stimulus` cannot go with `envelope` or `observed`. Keep one."
    yield from task_faults(row, study, bool(row.observed))


def task_faults(row: Treatment, study: StudyFile, has_observed: bool) -> Iterator[str]:
    is_choice, options = row.response_type == "choices", row.options or ("1", "0")
    if len(options) > 2 and row.response_type == "stays":
        yield "stays are at one of two `options`. Name two."
    if len(options) > 2 and is_choice and has_observed:
        yield "`observed` says which of two options won. With more, give `reward` in its place."
    for key, is_given in (("regressors", study.regressors), ("answer", row.answer == "after")):
        if is_given and not row.has_answers:
            yield f"`{key}` needs `response_type: estimate` or `response_type: choices`."
    for name, columns in study.regressors.items() if row.has_answers else ():
        if is_choice and len(columns) != len(options):
            lacking = options[len(columns) :]
            yield (
                f"the regressor `{name}` has {listing(columns)}"
                + f", and no column for the option {listing(lacking)}" * bool(lacking)
                + f". Give one column for each of the options {listing(options)}, in that order."
            )
        elif not is_choice and len(columns) != 1:
            yield f"the regressor `{name}` has {listing(columns)}. For reports, give one column."


def idle_keys(study: StudyFile, rows: Iterable[Treatment], files: Iterable[Path]) -> Cautions:
    """A caution for the keys of study.yaml that act on no row."""
    suffixes = {file.suffix.lower() for file in files}
    each = [_idle(study, row, suffixes) for row in rows]
    idle = [
        f"`{key}` had no effect, since {why}."
        for key, why in each[0].items()
        if all(key in other for other in each)
    ]
    return {ReadingCaution.KEY_WITHOUT_EFFECT: " ".join(idle)} if idle else {}


def _idle(study: StudyFile, row: Treatment, suffixes: set[str]) -> dict[str, str]:
    reasons: dict[str, str] = {}
    if row.response_type in ("spike_times", "spike_counts", "choices", "stays"):
        reasons |= dict.fromkeys(_CLEANING, f"it cleans traces, and these are {row.response_type}")
    elif not row.speed_limit:
        reasons["speed_margin"] = "no `speed_limit` is given"
    if row.response_type in ("choices", "stays"):
        reasons["waveform"] = "choices have no fast response"
    if row.response_type != "choices":
        reasons |= dict.fromkeys(("reward", "reward_sign", "forced"), "the response is no choice")
    if row.response_type not in (None, "trace", "estimate"):
        reasons |= dict.fromkeys(("wrap_at", "response_sign"), f"these are {row.response_type}")
    if row.response_type not in ("choices", "stays"):
        reasons["options"] = "the response is no choice"
    if row.response_type is not None and not row.has_answers:
        reasons["carry_over"] = "it is for a task in steps"
    if not suffixes & {*TEXT, *JSON}:
        reasons["encoding"] = "no file is text"
    if not suffixes & {*TEXT, *EXCEL, *JSON}:
        reasons["decimal"] = "no file holds numbers as text"
    if suffixes <= set(TABLE_SUFFIXES):
        reasons["time_axis"] = "a table's columns have one axis"
    if study.table and row.rate and row.time_unit != "step":
        reasons["time_unit"] = "`rate` is the clock"
    given = study.model_fields_set | row.model_fields_set
    return {key: why for key, why in reasons.items() if key in given}
