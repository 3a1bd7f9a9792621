"""The verdicts as plain sentences."""

import re
from collections.abc import Iterable

import pandas as pd

from fdtlearn.fit.law.classes import FIXED_RATE, UNDETERMINED
from fdtlearn.models.learners import ADAPTING
from fdtlearn.pipeline.tables.results import Results
from fdtlearn.report.prose.once import sentences
from fdtlearn.report.reading.cases import Row
from fdtlearn.report.wording import counted, decimals, listed, named, names_of, span, with_interval
from fdtlearn.verdict.table import CLEAR, RULES

MIXED = "mixed"

_MANNERS = {
    "fixed-rate": "at a fixed rate",
    "parametric-or-nested": "like a parametric or nested model",
    "parametric": "like a parametric model",
    "nested": "like a nested model",
    "qft": "like a nonparametric model",
    "other": "with an exponent that fits none of the three classes",
}
VERDICT_ORDER = (*_MANNERS, MIXED, UNDETERMINED)
MOST_SENTENCES, MOST_NAMED = 3, 4


def answer(results: Results) -> list[str]:
    """The study's result: the class, what qualifies or replaces it, and the best learner."""
    return [*_classes(results), *_best_learners(results)][:MOST_SENTENCES]


def _classes(results: Results) -> list[str]:
    """At most two sentences, however many groups there are."""
    groups = results.groups.to_dict("records")
    if not groups:
        return ["No subject could be analysed."]
    if len(groups) > MOST_NAMED:
        return [f"Of the {len(groups):,} groups, {tally(results.groups['verdict'])}."]
    refused = [row for row in groups if row["verdict"] == UNDETERMINED]
    decided = [row for row in groups if row["verdict"] != UNDETERMINED]
    if not decided:
        return [f"{_refusals(results, refused)}.", *_shown(refused)]
    verdicts, rise = _verdicts(results, decided), _retuning(groups)
    if refused:
        return [f"{verdicts}{f'; yet {rise}' * bool(rise)}.", f"{_refusals(results, refused)}."]
    return [f"{verdicts}.", *[f"Yet {rise}."] * bool(rise)]


def _verdicts(results: Results, groups: list[Row]) -> str:
    verdicts = {row["verdict"] for row in groups}
    if len(groups) == len(results.groups) > 1 and len(verdicts) == 1 and MIXED not in verdicts:
        who = "Both groups" if len(groups) == 2 else f"All {len(groups)} groups"
        values = [f"{exponent(row, i == 0)} in {_name(row)}" for i, row in enumerate(groups)]
        who += " adapt, and" * all(map(_adapts, groups))
        return f"{who} learn {_MANNERS[verdicts.pop()]}: {listed(values)}"
    return _in_one_sentence(results, groups)


def _refusals(results: Results, groups: list[Row]) -> str:
    if len(groups) > 1 and len({row["reason"] for row in groups}) == 1:
        cause = RULES.get(groups[0]["reason"], CLEAR).failure
        opening = "The responses adapt, and no" if all(map(_adapts, groups)) else "No"
        names = listed(row["group"] for row in groups)
        return f"{opening} class can be named for groups {names}: {cause}"
    return _in_one_sentence(results, groups)


def _in_one_sentence(results: Results, groups: list[Row]) -> str:
    text = "; ".join(_clause(results, row) for row in groups)
    names = members_of(results, groups[0]["group"])["subject"]
    is_name = len(names) == 1 and text.startswith(f"{names.iloc[0]} ")  # It keeps its case.
    return text if is_name else text[0].upper() + text[1:]


def _shown(groups: list[Row]) -> list[str]:
    """The strongest thing that the data do show in all the groups, without m or β in brackets."""
    first, *others = (sentences(re.sub(r" \([mβ] = [^)]*\)", "", row["finding"])) for row in groups)
    shared = [each for each in first if all(each in own for own in others)]
    if all(map(_adapts, groups)):
        return []
    return [f"In each, {each[0].lower()}{each[1:]}" if others else each for each in shared[:1]]


def _retuning(groups: list[Row]) -> str:
    """A class is a band, so a learner at a fixed rate may still retune a little."""
    rising = [row for row in groups if row["verdict"] == FIXED_RATE and row["gain_rise_low"] > 0]
    if not rising:
        return ""
    rises = [
        "by "
        + with_interval(row["gain_rise"], row["gain_rise_low"], row["gain_rise_high"])
        + f" in {_name(row)}" * (len(groups) > 1)
        for row in rising
    ]
    shares = listed(f"{row['retuning']:z.0%}" for row in rising)
    return (
        f"the gain does rise with the drive, {listed(rises)}, which is {shares} of an "
        "optimal learner's retuning"
    )


