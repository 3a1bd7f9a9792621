"""The manual's commands run, its links lead somewhere, and what it lists is in the code."""

import re
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from support import doc_pages
from support.runs import CHECKOUT, execute

from fdtlearn.models.learners import LEARNERS

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
SLOW_PAGES = ("api", "cells", "learners", "people", "planning", "running")


def cases():
    for page in PAGES:
        blocks = list(doc_pages.blocks(page))
        slow = next((i for i, block in enumerate(blocks) if "slow" in block.options), None)
        if page.stem not in SLOW_PAGES and any(block.runs for block in blocks[:slow]):
            yield pytest.param(page, [], id=page.stem)
        if page.stem in SLOW_PAGES or slow is not None:
            yield pytest.param(page, ["slow"], id=f"{page.stem}-whole", marks=pytest.mark.slow)


@pytest.mark.parametrize(("page", "extent"), list(cases()))
def test_commands_run(page, extent, tmp_path, request):
    needs_data = "FDTLEARN_SHARED" in page.read_text(encoding="utf-8")
    variables = {"FDTLEARN_SHARED": str(request.getfixturevalue("shared"))} if needs_data else {}
    variables["PYTHONPATH"] = str(CHECKOUT / "tests")
    execute(sys.executable, doc_pages.__file__, page, *extent, cwd=tmp_path, **variables)


@pytest.mark.parametrize(
    "text",
    [
        "```sh\nfalse | cat\n```",
        "```sh exit=2\ntrue\n```",
        "<!-- setup: false -->",
        "```python\n1 / 0\n```",
        "```sh\necho 2.0\n```\n```text output\n3.…\n```",
    ],
)
def test_a_wrong_page_fails(text, tmp_path):
    (tmp_path / "page.md").write_text(text, encoding="utf-8")
    with pytest.raises((AssertionError, ZeroDivisionError)):
        doc_pages.run_page(tmp_path / "page.md", slow=False)


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    parsed = tokens(page)
    titles = [parsed[i + 1].content for i, t in enumerate(parsed) if t.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    inline = [child.attrs for token in tokens(page) for child in token.children or ()]
    broken = []
    for link in filter(None, (attrs.get("href", attrs.get("src")) for attrs in inline)):
        parts = urlsplit(unquote(link))
        target = Path(page.parent, parts.path) if parts.path else page
        found = target.exists() and (not parts.fragment or parts.fragment in anchors(target))
        if not parts.scheme and not found:
            broken.append(link)
    assert not broken


def read(name):
    return (CHECKOUT / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", LEARNERS)
def test_each_learner_is_described_with_its_parameters(name):
    rows = "".join(re.findall(rf"^\| `{name}` \|.*", read("docs/learners.md"), re.MULTILINE))
    parameters = LEARNERS[name].parameters
    assert rows and all(f"`{each.name}`" in rows for each in parameters)


def test_the_architecture_names_each_rule_and_no_missing_file():
    page = read("docs/architecture.md")
    workflow = "".join(map(read, CHECKOUT.glob("workflow/rules/*.smk")))
    rules = re.findall(r"^(?:rule|checkpoint) (\w+):", workflow, re.MULTILINE)
    assert [rule for rule in rules if f"`{rule}`" not in page] == []
    folders = ("src", "tests", "benchmarks")
    files = [path.as_posix() for each in folders for path in (CHECKOUT / each).rglob("*.py")]
    named = re.findall(r"`(\w+/[\w/]+\.py)`", page)
    assert [name for name in named if not any(file.endswith(name) for file in files)] == []


def test_the_readme_quotes_the_stored_figures():
    names = ("calibration", "field", "literature", "step_kinds", "weak_cells")
    stored = "".join(read(p) for p in CHECKOUT.glob("benchmarks/figures/*.tsv") if p.stem in names)
    counts = re.findall(r"[Ww]rong verdicts.*\((\d+) of (\d+)\)", stored)
    wrong, total = (sum(map(int, column)) for column in zip(*counts, strict=True))
    (coverage,) = re.findall(r"Coverage, all that have a true ν.*?\t(\S+)", stored)
    page = " ".join(read("README.md").split())
    assert f"{wrong} verdicts in {total:,} were wrong" in page
    assert f"{coverage} of the 95% intervals" in page
