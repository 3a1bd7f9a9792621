"""All of a figure's text lies inside it, and apart, as each format really draws it."""

import re
from collections import defaultdict
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Annotation, Text
from support.reports import copies, eight_people, in_groups, results_of, with_references

from fdtlearn.fit.law.classes import BANDS
from fdtlearn.ingest.study.schema import Presentation
from fdtlearn.report import gallery, study
from fdtlearn.report.drawing.saving import save_figure
from fdtlearn.report.drawing.style import figure_style, new_figure
from fdtlearn.report.plan import save_chances
from fdtlearn.report.quick_look import save_quick_look
from fdtlearn.traces import Condition, Subject, Trial

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

LONG = "WT MOUSE 2024-03-17 with muscimol in dorsomedial striatum, second cohort, "
UNITS = {"stimulus_unit": "degrees of visual angle per second", "response_unit": LONG}


@pytest.fixture
def faults(monkeypatch):
    """Call it for the texts that were drawn over an edge or over each other."""
    drawn, draw = defaultdict(dict), Text.draw

    def watched(text, renderer):
        draw(text, renderer)
        shown = not isinstance(text, Annotation) or text._check_xy(renderer)
        if shown and text.get_visible() and text.get_text().strip():
            figure = text.figure.figure
            box = Text.get_window_extent(text, renderer).transformed(figure.transFigure.inverted())
            drawn[figure, type(renderer)][text] = box

    def found():
        assert drawn
        for boxes in drawn.values():
            for text, box in boxes.items():
                if box.min.min() < 0 or box.max.max() > 1:
                    yield f"cut: {text.get_text()}"
            # A slanted label's box is mostly empty, and a mark on the data lies where it must.
            fixed = [t for t in boxes if t.get_rotation() % 90 == 0 and type(t) is not Annotation]
            for one, other in combinations(fixed, 2):
                if boxes[one].expanded(1, 0.9).overlaps(boxes[other].expanded(1, 0.9)):
                    yield f"overlap: {one.get_text()} | {other.get_text()}"

    monkeypatch.setattr(Text, "draw", watched)
    return lambda: sorted(set(found()))


def crossed(**columns):
    return pd.MultiIndex.from_product(columns.values(), names=list(columns)).to_frame(index=False)


def cells():
    tables = with_references(copies(["a", "b"]))
    tables["groups"]["n_pooled"] = 1
    own = crossed(subject=["a", "b"], group=["all"], condition=list("wxyz"))
    times = pd.DataFrame({"time": np.linspace(0, 1, 9)})
    decay = {name: np.tile([1.0, 2, 4, 8], 2) for name in ("time_scale", "time_constant")}
    return tables | {
        "cycles": own.merge(times, how="cross").eval("stimulus=time\nresponse=time\nfitted=time"),
        "adaptation": own.assign(**decay),
        "step_responses": own.merge(crossed(size=[-1.0, 1.0], time=[0.0, 1.0]), how="cross").assign(
            n_steps=3, response=1.0, fitted=1.0
        ),
        "fast_responses": crossed(
            subject=["a"], group=["all"], part=["filter", "nonlinearity"], x=[0.0, 1.0]
        ).assign(y=1.0),
        "summary": tables["summary"].assign(noise_removed=0.5),
    }


def people():
    tables = eight_people()
    learners, conditions = (tables[name][name[:-1]].unique() for name in ("learners", "conditions"))
    steps = crossed(group=["all"], condition=conditions, step=[-2.0, 0.0, 5.0])
    return tables | {
        "recovery": crossed(group=["all"], learner=learners, found=learners).assign(share=1.0),
        "parameter_recovery": crossed(
            group=["all"], parameter=["gain", "beta"], true=[0.2, 0.4]
        ).assign(found=0.3),
        "learning_curves": steps.assign(time=steps["step"], stimulus=1.0, response=0.5, fitted=0.5),
        "reversals": steps.assign(share=0.5, share_low=0.4, share_high=0.6),
    }


def people_with_no_exponent():
    tables = eight_people()
    kept = {name: tables[name] for name in ("summary", "conditions", "group_conditions")}
    return kept | {"groups": tables["groups"].assign(nu=np.nan)}


def lengthened(table, start):
    names = table.columns.intersection(["subject", "group", "condition"])
    return table.assign(
        **{name: table[name].where(table[name] == "", start + table[name]) for name in names}
    )


@pytest.mark.parametrize(
    ("groups", "start"),
    [
        (["noise16", "noise64", "3", "4"], LONG),
        pytest.param(["noise16", "noise64"], "", marks=pytest.mark.slow),
        pytest.param(["all"], LONG, marks=pytest.mark.slow),
        pytest.param(list("abc"), "W" * 40, marks=pytest.mark.slow),
    ],
    ids=["four long", "two short", "one long", "three wide"],
)
def test_every_figure_of_a_report(groups, start, faults, tmp_path, monkeypatch):
    offered, saved = set(), set()

    def save_each_kind_once(painters, folder, workers, page_only, fonts):
        kinds = {re.sub("^(subject|mean)(-.*)?-", "-", name): name for name in painters}
        offered.update(kinds)
        own = {name: painters[name] for kind, name in kinds.items() if kind not in saved}
        figures = gallery.save_figures(own, folder, workers, own.keys() - {"exponents"})
        saved.update(kind for kind, name in kinds.items() if figures.get(name))
        return dict.fromkeys(painters)

    monkeypatch.setattr(study, "save_figures", save_each_kind_once)
    for tables in (cells(), people(), people_with_no_exponent()):
        tables = {name: lengthened(each, start) for name, each in in_groups(tables, groups).items()}
        study.write_report(results_of(tables, **UNITS), tmp_path)
    assert offered - saved == ({"groups"} if len(groups) == 1 else set())
    assert faults() == []


def test_the_plot_of_what_was_read(faults, tmp_path):
    trial = Trial(np.arange(9.0), np.arange(9.0))
    conditions = tuple(Condition(LONG + name, 1.0, (trial,)) for name in "ab")
    subjects = [Subject(LONG + name, conditions) for name in "ab"]
    save_quick_look(subjects, Presentation(**UNITS), tmp_path / "check.png")
    assert faults() == []


def test_a_plans_chances(faults, tmp_path):
    classes = pd.DataFrame({"nu": [1, 2, 3], "class": list(BANDS)})
    chances = classes.merge(pd.DataFrame({"minutes": [0.5, 30, 2000]}), how="cross")
    chances = chances.assign(chance=0.9, error=0.05)
    save_chances(SimpleNamespace(chances=chances, planned=chances, goal=0.8), tmp_path)
    assert faults() == []


def test_text_that_cannot_fit_is_noticed(faults, tmp_path):
    with figure_style():
        figure, (panel,) = new_figure()
        panel.text(1.1, 0.5, "far out", transform=panel.transAxes, in_layout=False)
        save_figure(figure, pd.DataFrame(), tmp_path, "cut")
    assert faults() == ["cut: far out"]
