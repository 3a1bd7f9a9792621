"""The cards under the answer: one for the groups that have the same verdict for the same reason."""

from collections.abc import Sequence
from dataclasses import dataclass

from fdtlearn.fit.law.classes import MEANINGS
from fdtlearn.pipeline.results import Results
from fdtlearn.report.prose.answer import MIXED, members_of, verdict_counts
from fdtlearn.report.prose.learners import adapts, all_adapt, is_mixture
from fdtlearn.report.prose.once import Passage, merged, sentences, without
from fdtlearn.report.reading.cases import Row
from fdtlearn.report.reading.caveats import gravity, group_cautions
from fdtlearn.report.wording import counted, listed, named, names_of
from fdtlearn.verdict.check import CLEAR


@dataclass(frozen=True)
class Caution:
    """`scope` says whom it concerns, unless that is all of the card."""

    code: str
    scope: str
    passages: list[Passage]


@dataclass(frozen=True)
class Card:
    verdict: str
    reason: str
    groups: list[str]
    passages: list[Passage]
    one_by_one: str
    who_adapts: str
    cautions: list[Caution]


def cards_of(results: Results, answer: Sequence[str]) -> list[Card]:
    """They leave out the sentences of the `answer`."""
    alike = results.groups.groupby(["verdict", "reason"], sort=False)
    return [_card(results, rows.to_dict("records"), answer) for _, rows in alike]


def explanation(row: Row, said: Sequence[str] = ()) -> list[str]:
    """Paragraphs that stand beside the verdict, ν and the best learner, and repeat none.

    Later sentences on the learner refer to the first, so unless all were `said`, all are given.
    A mixture is left to the answer, which names its smaller parts too.
    """
    if row["reason"] == CLEAR:
        grounds = f"This means {MEANINGS[row['verdict']]}."
    else:
        beside = [f"{row['verdict'].capitalize()}.", *sentences(row["learner_finding"])]
        grounds = without(row["explanation"], beside)
    is_new = not set(sentences(row["learner_finding"])[1:]) <= set(said) and not is_mixture(row)
    return [*filter(None, (without(grounds, said), row["learner_finding"] * is_new))]


def _card(results: Results, groups: list[Row], answer: Sequence[str]) -> Card:
    return Card(
        groups[0]["verdict"],
        groups[0]["reason"],
        [row["group"] for row in groups],
        merged({row["group"]: " ".join(explanation(row, answer)) for row in groups}),
        _one_by_one(results, groups),
        _who_adapts(results, groups),
        _cautions(results, groups),
    )


def _one_by_one(results: Results, groups: list[Row]) -> str:
    parts = []
    for row in groups:
        counts = verdict_counts(members_of(results, row["group"])["verdict"])
        if row["verdict"] != MIXED and counts.keys() != {row["verdict"]}:
            tally = listed(f"{count:,} {name}" for name, count in counts.items())
            parts.append(tally + f" in {named('group', row['group'])}" * (len(groups) > 1))
    return "; ".join(parts)


def _who_adapts(results: Results, groups: list[Row]) -> str:
    """Where a group's words on adaptation rest on only some of its subjects."""
    parts = []
    for row in groups:
        if adapts(row) and not all_adapt(results, row):
            members = members_of(results, row["group"]).to_dict("records")
            where = f" in {named('group', row['group'])}" * (len(groups) > 1)
            parts.append(f"{sum(map(adapts, members)):,} of the {len(members):,} subjects{where}")
    return listed(parts)


def _cautions(results: Results, groups: list[Row]) -> list[Caution]:
    raised: dict[tuple[str, bool], dict[str, Row]] = {}
    for group in groups:
        for row in group_cautions(results, group):
            own = raised.setdefault((row["check"], row["count"] > 0), {})
            if earlier := own.get(group["group"]):
                row = row | {"message": f"{earlier['message']} {row['message']}"}
            own[group["group"]] = row
    return [
        _inherited(results, code, list(rows), len(groups))
        if is_inherited
        else _own(code, rows, len(groups))
        for (code, is_inherited), rows in sorted(raised.items(), key=lambda e: gravity(e[0][0]))
    ]


def _own(code: str, rows: dict[str, Row], n_groups: int) -> Caution:
    passages = merged({group: row["message"] for group, row in rows.items()})
    needs_scope = len(rows) < n_groups and not (passages and passages[0][0])
    return Caution(code, f"In {names_of('group', list(rows))}:" * needs_scope, passages)


def _inherited(results: Results, code: str, groups: list[str], n_groups: int) -> Caution:
    """One subject's words stand for those of all who carry it."""
    checks, summary = (t[t["group"].isin(groups)] for t in (results.checks, results.summary))
    rows = checks[(checks["check"] == code) & (checks["role"] == "caution")]
    rows = rows[rows["subject"] != ""]
    scope = f"In {rows['subject'].nunique():,} of the "
    scope += counted(summary["subject"].nunique(), "subject")
    scope += f" in {names_of('group', groups)}" * (len(groups) < n_groups)
    if rows["message"].nunique() > 1:
        scope += f", such as {named('subject', rows['subject'].iloc[0])}"
    return Caution(code, f"{scope}:", [([], rows["message"].iloc[0])])
