"""Which parameters differ, in words. Only what survives the correction is called clear."""

from typing import Any

from fdtlearn.pipeline.results import Results
from fdtlearn.report.prose.glossary import PARAMETERS
from fdtlearn.report.reading.kinds import kind_of, units_of
from fdtlearn.report.wording import counted, listed, named, with_interval
from fdtlearn.stats.correction import CLEAR_BELOW

_MOST_TOLD, _MOST_IN_SHORT = 3, 2
_IN_TIME = {"learning_rate": "learning_rate", "delay": "time", "time_constant": "time"}


def effect_rows(results: Results) -> list[dict[Any, Any]]:
    """The surest first, each with whether it is `clear` and its `reading`."""
    rows = results.effects.sort_values("p", kind="stable").to_dict("records")
    units = units_of(results, kind_of(results))
    for row in rows:
        row["clear"] = row["p_adjusted"] < CLEAR_BELOW
        row["reading"] = reading(row, "clear")
        unit = f" {units.of(column)}" if (column := _IN_TIME.get(row["parameter"])) else ""
        row["unit"] = unit.replace(" 1/", " per ")
    return rows


def reading(row: dict[Any, Any], if_clear: str) -> str:
    """Of any table's row that has `p` and `p_adjusted`."""
    if row["p_adjusted"] < CLEAR_BELOW:
        return if_clear
    if row["low"] != row["low"]:
        return "too few subjects"
    return "not clear after the correction" if row["p"] < CLEAR_BELOW else "no clear difference"


def effects_sentence(results: Results) -> str:
    rows = [row for row in effect_rows(results) if row["p"] == row["p"]]
    if not rows:
        return ""
    opening = f"With `{rows[0]['learner']}` fitted to all, and after correcting for "
    opening += counted(len(rows), "comparison")
    clear = [row for row in rows if row["clear"]]
    if not clear:
        near = dict.fromkeys(f"`{row['parameter']}`" for row in rows if row["p"] < CLEAR_BELOW)
        before = f" Before the correction, {listed(list(near)[:_MOST_TOLD])} would have."
        return f"{opening}, no parameter differs clearly.{before * (0 < len(near) <= _MOST_TOLD)}"
    more = len(clear) - _MOST_TOLD
    rest = f" {counted(more, 'other comparison')} {'is' if more == 1 else 'are'} clear too."
    return f"{opening}: {'; '.join(map(_in_words, clear[:_MOST_TOLD]))}.{rest * (more > 0)}"


def effects_in_short(results: Results) -> str:
    """In plain words. `effects_sentence` has more of them."""
    from fdtlearn.models.learners import LEARNERS  # Slow to load, and the terminal needs none.

    rows = [row for row in effect_rows(results) if row["p"] == row["p"]]
    clear, tested = [row for row in rows if row["clear"]], counted(len(rows), "comparison")
    if not clear:
        terms = listed(dict.fromkeys(row["term"] for row in rows if ":" not in row["term"]), "or")
        return f"No parameter of that model clearly depends on {terms}, in {tested}." * bool(rows)
    told = []
    # The learner's own parameters are what a study asks about, and the answers' habits are not.
    own = {each.name for learner in LEARNERS.values() for each in learner.parameters}
    for row in sorted(clear, key=lambda row: row["parameter"] not in own)[:_MOST_IN_SHORT]:
        name, levels = row["parameter"], row["levels"].split(" - ")
        name = f"{PARAMETERS[name]} (`{name}`)" if name in PARAMETERS else f"`{name}`"
        way = int(row["estimate"] > 0)
        if ":" in row["term"] or len(levels) > 2:
            told.append(f"{name} depends on {listed(row['term'].split(':'))} together")
        elif len(levels) == 2:
            second, first = (named(row["term"], each) for each in levels)
            told.append(f"{name} is {('lower', 'higher')[way]} in {second} than in {first}")
            told[-1] += f", by {_size(row)}"
        else:
            told.append(f"{name} {('falls', 'rises')[way]} with {row['term']}")
    such = ", such as these" * (len(clear) > _MOST_IN_SHORT)
    are = "is" if len(clear) == 1 else "are"
    return f"Of {tested}, {len(clear)} {are} clear after correction{such}: {'; '.join(told)}."


def _size(row: dict[Any, Any]) -> str:
    low, high = sorted(row[end] * (1 if row["estimate"] > 0 else -1) for end in ("low", "high"))
    return with_interval(abs(row["estimate"]), low, high, 2) + str(row["unit"])


def _in_words(row: dict[Any, Any]) -> str:
    name, term, rises = f"`{row['parameter']}`", row["term"], row["estimate"] > 0
    amount = _size(row)
    if not row["levels"]:
        return f"{name} {'rises' if rises else 'falls'} by {amount} for each unit of {term}"
    if ":" not in term and row["levels"].count(" - ") == 1:
        second, first = row["levels"].split(" - ")
        way = "higher" if rises else "lower"
        return f"{name} is {way} in {term} {second} than in {term} {first}, by {amount}"
    signed = with_interval(row["estimate"], row["low"], row["high"], 2) + row["unit"]
    if ":" not in term:
        return f"{name} differs by {term}: {row['levels']} is {signed}"
    first, *others = term.split(":")
    return (
        f"the effect of {listed(others)} on {name} depends on {first} ({row['levels']}: {signed})"
    )
