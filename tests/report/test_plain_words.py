"""What a reader of a whole page meets. Figures are left undrawn."""

import re
from collections import Counter
from functools import cache
from html import unescape

import pandas as pd
import pytest
from jinja2 import DictLoader, UndefinedError
from support.reports import copies, eight_people, in_groups, results_of, with_references

from fdtlearn import analyse
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.experiments.simulate.subjects import tidy_table
from fdtlearn.report import study
from fdtlearn.report.drawing.saving import SavedFigure
from fdtlearn.report.page import write_page


@pytest.fixture
def paragraphs(tmp_path, monkeypatch):
    """Of a page, but not the reasons that are folded into a table's rows."""

    def undrawn(painters, *_):
        return {name: SavedFigure(name, "data:,", 7) for name in painters}

    def read(results):
        page = study.write_report(results, tmp_path).read_text(encoding="utf-8")
        page = re.sub(r"</summary><p>.*?</details>", "", page.partition("<main>")[2], flags=re.S)
        found = re.findall(r"<(p|h3|li|figcaption|td)\b[^>]*>(.*?)</\1>", page, flags=re.S)
        return [(tag, " ".join(unescape(re.sub("<[^>]*>", "", x)).split())) for tag, x in found]

    monkeypatch.setattr(study, "save_figures", undrawn)
    return read


@cache
def one_level_of_drive():
    """The same people in four groups, all named by numbers, and one who answers at random."""
    task = StepTask("estimate", 40, noise=0.1)
    table = tidy_table(task.cohort("all", 2, 4, seed=0)).query("condition == 'block2'").copy()
    table["subject"] = table["subject"].str.removeprefix("all-")
    table.loc[table["subject"] == "4", "response"] = (
        table["response"].sample(40, random_state=0).array
    )
    table.loc[table.index[5:8], "response"] = None
    results = analyse(table.assign(condition="25"), response_type="estimate")
    tables = {
        name: getattr(results, name) for name in ("summary", "groups", "checks", "conditions")
    }
    return in_groups(tables, list("1234"))


def in_protocols(tables):
    """One for each group, as in steps."""
    tables = with_references(tables)
    names = {group: f"P{n + 1}" for n, group in enumerate(tables["groups"]["group"])}
    each = in_groups({"rows": tables["references"].assign(group="")}, names)["rows"]
    return tables | {
        "summary": tables["summary"].assign(protocol=tables["summary"]["group"].map(names)),
        "references": each.assign(protocol=each["group"].map(names)),
    }


STUDIES = {
    "one cell": lambda: with_references(copies(["a"])),
    "like cells": lambda: with_references(copies(["a", "b", "c"])),
    "two groups": lambda: in_protocols(in_groups(eight_people(), ["young", "old"])),
    "no exponent": lambda: in_protocols(one_level_of_drive()),
}


@pytest.mark.parametrize("name", STUDIES)
def test_no_paragraph_comes_twice(paragraphs, name):
    found = [text for tag, text in paragraphs(results_of(STUDIES[name]())) if tag != "td"]
    counts = Counter(text for text in found if len(text.split()) > 5 and "as above" not in text)
    assert [text for text, count in counts.items() if count > 1] == []


def test_a_card_repeats_no_sentence_of_the_answer(paragraphs):
    tables = copies(["a"])
    shown = "The data rule out qft."
    tables["groups"] = (
        tables["groups"]
        .assign(
            verdict="undetermined",
            reason="imprecise",
            finding=shown,
            explanation=f"Wide. {shown} Go.",
        )
        .assign(best_learner="", learner_finding="")
    )
    answer, *rest = (text for _, text in paragraphs(results_of(tables)))
    assert shown in answer and "Wide. Go." in rest


def test_subjects_in_several_groups_are_counted_once(paragraphs):
    text = " | ".join(text for _, text in paragraphs(results_of(one_level_of_drive())))
    assert "| 3 of 4 |" in text and not re.search(r"\b(12|16)( subjects| of)|of (the )?16\b", text)


def test_numbers_that_are_names_say_what_they_name(paragraphs):
    found = paragraphs(results_of(in_protocols(one_level_of_drive())))
    text = " ".join(text for tag, text in found if tag != "td")
    assert "Subject 1 in group 1 lost 7.5% of condition 25" in text
    assert not re.search(r"\bP\d|\d in \d", text)
    assert [text for tag, text in found if text.startswith("For group")] == [
        f"For group {name}" for name in "1234"
    ]


def test_a_group_with_no_exponent_is_not_said_to_have_one_or_told_to_use_jumps(paragraphs):
    text = " ".join(text for _, text in paragraphs(results_of(one_level_of_drive())))
    assert "leave out 1 subject, because the response is not seen to follow" in text
    assert "group's ν" not in text
    # Other remedies say to avoid jumps.
    assert "record at least three" in text and "jump" not in text


def page_of(tables, folder):
    return study.write_report(results_of(tables), folder).read_text(encoding="utf-8")


@pytest.mark.usefixtures("paragraphs")
def test_only_a_clear_difference_is_bold(tmp_path):
    tables = copies(["a"])
    pair = {"group": "all", "condition_a": "x", "condition_b": "y", "quantity": "learning_rate"}
    ends = {"difference": 1.0, "low": [0.5, -0.5], "high": 2.0, "paired": False}
    ends |= {"p": [0.001, 0.2], "p_adjusted": [0.002, 0.2]}
    page = page_of(tables | {"condition_contrasts": pd.DataFrame(pair | ends)}, tmp_path)
    assert "<td><b>higher in y</b>" in page and "<td>no clear difference" in page


@pytest.mark.parametrize("lookup", ["row.clear", "row['items']", "row.get"])
def test_a_template_cannot_take_a_rows_method_for_its_key(lookup, tmp_path, monkeypatch):
    source = DictLoader({"page": "{{ " + lookup + " }}"})
    monkeypatch.setattr("fdtlearn.report.page.PackageLoader", lambda _: source)
    write_page("page", tmp_path / "page", row={"clear": 1, "items": 1, "get": 1})
    assert (tmp_path / "page").read_text() == "1"
    with pytest.raises(UndefinedError):
        write_page("page", tmp_path / "page", row={})


@pytest.mark.usefixtures("paragraphs")
def test_backticks_in_a_name_stay_text(tmp_path):
    page = page_of(in_groups(copies(["a"]), ["`drug`", "rat`s"]), tmp_path)
    answer = re.search(r'id="answer">(.*?)</p>', page)[1]
    assert "in `drug` and" in answer and "in rat`s." in answer
    assert re.findall("<code>(.*?)</code>", page)[0] == "delta-rule"
