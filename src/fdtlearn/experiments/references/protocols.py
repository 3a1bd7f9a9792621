"""Sort subjects into protocols: like conditions, tracked with a like relative error."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fdtlearn.fit.evidence import ConditionEstimate, Evidence, Labels
from fdtlearn.traces import Array
from fdtlearn.verdict.check import Judgement

# Length, drive, noise and Δ/Σ match when they lie within this factor.
TOLERANCE = 1.25


@dataclass(frozen=True)
class _Member:
    labels: Labels
    kinds: tuple[str, ...]
    design: Array  # log drive, length, step and noise in `observed`, of every condition
    log_error: float


def assign_protocols(estimates: Sequence[Evidence]) -> dict[Labels, str]:
    """Protocols are named P1, P2, … from the largest down, whatever the order of the subjects."""
    ordered = sorted(estimates, key=lambda each: (each.labels.group, each.labels.subject))
    members = [_member(each) for each in ordered if each.conditions]
    protocols = [part for design in _by_design(members) for part in _by_error(design)]
    protocols.sort(key=len, reverse=True)
    return {
        member.labels: f"P{number}"
        for number, protocol in enumerate(protocols, 1)
        for member in protocol
    }


def by_protocol(
    estimates: Iterable[Judgement], protocols: Mapping[Labels, str]
) -> dict[str, list[Judgement]]:
    """The subjects of P1, then those of P2, and so on."""
    members: dict[str, list[Judgement]] = {name: [] for name in protocols.values()}
    for each in estimates:
        if each.labels in protocols:
            members[protocols[each.labels]].append(each)
    return members


def relative_error(conditions: Iterable[ConditionEstimate]) -> float:
    """The geometric mean of Δ/Σ over the conditions that have one, else NaN."""
    logs = np.array([c.log_error.value - _log(c.stimulus.sigma) for c in conditions if c.stimulus])
    logs = logs[np.isfinite(logs)]
    return float(np.exp(logs.mean())) if logs.size else np.nan


def _log(value: float) -> float:
    return float(np.log(value)) if value > 0 else np.nan


def _member(estimate: Evidence) -> _Member:
    if estimate.steps:  # Each twin has its own subject's stimuli, so a group is enough.
        return _Member(estimate.labels, ("in steps", estimate.labels.group), np.zeros(1), np.nan)
    columns = [
        [_log(value) for value in (drive, each.n_samples, each.step, each.shown_noise)]
        for each in estimate.conditions
        for drive in [each.stimulus.drive if each.stimulus else 0]
    ]
    # Sorting each column by itself matches conditions whatever their names, and ties too.
    design = np.nan_to_num(np.sort(columns, axis=0).ravel(), nan=-1e9)
    kinds = sorted(each.stimulus.kind if each.stimulus else "" for each in estimate.conditions)
    return _Member(estimate.labels, tuple(kinds), design, _log(relative_error(estimate.conditions)))


def _by_design(members: list[_Member]) -> list[list[_Member]]:
    """The first subject not yet placed gathers all whose conditions match its own."""
    designs = []
    for kinds in sorted({member.kinds for member in members}):
        alike = [member for member in members if member.kinds == kinds]
        table, left = np.array([member.design for member in alike]), np.arange(len(alike))
        while left.size:
            near = np.abs(table[left] - table[left[0]]).max(axis=1) <= np.log(TOLERANCE)
            designs.append([alike[i] for i in left[near]])
            left = left[~near]
    return designs


def _by_error(members: list[_Member]) -> list[list[_Member]]:
    """Take the fullest window of Δ/Σ, again and again. Subjects without a Δ join the first."""
    left = [member for member in members if np.isfinite(member.log_error)]
    left.sort(key=lambda member: member.log_error)
    parts: list[list[_Member]] = []
    while left:
        errors = np.array([member.log_error for member in left])
        ends = np.searchsorted(errors, errors + 2 * np.log(TOLERANCE), side="right")
        start = int(np.argmax(ends - np.arange(len(left))))
        parts.append(left[start : ends[start]])
        del left[start : ends[start]]
    parts = parts or [[]]
    parts[0] += [member for member in members if not np.isfinite(member.log_error)]
    return parts
