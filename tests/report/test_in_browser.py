import re
import shutil
import subprocess
import unicodedata
from math import inf, nan

import pandas as pd
import pytest
from support.browser import chromium, firefox, opened
from support.reports import copies, eight_people, in_groups, joined, results_of, with_references

from fdtlearn.pipeline.tables import TABLES
from fdtlearn.report.study import write_report
from fdtlearn.verdict.statement import RISES

SCRIPT = "<script>alert(1)</script>"
LABELS = [
    SCRIPT,
    "=1+1",
    "$x$",
    r"$\frac{$",
    '"><img src=x onerror=alert(2)>',
    "../\x01a",
    "c10",
    "c9",
]
GROUP, UNIT = "</title><b>{{ 7*7 }}", "$µ^$/s"


@pytest.fixture(scope="module", params=[chromium, pytest.param(firefox, marks=pytest.mark.slow)])
def browser(request):
    with request.param() as launched:
        yield launched


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    tables = with_references(joined(copies(LABELS, group=GROUP), copies(["=1+1"], "three", "=A1")))
    tables["summary"]["nu"] = [10, 2, nan, inf, 0.9, 1, 1.1, 1.2, 3]
    tables["summary"]["explanation"] = f"Condition {SCRIPT} has `stimulus` and `<i>`."
    tables["summary"].iloc[0, tables["summary"].columns.get_indexer(["verdict", "reason"])] = [
        "undetermined",
        "imprecise",
    ]
    for name in ("conditions", "trajectories"):
        tables[name]["condition"] = "=$c$<u>" + tables[name]["condition"]
    shown = {"title": SCRIPT, "credit": SCRIPT, "licence": "<b>MIT", "stimulus_unit": UNIT}
    folder = tmp_path_factory.mktemp("report")
    write_report(results_of(tables, **shown, detail=[SCRIPT, "<i>nobody"]), folder)
    return folder


@pytest.fixture
def page(browser, folder):
    with opened(browser, folder / "report.html") as page:
        yield page


def column(page, index):
    return page.locator(f"#subject-table tbody tr:visible td:nth-child({index})").all_inner_texts()


def test_the_page_is_whole_without_its_folder(browser, folder, tmp_path):
    shutil.copy(folder / "report.html", tmp_path)
    with opened(browser, tmp_path / "report.html") as page:
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) == 9 and all(widths)
        assert page.locator("main > :first-child").get_attribute("id") == "answer"


def test_every_link_leads_somewhere(page, folder):
    links = page.evaluate("[...document.links].map(link => link.getAttribute('href'))")
    files = {link for link in links if not link.startswith("#")}
    tables = {"provenance.json", *(each.file for each in TABLES.values())}
    assert files - tables == {f"figures/{path.name}" for path in (folder / "figures").iterdir()}
    unlinked = re.sub(r"<a .*?</a>", "", page.inner_html("main"))
    assert "checks.tsv" in files and not [name for name in tables if name in unlinked]
    assert all(page.locator(f"[id='{link[1:]}']").count() == 1 for link in set(links) - files)


def test_labels_stay_text_in_the_page(page):
    assert page.locator("script").count() == 1
    assert page.locator("u, img[src=x]").count() == 0
    assert page.locator("h1").inner_text() == SCRIPT
    assert column(page, 1)[:5] == LABELS[:5]
    assert GROUP in page.locator("#answer").inner_text()
    assert page.locator("#credit").inner_text() == f"Data: {SCRIPT}. Licence: <b>MIT."
    assert "“<i>nobody”" in page.locator("p.card.caution").inner_text()
    explanation = page.locator(".case > p:not(.note)").first
    assert explanation.inner_text() == f"Condition {SCRIPT} has stimulus and `<i>`."


def test_labels_stay_text_in_the_figures_tables(folder):
    for path in (folder / "figures").glob("*.tsv"):
        cells = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False).stack()
        assert not cells.str.startswith("=").any()
    assert "'=1+1" in (folder / "figures/exponents.tsv").read_text()


