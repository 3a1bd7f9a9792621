import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from support.reports import copies, eight_people, joined, results_of, two_cells, with_references
from support.runs import cells

from fdtlearn import analyse
from fdtlearn.report import gallery, study
from fdtlearn.report.drawing.saving import SavedFigure
from fdtlearn.report.drawing.style import plain_log_axes
from fdtlearn.report.painters import OF_REFERENCES

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


@pytest.fixture
def report(tmp_path, monkeypatch):
    """The page's text, and each figure with its table. Figures are drawn but not saved."""

    def write(results):
        figures = {}

        def keep(figure, table, folder, name, for_print):
            figure.set_layout_engine(None)
            plain_log_axes(figure)
            figure.draw_without_rendering()
            figures[name] = figure, table
            return SavedFigure(name, "data:image/webp;base64," + "x" * 80, 7, for_print)

        monkeypatch.setattr(gallery, "save_figure", keep)
        page = study.write_report(results, tmp_path).read_text(encoding="utf-8")
        main = page.partition("<main>")[2].partition("<script>")[0]
        text = " ".join(unescape(re.sub("<[^>]*>", "", main)).split())
        assert not re.search(r"\b(nan|inf|None(?! of)|NA)\b", text)
        return text, figures

    return write


def test_a_mixed_group_shows_no_exponent(report):
    tables = two_cells()
    assert tables["groups"]["nu"].isna().all()
    text, figures = report(results_of(tables))
    assert text.startswith("The 2 subjects do not all learn alike")
    assert "The verdict rests on the trajectory fit" in text
    table = figures["exponents"][1].set_index("subject")
    assert np.isnan(table.loc["", "nu"]) and table.loc["three", "nu"] > 2.25
    assert "Asymptotically, this ν means a smoothness prior with η = " in text


@pytest.mark.parametrize("tables", [two_cells, eight_people])
def test_the_figures_that_are_drawn_first_show_no_reference(report, tables):
    early, late = (report(results_of(each))[1] for each in (tables(), with_references(tables())))
    names = late.keys() - set(OF_REFERENCES)
    assert len(names) > 3
    for name in names:
        pd.testing.assert_frame_equal(early[name][1], late[name][1])


def test_cautions_stand_beside_the_verdict(report):
    tables = copies(["a"])
    caution = {"check": "periodic", "role": "caution", "failed": True, "message": "It may predict."}
    tables["checks"] = pd.DataFrame([caution | {"subject": "a", "group": "all"}])
    text, _ = report(results_of(tables))
    assert "It may predict. periodic" in text.partition("How the error grows")[0]


def test_references_are_overlaid_and_described(report):
    tables = with_references(copies(["a"]), separates=False)
    text, figures = report(results_of(tables))
    figure, table = figures["references"]
    assert set(table["series"]) == {"subject", "nested", "qft", "kalman", "delta-rule"}
    qft = tables["reference_conditions"].query("learner == 'qft'")[["drive", "delta_rms"]]
    qft = qft.sort_values("drive")
    assert any(np.array_equal(line.get_xydata(), qft) for line in figure.axes[0].lines)
    assert "cannot tell a nested learner from a QFT learner" in text
    assert "QFT learner 3.21 (3.11 to 3.31)" in text and "Settings of qft" in text


def test_time_in_steps_is_never_called_seconds(report):
    text, figures = report(results_of(copies(["a"]), time_unit="step", stimulus_unit="px"))
    labels = {panel.get_xlabel() for figure, _ in figures.values() for panel in figure.axes}
    assert {"Time (steps)", "Drive Ω (px²/step)"} <= labels
    assert not re.search(r"\(s\)|/s\b", text + " ".join(labels))


def test_figures_past_the_size_limit_are_linked(report, monkeypatch, tmp_path):
    monkeypatch.setattr(gallery, "EMBEDDED_BYTES", 250)
    text, _ = report(results_of(copies(["a"])))
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count('src="data:') == 3 and 'src="figures/subject-a-dynamics.webp"' in page
    assert (tmp_path / "figures/subject-a-dynamics.webp").exists()
    assert "Send that folder with it" in text


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda t: t.assign(response=np.nan).assign(response=t["response"].head(3)), "usable"),
        (lambda t: t.assign(response=1.0), "is not seen to follow the stimulus"),
        (lambda t: t.assign(stimulus=1.0), "usable"),
        (lambda t: t[t["condition"] == t["condition"].iloc[0]], "only one level of drive"),
    ],
)
def test_a_study_that_gives_no_class_says_why(report, spoil, reason):
    text, _ = report(analyse(spoil(cells({"a": 1}, duration=10))))
    answer = text.partition("What next")[0]
    start = "The best learner is" if "one level" in reason else "No class can be named for a: "
    assert answer.startswith(start) and reason in answer
    assert "No reference learners were simulated" in text


