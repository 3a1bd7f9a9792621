"""How each protocol's subjects compare with the reference learners, in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from fdtlearn.pipeline.results import Results
from fdtlearn.report.prose.answer import MIXED
from fdtlearn.report.prose.once import Passage, by_text
from fdtlearn.report.reading.cases import Row
from fdtlearn.report.wording import counted, listed, with_interval
from fdtlearn.verdict.checks import CHECKS

LEARNER_NAMES = {
    "nested": "nested learner",
    "qft": "QFT learner",
    "kalman": "Kalman filter",
    "delta-rule": "delta rule",
    "change-point": "change-point observer",
}
_BAYESIAN = ["nested", "qft"]
_MOST_GROUPS, _MOST_NAMED = 8, 4
_LOOSE = 1.6  # The ratio of an interval's ends


@dataclass(frozen=True, eq=False)
class Protocol:
    """Subjects with like conditions. `skipped` says why they have no `references`, if known.

    `label` says who they are, since `name` is only their key in the tables.
    """

    name: str
    label: str
    members: pd.DataFrame
    references: list[Row]
    separates: bool
    nearest: list[str]
    skipped: str

    @property
    def has_readings(self) -> bool:
        return any(pd.notna(row["nu"]) for row in self.references)


def protocols_of(results: Results) -> list[Protocol]:
    """Those with references first, and the largest of them first."""
    protocols = []
    placed = results.summary[results.summary["protocol"] != ""]
    for name, members in placed.groupby("protocol", sort=False):
        rows = results.references[results.references["protocol"] == name]
        skipped = rows["reason"] == "not-simulated"
        references = rows[~skipped].to_dict("records")
        separates = bool(rows["separates"].isin([True]).any())
        groups = results.groups[results.groups["group"].isin(members["group"])]
        nearest = [
            _nearest(results, str(name), group, separates)
            for group in groups.head(_MOST_GROUPS if references else 0).to_dict("records")
        ]
        why = next(iter(rows["settings"][skipped]), "")
        label = _label(str(name), members, placed)
        protocols.append(Protocol(str(name), label, members, references, separates, nearest, why))
    return sorted(protocols, key=lambda each: (not each.references, -len(each.members)))


def _label(name: str, members: pd.DataFrame, everyone: pd.DataFrame) -> str:
    subjects, groups = (list(members[column].unique()) for column in ("subject", "group"))
    is_whole = everyone["group"].isin(groups).sum() == len(members)
    if len(members) == len(everyone):
        return counted(len(subjects), "subject")
    if is_whole and len(groups) <= _MOST_NAMED:
        return f"group{'s' * (len(groups) > 1)} {listed(groups)}"
    if len(subjects) <= _MOST_NAMED and everyone["subject"].is_unique:
        return f"subject{'s' * (len(subjects) > 1)} {listed(subjects)}"
    return f"the {counted(len(subjects), 'subject')} of protocol {name}"


def remarks_on(protocols: Sequence[Protocol]) -> list[Passage]:
    """What the protocols can and cannot tell, each thing once."""
    compared = [each for each in protocols if each.references]
    passages = by_text((each.label, text) for each in compared for text in _remarks(each))
    return [(labels if len(labels) < len(compared) else [], text) for labels, text in passages]


def _learner(row: Row) -> str:
    return str(LEARNER_NAMES.get(row["learner"], row["learner"]))


def _remarks(protocol: Protocol) -> Iterator[str]:
    rows = protocol.references
    if not protocol.has_readings:
        causes = (CHECKS[row["reason"]].failure for row in rows if row["reason"] in CHECKS)
        yield (
            f"No reference gets a ν on the protocol: {listed(dict.fromkeys(causes))}. "
            "`fdtlearn plan` finds a design that gives one."
        )
        return
    has_nested = any(row["learner"] == "nested" for row in rows)
    rival = "nested learner" if has_nested else "Kalman filter, whose ν is a nested learner's,"
    if protocol.separates:
        yield f"The protocol can tell a {rival} from a QFT learner."
    else:
        yield (
            f"The protocol cannot tell a {rival} from a QFT learner, so neither is named as the "
            "nearer. `fdtlearn plan` finds a design that tells the classes apart."
        )
    if loose := [_learner(row) for row in rows if row["nu_high"] > _LOOSE * row["nu_low"]]:
        yield f"The ν of the {listed(loose)} is too uncertain to be more than a loose yardstick."
    for row in rows:
        if row["learner"] == "change-point" and row["reason"] == "clear":
            yield (
                f"A change-point observer has no exponent, yet here it reads as {row['verdict']}. "
                "So the protocol cannot tell it from that class."
            )


def asymptotic_smoothness(row: Row) -> str:
    """The η = (ν − 1)/(2ν − 4) that a QFT verdict implies, with its interval; else nothing."""
    if row["verdict"] != "qft":
        return ""
    return with_interval(*(0.5 + 1 / (2 * row[nu] - 4) for nu in ("nu", "nu_high", "nu_low")))


def _nearest(results: Results, protocol: str, group: Row, separates: bool) -> str:
    rows = results.reference_distances
    rows = rows[(rows["protocol"] == protocol) & (rows["group"] == group["group"])]
    rows = rows[rows["nearest"].isin([True])]
    alone = group["n_subjects"] == 1
    who = (
        f"the subject{'s' * (not alone)}" if len(results.groups) < 2 else f"group {group['group']}"
    )
    if group["verdict"] == MIXED:
        return (
            f"No one reference is nearest to {who}, a mixed group. Each subject's own is in the "
            "table of subjects."
        )
    twins = results.references[results.references["protocol"] == protocol]
    if group["reason"] == "gain-floor" and (twins["reason"] == "gain-floor").any():
        return f"Like {who}, the change-point observer has a gain with a floor, and no exponent."
    if rows.empty:
        return f"No reference is named as nearest to {who}, for want of a sound ν to compare."
    tied = rows["learner"].isin(_BAYESIAN) & (not separates) & (group["task"] == "trace")
    names = [f"the {LEARNER_NAMES.get(learner, learner)}" for learner in rows["learner"][~tied]]
    names += ["a Bayesian learner (nested or QFT)"] * bool(tied.any())
    nu = with_interval(group["nu"], group["nu_low"], group["nu_high"])
    verb, tie = ("is", "") if len(names) == 1 else ("are", ", about equally")
    miss = "" if rows["agrees"].isin([True]).any() else " None of these matches within the errors."
    if miss and len(names) == 1:
        miss = " It does not match within the errors."
    return f"Nearest to {who}, at ν = {nu}, {verb} {listed(names)}{tie}.{miss}"
