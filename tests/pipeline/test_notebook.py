"""Everything from Python: objects in memory, selections, figures and saving."""

import inspect
import json
import pickle
from functools import cache
from pathlib import Path

import matplotlib.pyplot as plt
import neo
import numpy as np
import pandas as pd
import pynapple as nap
import pytest
import quantities as pq
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from support.lab_files import wander
from support.reports import copies, results_of
from support.runs import cells

import fdtlearn
from fdtlearn.models.answers import choices, reports
from fdtlearn.models.learners import LEARNERS
from fdtlearn.report.drawing.style import fonts_for
from fdtlearn.report.prose.glossary import PARAMETERS
from fdtlearn.report.study import write_report

S, R, TIME = wander(400), wander(400, 1), 10 + np.arange(400) / 50
SPIKES = np.sort(np.random.default_rng(0).uniform(10, 18, 900))
TRACES = {
    "series": lambda values, at: pd.Series(values, at),
    "durations": lambda values, at: pd.Series(values, pd.to_timedelta(at, unit="s")),
    "pynapple": lambda values, at: nap.Tsd(at * 1000, values, time_units="ms"),
    "neo": lambda values, at: neo.AnalogSignal(
        values, "mV", sampling_period=20 * pq.ms, t_start=at[0] * 1000 * pq.ms
    ),
    "irregular": lambda values, at: neo.IrregularlySampledSignal(at * pq.s, values, "mV"),
}


def table_of(*recordings):
    return fdtlearn.Study(list(recordings)).table()


@pytest.mark.parametrize("kind", TRACES)
def test_each_object_keeps_its_own_clock(kind):
    table = table_of(fdtlearn.recording(TRACES[kind](S, TIME), TRACES[kind](R[30:], TIME[30:])))
    assert_allclose(table[["time", "stimulus", "response"]].T, [TIME[:370] - 10, S[30:], R[30:]])


@pytest.mark.parametrize(
    "spikes",
    [
        SPIKES,
        neo.SpikeTrain(SPIKES * 1000 * pq.ms, t_stop=20 * pq.s),
        nap.Ts(SPIKES),
        nap.TsGroup({3: nap.Ts(SPIKES), 7: nap.Ts(SPIKES[::2])}),
    ],
)
def test_spikes_are_counted_in_the_stimulus_bins(spikes):
    table = table_of(fdtlearn.recording(nap.Tsd(TIME, S), spike_times=spikes))
    assert_allclose(table["response"][:400], 50 * np.histogram(SPIKES, 400, (10, 18))[0])
    assert len(table) == 400 * (2 if isinstance(spikes, nap.TsGroup) else 1)


def test_a_recording_names_its_faults():
    for given, message in [({}, "rate"), ({"rte": 5}, "rate"), ({"spike_times": S}, "either")]:
        with pytest.raises(fdtlearn.InputError, match=message):
            fdtlearn.analyse([fdtlearn.recording(S, R, **given)])


@cache
def two_groups():
    table = cells({"one": 1, "three": 3}).assign(group=lambda t: t["subject"].str[0])
    return table, fdtlearn.analyse(table)


def test_every_route_gives_the_same_numbers(tmp_path):
    table, expected = two_groups()
    table.to_parquet(tmp_path / "a.parquet")
    labels = ["subject", "group", "condition", "trial"]
    recordings = [
        fdtlearn.recording(
            rows["stimulus"],
            rows["response"],
            time=rows["time"],
            **dict(zip(labels, key, strict=True)),
        )
        for key, rows in table.groupby(labels)
    ]
    study = fdtlearn.load_study(tmp_path / "a.parquet")
    for given in (recordings, study, tmp_path / "a.parquet", study.table()):
        assert_frame_equal(fdtlearn.analyse(given, cores=2).summary, expected.summary, rtol=1e-6)
    part = study.select(groups="t", conditions=study.conditions[:2])
    assert part.subjects == ["three"] and part.table()["condition"].nunique() == 2
    with pytest.raises(fdtlearn.InputError, match="`one`, `three`"):
        study.select(subjects="two")


