"""A study's subjects, one at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing

import numpy as np
import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.ingest.assemble.across_subjects import cross_checked
from fdtlearn.ingest.assemble.entries import Entry, list_entries
from fdtlearn.ingest.assemble.library import Library, Sources, is_silent
from fdtlearn.ingest.assemble.opening import OpenedStudy, open_tidy
from fdtlearn.ingest.assemble.recordings import read_pairs
from fdtlearn.ingest.assemble.splits import Cut
from fdtlearn.ingest.assemble.tidy import read_tidy
from fdtlearn.ingest.cautions import Cautions, ReadingCaution, overruled
from fdtlearn.ingest.formats.addresses import find, neighbour
from fdtlearn.ingest.formats.table import frame_table
from fdtlearn.ingest.signals import choices
from fdtlearn.ingest.signals.alignment import align
from fdtlearn.ingest.signals.gathering import build_subject
from fdtlearn.ingest.signals.reading import find_trials, read_event_times
from fdtlearn.ingest.signals.run import ConditionRuns, Covariates, Run
from fdtlearn.ingest.signals.series import read_series
from fdtlearn.ingest.study.schema import RecordingKeys, StudyFile, WithoutStimulus
from fdtlearn.ingest.text.faults import Faults
from fdtlearn.ingest.text.names import plain
from fdtlearn.ingest.text.numbers import to_numbers
from fdtlearn.ingest.text.values import SECONDS
from fdtlearn.labels import label_order
from fdtlearn.task_logs import read_logs
from fdtlearn.traces import Subject

_MANY_SPIKES = 20


def read_subjects(study: OpenedStudy) -> Iterator[Subject]:
    """One Subject per subject and group. Faults that only the data show raise InputError."""
    return cross_checked(_played(study) if study.logs else listed_subjects(study), study.cautions)


def listed_subjects(study: OpenedStudy) -> Iterator[Subject]:
    """Those of its table or its sample sheet."""
    if study.table:
        return read_tidy(open_tidy(study.table, study.options), study.table.stem, study.options)
    return _read_recordings(study)


def _played(study: OpenedStudy) -> Iterator[Subject]:
    """Those who have a log, and those whose answers were typed into the plan's table."""
    typed = {
        each.name: each
        for each in listed_subjects(study)
        if any(np.isfinite(t.response).any() for c in each.conditions for t in c.trials)
    }
    for path, rows in read_logs(study.logs, study.input_files[0].parent):
        if (name := rows["subject"].iloc[0]) in typed:
            raise InputError(
                f"{path} is of `{name}`, who has answers in {study.table} too. Keep one."
            )
        yield from read_tidy(frame_table(rows, path.name), study.name, study.options)
    yield from typed.values()


def _read_recordings(study: OpenedStudy) -> Iterator[Subject]:
    """Names are checked before any subject is read. After a fault, reading only seeks more."""
    faults = Faults()
    owners: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in list_entries(study.rows, study.name, study.options, faults):
        owners[entry.subject, entry.group].append(entry)
    uses = [entry.row for entries in owners.values() for entry in entries]
    failed: set[str] = set()
    places = {(row.files["response"], row.recording.order) for row in uses}
    sharing = Counter(file for file, _ in places)
    with closing(Library(uses, study.options)) as library:
        for name, group in sorted(owners, key=lambda owner: label_order(*owner)):
            runs_of: dict[str, ConditionRuns] = defaultdict(ConditionRuns)
            covariates = Covariates()
            entries = [each for each in owners[name, group] if each.row.place not in failed]
            for number, entry in enumerate(entries, 1):
                failed.add(entry.row.place)
                with faults.at(entry.row.place), library.sources(entry.row) as sources:
                    runs = _runs(
                        entry, sources, study.options, sharing[entry.row.files["response"]]
                    )
                    _add_runs(entry, number, runs, runs_of)
                    for each in study.options.covariates:
                        _add_covariate(each, entry, sources, covariates)
                    failed.remove(entry.row.place)
            if faults.are_plenty:
                break
            animal = next(filter(None, (each.row.recording.animal for each in entries)), None)
            with faults.at(""):
                subject = build_subject(name, group, animal, runs_of, study.options, covariates)
            if not faults:
                yield subject
    faults.raise_any()


