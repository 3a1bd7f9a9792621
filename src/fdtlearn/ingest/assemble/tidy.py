"""The tidy table: one row per sample. It is read once, parked by subject, and never held whole."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import IO

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fdtlearn.errors import InputError
from fdtlearn.ingest.assemble.across_subjects import cross_checked
from fdtlearn.ingest.formats.table import LABELS, Table, frame_table, lists_in
from fdtlearn.ingest.signals import choices
from fdtlearn.ingest.signals.alignment import RecordedStimulus, Response, align
from fdtlearn.ingest.signals.clock import (
    Grid,
    counted_grid,
    find_grid,
    skipped_rows,
    tidy_step,
    uneven_stamps,
)
from fdtlearn.ingest.signals.gathering import build_subject
from fdtlearn.ingest.signals.run import ConditionRuns, Covariates, Run
from fdtlearn.ingest.signals.tracks import even_track
from fdtlearn.ingest.study.conflicts import idle_keys
from fdtlearn.ingest.study.layout import LENIENT, NUMBERS, STAMPS, Layout, find_layout
from fdtlearn.ingest.study.schema import StudyFile
from fdtlearn.ingest.text.names import as_numbers, coded_labels
from fdtlearn.ingest.text.numbers import holds_clock_times, to_numbers, to_seconds
from fdtlearn.ingest.text.values import SECONDS
from fdtlearn.labels import label_order
from fdtlearn.traces import Array, Subject

_IN_MEMORY = 2**24  # bytes; more than this goes to a temporary file
_OPTIONAL = (*LENIENT, STAMPS)  # No value in these is an error.

Labels = tuple[str, ...]  # one trial's cells in the LABELS columns
Rows = NDArray[np.void]


def subjects_from_table(
    table: pd.DataFrame, name: str, options: StudyFile | None = None
) -> Iterator[Subject]:
    """One Subject per subject and group. `name` is the subject's where no column gives one."""
    if any(table.index.names) and not set(table.index.names) & set(table.columns):
        table = table.reset_index()
    options = options or StudyFile()
    subjects = read_tidy(frame_table(table, "The table").keeping(options.keep), name, options)
    return cross_checked(subjects, idle_keys(options, [options], []))


def read_tidy(table: Table, name: str, options: StudyFile) -> Iterator[Subject]:
    layout = find_layout(table, options)
    if options.response_type in ("spike_times", "stays"):
        raise InputError(
            f"{table.source} has a row for each sample, so `response_type` cannot be "
            f"{options.response_type}. Name the file in `file:`, or give trace, estimate "
            "or choices."
        )
    with tempfile.SpooledTemporaryFile(_IN_MEMORY) as file:
        store = _Store(file, layout, options.response_type == "choices")
        words = [*LABELS, "forced", *["response"] * store.has_choices]
        words += [f"learner {name}" for name in options.step_columns]
        text = [layout.positions[column] for column in words if column in layout.positions]
        numbers = [at for column in store.numbers if (at := layout.positions[column]) not in text]
        for piece in table.data(text, numbers):
            store.add(piece)
        if not store.trials:
            raise InputError(f"{table.source} has a header but no rows. Add one row per sample.")
        store.refuse_blank_labels()
        layout = replace(layout, time_unit=store.time_unit)
        ownerless = table.omitted + Counter({"rows without values": store.omitted})
        column = f"{table.source}: column `{table.headers[layout.positions['response']]}`"
        meanings = choices.option_values(store.tally, column, options.options)
        for subject, group in sorted(store.parts, key=lambda owner: label_order(*owner)):
            runs_of: dict[str, ConditionRuns] = defaultdict(ConditionRuns)
            animals, covariates = set(), Covariates()
            for (_, _, condition, trial, animal), rows in store.trials_of(subject, group):
                repeats = runs_of[condition or "1"]
                animals.add(animal)
                if len(animals) > 1:
                    raise InputError(
                        f"{table.source}, row {rows['row'][0]}: subject {subject or name} has more "
                        f"than one `animal` ({', '.join(map(repr, sorted(animals)))}). Give every "
                        "row its animal, and subjects from different animals different names."
                    )
                if store.has_choices:
                    made = ~np.isnan(rows["response"])
                    rows["response"][made] = meanings[rows["response"][made].astype(int)]
                repeats.runs[trial] = run = _run(rows, layout, options)
                run.name, run.omitted = trial, run.omitted + ownerless
                ownerless.clear()
                repeats.dimensions = _dimensions(rows, repeats.dimensions, layout)
                repeats.kind = options.kind
                for each in options.covariates:
                    covariates.add(each, rows[f"covariate {each}"], partial(_locate, rows, layout))
            yield build_subject(
                subject or name, group or "all", animals.pop() or None, runs_of, options, covariates
            )


