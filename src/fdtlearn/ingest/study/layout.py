"""Which of a tidy table's columns is which."""

from dataclasses import dataclass
from itertools import combinations

from fdtlearn.errors import InputError
from fdtlearn.formula import parsed
from fdtlearn.ingest.cautions import Cautions, ReadingCaution
from fdtlearn.ingest.formats.table import LABELS, Table
from fdtlearn.ingest.study.conflicts import task_faults
from fdtlearn.ingest.study.schema import StudyFile
from fdtlearn.ingest.text.names import listing, matches, nearest, split_unit, suggestion
from fdtlearn.ingest.text.values import TimeUnit, time_unit_named

NUMBERS = ("time", "stimulus", "response", "observed", "dimensions")
# Tables have long had columns of these names with other meanings, so no value in them is an error.
LENIENT = ("reward", "order", "forced", "likelihood")
COLUMNS = (*NUMBERS, "waveform", *LENIENT, *LABELS)
STAMPS = "stamps"  # A `time` column where `rate` is the clock. It only checks the rows.
# Names under which labs keep a column that would change the answer
_OTHER_NAMES = {
    "observed": ("outcome",),
    "subject": ("participant", "cell", "unit"),
    "trial": ("session",),
    "group": ("genotype", "treatment"),
    "animal": ("mouse", "rat"),
}


@dataclass(frozen=True)
class Layout:
    table: Table
    positions: dict[str, int]
    time_unit: TimeUnit | None
    unused: list[str]
    cautions: Cautions

    def unit(self, column: str) -> str:
        """The unit in a header such as `response (Hz)`."""
        at = self.positions.get(column)
        return "" if at is None else split_unit(self.table.headers[at])[1]

    @property
    def restart_remedy(self) -> str:
        remedy = "If these are separate runs, tell them apart in a `trial` column"
        absent = [f"`{n}`" for n in ("condition", "subject") if n not in self.positions]
        remedy += f" (or {' or '.join(absent)})." if absent else "."
        if self.unused:
            remedy += f" Not used: {listing(self.unused)}; `columns:` in study.yaml renames them."
        return remedy


def headers_sought(options: StudyFile) -> dict[str, str]:
    """A waveform's column counts only where a key names it."""
    named = ({"waveform": options.waveform} if options.waveform else {}) | options.columns
    named |= {f"regressor {name}": name for name in options.regressor_columns}
    named |= {f"covariate {name}": name for name in options.covariates}
    named |= {f"learner {name}": name for name in options.step_columns}
    return {column: column for column in COLUMNS if column != "waveform"} | named


def find_layout(table: Table, options: StudyFile) -> Layout:
    table.require(options.keep)
    sought = headers_sought(options)
    found = {column: matches(header, table.headers) for column, header in sought.items()}
    for column, number in options.columns.items():
        if not found.get(column) and number.isdigit() and 0 < int(number) <= len(table.headers):
            found[column] = [int(number) - 1]
    renamed = {n for column in options.columns for n in found[column]}
    for column in set(sought) & set(COLUMNS) - set(options.columns):
        found[column] = [n for n in found[column] if n not in renamed]
    positions = {column: at[0] for column, at in found.items() if at}
    unused = [h for n, h in enumerate(table.headers) if h and n not in positions.values()]
    unused = [header for header in unused if not matches(header, list(options.keep))]
    if options.rate is not None and "time" in positions:
        positions[STAMPS] = positions.pop("time")
    for at in found.values():
        if len(at) > 1:
            raise InputError(
                f"{table.source}: columns {at[0] + 1} and {at[1] + 1} are both named "
                f"`{table.headers[at[0]]}`. Rename or remove one."
            )
    for one, other in combinations(positions, 2):
        is_signal = other in ("stimulus", "response", "observed", "reward")
        may_share = not is_signal or (one, other) == ("stimulus", "observed")
        if positions[one] == positions[other] and not may_share:
            raise InputError(
                f"{table.source}: `{table.headers[positions[one]]}` is named as both `{one}` and "
                f"`{other}`. Give each a column of its own."
            )
    required = {"time", "stimulus", "response", *options.columns, *{"waveform"} & set(sought)}
    if options.rate is not None or (options.time_unit == "step" and "time" not in options.columns):
        required.remove("time")
    if options.has_answers and {"observed", "reward"} & positions.keys():
        required -= {"stimulus"} - options.columns.keys()
    for column in (each for each in sought if each not in COLUMNS and each not in positions):
        key = f"{column.split()[0]}s"
        key = "effects" if sought[column] in parsed(options.effects or "")[1] else key
        raise InputError(
            f"{table.source} has no column `{sought[column]}`, which `{key}` names; "
            f"it has {listing(table.headers)}.{suggestion(sought[column], unused)}"
        )
    for fault in task_faults(options, options, "observed" in positions):
        raise InputError(f"{table.source}: {fault}")
    if missing := [sought[n] for n in COLUMNS if n in required and n not in positions]:
        close = [f"`{h}` to `{name}`" for name in missing if (h := _likely(name, unused))]
        raise InputError(
            f"{table.source} has no column {listing(missing)}; it has {listing(table.headers)}. "
            f"{'Rename ' + ' and '.join(close) if close else 'Add or rename the column'}, or map "
            "your names in study.yaml, as in `columns: {response: firing_rate}`."
        )
    misspelt = " ".join(
        f"The column `{header}` was not used. If it is `{column}`, rename it."
        for column in NUMBERS + LABELS
        if column not in positions and (header := _likely(column, unused))
    )
    cautions = {ReadingCaution.UNUSED_COLUMN: misspelt} if misspelt else {}
    cautions |= table.cautions
    if "subject" in positions:
        cautions.pop(ReadingCaution.SEVERAL_RESULTS, None)
    return Layout(table, positions, _time_unit(table, positions, options), unused, cautions)


def _likely(column: str, unused: list[str]) -> str | None:
    others = (unused[n] for name in _OTHER_NAMES.get(column, ()) for n in matches(name, unused))
    return nearest(column, unused, 0.8) or next(others, None)


def _time_unit(table: Table, positions: dict[str, int], options: StudyFile) -> TimeUnit | None:
    if options.time_unit or "time" not in positions:
        return options.time_unit or ("s" if options.rate else None)
    header = table.headers[positions["time"]]
    written = split_unit(header)[1]
    unit = time_unit_named(written)
    if written and unit is None:
        raise InputError(
            f"{table.source}: the unit of column `{header}` is not one of s, ms, us or step. "
            "Convert the times, or give `time_unit` in study.yaml."
        )
    return unit
