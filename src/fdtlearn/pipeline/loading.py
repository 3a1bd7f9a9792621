"""A study in memory, from a path, a table or recordings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from fdtlearn.errors import InputError
from fdtlearn.experiments.simulate.subjects import tidy_table
from fdtlearn.ingest.assemble.opening import OpenedStudy, open_study, presentation_of
from fdtlearn.ingest.assemble.subjects import read_subjects
from fdtlearn.ingest.assemble.tidy import subjects_from_table
from fdtlearn.ingest.study.schema import Presentation, StudyFile, Treatment
from fdtlearn.ingest.text.faults import Faults
from fdtlearn.ingest.text.names import listing, suggestion
from fdtlearn.pipeline.recording import Recording
from fdtlearn.settings import Settings
from fdtlearn.traces import Subject

_KEYS = [*Treatment.model_fields, "readout", "learners", "regressors", "covariates", "keep"]
_KEYS += ["carry_over", "effects", *Presentation.model_fields]


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """A study's recordings, as `load_study` read them. `analyse` takes it, or a selection from it.

    Attributes
    ----------
    subjects, groups, conditions
        Their names.
    """

    _source: Any
    _name: str = "table"
    _keys: Mapping[str, Any] = field(default_factory=dict)
    _chosen: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def subjects(self) -> list[str]:
        return list(dict.fromkeys(each.name for each in self._selected))

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(each.group for each in self._selected))

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(c.name for each in self._selected for c in each.conditions))

    def select(self, subjects: Any = None, groups: Any = None, conditions: Any = None) -> "Study":
        """A part of the study.

        Parameters
        ----------
        subjects, groups, conditions
            A name or a list of names to keep. By default, all.
        """
        chosen = dict(self._chosen)
        for kind, given in {
            "subjects": subjects,
            "groups": groups,
            "conditions": conditions,
        }.items():
            if given is not None:
                is_one = isinstance(given, str) or not isinstance(given, Iterable)
                chosen[kind], known = (
                    list(map(str, [given] if is_one else given)),
                    getattr(self, kind),
                )
                for name in (name for name in chosen[kind] if name not in known):
                    raise InputError(
                        f"`{name}` is none of the {kind}, which are {listing(known, 40)}."
                        + suggestion(name, known)
                    )
        part = replace(self, _chosen=chosen)
        vars(part).update(_opened=self._opened, _all=self._all)
        if not part.subjects:
            raise InputError("No recording is in all that was selected. Select more.")
        return part

    def table(self) -> pd.DataFrame:
        """A tidy table of the samples, as they are fitted: on one clock, with NaN where masked."""
        table = tidy_table(self._selected)
        return table if self._selected[0].has_stimulus else table.drop(columns="stimulus")

    def __repr__(self) -> str:
        kinds = ("subjects", "groups", "conditions")
        lines = (
            f"  {kind} ({len(own)}): {listing(own)}"
            for kind in kinds
            for own in [getattr(self, kind)]
        )
        cautions = {code: said for each in self._selected for code, said in each.cautions.items()}
        said = (f"  Caution: {each}" for each in cautions.values())
        return "\n".join([f"Study {self._opened.name}", *lines, *said])

    @cached_property
    def _opened(self) -> OpenedStudy:
        source, options = self._source, _options(self._keys)
        if isinstance(source, str | PathLike):
            opened = open_study(source, {k: v for k, v in self._keys.items() if k in _KEYS})
            given = options.settings.model_dump(include=options.settings.model_fields_set)
            settings = opened.settings.model_copy(update=given)
            return replace(opened, options=opened.options.model_copy(update={"settings": settings}))
        if isinstance(source, pd.DataFrame):
            shown = presentation_of(self._name, options, options, False)
            return OpenedStudy(self._name, options, shown, [])
        source = [source] if isinstance(source, Recording) else source
        is_list = isinstance(source, Sequence) and all(isinstance(e, Recording) for e in source)
        if not (is_list and source):
            raise InputError(
                "Expected a path, a Study, a pandas DataFrame or a list of what `recording` "
                f"returns, but got {'an empty ' * is_list}{type(source).__name__}."
            )
        faults = Faults()
        rows = [each.as_row(number, options, faults) for number, each in enumerate(source, 1)]
        faults.raise_any()
        units = {k: getattr(source[0].signals.get(k), "unit", "") for k in ("stimulus", "response")}
        units |= {"response": "Hz"} if "spike" in str(rows[0].recording.response_type) else {}
        shown = presentation_of(self._name, options, rows[0].recording, False, **units)
        return OpenedStudy(self._name, options, shown, [], rows=rows)

    @cached_property
    def _all(self) -> list[Subject]:
        if isinstance(self._source, pd.DataFrame):
            return list(subjects_from_table(self._source, self._name, self._opened.options))
        return list(read_subjects(self._opened))

    @cached_property
    def _selected(self) -> list[Subject]:
        def is_chosen(kind: str, name: str) -> bool:
            return name in self._chosen.get(kind, [name])

        found = [
            s for s in self._all if is_chosen("subjects", s.name) and is_chosen("groups", s.group)
        ]
        if "conditions" not in self._chosen:
            return found
        parts = ((s, [c for c in s.conditions if is_chosen("conditions", c.name)]) for s in found)
        return [replace(subject, conditions=tuple(own)) for subject, own in parts if own]


def load_study(path: Path | str, **keys: Any) -> Study:
    """Read a study into memory, to look at, select from and analyse.

    Parameters
    ----------
    path
        A folder with a study.yaml, that file, or a tidy table.
    **keys
        Keys of study.yaml to add or replace, such as `response_type`.
    """
    return Study(Path(path).absolute(), _keys=keys).select()


def _options(given: Mapping[str, Any]) -> StudyFile:
    keys = {key: value for key, value in given.items() if key in _KEYS}
    try:
        settings = {key: value for key, value in given.items() if key not in keys}
        return StudyFile.model_validate(keys | {"settings": settings})
    except ValidationError as error:
        faults = "; ".join(
            f"{f['loc'][f['loc'][0] == 'settings']}={f['input']!r}: {f['msg']}"
            for f in error.errors()
        )
        known = ", ".join([*Settings.model_fields, *_KEYS])
        raise InputError(f"{faults}. The settings are {known}.") from None
