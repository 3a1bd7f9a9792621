"""Which reference is nearest to each group, and whether a protocol can tell nested from QFT.

The references' error is matched to the subjects', so what is left to compare is how it grows
with the drive: 1/ν, as each reads on the protocol.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from fdtlearn.fit.law.classes import FIXED_RATE, PARAMETRIC_OR_NESTED, UNDETERMINED
from fdtlearn.stats.measured import Measured
from fdtlearn.verdict.check import Judgement
from fdtlearn.verdict.statement import excludes

REFERENCE_LEARNERS = ("nested", "qft", "kalman", "delta-rule")
MAX_PROTOCOLS = 6
# The reasons that no failed check stands behind.
READABLE = ("clear", "imprecise")
# Distances that differ by less are a tie. The band of ν = 2 is about this wide on either side.
_LEAST_GAP = 0.05
_CLASSES = {
    "delta-rule": FIXED_RATE,
    "kalman": PARAMETRIC_OR_NESTED,
    "nested": PARAMETRIC_OR_NESTED,
    "qft": "qft",
}

Row = dict[str, Any]


def compare_references(
    runs: Mapping[str, Mapping[str, Row]],
    protocols: Mapping[str, Sequence[Judgement]],
    groups: Sequence[Judgement],
) -> dict[str, pd.DataFrame]:
    """The reference tables, from `runs[protocol][learner]` and each protocol's subjects."""
    rows, curves, distances = [], [], []
    for protocol in sorted(protocols, key=lambda name: int(name[1:])):
        if protocol not in runs:
            rows += _not_simulated(protocol)
            continue
        readings = _readings(runs[protocol])
        separates = _separates(readings)
        members = {each.labels.group for each in protocols[protocol]}
        found: list[Row] = [
            {"protocol": protocol, "group": group.labels.group} | row
            for group in groups
            if group.labels.group in members and group.reason in READABLE
            for row in _distances(group.evidence.fitted.inverse_nu.normal, readings, separates)
        ]
        distances += found
        for learner in readings:
            run, label = runs[protocol][learner], {"protocol": protocol, "learner": learner}
            own = [row for row in found if row["learner"] == learner]
            overall = {
                "distance": sum(row["distance"] for row in own) / len(own) if own else math.nan,
                "nearest": sum(row["nearest"] for row in own) == len(members),
                "separates": separates,
            }
            rows.append(label | run["row"] | overall)
            curves += [label | row for row in run["conditions"]]
    return {
        "references": pd.DataFrame(rows),
        "reference_conditions": pd.DataFrame(curves),
        "reference_distances": pd.DataFrame(distances),
    }


def _readings(runs: Mapping[str, Row]) -> dict[str, Measured]:
    rows = {learner: run["row"] for learner, run in runs.items()}
    return {name: Measured(row["inverse_nu"], row["inverse_nu_se"]) for name, row in rows.items()}


def nearest_reference(subject: Judgement, runs: Mapping[str, Row]) -> str:
    """The nearest learners whose class the subject does not rule out, joined by `;`."""
    if subject.reason == "gain-floor":
        return ";".join(
            name for name, run in runs.items() if run["row"]["reason"] == subject.reason
        )
    if subject.reason not in READABLE or not runs:
        return ""
    readings = _readings(runs)
    found = _distances(subject.evidence.fitted.inverse_nu.normal, readings, _separates(readings))
    ruled_out = excludes(subject)
    nearest = (row["learner"] for row in found if row["nearest"])
    return ";".join(name for name in nearest if _CLASSES.get(name) not in ruled_out)


def _rivals(readings: Mapping[str, Measured]) -> set[str]:
    """The two learners that a protocol ought to tell apart."""
    return {"nested" if "nested" in readings else "kalman", "qft"}


def _separates(readings: Mapping[str, Measured]) -> bool:
    first, second = (readings[name] for name in _rivals(readings))
    return abs(first.value - second.value) > first.margin + second.margin


def _agree(first: Measured, second: Measured) -> bool:
    """Whether the difference is within its 95% error, or is not known."""
    return not abs(first.value - second.value) > math.hypot(first.margin, second.margin)


def _distances(subjects: Measured, readings: Mapping[str, Measured], separates: bool) -> list[Row]:
    # The rms distance to one simulated learner, so that an erratic one is not nearest by luck.
    distances = {
        learner: math.hypot(reading.value - subjects.value, reading.error)
        for learner, reading in readings.items()
        if math.isfinite(reading.value + subjects.value)
    }
    reach = min(distances.values(), default=0.0) + max(subjects.margin, _LEAST_GAP)
    nearest = {learner for learner, distance in distances.items() if distance <= reach}
    if not separates and nearest & _rivals(readings):
        nearest |= _rivals(readings)
    return [
        {
            "learner": learner,
            "distance": distance,
            "nearest": learner in nearest,
            "agrees": _agree(subjects, readings[learner]),
        }
        for learner, distance in distances.items()
    ]


def _not_simulated(protocol: str) -> list[Row]:
    why = (
        f"Only the {MAX_PROTOCOLS} protocols with the most subjects are simulated. "
        "To compare these subjects, run them as a study of their own."
        if int(protocol[1:]) > MAX_PROTOCOLS
        else "These subjects have no measured error that a reference could be matched to."
    )
    row = {"verdict": UNDETERMINED, "reason": "not-simulated", "settings": why}
    return [
        {"protocol": protocol, "learner": learner, "nearest": False, "separates": False} | row
        for learner in REFERENCE_LEARNERS
    ]
