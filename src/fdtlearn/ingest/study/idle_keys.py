"""Keys that are given, but have nothing to act on. Ignoring them leaves the data as they are."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from fdtlearn.ingest.cautions import Cautions, ReadingCaution
from fdtlearn.ingest.formats.records import JSON
from fdtlearn.ingest.formats.tables import EXCEL, TABLE_SUFFIXES, TEXT
from fdtlearn.ingest.study.schema import StudyFile, Treatment

_CLEANING = ("valid_range", "margin", "speed_limit", "speed_margin")


def idle_keys(study: StudyFile, rows: Iterable[Treatment], files: Iterable[Path]) -> Cautions:
    """A caution for the keys of study.yaml that act on no row."""
    suffixes = {file.suffix.lower() for file in files}
    each = [dict(_idle(study, row, suffixes)) for row in rows]
    idle = [
        f"`{key}` had no effect, since {why}."
        for key, why in each[0].items()
        if all(key in other for other in each)
    ]
    return {ReadingCaution.KEY_WITHOUT_EFFECT: " ".join(idle)} if idle else {}


def _idle(study: StudyFile, row: Treatment, suffixes: set[str]) -> Iterator[tuple[str, str]]:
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
    if not suffixes & {*TEXT, *JSON}:
        reasons["encoding"] = "no file is text"
    if not suffixes & {*TEXT, *EXCEL, *JSON}:
        reasons["decimal"] = "no file holds numbers as text"
    if suffixes <= set(TABLE_SUFFIXES):
        reasons["time_axis"] = "a table's columns have one axis"
    if study.table and row.rate and row.time_unit != "step":
        reasons["time_unit"] = "`rate` is the clock"
    given = study.model_fields_set | row.model_fields_set
    yield from ((key, why) for key, why in reasons.items() if key in given)
