"""A planned study on disk: stimulus files, a sample sheet in running order, and plan.json."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from fdtlearn import __version__
from fdtlearn.errors import InputError
from fdtlearn.experiments.planning.design import PlannedDesign, counterbalanced, declared
from fdtlearn.experiments.planning.rig import Rig
from fdtlearn.experiments.simulate.readouts import spike_times
from fdtlearn.experiments.simulate.stimuli import Course, Target
from fdtlearn.experiments.simulate.waveforms import Waveform
from fdtlearn.files import PLAN_FILE, read_json, write_json, write_tsv
from fdtlearn.ingest.study.study_file import write_study
from fdtlearn.traces import Array, Subject, generator_for

FORMAT_VERSION = 1
_SESSIONS = "sessions.tsv"
_SYNC_PULSE = 0.02  # Seconds

_RESPONSE_TYPES = {"trace": "trace", "spikes": "spike_times", "choices": "choices"}
_RESPONSE_FILES = {
    "trace": "columns `time` and `response`",
    "spikes": "one column, `response`, of spike times",
    "choices": "columns `time` and `response` (1 or 0)",
}


def write_plan(folder: Path, design: PlannedDesign, n_subjects: int, seed: int) -> None:
    """The study, which lacks only its responses, and what `read_plan` needs."""
    digits = max(len(str(n_subjects)), 2)
    names = [f"s{number:0{digits}}" for number in range(1, n_subjects + 1)]
    sheet = pd.concat(_session(design, name, number) for number, name in enumerate(names))
    for name in names:
        (folder / "responses" / name).mkdir(parents=True)
    comment = (
        "Show the stimuli in the order of samples.tsv, holding each value until the next.\n"
        f"Save each response where that sheet says, with {_RESPONSE_FILES[design.rig.recorded]}.\n"
        "Times are in seconds from the trial's start. Delete the rows that were not recorded."
    )
    if design.rig.waveform:
        comment += (
            "\nOr save one file for each subject, such as responses/s01.csv, with its spike times\n"
            f"in `response` and each sync pulse's start in `sync`. Set `samples` to {_SESSIONS}."
        )
    sheet = _write_protocol(folder, design, design.targets(seed), sheet, comment, seed)
    if design.rig.waveform:
        whole = sheet.assign(response_file="responses/" + sheet["subject"] + ".csv", sync="sync")
        write_tsv(whole, folder / _SESSIONS)
    write_plan_file(folder, seed, asdict(design))


def write_plan_file(folder: Path, seed: int, plan: dict[str, object]) -> None:
    header = {"format_version": FORMAT_VERSION, "fdtlearn": __version__, "seed": seed}
    write_json(header | plan, folder / PLAN_FILE)


def read_plan(folder: Path) -> tuple[PlannedDesign, list[Target]]:
    """The design, and the stimuli as their files have them, in tracked units from mid-range."""
    path = folder / PLAN_FILE
    if not path.is_file():
        raise InputError(f"{folder} has no {PLAN_FILE}. Give the --out folder of `fdtlearn plan`.")
    try:
        stored = read_json(path)
        if stored["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path} is from a later fdtlearn. Upgrade fdtlearn to open it.")
        if "cursor" in stored:
            raise InputError(f"{folder} plans a cursor task, which `fdtlearn task` runs on people.")
        rig, drives = Rig(**stored["rig"]), tuple(Course(**drive) for drive in stored["drives"])
        design = PlannedDesign(rig, drives, tuple(stored["repeats"]), stored["n_samples"])
        targets = []
        for drive, trial, repeats in design.runs:
            path = folder / _stimulus_file(design, drive, trial)
            shown = pd.read_csv(path)["stimulus"].to_numpy(float)
            targets.append(Target(drive, rig.step, rig.tracked(shown), repeats))
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(
            f"{path} is missing, or not as `fdtlearn plan` wrote it. Restore it, or plan again."
        ) from None
    return design, targets


def write_recording(
    folder: Path,
    design: PlannedDesign,
    targets: Sequence[Target],
    subjects: Iterable[Subject],
    comment: str,
    seed: int,
) -> None:
    """The planned study as a lab would have it after recording these subjects."""
    sessions = []
    for number, subject in enumerate(subjects):
        session = _session(design, subject.name, number)
        conditions = {condition.name: condition for condition in subject.conditions}
        rng = generator_for(seed, subject.name, "events")
        for name, trial, file in session[["condition", "trial", "response_file"]].to_numpy():
            response = conditions[name].trials[trial - 1].response
            if waveform := design.rig.played(seed):
                rates = waveform.spikes(response, name, trial, rng).ravel()
                columns = {"response": spike_times(rates, waveform.frame, rng)}
            else:
                columns = _as_recorded(response, design.rig, rng)
            _write_columns(columns, folder / file)
        sessions.append(session.assign(group=subject.group))
    _write_protocol(folder, design, targets, pd.concat(sessions), comment, seed)


def _session(design: PlannedDesign, subject: str, number: int) -> pd.DataFrame:
    drives = [design.drives[index] for index in counterbalanced(design.repeats, number)]
    names = pd.Series([drive.name for drive in drives])
    trials = names.groupby(names).cumcount() + 1
    sheet = pd.DataFrame(
        {
            "subject": subject,
            "order": names.index + 1,
            "condition": names,
            "trial": trials,
            "stimulus_file": [
                _stimulus_file(design, *run) for run in zip(drives, trials, strict=True)
            ],
            "response_file": [f"responses/{subject}/{order + 1:03}.csv" for order in names.index],
        }
    )
    return sheet.join(pd.DataFrame(map(declared, drives)))


def _stimulus_file(design: PlannedDesign, drive: Course, trial: int) -> str:
    return f"stimuli/{drive.name}{f'-{trial}' * design.rig.fresh}.csv"


def _write_protocol(
    folder: Path,
    design: PlannedDesign,
    targets: Sequence[Target],
    sheet: pd.DataFrame,
    comment: str,
    seed: int,
) -> pd.DataFrame:
    """Returns the sheet as it was written."""
    rig = design.rig
    for target, (drive, trial, _) in zip(targets, design.runs, strict=True):
        columns = {
            "time": _clock(len(target.values), rig.step),
            "stimulus": rig.shown(target.values),
        }
        _write_columns(columns, folder / _stimulus_file(design, drive, trial))
    options: dict[str, object] = {
        "stimulus": "stimulus",
        "response": "response",
        "response_type": _RESPONSE_TYPES[rig.recorded],
    }
    if rig.log:
        options["stimulus_transform"] = "log"
    if waveform := rig.played(seed):
        sheet = sheet.assign(
            waveform_file=_write_waveforms(folder, design, targets, sheet, waveform)
        )
        options |= {"waveform": "waveform", "waveform_rate": round(1 / waveform.frame, 9)}
        comment += (
            f"\nPlay each row's `waveform_file`, at {1 / waveform.frame:g} values a second, in "
            f"{rig.unit or 'the units of --range'}.\nIts spread is the stimulus, it stays within "
            f"±{rig.peak:.4g}, and its `sync` is 1 as it starts."
        )
    if rig.lead_in:
        options["exclude"] = [[0, rig.lead_in]]
    if rig.unit:
        options["stimulus_unit"] = rig.unit
    write_study(folder, options, sheet, comment)
    return sheet


def _write_waveforms(
    folder: Path,
    design: PlannedDesign,
    targets: Sequence[Target],
    sheet: pd.DataFrame,
    waveform: Waveform,
) -> list[str]:
    """Each row's file, which all subjects share."""
    runs = zip(targets, design.runs, strict=True)
    spreads = {_stimulus_file(design, *run[:2]): design.rig.shown(t.values) for t, run in runs}
    files: list[str] = []
    for name, trial, spread in sheet[["condition", "trial", "stimulus_file"]].to_numpy():
        file = f"{spread.removesuffix('.csv')}-waveform-{waveform.number(trial)}.csv"
        if not (folder / file).exists():
            values = spreads[spread][:, None] * waveform.noise(name, trial, design.n_samples)
            time = _clock(values.size, waveform.frame)
            name = f"waveform ({design.rig.unit})" if design.rig.unit else "waveform"
            columns: dict = {name: values.ravel().astype(np.float32), "time": time}
            columns["sync"] = (time < _SYNC_PULSE) * 1.0
            _write_columns(columns, folder / file)
        files.append(file)
    return files


def _as_recorded(response: Array, rig: Rig, rng: np.random.Generator) -> dict[str, Array]:
    if rig.recorded == "spikes":
        return {"response": spike_times(response, rig.step, rng)}
    if rig.recorded == "trace":
        return {"time": _clock(len(response), rig.step), "response": response}
    frames = rig.frames_per_step
    chosen = np.arange(frames) < np.rint(response * frames)[:, None]
    choices = rng.permuted(chosen, axis=1).ravel().astype(float)
    return {"time": _clock(len(choices), 1 / rig.frame_rate), "response": choices}


def _clock(count: int, step: float) -> Array:
    return (step * np.arange(count, dtype=float)).round(9)


def _write_columns(columns: dict[str, Array], path: Path) -> None:
    """Arrow writes the millions of spike times ten times faster than pandas."""
    path.parent.mkdir(parents=True, exist_ok=True)
    csv.write_csv(pa.table(columns), path)
