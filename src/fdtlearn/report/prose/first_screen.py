"""The top of the report: what was found, how sure it is, and what to do next."""

from dataclasses import dataclass

import pandas as pd

from fdtlearn.fit.law.classes import UNDETERMINED
from fdtlearn.models.learners import LEARNERS
from fdtlearn.pipeline.results import Results
from fdtlearn.report.prose.answer import MIXED, classes, members_of
from fdtlearn.report.prose.effects import effects_in_short
from fdtlearn.report.prose.learners import adapts, best_learners, named_learners
from fdtlearn.report.prose.once import sentences
from fdtlearn.report.reading.cases import Row
from fdtlearn.report.reading.caveats import GRAVE, group_cautions
from fdtlearn.report.wording import MOST_NAMED, counted, listed, named, names_of
from fdtlearn.verdict.checks import failure_of

_WHAT_NU_IS = "ν says how far a learner speeds up its corrections when the target moves more."
_PLAINLY = {
    "fixed-rate": "At ν = 1, it hardly does.",
    "parametric-or-nested": "At ν = 2, it speeds up as an ideal observer would that has a few "
    "numbers to learn.",
    "qft": "Near ν = 3, it speeds up more steeply, as a learner would that fits a free curve to "
    "the world, and not a few numbers.",
    "other": "This value matches no ideal observer.",
}
_PLAINLY |= dict.fromkeys(("parametric", "nested"), _PLAINLY["parametric-or-nested"])
_NEARLY_ALL = 0.97
_NEXT = {
    "too-few-conditions": "To measure ν too, record at least three conditions that differ tenfold "
    "in how much the stimulus moves. `fdtlearn plan` designs them.",
    "gain-floor": "To measure ν too, use a target that drifts and never jumps.",
    "imprecise": "Record for longer, or widen the range of how much the stimulus moves. "
    "`fdtlearn plan` says how much is enough.",
    "heterogeneous": "Report each subject's own class, or split them by something other than ν, "
    "such as cell type.",
    "poor-fit": "Quote no ν. Under “Fits in detail”, see where the fits leave the raw data. A "
    "stimulus that moves at random is easier to fit, and `fdtlearn plan` designs one.",
    "clear": "Quote ν with its interval, and with the cautions below. The methods are at the end.",
}


@dataclass(frozen=True)
class FirstScreen:
    """`figures` name those that could show the answer, the best first."""

    headline: str
    points: dict[str, str]
    figures: list[str]


def first_screen(results: Results) -> FirstScreen:
    groups = results.groups.to_dict("records")
    on_class, on_learner = classes(results), best_learners(results)[:1]
    has_class = any(row["verdict"] != UNDETERMINED for row in groups)
    # Where no class can be named, the learner is the answer that the design does give.
    lead = on_learner if on_learner and not has_class else on_class
    points = {
        "In plain words": _plainly(results, groups),
        "Best model": "" if lead is on_learner else _described(results, groups, on_learner),
        "What differs": effects_in_short(results),
        "No class": _why_no_class(groups, on_class) if lead is on_learner else "",
        "How sure": _how_sure(results, groups),
        "What next": _next(results, groups),
    }
    if lead is on_learner:
        points["In plain words"] = _described(results, groups, [])
    of_learner = ["cycles", *["learners", "conditions"] * bool(on_learner)]
    figures = ["exponents", *of_learner] if has_class else [*of_learner, "exponents"]
    points = {label: text for label, text in points.items() if text}
    return FirstScreen(" ".join(lead), points, figures)


def _plainly(results: Results, groups: list[Row]) -> str:
    rows = (members_of(results, g["group"]) if g["verdict"] == MIXED else g for g in groups)
    verdicts = {name for row in rows for name in pd.Series(row["verdict"])}
    said = dict.fromkeys(text for name, text in _PLAINLY.items() if name in verdicts)
    return " ".join([_WHAT_NU_IS, *said]) if said else ""


