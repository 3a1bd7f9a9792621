"""The comparison of learners, as the answer, its table and its figure all tell it."""

import math

import pandas as pd

from fdtlearn.models.learners import ADAPTING
from fdtlearn.pipeline.results import Results
from fdtlearn.report.prose.once import sentences
from fdtlearn.report.reading.cases import Row
from fdtlearn.report.wording import MOST_NAMED, counted, listed, names_of

SIZEABLE_SHARE = 0.15  # A mixture is not told without a part as large as this.


def adapts(row: Row) -> bool:
    """Whether each of the best learners of this subject or group adapts."""
    in_steps = row["task"] in ("reports", "choices")
    return not in_steps and set(row["best_learner"].split(";")) <= ADAPTING.keys()


def all_adapt(results: Results, group: Row) -> bool:
    """A group's best learner may rest on a few of its subjects, so each is asked."""
    members = results.summary[results.summary["group"] == group["group"]]
    return adapts(group) and all(map(adapts, members.to_dict("records")))


def is_mixture(group: Row) -> bool:
    return "mixture" in group["learner_finding"]


def named_learners(results: Results, group: Row) -> list[str]:
    """The group's best, and of a mixture every sizeable part, the largest first."""
    best = [name for name in group["best_learner"].split(";") if name]
    if not is_mixture(group):
        return best
    shares = _shares(results, group)["share"]
    parts = shares[(shares >= SIZEABLE_SHARE) | shares.index.isin(best)]
    return list(dict.fromkeys([*parts.sort_values(ascending=False, kind="stable").index, *best]))


def _shares(results: Results, group: Row) -> pd.DataFrame:
    rows = results.learners[results.learners["group"] == group["group"]]
    return rows.set_index("learner")[["share", "share_low", "share_high"]]


def ranked_learners(results: Results) -> pd.DataFrame:
    """The table `learners`, with those that the answer names first, and the rest by share.

    `likeliest` counts the subjects whose likeliest learner it is. `behind` is the log evidence
    less the best, for a lone subject only: its sum over several would have them all follow one.
    """
    parts = [results.learners.head(0).assign(is_named=False, likeliest=0, behind=0.0, place=0)]
    for group in results.groups.to_dict("records"):
        rows = results.learners[results.learners["group"] == group["group"]]
        own = results.summary.loc[results.summary["group"] == group["group"], "best_learner"]
        firsts = [names.split(";")[0] for names in own]
        places = {name: place for place, name in enumerate(named_learners(results, group))}
        rows = rows.assign(
            is_named=rows["learner"].isin(places),
            likeliest=rows["learner"].map(firsts.count),
            behind=rows["log_evidence"] - rows["log_evidence"].max() if len(own) == 1 else math.nan,
            place=rows["learner"].map(places),
        )
        parts.append(rows.sort_values(["place", "share"], ascending=[True, False]))
    return pd.concat([each for each in parts if len(each)] or parts[:1]).drop(columns="place")


def best_learners(results: Results) -> list[str]:
    """The first sentence names them. Any others are a lone group's own, on how it adapts."""
    everyone = results.groups.to_dict("records")
    groups = [row for row in everyone if row["learner_finding"]]
    if not groups:
        return []
    some_adapt = _some_adapt(results)
    if len(everyone) > 1:
        return [f"The best learner is {_by_group(results, groups)}{some_adapt}."]
    (group,) = groups
    compared, total = _compared(results, group)
    is_few = 2 * compared < total
    if not group["best_learner"] or not (is_mixture(group) or is_few or some_adapt):
        return sentences(group["learner_finding"])
    opening = "The best learner is"
    if is_few:
        opening = f"Learners could be compared in only {compared:,} of the {total:,} subjects, "
        opening += "where the best is"
    elif is_mixture(group):
        opening = "The subjects are"
    return [f"{opening} {_choice(results, group, with_shares=not is_few)}{some_adapt}."]


def _compared(results: Results, group: Row) -> tuple[int, int]:
    """In how many of the group's subjects learners were compared, and how many it has."""
    compared, total = (
        table.loc[table["group"] == group["group"], "subject"].nunique()
        for table in (results.subject_learners, results.summary)
    )
    return compared or total, total


def _choice(results: Results, group: Row, with_shares: bool = False) -> str:
    names, shares = named_learners(results, group), _shares(results, group)
    each = [f"`{name}`" for name in names]
    if len(names) > 1 and not is_mixture(group):
        return f"a tie between {listed(each)}"
    if with_shares and shares.reindex(names).notna().all(axis=None):
        each = [
            f"`{name}` ({share:.0%}{' of subjects' * (name == names[0])}, {low:.0%} to {high:.0%})"
            for name, share, low, high in shares.loc[names].itertuples()
        ]
    return f"a mixture of {listed(each)}" if len(names) > 1 else listed(each) or "none"


def _by_group(results: Results, groups: list[Row]) -> str:
    by_choice: dict[str, list[str]] = {}
    for group in groups:
        compared, total = _compared(results, group)
        few = f" (compared in only {compared:,} of {total:,} subjects)" * (2 * compared < total)
        by_choice.setdefault(_choice(results, group) + few, []).append(group["group"])
    parts = []
    for choice, names in by_choice.items():
        is_few = len(names) <= MOST_NAMED
        whom = names_of("group", names) if is_few else counted(len(names), "group")
        parts.append(f"{choice} in {'every group' if len(names) == len(results.groups) else whom}")
    return "; ".join(parts)


def _some_adapt(results: Results) -> str:
    """Unless the verdicts have said that all do."""
    groups, subjects = results.groups.to_dict("records"), results.summary
    adapting = [row for row in subjects.to_dict("records") if adapts(row)]
    is_said = len(groups) <= MOST_NAMED and all(all_adapt(results, row) for row in groups)
    if not adapting or is_said:
        return ""
    count, total = len({row["subject"] for row in adapting}), subjects["subject"].nunique()
    if total == 1:
        return f"; the subject adapts in {len(adapting):,} of the {counted(len(groups), 'group')}"
    where = " in some group" * (total < len(subjects))
    return f"; {count:,} of the {total:,} subjects adapt{'s' * (count == 1)}{where}"