class _Store:
    """Rows as numbers in one file, with a note of where each subject's parts lie."""

    def __init__(self, file: IO[bytes], layout: Layout, has_choices: bool) -> None:
        self.file, self.layout, self.has_choices = file, layout, has_choices
        self.choices: dict[str, int] = {}  # the code that stands for each label in `response`
        self.tally: Counter[str] = Counter()
        self.numbers = [column for column in layout.positions if column not in LABELS]
        self.dtype = np.dtype([("trial", "i4"), ("row", "u4"), *((n, "f8") for n in self.numbers)])
        self.trials: dict[Labels, tuple[int, int]] = {}  # its number, and its first row
        self.parts: dict[Labels, list[tuple[int, int]]] = defaultdict(list)  # offset and size
        self.omitted, self.time_unit = 0, layout.time_unit
        self._labels: list[Labels] = []

    def add(self, piece: pd.DataFrame) -> None:
        positions = self.layout.positions
        rows = np.empty(len(piece), self.dtype)
        rows["row"] = piece.index
        filled = np.zeros(len(piece), bool)
        for column in self.numbers:
            rows[column] = self._numbers(column, piece[positions[column]])
            filled |= ~np.isnan(rows[column]) & (column in (*NUMBERS, "waveform"))
        named = [positions[column] for column in LABELS if column in positions]
        if "time" not in positions:  # Then a row with no values is a gap, if it is in a trial.
            is_labelled = (piece[named].notna() & piece[named].ne("")).any(axis=1).to_numpy()
            filled |= is_labelled | (not named)
        if not filled.all():
            rows, piece = rows[filled], piece[filled]
            self.omitted += len(filled) - len(rows)
        codes, trials = _factorize_labels(piece, positions)
        numbers, owners = [], []
        subjects: dict[Labels, int] = {}
        for labels, first in trials:
            if labels not in self.trials:
                self.trials[labels] = len(self.trials), int(rows["row"][first])
                self._labels.append(labels)
            numbers.append(self.trials[labels][0])
            owners.append(subjects.setdefault(labels[:2], len(subjects)))
        rows["trial"] = np.array(numbers, int)[codes]
        for key, part in zip(subjects, _split_by(rows, np.array(owners, int)[codes]), strict=True):
            self.parts[key].append((self.file.tell(), part.nbytes))
            self.file.write(part.data)

    def _numbers(self, column: str, cells: pd.Series) -> Array:
        table = self.layout.table
        header = table.headers[self.layout.positions[column]]
        if self.layout.positions[column] in table.listed and (lists := lists_in(cells)):
            if max(map(len, lists)) > 1:
                raise InputError(
                    f"{table.source}: column `{header}` has a list in each cell, so this is no "
                    "table with a row for each sample. Name it in `file:`, and each row is a trial."
                )
            cells = pd.Series([next(iter(each), None) for each in lists], cells.index, object)
        if column == "response" and self.has_choices:
            (codes, found), seen = coded_labels(cells), self.choices
            for name, count in zip(found, np.bincount(codes + 1)[1:], strict=False):
                self.tally.update({name: int(count)} if name else {})
            return np.array([seen.setdefault(n, len(seen)) if n else np.nan for n in found])[codes]
        if column.startswith("learner "):
            return as_numbers(cells)
        if column == "forced":
            codes, found = coded_labels(cells)
            return choices.are_forced(found)[codes]
        if column == "time" and cells.dtype.kind != "f" and holds_clock_times(cells):
            self.time_unit = "s"
        try:
            convert = to_seconds if column in ("time", STAMPS) else to_numbers
            return convert(cells, table.source, header, table.decimal)
        except InputError as fault:
            if column in _OPTIONAL and not (column == "reward" and self.has_choices):
                return np.full(len(cells), -np.inf)
            if column == "stimulus":
                fault.args = (f"{fault} If it is not what the subject tracks, rename the column.",)
            raise

    def trials_of(self, subject: str, group: str) -> Iterator[tuple[Labels, Rows]]:
        content = bytearray()
        for offset, size in self.parts[subject, group]:
            self.file.seek(offset)
            content += self.file.read(size)
        rows = np.frombuffer(content, self.dtype)
        for part in _split_by(rows, rows["trial"]):
            yield self._labels[part["trial"][0]], part

    def refuse_blank_labels(self) -> None:
        """A label on some rows only, as merged cells leave it, would split a trial in two."""
        for depth, column in enumerate(LABELS[:4]):
            # Subjects may be labelled in different ways, but each in one way.
            scope = min(depth, 1)
            named = {labels[:scope] for labels in self.trials if labels[depth]}
            for labels, (_, row) in self.trials.items():
                if not labels[depth] and labels[:scope] in named:
                    raise InputError(
                        f"{self.layout.table.source}, row {row}: column `{column}` is empty, "
                        "though other rows fill it. Repeat the label on every row."
                    )