def _best_learners(results: Results) -> list[str]:
    """The first sentence names them. Of one group, any others say how it adapts."""
    groups = results.groups[results.groups["learner_finding"] != ""]
    if groups.empty:
        return []
    if len(results.groups) == 1:
        first, *others = sentences(groups["learner_finding"].iloc[0])
        if ";" in groups["best_learner"].iloc[0]:  # Their shares have a figure.
            first = re.sub(r" \([^)]*\)", "", first)
        return [f"{first.removesuffix('.')}{_some_adapt(results)}.", *others]
    parts = []
    is_mixture = groups["learner_finding"].str.contains("a mixture")
    for (names, mixed), rows in groups.groupby(["best_learner", is_mixture], sort=False):
        each = [f"`{name}`" for name in str(names).split(";")]
        what = (
            f"a {'mixture of' if mixed else 'tie between'} {listed(each)}"
            if len(each) > 1
            else each[0]
        )
        is_few = len(rows) <= MOST_NAMED
        whom = names_of("group", list(rows["group"])) if is_few else counted(len(rows), "group")
        whom = "every group" if len(rows) == len(results.groups) else whom
        parts.append(f"{what if names else 'none'} in {whom}")
    return [f"The best learner is {'; '.join(parts)}{_some_adapt(results)}."]


def _some_adapt(results: Results) -> str:
    """Unless the verdicts have said that all do."""
    groups, subjects = results.groups.to_dict("records"), results.summary
    count = len({row["subject"] for row in subjects.to_dict("records") if _adapts(row)})
    if not count or (len(groups) <= MOST_NAMED and all(map(_adapts, groups))):
        return ""
    total = counted(subjects["subject"].nunique(), "subject")
    return f"; {count:,} of the {total} adapt{'s' * (count == 1)}"


def members_of(results: Results, group: str) -> pd.DataFrame:
    return results.summary[results.summary["group"] == group]


def exponent(row: Row, name_interval: bool = True) -> str:
    """For example `ν = 1.04 (95% interval 0.98 to 1.11)`."""
    interval = "95% interval " * name_interval + span(row["nu_low"], row["nu_high"])
    return f"ν = {decimals(row['nu'])} ({interval})"


def verdict_counts(verdicts: Iterable[str]) -> dict[str, int]:
    counts = pd.Series(list(verdicts), dtype=object).value_counts()
    return {name: int(counts[name]) for name in VERDICT_ORDER if name in counts}


def tally(verdicts: Iterable[str]) -> str:
    """For example `3 learn at a fixed rate and 1 is undetermined`."""
    parts: list[str] = []
    for name, count in verdict_counts(verdicts).items():
        if name in _MANNERS:
            verb = "" if parts else "learns " if count == 1 else "learn "
            parts.append(f"{count:,} {verb}{_MANNERS[name]}")
        else:
            parts.append(f"{count:,} {'is' if count == 1 else 'are'} {name}")
    return listed(parts)


def _name(group: Row) -> str:
    return named("group", group["group"])


def _clause(results: Results, group: Row) -> str:
    members = members_of(results, group["group"])
    alone, verdict = len(members) == 1, group["verdict"]
    who = f"the {counted(len(members), 'subject')}"
    who = named("subject", members["subject"].iloc[0]) if alone else who
    who += f" in {_name(group)}" * (len(results.groups) > 1)
    if verdict == MIXED:
        return f"{who} do not all learn alike: {tally(members['verdict'])}"
    if verdict in _MANNERS:
        verb = f"adapt{'s' * alone}, and " * _adapts(group) + f"learn{'s' * alone}"
        some = f"{int(group['n_pooled']):,} of " if 0 < group["n_pooled"] < len(members) else ""
        who = who if alone else f"taken together, {some}{who}"
        return f"{who} {verb} {_MANNERS[verdict]}: {exponent(group)}"
    reason = f": {RULES[group['reason']].failure}" if group["reason"] in RULES else ""
    if _adapts(group):
        return f"{who} adapt{'s' * alone}, and no class can be named{reason}"
    return f"no class can be named for {who}{' together' * (not alone)}{reason}"


def _adapts(row: Row) -> bool:
    return set(row["best_learner"].split(";")) <= ADAPTING.keys()
