"""The contrasts between groups, in words."""

import pandas as pd

from fdtlearn.fit.law.classes import UNDETERMINED
from fdtlearn.pipeline.results import Results
from fdtlearn.report.prose.answer import MIXED
from fdtlearn.report.prose.effects import reading
from fdtlearn.report.reading.cases import Row
from fdtlearn.report.reading.units import Units
from fdtlearn.report.wording import listed, named, with_interval
from fdtlearn.stats.correction import CLEAR_BELOW

_QUANTITIES = {
    "nu": "ν",
    "learning_rate": "learning rate",
    "delay": "delay",
    "gain": "gain per step",
    "corrected": "share that is corrected of an ordinary error (under 2 sds)",
    "delta_rms": "error",
}


def contrast_rows(results: Results, units: Units) -> list[Row]:
    """Each contrast with its `name`, `unit`, `reading`, and whether it is `clear`."""
    verdicts = dict(zip(results.groups["group"], results.groups["verdict"], strict=True))
    table = results.contrasts
    if (table["quantity"] == "gain").any():  # The rate then says the same again.
        table = table[(table["quantity"] != "learning_rate") & table["difference"].notna()]
    rows = table.to_dict("records")
    for row in rows:
        quantity, pair = row["quantity"], (row["group_a"], row["group_b"])
        row["name"] = _QUANTITIES.get(quantity, quantity)
        row["unit"] = "" if quantity == "nu" else units.of(quantity)
        row["ratio_text"] = _ratio(row)
        row["clear"] = row["p_adjusted"] < CLEAR_BELOW
        way = "higher" if row["difference"] > 0 else "lower"
        row["reading"] = reading(row, f"{way} in {named('group', pair[1])}")
        classless = {MIXED, UNDETERMINED} & {verdicts.get(group) for group in pair}
        row["doubtful"] = quantity == "nu" and bool(classless)
        if row["doubtful"]:
            row["reading"] += " (but a group has no single class)"
    return rows


def condition_contrast_rows(results: Results, units: Units, rate: str) -> list[Row]:
    table = results.condition_contrasts
    rows = table[table["quantity"] == rate].to_dict("records")
    for row in rows:
        row["name"], row["unit"] = _QUANTITIES[row["quantity"]], units.of(row["quantity"])
        row["clear"] = row["p_adjusted"] < CLEAR_BELOW
        way = "higher" if row["low"] > 0 else "lower"
        where = named("condition", row["condition_b"])
        row["reading"] = reading(row, f"{way} in {where}")
    return rows


def contrast_sentence(rows: list[Row]) -> str:
    """The contrasts of a study with two groups, as one sentence."""
    pairs = {(row["group_a"], row["group_b"]) for row in rows}
    measured = [row for row in rows if pd.notna(row["low"]) and pd.notna(row["high"])]
    measured = [row for row in measured if not row["doubtful"]]
    if len(pairs) != 1 or not measured:
        return ""
    first, second = (named("group", name) for name in pairs.pop())
    changes = [_change(row) for row in measured if row["clear"]]
    unclear = [row for row in measured if not row["clear"]]
    if near := [_change(row) for row in unclear if row["p"] < CLEAR_BELOW]:
        changes.append(f"{listed(near)}, but not clearly once all the comparisons are counted")
    if same := [row["name"] for row in unclear if not row["p"] < CLEAR_BELOW]:
        changes.append(f"there is no clear difference in {listed(same, 'or')}")
    return f"In {second}, compared with {first}, {'; '.join(changes)}."


def _ratio(row: Row) -> str:
    if pd.isna(row.get("ratio")):
        return ""
    return with_interval(row["ratio"], row["ratio_low"], row["ratio_high"], 3)


def _change(row: Row) -> str:
    is_nu = row["quantity"] == "nu"
    name = row["name"] if is_nu else f"the {row['name']}"
    name += ", averaged over conditions," * (row["quantity"] == "gain")
    if row["ratio_text"]:
        return f"{name} is {row['ratio_text']} times as high"
    low, high = sorted([abs(row["low"]), abs(row["high"])])
    amount = (
        f"{with_interval(abs(row['difference']), low, high, None if is_nu else 2)} {row['unit']}"
    )
    return f"{name} is {'higher' if row['low'] > 0 else 'lower'} by {amount.strip()}"
