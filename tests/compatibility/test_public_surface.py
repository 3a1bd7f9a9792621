"""What a release offered, every later version offers. Run as a script, this lists today's offer."""

import dataclasses
import inspect
from enum import EnumType
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import typer

import fdtlearn
from fdtlearn import learners, theory
from fdtlearn.cli.app import app
from fdtlearn.fit.law.classes import MEANINGS
from fdtlearn.ingest.cautions import ReadingCaution
from fdtlearn.ingest.study.layout import COLUMNS as INPUT_COLUMNS
from fdtlearn.ingest.study.schema import StudyFile
from fdtlearn.models.answers import choices, reports
from fdtlearn.models.trace.registry import TERMS
from fdtlearn.pipeline.tables import TABLES
from fdtlearn.settings import Settings
from fdtlearn.verdict.cautions import CAUTIONS
from fdtlearn.verdict.check import CLEAR
from fdtlearn.verdict.checks import CHECKS

PROMISED = Path(__file__).with_name("public.txt")


def parameters(label, function):
    """One line each, so that adding an optional one changes no other."""
    yield label
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if each.kind is each.KEYWORD_ONLY else f"at {place}"
        default = "" if each.default is each.empty else f" = {each.default!r}"
        if each.name != "self":
            yield f"{label}: {each.name}{default}, {where}"


def python_names():
    for module in (fdtlearn, learners, theory):
        for name in module.__all__:
            label, item = f"{module.__name__}.{name}", getattr(module, name)
            if inspect.isfunction(item):
                yield from parameters(label, item)
            elif inspect.isclass(item) and not issubclass(item, Exception):
                yield from class_members(label, item)
            else:
                yield label


def class_members(label, kind):
    yield label
    if kind is fdtlearn.Results:  # Its tables are attributes of each instance.
        yield from (f"{label}.{name}" for name in vars(kind({}, {})) if name[0] != "_")
    elif dataclasses.is_dataclass(kind):
        names = (field.name for field in dataclasses.fields(kind))
        yield from (f"{label}.{name}" for name in names if name[0] != "_")
    elif kind.__name__ not in ("Learner", "ModelDensity"):  # Users never build these.
        yield from parameters(label, kind)
    for name, member in inspect.getmembers(kind):
        if name[0] != "_" and inspect.isfunction(member):
            yield from parameters(f"{label}.{name}", member)
        elif name[0] != "_":
            yield f"{label}.{name}"


def words_of(annotation):
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    if isinstance(annotation, EnumType):
        return [each.value for each in annotation]
    return [word for part in get_args(annotation) for word in words_of(part)]


def values():
    for command in (each.callback for each in app.registered_commands):
        for name, annotation in get_type_hints(command).items():
            yield from (f"fdtlearn {command.__name__} {name} = {w}" for w in words_of(annotation))
    for key, field in StudyFile.model_fields.items():
        yield from (f"study.yaml {key} = {word}" for word in words_of(field.annotation))
    yield from (f"study.yaml readout = {term.family}" for term in TERMS)
    for each in (*reports.PARAMETERS, *choices.PARAMETERS):
        yield f"parameters parameter = {each.name}"


def codes():
    yield from (f"verdict {name}" for name in MEANINGS)
    yield from (f"reason {code}" for code in (CLEAR, *CHECKS))
    yield from (f"caution {each.code}" for each in CAUTIONS)
    yield from (f"caution {code}" for code in ReadingCaution)


def offered():
    yield from python_names()
    yield from values()
    yield from codes()
    for name, command in typer.main.get_command(app).commands.items():
        yield from (f"fdtlearn {name} {option}" for each in command.params for option in each.opts)
    yield from (f"study.yaml {key}" for key in StudyFile.model_fields)
    yield from (f"study.yaml settings.{key}" for key in Settings.model_fields)
    yield from (f"input column {column}" for column in INPUT_COLUMNS)
    yield from (f"{table} column {name}" for table in TABLES for name in TABLES[table].columns)


def test_nothing_promised_is_gone_and_nothing_is_offered_by_accident():
    promised, today = set(PROMISED.read_text(encoding="utf-8").splitlines()), set(offered())
    assert not promised - today, "These were released, and must keep working."
    assert not today - promised, "If these are meant to be public, add them to public.txt."


if __name__ == "__main__":
    print("\n".join(dict.fromkeys(offered())))
