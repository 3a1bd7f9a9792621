import pandas as pd
from support.reports import copies, results_of
from support.runs import cells

from fdtlearn import analyse
from fdtlearn.report.prose.methods import methods_paragraph
from fdtlearn.report.reading.caveats import dropped_data, group_cautions
from fdtlearn.report.reading.units import Units

CONDITIONS = pd.DataFrame(
    {
        "subject": ["a", "a", "b"],
        "n_samples": [1000, 1000, 2000],
        "masked_fraction": [0.2, 0.0, 0.005],
        "masked": ["blink:120;range: high:30", "", "blink:10"],
    }
)


def test_every_dropped_sample_has_a_cause():
    dropped = dropped_data(CONDITIONS)
    assert (dropped.samples, dropped.total) == (210, 4000)
    assert [tuple(row.values()) for row in dropped.causes] == [
        ("blink", 130, 2),
        ("missing in the file", 50, 1),
        ("range: high", 30, 1),
    ]


def test_a_caution_that_subjects_share_is_explained_by_one_of_them():
    tables = copies(["a", "b"])
    messages = {"a": "It may predict.", "b": "It may predict.", "": "2 of 2 carry this caution."}
    tables["checks"] = pd.DataFrame(
        {"subject": list(messages), "message": list(messages.values())}
    ).assign(group="all", check="periodic", role="caution")
    results = results_of(tables)
    (caution,) = group_cautions(results, results.groups.iloc[0].to_dict())
    assert (caution["count"], caution["message"]) == (2, "It may predict.")


def test_the_methods_know_a_given_readout_and_a_gain_of_one():
    results = analyse(cells({"one": 1}), response_type="estimate", readout="none")
    text = methods_paragraph(results, Units(), dropped_data(CONDITIONS))
    assert "set beforehand to have no other term" in text
    assert "scaled" not in text and "one at a time" not in text


def test_the_methods_say_what_was_done_and_nothing_else():
    tables = copies(["a", "b"])
    tables["summary"] = tables["summary"].assign(animal="rat")
    tables["fits"] = tables["fits"].assign(terms=["kernel", ""])
    text = methods_paragraph(results_of(tables), Units("s", "deg/s"), dropped_data(CONDITIONS))
    for said in ("2 subjects from 1 animal", "4 conditions", "(deg/s)²/s", "5.2%", "low-pass"):
        assert said in text
    for unsaid in ("mean response", "Kalman", "Animals, not subjects", "slow adaptation"):
        assert unsaid not in text


def test_a_groups_own_caution_is_not_replaced_by_a_subjects():
    tables = copies(["a", "b"])
    tables["checks"] = pd.DataFrame(
        {"subject": ["a", ""], "message": ["It gives ν = 3.", "It gives ν = 1."]}
    ).assign(group="all", check="gain-misread", role="caution")
    results = results_of(tables)
    (caution,) = group_cautions(results, results.groups.iloc[0].to_dict())
    assert (caution["count"], caution["message"]) == (0, "It gives ν = 1.")