def test_the_whole_fit_is_in_the_responses_own_units():
    table = two_groups()[0].query("subject == 'one'")
    table = table.assign(response=500 - 40 * table["response"])
    whole = fdtlearn.analyse(table).fitted("one")
    assert whole["time"].max() == pytest.approx(table["time"].max(), rel=0.01)
    assert whole["response"].mean() == pytest.approx(table["response"].mean(), rel=0.002)
    assert (whole["response"] - whole["fitted"]).std() < 0.3 * whole["response"].std()


def test_a_wrong_name_lists_the_right_ones_and_a_lone_group_needs_none():
    results = two_groups()[1]
    assert len(results.trajectories("one")) and len(pickle.loads(pickle.dumps(results)).summary)
    for call, listed in [
        (lambda: results.trajectories("two"), "one, three"),
        (lambda: results.errors("one", "t"), ": o"),
        (lambda: results.plot("exponent"), "`exponents`"),
        (lambda: results.plot("exponents", group="x"), "o, t"),
        (lambda: results.plot("reversals"), "`exponents`"),
    ]:
        with pytest.raises(fdtlearn.InputError, match=listed):
            call()


def test_a_figure_follows_the_users_style_and_leaves_it_alone():
    with plt.style.context(["dark_background", {"font.size": 13, "font.family": "serif"}]):
        before = dict(plt.rcParams)
        figure = two_groups()[1].plot("trajectories", "one")
        assert dict(plt.rcParams) == before
    label = figure.axes[-1].xaxis.label
    assert (label.get_size(), label.get_family(), label.get_color()) == (13, ["serif"], "white")
    assert "white" in [line.get_color() for line in figure.axes[0].lines]
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_saved_results_open_whole_and_replace_nothing_else(tmp_path):
    results = two_groups()[1]
    for _ in range(2):
        opened = fdtlearn.read_results(results.save(tmp_path / "out"))
    assert_frame_equal(opened.summary, results.summary)
    assert_frame_equal(opened.fitted("one"), results.fitted("one"))
    (tmp_path / "summary.tsv").write_text("mine")
    with pytest.raises(fdtlearn.InputError, match="not written by fdtlearn"):
        results.save(tmp_path)


def test_the_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notebook, names = (
        json.loads((Path(__file__).parents[2] / "docs/notebook.ipynb").read_bytes()),
        {},
    )
    for cell in (each for each in notebook["cells"] if each["cell_type"] == "code"):
        exec("".join(cell["source"]), names)
    saved = fdtlearn.read_results("two-cells")
    assert saved.summary["verdict"].tolist() == ["parametric-or-nested", "fixed-rate"]
    assert len(saved.references) and (tmp_path / "two-cells/report.html").is_file()
    assert "do not all learn alike" in saved._repr_html_()


def test_public_functions_explain_their_arguments():
    functions = [getattr(fdtlearn, name) for name in fdtlearn.__all__]
    functions += [fdtlearn.Results.plot, fdtlearn.Results.save, fdtlearn.Study.select]
    for each in filter(inspect.isfunction, functions):
        assert [
            n for n in inspect.signature(each).parameters if n not in f"self{each.__doc__}"
        ] == []


def test_every_parameter_has_plain_words():
    owners = [each.parameters for each in LEARNERS.values()] + [
        choices.PARAMETERS,
        reports.PARAMETERS,
    ]
    assert {parameter.name for each in owners for parameter in each} <= PARAMETERS.keys()


def test_a_letter_that_no_font_has_is_told(tmp_path):
    assert fonts_for(["naïve ν"]) == ([], [])
    page = write_report(results_of(copies(["\U00030000"])), tmp_path).read_text("utf-8")
    assert ('id="fonts"' in page) == bool(fonts_for(["\U00030000"])[1])
