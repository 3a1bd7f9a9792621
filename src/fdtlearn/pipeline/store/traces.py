"""Subjects on disk between jobs, each file named by its own SHA-256.

Stimuli have a file of their own, so a thousand cells that saw one stimulus store it once.
A file is one line of JSON, which lays out the trials, and then the samples as 64-bit floats.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from fdtlearn.files import atomic_path
from fdtlearn.pipeline.store.schedule import StoredSubject
from fdtlearn.traces import Array, Condition, FastSummary, Settled, Subject, Trial

_SHARED = ("stimulus", "observed", "counter")
# Gives the samples between two places in a file, and the same array each time.
_Unpacker = Callable[[int, int], Array]


class _Packer:
    """Lays distinct arrays end to end."""

    def __init__(self) -> None:
        self.arrays: list[Array] = []
        self.spans: dict[str, tuple[int, int]] = {}
        self.size = 0

    def add(self, values: Array) -> tuple[int, int]:
        values = np.ascontiguousarray(values, dtype=np.float64)
        key = hashlib.sha256(values.data).hexdigest()
        if key not in self.spans:
            self.arrays.append(values)
            self.spans[key] = (self.size, self.size + values.size)
            self.size += values.size
        return self.spans[key]

    def save(self, folder: Path, layout: str = "") -> str:
        parts: list[Any] = [f"{layout}\n".encode(), *(each.data for each in self.arrays)]
        content = hashlib.sha256()
        for part in parts:
            content.update(part)
        path = folder / content.hexdigest()
        if not path.exists():
            with atomic_path(path) as partial, partial.open("wb") as file:
                file.writelines(parts)
        return path.name


def save_subject(subject: Subject, folder: Path) -> StoredSubject:
    stimuli, responses = _Packer(), _Packer()

    def trial_layout(trial: Trial) -> dict[str, object]:
        spans = {
            name: (stimuli if name in _SHARED else responses).add(values)
            for name, values in vars(trial).items()
            if isinstance(values, np.ndarray)
        }
        regressors = {name: responses.add(each) for name, each in trial.regressors.items()}
        return {"spans": spans, "regressors": regressors, "order": trial.order, "name": trial.name}

    conditions = [
        vars(condition) | {"trials": [trial_layout(trial) for trial in condition.trials]}
        for condition in subject.conditions
    ]
    layout = json.dumps(vars(subject) | {"conditions": conditions}, default=_plain)
    files = stimuli.save(folder), responses.save(folder, layout)
    cells = [trial.columns for each in subject.conditions for trial in each.trials]
    columns = _Packer().save(folder, json.dumps(cells)) if any(cells) else ""
    return StoredSubject(subject.name, subject.group, responses.size, *files, columns=columns)


def _plain(value: Any) -> object:
    return value.item() if isinstance(value, np.generic) else dict(value)


def load_subjects(entries: Iterable[StoredSubject], folder: Path) -> Iterator[Subject]:
    """One at a time. Equal stimuli come back as one array, within a subject and between them."""
    read_shared = lru_cache(maxsize=1)(_read)
    for entry in entries:
        stimuli = read_shared(folder / entry.stimuli)[1]
        line, responses = _read(folder / entry.responses)
        layout = json.loads(line)
        if entry.columns:
            trials = (trial for each in layout["conditions"] for trial in each["trials"])
            for trial, own in zip(
                trials, json.loads(_read(folder / entry.columns)[0]), strict=True
            ):
                trial["columns"] = own
        conditions = (_condition(fields, stimuli, responses) for fields in layout["conditions"])
        fast = layout["fast"] and FastSummary(*layout["fast"])
        subject = Subject(**layout | {"conditions": tuple(conditions), "fast": fast})
        settled: Any = entry.task, entry.kinds, entry.misreading, entry.strays
        yield Settled(*settled).applied_to(subject) if entry.task else subject


def load_labelled(
    entries: Mapping[tuple[str, str], StoredSubject], folder: Path, labels: Iterable[Any]
) -> Iterator[Subject]:
    return load_subjects((entries[each.subject, each.input_group] for each in labels), folder)


def _read(path: Path) -> tuple[bytes, _Unpacker]:
    with path.open("rb") as file:
        line, values = file.readline(), np.fromfile(file)
    return line, cache(lambda start, stop: values[start:stop])


def _condition(fields: dict[str, Any], stimuli: _Unpacker, responses: _Unpacker) -> Condition:
    def trial(spans: dict[str, Any], regressors: dict[str, Any], **labels: Any) -> Trial:
        arrays: dict[str, Any] = {
            name: (stimuli if name in _SHARED else responses)(*span) for name, span in spans.items()
        }
        steps = len(arrays["response"])
        rows = {name: responses(*span).reshape(-1, steps) for name, span in regressors.items()}
        return Trial(**arrays, **labels, regressors=rows)

    return replace(Condition(**fields), trials=tuple(trial(**each) for each in fields["trials"]))
