"""Sort subjects into protocols: like conditions, tracked with a like relative error."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fdtlearn.traces import Array

# Length, drive and Δ/Σ match when they lie within this factor.
TOLERANCE = 1.25


@dataclass(frozen=True)
class _Member:
    subject: str
    group: str
    kinds: tuple[str, ...]
    design: Array  # log drive, length and step of every condition
    log_error: float


def assign_protocols(conditions: pd.DataFrame) -> pd.DataFrame:
    """One row (`subject`, `group`, `protocol`) for each subject and group in `conditions`.

    Protocols are named P1, P2, … from the largest down, whatever the order of the rows.
    """
    members = [
        _member(str(subject), str(group), rows)
        for (group, subject), rows in conditions.groupby(["group", "subject"], sort=True)
    ]
    protocols = [part for design in _by_design(members) for part in _by_error(design)]
    protocols.sort(key=len, reverse=True)
    return pd.DataFrame(
        [
            (member.subject, member.group, f"P{number}")
            for number, protocol in enumerate(protocols, 1)
            for member in protocol
        ],
        columns=["subject", "group", "protocol"],
    )


def relative_error(conditions: pd.DataFrame) -> float:
    """The geometric mean of Δ/Σ over the rows that have one, else NaN."""
    ratios = _log(conditions["delta_rms"]) - _log(conditions["sigma"])
    ratios = ratios[np.isfinite(ratios)]
    return float(np.exp(ratios.mean())) if ratios.size else np.nan


def _log(column: pd.Series) -> Array:
    values = column.to_numpy(dtype=float, na_value=np.nan)
    return np.log(np.where(values > 0, values, np.nan))


def _member(subject: str, group: str, rows: pd.DataFrame) -> _Member:
    # Sorting each column by itself matches conditions whatever their names, and ties too.
    design = np.concatenate([np.sort(_log(rows[name])) for name in ("drive", "n_samples", "step")])
    kinds = tuple(sorted(map(str, rows["kind"])))
    error = np.log(relative_error(rows))
    return _Member(subject, group, kinds, np.nan_to_num(design, nan=-1e9), error)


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
