"""Draft a study from the names of files and signals, and their values. What they leave open
stays empty."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.ingest.draft.relations import Pair, clear_pair, following_pairs, hidden_target
from fdtlearn.ingest.draft.survey import MOST_BLOCKS, Found, Surveyed
from fdtlearn.ingest.draft.tasks import DraftedTask, guess_task
from fdtlearn.ingest.formats.table import LABELS
from fdtlearn.ingest.signals.series import CLOCK_NAMES
from fdtlearn.ingest.text.names import matches, words_in

# In order of preference.
_STIMULUS = "stimulus sigma target stim st head command contrast".split()
_RESPONSE = (
    "response resp units spikes spike spiketimes raster rho firing choice choices pc eye gaze lh "
    "rh cursor dff"
).split()
_WAVEFORM = "waveform velocity carrier noise".split()
_SPIKES = {"spikes", "spike", "spiketimes", "raster", "rho"}
_RATE = {"fs", "rate", "srate", "fsample", "samplerate", "sampling"}
_SPLITS = {
    "subject_column": {"unit", "cluster", "neuron", "cell", "subject", "participant"},
    "condition_column": {"condition"},
    "trial_column": {"trial"},
}
_OWNERS = {"subject": ("subj", "participant"), "group": ("grou", "genotype", "diagnosis")}
_A_STEP_CLOSES = 0.15  # Of an error, at least, where rows are steps and not samples of a trace
# What BIDS keeps beside the recordings, and notes
_ABOUT_THE_DATA = re.compile(
    r"(^|/)(participants\.\w+|dataset_description\.json|readme[^/]*|changes[^/]*|licen[sc]e[^/]*)$"
    r"|_(scans|sessions)\.\w+$|_(events|beh|physio|stim|bold|eeg)\.json$",
    re.IGNORECASE,
)
_TRIED_AS_TASKS = 5  # Files
_FIRST = ["subject", "group", "condition", "file", "stimulus_file", "response_file"]

Cells = dict[str, Any]


@dataclass(frozen=True)
class Drafted:
    """`open_keys` are those that the user must still fill in."""

    options: Cells
    samples: pd.DataFrame | None
    open_keys: list[str]
    left_out: list[str]
    candidates: Sequence[Pair] = ()
    remarks: Sequence[str] = ()


def draft_study(files: list[Surveyed], folder: Path) -> Drafted:
    data = [file for file in files if not _ABOUT_THE_DATA.search(file.name)]
    readable = [file for file in data if any(s.holds != "nothing" for s in file.signals)]
    for file in readable[:_TRIED_AS_TASKS]:
        if task := guess_task(folder / file.name, file):
            alike = [each for each in readable if set(task.columns.values()) <= set(each.addresses)]
            left_out = [each.name for each in files if each not in alike]
            return Drafted(*_task_study(task, alike), [], left_out, remarks=task.remarks)
    tidy = [file for file in readable if _is_tidy(file)]
    if len(tidy) == 1 and not any("stimulus" in _row(f) for f in readable if f not in tidy):
        left_out = [file.name for file in files if file not in tidy]
        return Drafted({"table": tidy[0].name}, None, [], left_out)
    rows = _paired([row for file in readable if (row := _row(file))])
    candidates: list[Pair] = []
    if not any({"stimulus", "response"} <= row.keys() for row in rows) and readable:
        alike = [file for file in readable if file.addresses == readable[0].addresses]
        candidates = following_pairs(alike)
        if pair := clear_pair(candidates):
            rows = _rows_by_values(alike, pair)
    rows = rows or [{"file": file.name} for file in readable or data or files]
    for row in rows:
        path = PurePosixPath(row.get("file") or row.get("response_file") or row["stimulus_file"])
        has_subjects = "*" in row.get("response", "") or "subject_column" in row
        if "subject_column" not in row or (len(rows) > 1 and not candidates):
            own = path.stem if has_subjects and "condition_column" in row else ""
            parent = "" if path.parent.name == "" else str(path.parent)
            row["subject"] = parent or (own if has_subjects else folder.resolve().name)
        if "condition_column" not in row:
            row["condition"] = path.stem
    needed = ["stimulus", "response", "rate"]
    open_keys = [key for key in needed if any(_lacks(row, key) for row in rows)]
    open_keys += ["waveform_rate"] * any(row.get("waveform_rate", 0) is None for row in rows)
    sheet = pd.DataFrame(rows, dtype=object).drop(columns="clock", errors="ignore")
    sheet = sheet.replace("", None).dropna(axis=1, how="all")
    shared = {
        key: sheet[key].iloc[0]
        for key in sheet
        if key not in _FIRST and sheet[key].notna().all() and sheet[key].nunique() == 1
    }
    sheet = sheet.drop(columns=list(shared))
    sheet = sheet[[*(key for key in _FIRST if key in sheet), *sheet.columns.difference(_FIRST)]]
    used = {row.get(key) for row in rows for key in _FIRST[3:]}
    left_out = [file.name for file in files if file.name not in used]
    return Drafted(shared | dict.fromkeys(open_keys), sheet, open_keys, left_out, candidates)


def _task_study(task: DraftedTask, files: list[Surveyed]) -> tuple[Cells, pd.DataFrame | None]:
    paths = [PurePosixPath(file.name) for file in files]
    if len(files) == 1 and files[0].is_table:
        renamed = {ours: theirs for ours, theirs in task.columns.items() if ours != theirs}
        columns = {"columns": renamed} if renamed else {}
        return {"table": files[0].name} | columns | task.keys, None
    keys = {
        ours + "_column" * (ours in LABELS): theirs
        for ours, theirs in task.columns.items()
        if ours not in ("order", "animal")
    }
    sheet = pd.DataFrame({"file": [file.name for file in files]})
    if "subject" not in task.columns:
        sheet.insert(0, "subject", [_subject_of(path, paths) for path in paths])
    return keys | task.keys, sheet


def _subject_of(path: PurePosixPath, others: list[PurePosixPath]) -> str:
    if found := re.search(r"sub-([^\W_]+)", str(path)):
        return found[1]
    return str(path.parent) if len({each.parent for each in others}) > 1 else path.stem


def _rows_by_values(files: list[Surveyed], pair: Pair) -> list[Cells]:
    """Rows for files whose names tell nothing, but in which one signal clearly follows another."""
    cells: Cells = {"stimulus": pair.shown, "response": pair.response}
    if target := hidden_target(files[0], pair):
        cells |= {"stimulus": target, "observed": pair.shown}
    clocks = [signal.address for signal in files[0].signals if _is_clock(signal)]
    cells |= {"time": clocks[0], "clock": True} if len(clocks) == 1 else {}
    if target and not clocks and _A_STEP_CLOSES < pair.gain < 1.2:
        cells |= {"response_type": "estimate", "time_unit": "step", "clock": True}
    labels: dict[str, list[str]] = {"subject": [], "group": [], "condition": []}
    for each in zip(*(file.signals for file in files), strict=True):
        name, holds = each[0].address, {signal.holds for signal in each}
        if holds == {"labels"}:
            most = max(len(signal.value) for signal in each)
            holds = {"constant" if most == 1 else "blocks" if most <= MOST_BLOCKS else "labels"}
        if holds == {"blocks"}:
            labels["condition"].append(name)
        for level, starts in _OWNERS.items() if holds == {"constant"} else ():
            labels[level] += [name] * any(word.startswith(starts) for word in words_in(name))
    # Beside another label, a block's number is its order.
    named = [name for name in labels["condition"] if "block" not in words_in(name)]
    labels["condition"] = named or labels["condition"]
    cells |= {f"{level}_column": names[0] for level, names in labels.items() if len(names) == 1}
    return [cells | {"file": file.name} for file in files]


def _lacks(row: Cells, key: str) -> bool:
    return key not in row and not (key == "rate" and row.get("clock"))


def _is_tidy(file: Surveyed) -> bool:
    needed = ("time", "stimulus", "response")
    return file.is_table and all(matches(name, file.addresses) for name in needed)


def _is_clock(signal: Found) -> bool:
    words = words_in(signal.address.rsplit(".", 1)[-1])
    is_time = bool(set(CLOCK_NAMES) & set(words)) and not _SPIKES & set(words)
    return is_time and (signal.holds == "rising" or len(words) == 1)


def _best(signals: Iterable[Found], wanted: list[str]) -> Found | None:
    """The signal with the most telling word in its name, if only one has it."""
    for word in wanted:
        named = [signal for signal in signals if word in words_in(signal.address)]
        named = [signal for signal in named if words_in(signal.address) == [word]] or named
        if named:
            return named[0] if len(named) == 1 else None
    return None


def _row(file: Surveyed) -> Cells:
    """What one file offers: a stimulus, a response, both, or nothing that can be recognised."""
    usable = [s for s in file.signals if s.holds not in ("nothing", "scalar")]
    signals = [s for s in usable if not _is_clock(s) and not s.address.startswith("trials/")]
    moving = [s for s in signals if s.holds not in ("labels", "blocks", "constant")]
    stimulus = _best(moving, _STIMULUS)
    response = _best([s for s in signals if s is not stimulus], _RESPONSE)
    in_name = set(words_in(PurePosixPath(file.name).stem))
    if signals and not (stimulus or response):
        if in_name & set(_STIMULUS):
            stimulus = signals[0]
        elif in_name & set(_RESPONSE):
            response = signals[0]
    roles = {"stimulus": stimulus, "response": response}
    row: Cells = {role: signal.address for role, signal in roles.items() if signal}
    if not row:
        return {}
    row["file"] = file.name
    clocks = [signal for signal in usable if _is_clock(signal) and "/" not in signal.address]
    rates = [s for s in file.signals if s.holds == "scalar" and _RATE & set(words_in(s.address))]
    row["clock"] = bool(clocks) or any(s and s.has_clock for s in (stimulus, response))
    if len(clocks) == 1:
        row["time"] = clocks[0].address
        if words_in(clocks[0].address)[-1] in ("ms", "us"):
            row["time_unit"] = words_in(clocks[0].address)[-1]
    elif len(rates) == 1 and not clocks:
        row["rate"] = rates[0].value
    waveform = _best([s for s in signals if s is not stimulus and s is not response], _WAVEFORM)
    if stimulus and waveform and waveform.holds == "numbers" and _is_spread_of(stimulus, waveform):
        row["waveform"] = waveform.address
        if not waveform.has_clock and waveform.size != stimulus.size:
            row["waveform_rate"] = (
                row["rate"] * waveform.size / stimulus.size if "rate" in row else None
            )
    if response:
        row |= _response_cells(response, file, in_name)
    return row


def _is_spread_of(stimulus: Found, waveform: Found) -> bool:
    """A spread is slow or coarse, and its waveform crosses zero all the time."""
    if waveform.start is None:
        return waveform.size > stimulus.size
    signs = np.sign(waveform.start - np.median(waveform.start))
    return waveform.size >= stimulus.size and bool(np.mean(signs[1:] != signs[:-1]) > 0.1)


def _response_cells(response: Found, file: Surveyed, in_name: set[str]) -> Cells:
    cells: Cells = {}
    words = set(words_in(response.address))
    if _SPIKES & (words | in_name) and response.holds in ("flags", "rising"):
        cells["response_type"] = "spike_counts" if response.holds == "flags" else "spike_times"
    elif words & {"choice", "choices"}:
        cells["response_type"] = "choices"
        if response.holds == "labels" and len(response.value) == 2:
            cells["options"] = ", ".join(response.value)
    names = file.addresses
    if "trials/start_time" in names:
        cells["trials"] = "trials"
        if "trials/condition" in names:
            cells["condition_column"] = "condition"
    elif file.is_table:
        for key, wanted in _SPLITS.items():
            if column := next((n for n in names if wanted & set(words_in(n)[:1])), None):
                cells[key] = column
    return cells


def _paired(rows: list[Cells]) -> list[Cells]:
    """Give each lone response the lone stimulus whose file name is most like its own."""
    stimuli = [row for row in rows if "response" not in row]
    responses = [row for row in rows if "response" in row]
    for row in responses:
        if "stimulus" in row or not stimuli:
            continue
        own = set(words_in(row["file"]))
        likeness = [len(own & set(words_in(other["file"]))) for other in stimuli]
        if likeness.count(max(likeness)) == 1:
            other = stimuli[likeness.index(max(likeness))]
            for role, cells in (("response", row), ("stimulus", dict(other))):
                for key in {"file", "time", "rate", "time_unit"} & cells.keys():
                    row[f"{role}_{key}"] = cells.pop(key)
            row |= {"stimulus": other["stimulus"], "clock": other["clock"] or "rate" in other}
    return responses or stimuli