def _described(results: Results, groups: list[Row], said: list[str]) -> str:
    names = dict.fromkeys(name for row in groups for name in named_learners(results, row))
    known = [LEARNERS[name] for name in names if name in LEARNERS]
    if len(known) == 1 and said:
        return f"{said[0]} {known[0].description}"
    return " ".join([*said, *(f"`{each.name}`: {_lowered(each.description)}" for each in known)])


def _lowered(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def _why_no_class(groups: list[Row], on_class: list[str]) -> str:
    causes = listed(dict.fromkeys(failure_of(row["reason"]) for row in groups))
    why = f"{_WHAT_NU_IS} These data cannot name a class by it, since {causes}."
    return " ".join([why, *(each for each in on_class[1:] if "rule out" in each)])


def _how_sure(results: Results, groups: list[Row]) -> str:
    parts = []
    judged = results.summary if all(row["verdict"] == MIXED for row in groups) else results.groups
    if passed := int(judged["reason"].eq("clear").sum()):
        who = "" if passed == len(judged) else f"For {passed:,} of the {len(judged):,}: "
        parts.append(f"{who}No check failed, and the 95% interval rules out the other classes.")
        if judged is results.groups and judged["n_subjects"].max() > 1:
            parts.append("That is of the average, and not of each subject.")
    if not passed and len(groups) <= MOST_NAMED and (shares := _shares(results, groups)):
        parts.append(f"The share of subjects who follow the best learner is {listed(shares)}.")
    if (least := results.groups["explained"].min()) >= 0:
        how = "about as well" if least > _NEARLY_ALL else f"at least {least:.0%} as well"
        parts.append(f"The best model predicts the answers {how} as machine learning can.")
    adapting = [row for row in results.summary.to_dict("records") if adapts(row)]
    if adapting and not results.groups["best_learner"].any():
        parts.append(
            f"Nothing is claimed for the group. In {len(adapting):,} of the "
            f"{counted(len(results.summary), 'subject')}, the best model is one that adapts: "
            "the response fades while the stimulus holds."
        )
    raised = [each for row in groups[:MOST_NAMED] for each in group_cautions(results, row)]
    is_claimed = passed or results.groups["best_learner"].any()
    for each in [each for each in raised if each["check"] in GRAVE and is_claimed][:1]:
        own = dict.fromkeys(row["group"] for row in raised if row["check"] == each["check"])
        where = f"in {names_of('group', list(own))}, " * (len(own) < len(groups))
        parts.append(f"But {where}{GRAVE[each['check']]}.")
    return " ".join(parts)


def _shares(results: Results, groups: list[Row]) -> list[str]:
    """Of a learner that is best alone, in a group of several."""
    rows = results.learners.merge(results.groups[["group", "best_learner", "n_subjects"]])
    rows = rows[(rows["learner"] == rows["best_learner"]) & (rows["n_subjects"] > 1)]
    if len(rows) < len(groups) or rows["learner"].nunique() > 1 or rows["share"].isna().any():
        return []
    return [
        f"{row.share:.0%} ({row.share_low:.0%} to {row.share_high:.0%})"
        + f" in {named('group', str(row.group))}" * (len(groups) > 1)
        for row in rows.itertuples()
    ]


def _next(results: Results, groups: list[Row]) -> str:
    has_no_class = all(row["verdict"] == UNDETERMINED for row in groups)
    steps = ["Quote the best learner."] * (has_no_class and all(r["best_learner"] for r in groups))
    most = len(steps) + 2
    for row in groups[:MOST_NAMED]:
        checks = results.checks
        own = checks[(checks["group"] == row["group"]) & (checks["check"] == row["reason"])]
        remedy = sentences(own["message"].iloc[-1])[-1:] if len(own) else []
        steps += [_NEXT[row["reason"]]] if row["reason"] in _NEXT else remedy
    return " ".join(list(dict.fromkeys(steps))[:most])