def test_numbers_sort_by_value_with_missing_ones_last(page):
    heading = page.locator("#subject-table th", has_text="trajectory fit")
    rising = ["0.90", "1.00", "1.10", "1.20", "2.00", "3.00", "10.00", "above"]
    for expected in (rising, rising[::-1]):
        heading.click()
        assert [text.split()[0] for text in column(page, 4)] == [*expected, "–"]


def test_names_sort_as_people_count(page):
    page.locator("#subject-table th", has_text="Subject").get_by_role("button").press("Enter")
    assert column(page, 1)[-2:] == ["c9", "c10"]


CUT_OFF = """[...document.querySelectorAll("main *")].filter(each =>
    each.checkVisibility() && each.getBoundingClientRect().right > innerWidth + 1
).map(each => each.outerHTML.slice(0, 80))"""


STUDIES = {
    "one subject": lambda: results_of(copies(["a"])),
    "hundreds": lambda: results_of(copies([f"unit {n}" for n in range(300)])),
    "steps": lambda: results_of(eight_people()),
}


@pytest.mark.parametrize("name", ["several groups", *STUDIES])
def test_nothing_is_cut_off_on_a_phone_or_on_paper(name, browser, folder, tmp_path):
    path = write_report(STUDIES[name](), tmp_path) if name in STUDIES else folder / "report.html"
    with opened(browser, path, viewport={"width": 390, "height": 700}) as page:
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate(CUT_OFF) == []
        if browser.browser_type.name == "firefox":
            return  # It cannot be told to lay a page out for paper.
        page.set_viewport_size({"width": 673, "height": 1000})  # A4, less its margins
        page.emulate_media(media="print")
        assert page.evaluate(CUT_OFF) == []
        breaks = (
            "[...document.querySelectorAll('dl, tr')].map(e => getComputedStyle(e).breakInside)"
        )
        assert set(page.evaluate(breaks)) == {"avoid"}


def test_a_link_opens_its_subject_and_so_does_coming_back(browser, folder):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto((folder / "report.html").as_uri())
        case, link = page.locator("details.case"), page.locator("#subject-table a")
        case.evaluate("section => section.open = false")
        link.click()
        assert case.evaluate("section => section.open")
        case.get_by_role("link", name="PNG").first.click()
        page.wait_for_url("**/*.png")
        page.go_back()
        assert case.evaluate("section => section.open")


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """Sixty mice in two groups, all `fixed-rate` but the last, whose other columns say `qft`."""
    tables = in_groups(copies([f"mouse-left-{n}" for n in range(60)]), ["saline", "high-dose"])
    summary = tables["summary"].assign(nearest_reference="qft", nu=range(120), cautions="one-axis")
    summary.loc[summary["subject"] == "mouse-left-59", "verdict"] = "qft"
    shown = {"summary": summary, "groups": tables["groups"]}
    return write_report(results_of(shown), tmp_path_factory.mktemp("crowd"))


@pytest.mark.parametrize(
    ("text", "rows", "status"),
    [
        (" QFT", 2, "Filtered by “QFT”: 1 of the 60 subjects."),
        ("left-1", 22, "Filtered by “left-1”: 11 of the 60 subjects."),
        ("saline", 60, "Filtered by “saline”: 60 of the 60 subjects."),
        ("axis", 120, "Filtered by “axis”: 60 of the 60 subjects."),
        ("qft  saline", 1, "Filtered by “qft  saline”: 1 of the 60 subjects."),
        *((text, 0, f"No subject matches “{text}”.") for text in ("119", "<u>")),
        ("", 120, ""),
    ],
)
def test_the_filter_searches_names_and_verdicts_and_says_what_it_found(
    browser, crowd, text, rows, status
):
    with opened(browser, crowd) as page:
        for typed in ("something else", text):
            page.get_by_label("Filter subjects").fill(typed)
        assert len(column(page, 1)) == rows
        assert page.locator("[role=status]").text_content() == status


def test_the_filter_survives_coming_back_from_a_figure(browser, crowd):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(crowd.as_uri())
        page.get_by_label("Filter subjects").fill("qft")
        page.get_by_role("link", name="PNG").first.click()
        page.wait_for_url("**/*.png")
        page.go_back()
        assert page.get_by_label("Filter subjects").input_value() == "qft"
        assert column(page, 1) == ["mouse-left-59"] * 2


