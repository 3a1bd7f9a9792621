"""What the answer, the table and the figure say of learners is one thing, and true of all."""

import pandas as pd
from support.reports import answer, results_of

from fdtlearn.report.figures.learners import draw_shares
from fdtlearn.report.prose.cards import cards_of
from fdtlearn.report.prose.learners import ranked_learners

NO_CLASS = {"group": "all", "verdict": "undetermined", "reason": "not-tracking"}


def study(group, own, shares=()):
    """`own` has each subject's best learner, or nothing where none was compared."""
    summary = pd.DataFrame({"best_learner": own, "group": "all", "verdict": "undetermined"})
    summary["subject"] = [f"c{n}" for n in summary.index]
    learners = pd.DataFrame(shares, columns=["learner", "share", "log_evidence"])
    tables = {
        "groups": pd.DataFrame([NO_CLASS | group]),
        "summary": summary,
        "subject_learners": summary.loc[summary["best_learner"] != "", ["subject", "group"]],
        "learners": learners.assign(group="all", share_low=0.01, share_high=0.8),
    }
    return results_of(tables)


def test_one_cell_that_adapts_does_not_speak_for_its_group():
    finding = "The best learner is `adapting`. Adaptation takes back 1.03 of a response."
    results = study({"best_learner": "adapting", "learner_finding": finding}, ["adapting", "", ""])
    text = " ".join(said := answer(results))
    assert "subjects adapt," not in text and "1.03" not in text
    assert "compared in only 1 of the 3 subjects" in text
    assert cards_of(results, said)[0].who_adapts == "1 of the 3 subjects"
    everyone = study({"best_learner": "adapting", "learner_finding": finding}, ["adapting"] * 3)
    assert " ".join(answer(everyone)).startswith("The 3 subjects adapt")


def test_a_mixture_names_each_sizeable_part_in_the_order_of_its_table_and_figure():
    shares = [("delta-rule", 0.17, 0), ("retuned", 0.41, 90), ("power-law", 0.38, 9)]
    results = study(
        {"best_learner": "retuned;power-law", "learner_finding": "A mixture of two. Of 5."},
        ["delta-rule;retuned", "retuned", "retuned", "power-law", "power-law"],
        [*shares, ("adapting", 0.04, 98)],
    )
    parts = ["retuned", "power-law", "delta-rule"]
    assert answer(results)[-1].split("`")[1::2] == parts
    assert cards_of(results, answer(results))[0].passages == []
    table = ranked_learners(results)
    assert list(table["learner"]) == [*parts, "adapting"]
    assert list(table["likeliest"]) == [2, 2, 1, 0] and table["behind"].isna().all()
    (panel,) = draw_shares(results)[0].axes
    assert [label.get_text() for label in panel.get_yticklabels()] == [*parts, "adapting"]
    first, second, third, rest = map(tuple, panel.collections[1].get_facecolors())
    assert first == second == third != rest


def test_a_sentence_on_the_learner_never_stands_without_what_it_refers_to():
    finding = "The best learner is `kalman`. That rests on 2 of the 3 subjects."
    results = study({"best_learner": "kalman", "learner_finding": finding}, ["kalman"] * 3)
    (card,) = cards_of(results, ["The best learner is `kalman`."])
    assert card.passages == [([], finding)]
    assert cards_of(results, answer(results))[0].passages == []