def _factorize_labels(
    piece: pd.DataFrame, positions: dict[str, int]
) -> tuple[NDArray[np.intp], list[tuple[Labels, int]]]:
    """A code for each row's labels; and for each code, the labels and its first row."""
    combined = np.zeros(len(piece), np.intp)
    columns = []
    for column in LABELS:
        codes, labels = np.full(len(piece), -1), [""]
        if column in positions:
            codes, labels = coded_labels(piece[positions[column]])
            combined = pd.factorize(combined * len(labels) + codes + 1)[0]
        columns.append((codes, labels))
    # Codes count up in order of appearance, so each new maximum is a first row.
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(combined), prepend=-1))
    return combined, [(tuple(text[codes[n]] for codes, text in columns), int(n)) for n in firsts]


def _split_by(rows: Rows, keys: NDArray[np.integer]) -> Iterator[Rows]:
    """The rows of each key, keys ascending, rows in their own order."""
    if not len(rows):
        return
    if (keys[1:] >= keys[:-1]).all():
        yield from np.split(rows, np.flatnonzero(np.diff(keys)) + 1)
        return
    order = np.argsort(keys, kind="stable")
    for part in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
        yield rows[part]


def _locate(rows: Rows, layout: Layout, sample: int) -> str:
    return f"{layout.table.source}, row {rows['row'][sample]}"


def _run(rows: Rows, layout: Layout, options: StudyFile) -> Run:
    locate, has_stimulus = partial(_locate, rows, layout), "stimulus" in layout.positions
    values = np.stack([rows["stimulus"] if has_stimulus else np.ones(len(rows)), rows["response"]])
    if "time" in layout.positions:
        counts_steps = options.has_answers and layout.time_unit == "step" and not options.step
        grid = (counts_steps and counted_grid(rows["time"], values)) or find_grid(
            rows["time"], values, locate, layout.restart_remedy
        )
        scale = SECONDS[layout.time_unit or "s"]
    else:
        every = np.arange(1 + np.flatnonzero(~np.isnan(values).all(axis=0)).max(initial=0))
        cautions = {} if options.keep else skipped_rows(rows["row"].astype(int))
        if STAMPS in layout.positions:
            cautions |= uneven_stamps(rows[STAMPS], locate)
        grid, scale = Grid(0.0, 1 / (options.rate or 1), every, every, cautions), 1.0
    name = f"the trial at {locate(0)}"
    if len(grid.slots) < 2:
        return Run(name, np.nan, values[0, :1], values[1, :1])
    step = tidy_step(grid.step * scale)
    clock = even_track(name, grid.place(values[0]), grid.start * scale, step)
    kind = options.response_type
    others = [f"regressor {name}" for name in options.regressor_columns]
    others += [f"learner {name}" for name in options.step_columns]
    others += ["likelihood", *["reward", "forced"] * (kind in (None, "choices"))]
    tracks = {
        column: replace(clock, values=grid.place(rows[column]))
        for column in ("response", "observed", "waveform", *others)
        if column in layout.positions
    }
    stimulus = RecordedStimulus(clock, tracks.pop("observed", None), tracks.pop("waveform", None))
    response = Response(tracks.pop("response"), kind or "trace", beside=tracks)
    run = align(stimulus, response, options, (options.start, options.stop))
    run.cautions |= grid.cautions | layout.cautions
    run.has_stimulus = has_stimulus
    run.omitted += grid.omitted(len(rows))
    if kind == "choices":
        choices.refuse_obtained_income(run.stimulus, run.response, f"`stimulus` in {name}")
        run.cautions |= choices.third_option(values[1])
    places = np.unique(rows["order"]) if "order" in layout.positions else np.zeros(0)
    places = places[~np.isnan(places)]
    run.declare(kind, layout.time_unit, " ".join(map(str, places[:2])) or None)
    return run


def _dimensions(rows: Rows, so_far: float | None, layout: Layout) -> float | None:
    if "dimensions" not in layout.positions:
        return None
    given = rows[~np.isnan(rows["dimensions"])]
    if not len(given):
        return so_far
    values = given["dimensions"]
    expected = float(values[0]) if so_far is None else so_far
    wrong = (values != expected) | (values <= 0) | np.isinf(values)
    if wrong.any():
        raise InputError(
            f"{layout.table.source}, row {given['row'][wrong][0]}: column `dimensions` holds "
            f"{values[wrong][0]:g}. It must be one positive number throughout a condition."
        )
    return expected