def test_a_sort_survives_coming_back_and_a_cleared_filter_stays_clear(browser, crowd):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(crowd.as_uri())
        page.get_by_label("Filter subjects").fill("qft")
        for _ in range(2):
            page.locator("#subject-table").get_by_role("button", name="trajectory fit").click()
        page.get_by_role("link", name="PNG").first.click()
        page.wait_for_url("**/*.png")
        page.go_back()
        page.get_by_label("Filter subjects").fill("")
        page.reload()
        assert len(column(page, 1)) == 120 and column(page, 1)[0] == "mouse-left-59"


def test_an_open_verdict_has_the_parameters_and_clips_no_column(browser, tmp_path):
    path = write_report(results_of(in_groups(eight_people(), ["young", "old"])), tmp_path)
    with opened(browser, path, viewport={"width": 1280, "height": 760}) as page:
        assert page.locator("#points").evaluate("e => e.getBoundingClientRect().bottom") < 760
        page.locator("#subject-table summary").first.click()
        assert re.search(r"noise [\d.]+ \(", page.locator(".parameters").first.inner_text())
        assert page.locator("#subject-table").evaluate("e => e.scrollWidth <= e.clientWidth")


def test_a_phone_can_enlarge_a_figure(browser, folder):
    with opened(browser, folder / "report.html", viewport={"width": 390, "height": 700}) as page:
        image = page.locator("#figure-exponents img")
        image.click()
        assert image.bounding_box()["width"] > 800


def test_a_phone_can_sort(browser, crowd):
    with opened(browser, crowd, viewport={"width": 390, "height": 700}, has_touch=True) as page:
        for _ in range(2):
            button = page.locator("#subject-table").get_by_role("button", name="trajectory fit")
            # Playwright has no touch in a stock Firefox.
            button.click() if browser.browser_type.name == "firefox" else button.tap()
        assert column(page, 1)[0] == "mouse-left-59"


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not on PATH.")
def test_paper_keeps_names_whole_repeats_headings_and_tells_of_a_filter(browser, crowd):
    with opened(browser, crowd) as page:
        page.get_by_label("Filter subjects").fill("fixed")
        printed = page.pdf(format="A4")
    command = ["pdftotext", "-layout", "-", "-"]
    text = subprocess.run(command, input=printed, capture_output=True, check=True).stdout.decode()
    text = unicodedata.normalize("NFKC", text)
    rows = re.compile(r"mouse-left-\d+ +(?:saline|high-dose) +fixed-rate")
    sheets = [sheet for sheet in text.split("\f") if rows.search(sheet)]
    assert len(rows.findall(text)) == 118
    assert len(sheets) > 1 and all("Mechanism" in sheet for sheet in sheets)
    assert "Filtered by “fixed”: 59 of the 60 subjects." in sheets[0]


def test_the_answer_is_on_a_phones_first_screen(browser, tmp_path):
    tables = in_groups(eight_people(), ["young", "old"])
    groups = tables["groups"].assign(verdict="fixed-rate", reason="clear", explanation=RISES)
    path = write_report(results_of({"groups": groups, "summary": tables["summary"]}), tmp_path)
    with opened(browser, path, viewport={"width": 390, "height": 700}) as page:
        answer = page.locator("#answer")
        assert all(part in answer.inner_text() for part in ("fixed rate", "Yet"))
        assert answer.evaluate("each => each.getBoundingClientRect().bottom < innerHeight")


@pytest.mark.slow
def test_a_thousand_subjects_stay_small_and_can_be_searched(browser, tmp_path):
    names = [f"unit {i}" for i in range(1000)]
    tables = joined(copies(names[:700]), copies(names[700:], "three"))
    tables["groups"] = tables["groups"].head(1).assign(verdict="mixed", n_subjects=1000)
    path = write_report(results_of(tables, detail=["unit 701"]), tmp_path)
    assert path.stat().st_size < 10e6
    with opened(browser, path) as page:
        assert page.evaluate("document.documentElement.scrollHeight") < 10_000
        assert page.locator(".case > summary b").all_inner_texts() == ["unit 701"]
        page.get_by_label("Filter subjects").fill("QFT")
        assert column(page, 1) == names[700:]
