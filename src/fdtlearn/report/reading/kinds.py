"""The two kinds of study. The report asks which it has here, and nowhere else."""

from dataclasses import dataclass

from fdtlearn.pipeline.results import Results
from fdtlearn.report.reading.units import Units


@dataclass(frozen=True)
class StudyKind:
    """How a page treats a kind of study.

    `passages` is the template of its own words. `rate` is the column that says how fast a subject
    learns, and `second` the one that stands beside ν. `has_scaling_law` is whether the error
    alone gives a ν. `time_unit` overrules the study's.
    """

    passages: str
    rate: str
    second: str
    has_scaling_law: bool
    time_unit: str = ""


TRACES = StudyKind("study/kinds/traces.html", "learning_rate", "nu_scaling", has_scaling_law=True)
STEPS = StudyKind("study/kinds/steps.html", "gain", "gain", has_scaling_law=False, time_unit="step")


def kind_of(results: Results) -> StudyKind:
    return STEPS if results.groups["task"].isin(["reports", "choices"]).any() else TRACES


def units_of(results: Results, kind: StudyKind) -> Units:
    shown = results.provenance.get("presentation", {})
    return Units(kind.time_unit or shown.get("time_unit", "s"), shown.get("stimulus_unit", ""))
