"""The verdicts as plain sentences."""

from collections.abc import Iterable

import pandas as pd

from fdtlearn.fit.law.classes import FIXED_RATE, LINEAR_ORDER, RISING_ORDER, UNDETERMINED
from fdtlearn.pipeline.results import Results
from fdtlearn.report.prose.learners import all_adapt
from fdtlearn.report.prose.once import sentences
from fdtlearn.report.reading.cases import Row
from fdtlearn.report.wording import (
    MOST_NAMED,
    counted,
    decimals,
    listed,
    named,
    span,
)
from fdtlearn.verdict.checks import CHECKS, failure_of
from fdtlearn.verdict.statement import RISES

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


def classes(results: Results) -> list[str]:
    """At most two sentences, however many groups there are."""
    groups = results.groups.to_dict("records")
    if not groups:
        return ["No subject could be analysed."]
    if len(groups) > MOST_NAMED:
        return [f"Of the {len(groups):,} groups, {tally(results.groups['verdict'])}."]
    refused = [row for row in groups if row["verdict"] == UNDETERMINED]
    decided = [row for row in groups if row["verdict"] != UNDETERMINED]
    if not decided:
        # Of groups that adapt, the sentences on their learner say more.
        shown = "" if all(all_adapt(results, row) for row in groups) else _shown(refused)
        return [f"{_refusals(results, refused)}.", *filter(None, [shown])]
    verdicts, rise = _verdicts(results, decided), _retuning(groups)
    if refused:
        return [f"{verdicts}{f'; yet {rise}' * bool(rise)}.", f"{_refusals(results, refused)}."]
    return [f"{verdicts}.", *[f"Yet {rise}."] * bool(rise)]


def _verdicts(results: Results, groups: list[Row]) -> str:
    verdicts = {row["verdict"] for row in groups}
    if len(groups) == len(results.groups) > 1 and len(verdicts) == 1 and MIXED not in verdicts:
        who = "Both groups" if len(groups) == 2 else f"All {len(groups)} groups"
        values = [f"{exponent(row, i == 0)} in {_name(row)}" for i, row in enumerate(groups)]
        who += " adapt, and" * all(all_adapt(results, row) for row in groups)
        return f"{who} learn {_MANNERS[verdicts.pop()]}: {listed(values)}"
    return _in_one_sentence(results, groups)


def _refusals(results: Results, groups: list[Row]) -> str:
    if len(groups) > 1 and len({row["reason"] for row in groups}) == 1:
        cause = failure_of(groups[0]["reason"])
        opening = (
            "The responses adapt, and no"
            if all(all_adapt(results, row) for row in groups)
            else "No"
        )
        names = listed(row["group"] for row in groups)
        return f"{opening} class can be named for groups {names}: {cause}"
    return _in_one_sentence(results, groups)


def _in_one_sentence(results: Results, groups: list[Row]) -> str:
    text = "; ".join(_clause(results, row) for row in groups)
    names = members_of(results, groups[0]["group"])["subject"]
    is_name = len(names) == 1 and text.startswith(f"{names.iloc[0]} ")  # It keeps its case.
    return text if is_name else text[0].upper() + text[1:]


def _shown(groups: list[Row]) -> str:
    """The strongest thing that the data do show in every one of the groups."""
    if not all(row["finding"] for row in groups):
        return ""
    is_partial = any(0 < row["n_pooled"] < row["n_subjects"] for row in groups)
    if len(groups) == 1:
        shown = sentences(groups[0]["finding"])[0]
        whom = f"From the {groups[0]['n_pooled']:,.0f} that could be pooled: "
        return whom * is_partial + shown
    opening = "In the pooled subjects of each" if is_partial else "In each"
    first, *others = (row["excludes"].split(";") for row in groups)
    if ruled_out := [name for name in first if name and all(name in own for own in others)]:
        may_be_mixed = any("may-be-mixed" in row["cautions"].split(";") for row in groups)
        whom = " for the typical subject" * may_be_mixed
        return f"{opening}, the data rule out {listed(ruled_out)}{whom}."
    has_gains = all(pd.notna(row["gain_low"]) for row in groups)
    if all(row["m_low"] > RISING_ORDER for row in groups):
        return f"{opening}, the {'gain' if has_gains else 'rate'} rises with the error."
    opening = "In the pooled subjects, a" if is_partial else "A"
    return f"{opening} step corrects {listed(map(_correction, groups))}." if has_gains else ""


def _correction(group: Row) -> str:
    """A gain is stated at the errors that weigh most in the fit, and may be less at small ones."""
    is_level = group["task"] == "choices" or group["m_high"] < LINEAR_ORDER
    error = "an error" if is_level else "a large error"
    interval = span(group["gain_low"], group["gain_high"])
    return f"{decimals(group['gain'])} of {error} ({interval}) in {_name(group)}"


def _retuning(groups: list[Row]) -> str:
    """A class is a band, so a learner at a fixed rate may still retune a little."""
    rising = [row for row in groups if row["verdict"] == FIXED_RATE and RISES in row["explanation"]]
    if not rising:
        return ""
    where = f" in {listed(map(_name, rising))}" * (len(rising) < len(groups))
    return f"the gain does rise with the stimulus's motion{where}, too little to change the class"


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
        verb = f"adapt{'s' * alone}, and " * all_adapt(results, group) + f"learn{'s' * alone}"
        some = f"{int(group['n_pooled']):,} of " if 0 < group["n_pooled"] < len(members) else ""
        who = who if alone else f"taken together, {some}{who}"
        return f"{who} {verb} {_MANNERS[verdict]}: {exponent(group)}"
    reason = f": {CHECKS[group['reason']].failure}" if group["reason"] in CHECKS else ""
    if all_adapt(results, group):
        return f"{who} adapt{'s' * alone}, and no class can be named{reason}"
    return f"no class can be named for {who}{' together' * (not alone)}{reason}"
