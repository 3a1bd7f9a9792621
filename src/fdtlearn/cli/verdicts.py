"""The verdicts as `fdtlearn run` prints them."""

import math
import sys
from collections import Counter
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Column, Table

from fdtlearn.labels import printable
from fdtlearn.learners.step_rule import NOT_COMPILED
from fdtlearn.pipeline.results import Results, read_results
from fdtlearn.pipeline.store.layout import REPORT
from fdtlearn.pipeline.tables import TABLES
from fdtlearn.report.prose.effects import effects_sentence
from fdtlearn.stats.correction import CLEAR_BELOW

# With more rows than this, a table gives way to counts.
MOST_ROWS = 20
_LONGEST_CODE, _WIDTH = 20, 120


def print_verdicts(out: Path) -> None:
    results = read_results(out)
    console = Console(markup=False, emoji=False, highlight=False)
    subjects, groups = results.summary.to_dict("records"), results.groups.to_dict("records")
    several = len(groups) > 1
    # A code that is cut cannot be looked up, so a narrow terminal wraps the table's lines instead.
    wide = Console(markup=False, emoji=False, highlight=False, width=max(console.width, _WIDTH))
    wide.print(_table(subjects, ["subject", "group"] if several else ["subject"]))
    if len(subjects) > len(groups):
        wide.print(_table(groups, ["group"]))
    if len(groups) <= 4:
        for row in groups:
            label = f"{printable(row['group'])}: " if several else ""
            console.print(f"{label}{printable(row['explanation'])}\n")
        gains = results.contrasts[results.contrasts["quantity"] == "gain"].dropna(subset="low")
        for row in gains.to_dict("records"):
            pair = f"{printable(row['group_b'])} − {printable(row['group_a'])}"
            console.print(
                f"Mean gain, {pair}: "
                f"{row['difference']:+z.2f} ({row['low']:+z.2f} to {row['high']:+z.2f})"
                + ", which is not clear"
                * (not row["p_adjusted"] < CLEAR_BELOW)
            )
    if said := effects_sentence(results):
        console.print(printable(said))
    own = results.learners[results.learners["source"].str.endswith(NOT_COMPILED)]
    for name in own["learner"].unique():
        print(printable(f"The learner `{name}` {NOT_COMPILED}"), file=sys.stderr)
    untyped = [row for row in subjects if row["reason"] == "undeclared-type"]
    if untyped and all(row["reason"] != "undeclared-type" for row in groups):
        console.print(printable(f"{untyped[0]['subject']}: {untyped[0]['explanation']}"))
    _warn_of_unknown_detail(results)
    console.print(f"Tables: {out / TABLES['summary'].file}, and beside it", soft_wrap=True)
    if REPORT in results.provenance["outputs"]:
        console.print(f"Report: {out / REPORT}", soft_wrap=True)


def _warn_of_unknown_detail(results: Results) -> None:
    names = list(dict.fromkeys([*results.summary["subject"], *results.summary["group"]]))
    for wanted in results.provenance["presentation"]["detail"]:
        if wanted not in names:
            nearest = ", ".join(map(repr, get_close_matches(wanted, names, cutoff=0)))
            print(f"No detail for {wanted!r}: no such subject. Nearest: {nearest}", file=sys.stderr)


def _table(rows: list[dict[str, Any]], labels: list[str]) -> Table:
    if len(rows) <= MOST_ROWS:
        header = [*labels, "ν (95% interval)", "verdict", "cautions"]
        cells = [
            [*(row[label] for label in labels), _estimate(row), _verdict(row), _cautions(row)]
            for row in rows
        ]
        if any(row["best_learner"] for row in rows):
            header.insert(-1, "best learner")
            for row, own in zip(rows, cells, strict=True):
                own.insert(-1, row["best_learner"].replace(";", ", "))
    else:
        by = labels[1:] if len({row["group"] for row in rows}) <= 4 else []
        header = [*by, "verdict", f"{labels[0]}s"]
        counts = Counter((*(row[label] for label in by), _verdict(row)) for row in rows)
        ranked = sorted(counts, key=lambda key: (key[:-1], -counts[key]))
        cells = [[*key, str(counts[key])] for key in ranked]
    table = Table(
        *(
            Column(name, overflow="fold", min_width=_LONGEST_CODE if name == "verdict" else None)
            for name in header
        ),
        box=None,
        pad_edge=False,
    )
    for texts in cells:
        table.add_row(*map(printable, texts))
    table.add_row()
    return table


def _estimate(row: dict[str, Any]) -> str:
    nu, low, high = (f"{row[name]:.2f}" for name in ("nu", "nu_low", "nu_high"))
    if not math.isfinite(row["nu"]):
        return ""
    return nu if math.isnan(row["nu_low"]) else f"{nu} ({low}–{high})"


def _verdict(row: dict[str, Any]) -> str:
    doubtful = row["verdict"] == "undetermined"
    return f"{row['verdict']}: {row['reason']}" if doubtful else row["verdict"]


def _cautions(row: dict[str, Any]) -> str:
    return row["cautions"].replace(";", ", ")
