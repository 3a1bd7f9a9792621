"""Look inside each row's files, and fan the row out over subjects, conditions and trials."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.ingest.assemble.library import Library, Sources
from fdtlearn.ingest.assemble.long_tables import ADDRESSES
from fdtlearn.ingest.assemble.splits import Cut, split_recording
from fdtlearn.ingest.cautions import ReadingCaution
from fdtlearn.ingest.formats.addresses import Leaf, fan_out, neighbour
from fdtlearn.ingest.signals.reading import find_trials
from fdtlearn.ingest.signals.series import CLOCK_NAMES, find_clock
from fdtlearn.ingest.study.schema import RecordingKeys, StudyFile
from fdtlearn.ingest.study.sheet import SheetRow
from fdtlearn.ingest.text.faults import Faults
from fdtlearn.ingest.text.names import listing, split_unit


@dataclass(frozen=True, slots=True)
class Entry:
    """One subject's share of a row. `addresses` replace those of the row that hold a `*`."""

    row: SheetRow
    subject: str
    group: str
    addresses: dict[str, str]
    parts: Sequence[Cut]

    @property
    def recording(self) -> RecordingKeys:
        return self.row.recording.model_copy(update=self.addresses)


def list_entries(
    rows: Sequence[SheetRow], name: str, options: StudyFile, faults: Faults
) -> list[Entry]:
    """Every row's entries; `name` is the subject's where a row gives none."""
    entries: list[Entry] = []
    with closing(Library(rows, options)) as library:
        for row in rows:
            with faults.at(row.place), library.sources(row) as sources:
                entries += _entries_of(row, sources, name, options, faults)
            if faults.are_plenty:
                break
    _refuse_conflicts(entries, faults)
    _refuse_uneven_stars(entries, faults)
    return entries


def _entries_of(
    row: SheetRow, sources: Sources, name: str, study: StudyFile, faults: Faults
) -> Iterator[Entry]:
    given = row.recording
    fanned = _fan_out(given, sources)
    sample = given.model_copy(update=next(iter(fanned.values())))
    leaves: dict[str, list[Leaf]] = {}
    for key, role in ADDRESSES.items():
        if address := getattr(sample, key):
            with faults.at(row.place):
                are_events = key == "response" and given.response_type == "spike_times"
                leaves[key] = find_trials(sources[role], address, are_events)
    if not (leaves.get("stimulus") and leaves.get("response")):
        if [] in (leaves.get("stimulus"), leaves.get("response")):
            raise InputError("`stimulus` or `response` names an empty cell array. Name another.")
        return
    find_clock(sources["stimulus"], leaves["stimulus"][0], sample, "stimulus")
    find_clock(sources["response"], leaves["response"][0], sample, "response")
    for key in ("stimulus", "observed", "reward"):
        is_same = key in leaves and leaves[key][0].name == leaves["response"][0].name
        if is_same and sources[ADDRESSES[key]] is sources["response"]:
            raise InputError(
                f"`{leaves[key][0].name}` is named as both `{key}` and `response`. Correct one."
            )
    for column in set(study.keep) - sources["response"].memo.get("kept", set()):
        if not neighbour(leaves["response"][0], column):
            raise InputError(
                f"`keep` picks the rows of a table, but {sources['response'].path} has no column "
                f"`{column}` beside `{given.response}`."
            )
    fanned = _cells_only(fanned, leaves["response"][0], row, sources)
    split = split_recording(given, sources["response"], leaves["response"])
    by_subject = {key: parts for key, parts in split.items() if key[0] not in row.supplied.noise}
    if len({label for label, _ in by_subject}) > 1 and len(fanned) > 1:
        raise InputError("both `*` and `subject_column` stand for subjects. Keep one.")
    for key, addresses in fanned.items():
        for (label, group), parts in by_subject.items():
            subject = "-".join(filter(None, (given.subject, key or label))) or name
            yield Entry(row, subject, group or given.group, addresses, parts)


def _cells_only(fanned: dict, response: Leaf, row: SheetRow, sources: Sources) -> dict:
    """Without the regions that suite2p or CaImAn marks as no cell."""
    if "iscell" in sources:
        response = replace(response, neighbours={"iscell": sources["iscell"].root["data"]})
    marks = neighbour(response, "iscell") or neighbour(response, "idx_components_bad")
    if not marks or len(fanned) < 2:
        return fanned
    rejected = marks.signal.read()
    if marks.name == "iscell":
        rejected = np.flatnonzero(rejected.reshape(len(rejected), -1)[:, 0] == 0)
    if left_out := [name for at, name in enumerate(fanned) if at in rejected]:
        caution = f"`{marks.name}` marks {listing(left_out)} as no cell, so they were left out."
        row.supplied.cautions[ReadingCaution.NOISE_CLUSTERS] = caution
    return {name: each for name, each in fanned.items() if name not in left_out}


