"""Recording what a benchmark measured. As a script, quotes the main figures in the manual."""

import csv
import re
import sys
from collections.abc import Iterable
from pathlib import Path

FIGURES = Path(__file__).parent / "figures"
DOCS = Path(__file__).parents[1] / "docs"

# Beside each benchmark's first figure and every miss
_MAIN = re.compile("[Ww]rong verdicts|Coverage, all|any table|as at|The report of|compiling first")

_rows = [["figure", "measured", "goal", "met"]]


def record(
    figure: str,
    value: float,
    unit: str = "",
    *,
    at_least: float | None = None,
    at_most: float | None = None,
) -> None:
    """Print a figure. A benchmark run without options, so at full size, also stores it."""

    def shown(number: float) -> str:
        space = "" if unit in ("", "×", "%") else " "
        return f"{float(f'{number:.3g}'):,g}{space}{unit}"

    bounds = {"at least": at_least, "at most": at_most}
    goal = ", ".join(f"{word} {shown(b)}" for word, b in bounds.items() if b is not None)
    met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
    verdict = f" (goal: {goal}{'' if met else '; MISSED'})" if goal else ""
    print(f"{figure}: {shown(value)}{verdict}", flush=True)
    _rows.append([figure, shown(value), goal, str(bool(met)).lower() if goal else ""])
    script, *options = sys.argv
    if not options:
        FIGURES.mkdir(exist_ok=True)
        with (FIGURES / f"{Path(script).stem}.tsv").open("w", encoding="utf-8") as file:
            csv.writer(file, delimiter="\t", lineterminator="\n").writerows(_rows)


def record_share(figure: str, met: Iterable[object], **goal: float) -> None:
    flags = list(map(bool, met))
    record(f"{figure} ({sum(flags)} of {len(flags)})", 100 * sum(flags) / len(flags), "%", **goal)


def quote_figures() -> None:
    lines = ["| Benchmark | Figure | Measured | Goal |", "|---|---|---|---|"]
    for path in sorted(FIGURES.glob("*.tsv")):
        rows = list(csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t"))
        link = f"[{path.stem}](../benchmarks/figures/{path.name})"
        for row in rows:
            missed = " (**missed**)" if row["met"] == "false" else ""
            if not (link or missed or _MAIN.search(row["figure"])):
                continue
            lines.append(
                f"| {link} | {row['figure']} | {row['measured']} | {row['goal']}{missed} |"
            )
            link = ""
    quote(DOCS / "performance.md", lines)


def quote(path: Path, lines: list[str]) -> None:
    """Put the lines between a page's two markers."""
    page = path.read_text(encoding="utf-8")
    before, _, after = re.split(r"(?<=<!-- figures -->\n)(.*)(?=<!-- end -->)", page, flags=re.S)
    path.write_text("\n".join([before, *lines, "", after]), encoding="utf-8")


if __name__ == "__main__":
    quote_figures()