def test_a_study_without_subjects(report):
    text, figures = report(results_of({}))
    assert text.startswith("No subject could be analysed.") and not figures


def test_many_groups_are_counted(report):
    text, _ = report(results_of(joined(*(copies(["a", "b"], group=f"g{i}") for i in range(12)))))
    assert text.startswith("Of the 12 groups, 12 learn at a fixed rate.")


@pytest.mark.parametrize(
    "seed", [0, 1, 2, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 10))]
)
def test_missing_and_extreme_numbers_never_stop_the_report(report, seed):
    rng = np.random.default_rng(seed)
    tables = joined(copies(list("abcd")), copies(list("abc"), "three", "drug"))
    pair = {"group_a": "all", "group_b": "drug", "difference": 1.0, "low": 0.5, "high": 1.5}
    tables["contrasts"] = pd.DataFrame(pair | {"quantity": ["nu", "learning_rate", "delay"]})
    tables = with_references(tables)
    kind = ["diffusing", "sine", "ramp", "smooth", "steps"][seed % 5]
    tables["conditions"] = tables["conditions"].assign(
        kind=kind, amplitude=lambda t: t["sigma"], frequency=lambda t: 1 / t["tau"], speed=2.0
    )
    for table in tables.values():
        for column in table.select_dtypes("float").columns.drop("masked_fraction", errors="ignore"):
            spoiled = rng.random(len(table)) < rng.choice([0, 0.3, 1], p=[0.4, 0.45, 0.15])
            faults = rng.choice([np.nan, np.inf, 0, 1e-300, 1e300], len(table))
            table[column] = np.where(spoiled, faults if seed % 2 else np.nan, table[column])
    text, _ = report(results_of(tables, detail=["d"]))
    assert "Methods, for your paper" in text


def test_error_against_the_stimulus_is_the_first_figure(report, tmp_path):
    text, figures = report(results_of(with_references(copies(["a", "b"]))))
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert re.search(r'href="figures/([\w-]+)\.pdf"', page)[1] == "scaling"
    assert {"subject", "nested", "qft"} <= set(figures["scaling"][1]["series"])
    assert text.index("The drive is how much it moves") <= text.index("drive", text.index("grows"))
    assert "quantum field theory" in text and "not-tracking: passed" not in text


def test_a_loose_reference_is_called_loose(report):
    tables = with_references(copies(["a"]))
    assert "loose yardstick" not in report(results_of(tables))[0]
    tables["references"].loc[1, ["nu_low", "nu_high"]] = 2.6, 11.8
    assert "the QFT learner is too uncertain" in report(results_of(tables))[0]


def test_a_group_that_was_not_pooled_is_not_said_to_be(report):
    text, _ = report(results_of(two_cells()))
    assert "not pooled" in text and "meta-analysis" not in text


def test_a_pooled_estimate_counts_only_the_subjects_in_it(report):
    tables = copies(list("abcd"))
    tables["groups"]["n_pooled"] = 2
    figure = report(results_of(tables))[1]["exponents"][0]
    labels = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert "2 of 4" in labels[0]


def test_spike_counts_do_not_hide_the_trajectory(report):
    table = cells({"a": 1})
    counts = np.random.default_rng(0).poisson(np.clip(1 + 0.3 * table["response"], 0, None))
    figure = report(analyse(table.assign(response=counts)))[1]["subject-a-trajectories"][0]
    response, stimulus, _ = (np.nanstd(line.get_ydata()) for line in figure.axes[-1].lines)
    assert response < 2 * stimulus


def test_a_subjects_figures_come_for_print_only_when_it_is_asked_for(tmp_path):
    whole = copies(["a", "b"])
    tables = {name: whole[name] for name in ("summary", "groups", "trajectories")}
    page = study.write_report(results_of(tables, detail=["b"]), tmp_path).read_text("utf-8")
    kinds = {
        stem: {path.suffix for path in tmp_path.glob(f"figures/{stem}.*")}
        for stem in ("exponents", "subject-a-trajectories", "subject-b-trajectories")
    }
    assert list(kinds.values()) == [{".pdf", ".png", ".tsv"}, {".tsv"}, {".pdf", ".png", ".tsv"}]
    assert page.count('<img src="data:') == 4 and "--detail NAME" in page
    assert set(re.findall(r'href="(figures/[^"]*)', page)) == {
        f"figures/{path.name}" for path in tmp_path.glob("figures/*")
    }


@pytest.mark.parametrize(
    ("reason", "is_drawn"), [("imprecise", True), ("too-few-conditions", False)]
)
def test_steps_are_drawn_against_the_drive_only_if_it_has_levels(report, reason, is_drawn):
    whole = eight_people()
    tables = {name: whole[name] for name in ("summary", "group_conditions")}
    tables["groups"] = whole["groups"].assign(verdict="undetermined", reason=reason)
    assert ("gains" in report(results_of(tables))[1]) == is_drawn