def _fan_out(given: RecordingKeys, sources: Sources) -> dict[str, dict[str, str]]:
    """For each subject that a `*` matches, the addresses that are its own."""
    if "*" not in str(given.response):
        return {"": {}}
    responses = fan_out(sources["response"], str(given.response))
    starred = {key: role for key, role in ADDRESSES.items() if "*" in (getattr(given, key) or "")}
    if given.time and "*" in given.time:
        given = given.model_copy(update={"stimulus_time": given.time, "response_time": given.time})
        starred |= {"stimulus_time": "stimulus", "response_time": "response"}
    taken = _signals_in_use(given, sources)
    fanned = {
        label: {"response": address}
        for label, address in responses.items()
        if label.casefold() not in taken
    }
    if not fanned:
        raise InputError(f"`{given.response}` matches no signal that could be a response.")
    for key, role in starred.items():
        if key != "response":
            own = list(fan_out(sources[role], getattr(given, key)).values())
            if len(own) != len(fanned):
                raise InputError(
                    f"`*` matches {len(fanned)} responses but {len(own)} in `{key}`. They are "
                    "paired in order, so there must be as many of each."
                )
            for addresses, address in zip(fanned.values(), own, strict=True):
                addresses[key] = address
    return fanned


def _signals_in_use(given: RecordingKeys, sources: Sources) -> set[str]:
    """A `*` over all channels does not take the stimulus or the clock for a subject."""
    keys = ["time", "response_time", "reward", "forced"]
    keys += [f"{level}_column" for level in ("subject", "group", "condition", "trial")]
    if sources["stimulus"] is sources["response"]:
        keys += ["stimulus", "other_stimulus", "observed", "stimulus_time", "waveform"]
    names = [*CLOCK_NAMES, *(getattr(given, key) or "" for key in keys)]
    return {split_unit(re.split(r"[./]", name)[-1])[0].casefold() for name in names if name}


def _refuse_conflicts(entries: list[Entry], faults: Faults) -> None:
    """Rows that repeat one another, or that disagree about one subject or condition."""
    seen: dict[tuple, str] = {}
    said: dict[tuple, dict[str, tuple[object, str]]] = defaultdict(dict)
    for entry in entries:
        given, place = entry.row.recording, entry.row.place
        owner = (entry.subject, entry.group)
        response = (entry.row.files["response"], entry.addresses.get("response", given.response))
        claims: dict[tuple, dict[str, object]] = {owner: {"animal": given.animal}}
        for part in entry.parts:
            window = replace(part, condition="", trial=""), given.sync and given.order
            samples = (*owner, *response, *window)
            if (first := seen.setdefault(samples, place)) != place:
                faults.add(
                    place,
                    f"this is the same response as in {first.rsplit(', ', 1)[-1]}, so it would "
                    "count twice. Correct its file, name or window, or remove the row.",
                )
            claims[*owner, part.condition] = {"kind": given.kind, "dimensions": given.dimensions}
            claims[*owner, part.condition] |= given.declared
        for about, values in claims.items():
            for key, value in values.items():
                if value is None:
                    continue
                before, where = said[about].setdefault(key, (value, place))
                if before != value:
                    scope = "subject" if key == "animal" else "condition"
                    faults.add(
                        place,
                        f"`{key}` is {value}, but {before} in {where.rsplit(', ', 1)[-1]}, for the "
                        f"same {scope}. Make them agree, or give the {scope}s different names.",
                    )


def _refuse_uneven_stars(entries: list[Entry], faults: Faults) -> None:
    """A `*` that counts places makes one subject of those at one place in different files."""
    names: dict[tuple[str | None, str], set[str]] = defaultdict(set)
    for entry in entries:
        if entry.addresses and re.search(r"\*[^.\/]*[)}\]]", str(entry.row.recording.response)):
            names[entry.row.recording.subject, entry.row.place].add(entry.subject)
    first: dict[str | None, tuple[str, int]] = {}
    for (subject, place), own in names.items():
        other, count = first.setdefault(subject, (place, len(own)))
        if count != len(own):
            faults.add(
                place,
                f"`*` matches {len(own)} subjects here, but {count} in "
                f"{other.rsplit(', ', 1)[-1]}, and those at one place would be taken for one "
                "subject. If they are different subjects, give each row a `subject` of its own, "
                "which goes before their numbers. If not, give each subject a row.",
            )