def _runs(
    entry: Entry, sources: Sources, study: StudyFile, trials: int
) -> Iterator[tuple[Cut, str, Run]]:
    """Each trial of an entry: its part, its number if the part holds several, and its run."""
    given = entry.recording
    selection, pairs = None, []
    spikes_in_file, fired = 0, []
    noted = _own_clocks(given, sources) | entry.row.supplied.cautions
    named = {plain(str(each)) for each in vars(given).values()}
    if given.has_answers and not given.trial_column and "session" not in named:
        first = find_trials(sources["response"], str(given.response))[0]
        why = "The column `session` was not used. If each is a trial, name it in `trial_column`."
        noted |= {ReadingCaution.UNUSED_COLUMN: why} if neighbour(first, "session") else {}
    has_unit = given.rate or given.response_rate or sources["response"].kind in ("NWB", "Axon ABF")
    unit = given.time_unit_for("response") or ("s" if has_unit else None)
    for part in entry.parts:
        if part.selection != selection:
            selection, pairs = part.selection, read_pairs(given, sources, part.selection, study)
        onset = part.start if given.stimulus_onset == "start" else given.stimulus_onset
        if given.sync:  # Then `exclude` counts from each pulse.
            onset = _sync_time(given, sources, trials)
            spans = tuple((a + onset, b + onset) for a, b in entry.recording.exclude)
            given = given.model_copy(update={"exclude": spans})
        for number, (stimulus, response) in enumerate(pairs, 1):
            stop, are_spikes = part.stop, response.type == "spike_times"
            if stop is None and given.stimulus_type == "intervals" and are_spikes:
                # Spikes do not say when the recording ended, but it lasted until the last of them.
                off, end = stimulus.track.times[-2:] + (onset or 0.0)
                stop = float(np.clip(response.track.times.max(initial=off), off, end))
            run = align(stimulus, response, given, (part.start, stop), onset or 0.0)
            run.cautions |= noted
            if (sidecar := entry.row.supplied.rate) and sidecar.rate and response.track.step:
                used, file = 1 / response.track.step, sidecar.files[0].name
                run.cautions |= overruled("response_rate", used, sidecar.rate, file)
            if given.subject_column:
                run.cautions.pop(ReadingCaution.SEVERAL_RESULTS, None)
            run.has_stimulus = not isinstance(given, WithoutStimulus)
            if "counted" not in sources["response"].memo:
                sources["response"].memo["counted"] = True
                run.omitted += find(sources["response"], str(given.response))[0].signal.omitted
            if response.type == "choices":
                if run.has_stimulus:
                    choices.refuse_obtained_income(run.stimulus, run.response, stimulus.track.name)
                run.cautions |= choices.third_option(response.track.values)
            run.declare(given.response_type, unit, given.order)
            if part.is_presumed or is_silent(entry.row.files["response"], entry.row):
                run.cautions[ReadingCaution.SILENT_TRIALS] = (
                    "Some trials have no row of spikes, or an empty file, and were counted as "
                    "without spikes. If they were not recorded, list only the others in the sheet."
                )
            if are_spikes:
                spikes_in_file += len(response.track.times)
                fired.append(np.nansum(run.response) * run.step if run.response.size else 0)
            yield part, str(number) if len(pairs) > 1 else "", run
    if given.trials and len(fired) > 2 and fired[0] > _MANY_SPIKES and not any(fired[1:]):
        run.cautions[ReadingCaution.SPIKES_ELSEWHERE] = (
            "All of a recording's spikes fall in its first trial. If their times count from each "
            "trial's start, save them on the session's clock."
        )
    if spikes_in_file and not any(fired) and given.start is None and given.stop is None:
        run.cautions[ReadingCaution.SPIKES_ELSEWHERE] = (
            "A recording has spikes, but none during its stimulus. If their clocks differ, give "
            "`stimulus_onset`: the time, on the clock of the spikes, when the stimulus began."
        )


def _sync_time(given: RecordingKeys, sources: Sources, trials: int) -> float:
    """That of the pulse whose place among them is the trial's `order`."""
    source, address = sources["response"], str(given.sync)
    found = read_series(source, address, given, "response", (), read_event_times)[0]
    unit = SECONDS[given.time_unit_for("response") or "s"]
    times = np.sort(found.values[np.isfinite(found.values)]) / (given.response_rate or 1 / unit)
    place = int(given.order) if given.order and given.order.isdigit() else 0
    # One pulse more or less would pair every later trial with the wrong stimulus.
    if not 0 < place <= len(times) == trials:
        raise InputError(
            f"`{address}` in {source.path} has {len(times)} pulses, for {trials} trials. Give one "
            "pulse for each row of the sheet, and number those rows from 1 in `order`."
        )
    return float(times[place - 1])


def _own_clocks(given: RecordingKeys, sources: Sources) -> Cautions:
    """Where both signals bring their clock, a shared key for one has nothing to act on."""
    roles = ("stimulus", "response")
    signals = [
        leaf.signal for role in roles for leaf in find(sources[role], getattr(given, role))[:1]
    ]
    if not all(each.rate or each.times or each.is_spike_times for each in signals):
        return {}
    if given.time_unit in ("ms", "us"):
        raise InputError(
            "both signals have their file's own clock, in seconds, so `time_unit` cannot apply. If "
            "the file is wrong, give `stimulus_time_unit` or `response_time_unit`."
        )
    key = "rate" if given.rate else "time" if given.time else ""
    why = (
        f"`{key}` had no effect, since both signals have their own clock. `response_{key}` "
        "replaces one."
    )
    return {ReadingCaution.KEY_WITHOUT_EFFECT: why} if key else {}


def _add_covariate(name: str, entry: Entry, sources: Sources, covariates: Covariates) -> None:
    """From the sample sheet, or else from the response's file."""
    if name in entry.row.covariates:
        sheet, row = entry.row.place.rsplit(", row ", 1)
        cell = pd.Series([entry.row.covariates[name]], [row])
        return covariates.add(name, to_numbers(cell, sheet, name), lambda _: entry.row.place)
    unclocked = entry.recording.model_copy(
        update={"time": None, "response_time": None, "response_rate": 1.0}
    )
    for selection in dict.fromkeys(part.selection for part in entry.parts):
        for each in read_series(sources["response"], name, unclocked, "response", selection):
            covariates.add(name, each.values, each.locate)


def _add_runs(entry: Entry, number: int, runs: Iterator, runs_of: dict[str, ConditionRuns]) -> None:
    given = entry.row.recording
    for part, repeat, run in runs:
        repeats = runs_of[part.condition]
        trial = f"{part.trial} {repeat}"
        if given.trial is None:
            trial = f"{number} {trial} {len(repeats.runs)}"
        if trial in repeats.runs:
            raise InputError(
                f"condition {part.condition} of {entry.subject} has the trial `{part.trial}` "
                "twice. Give the rows different trials or conditions."
            )
        repeats.runs[trial] = run
        run.name = f"{part.trial} {repeat}".strip() if given.trial or given.trial_column else ""
        repeats.kind = given.kind or repeats.kind
        repeats.dimensions = given.dimensions or repeats.dimensions
        repeats.declared |= given.declared
