import re
from itertools import combinations_with_replacement

import pandas as pd
import pytest
from support.reports import answer, results_of

from fdtlearn.report.prose.once import sentences
from fdtlearn.verdict.statement import RISES

NU = {"nu": 1.04, "nu_low": 0.98, "nu_high": 1.11}
FIXED = "at a fixed rate: ν = 1.04 (95% interval 0.98 to 1.11)"


@pytest.mark.parametrize(
    ("groups", "expected"),
    [
        ({"all": ("fixed-rate", ["fixed-rate"])}, f"c0 learns {FIXED}."),
        (
            {"all": ("fixed-rate", ["undetermined"] * 3)},
            f"Taken together, the 3 subjects learn {FIXED}.",
        ),
        (
            {"all": ("mixed", ["qft", "undetermined", "fixed-rate", "fixed-rate"])},
            "The 4 subjects do not all learn alike: 2 learn at a fixed rate, 1 like a "
            "nonparametric model and 1 is undetermined.",
        ),
        (
            {"a": ("fixed-rate", ["fixed-rate"]), "b": ("fixed-rate", ["fixed-rate"])},
            f"Both groups learn {FIXED} in a and ν = 1.04 (0.98 to 1.11) in b.",
        ),
        (
            {"a": ("fixed-rate", ["fixed-rate"]), "b": ("undetermined", ["qft", "qft"])},
            f"c0 in a learns {FIXED}. No class can be named for the 2 subjects in b together: "
            "the interval of ν is too wide.",
        ),
    ],
)
def test_answer(groups, expected):
    pooled = [NU | {"group": name, "verdict": verdict} for name, (verdict, _) in groups.items()]
    subjects = [
        {"subject": f"c{i}", "group": name, "verdict": verdict}
        for name, (_, verdicts) in groups.items()
        for i, verdict in enumerate(verdicts)
    ]
    tables = {
        "groups": pd.DataFrame(pooled).assign(reason="imprecise"),
        "summary": pd.DataFrame(subjects),
    }
    assert " ".join(answer(results_of(tables))) == expected


def test_the_answer_counts_only_the_subjects_that_were_pooled():
    group = NU | {"group": "all", "verdict": "fixed-rate", "n_pooled": 2}
    summary = pd.DataFrame({"subject": list("abcde"), "group": "all"})
    (said,) = answer(results_of({"groups": pd.DataFrame([group]), "summary": summary}))
    assert said == f"Taken together, 2 of the 5 subjects learn {FIXED}."


RISE = {"gain_rise": 0.1, "gain_rise_low": 0.05, "gain_rise_high": 0.15, "retuning": 0.2}
KINDS = [
    {"verdict": "fixed-rate", "reason": "clear", "best_learner": "kalman", "explanation": RISES}
    | RISE,
    {"verdict": "mixed", "reason": "heterogeneous", "best_learner": "retuned;kalman"},
    {"verdict": "undetermined", "reason": "imprecise", "best_learner": "kalman"},
    {"verdict": "undetermined", "reason": "adapts", "best_learner": "rescaling"},
]
FINDINGS = {
    "finding": "The data rule out qft. The gain rises with the error (m = 1.60, 1.40 to 1.80).",
    "learner_finding": "The best learner is it. Adaptation takes back half. It is retuned.",
}


def answer_to(kinds):
    groups = pd.DataFrame([NU | FINDINGS | each for each in kinds])
    groups["group"] = [str(n + 1) for n in groups.index]
    summary = groups.merge(pd.DataFrame({"subject": ["a", "b"]}), how="cross")
    return " ".join(answer(results_of({"groups": groups, "summary": summary})))


@pytest.mark.parametrize("count", [1, 2, 4])
def test_any_groups_are_answered_by_name_in_three_sentences_with_their_learner(count):
    for kinds in combinations_with_replacement(KINDS, count):
        text = answer_to(kinds)
        *on_class, _ = text.partition("The best learner is")[0].split(". ")
        assert len(sentences(text)) <= 3 and "The best learner is" in text
        names = " ".join(re.findall(r"groups? \d(?:(?:,| and) \d)*", " ".join(on_class)))
        assert count == 1 or set(re.findall(r"\d", names)) == set("1234"[:count])
        assert ("gain does rise" in text) == (KINDS[0] in kinds)
        assert ("adapt" in text) == (KINDS[3] in kinds)


def test_groups_with_no_class_are_told_what_all_of_them_show():
    own = [{"m_low": 1.4 + n, "m_high": 2.0 + n} for n in range(4)]
    assert answer_to([KINDS[2] | each for each in own]).startswith(
        "No class can be named for groups 1, 2, 3 and 4: the interval of ν is too wide. "
        "In each, the rate rises with the error. "
    )


def test_what_holds_in_one_group_is_not_said_of_each():
    own = [{"excludes": "fixed-rate;qft", "m_low": 1.5}, {"excludes": "qft", "m_low": 0.9}]
    assert "In each, the data rule out qft. " in answer_to([KINDS[2] | each for each in own])
    own[1]["excludes"] = ""
    assert "In each" not in answer_to([KINDS[2] | each for each in own])


def test_a_gain_that_may_grow_with_the_error_is_said_to_be_that_of_a_large_one():
    gain = {"gain": 0.93, "gain_low": 0.9, "gain_high": 0.95, "m_low": 0.9}
    text = answer_to([KINDS[2] | gain | {"m_high": high} for high in (6.0, 1.1)])
    assert "0.93 of a large error (0.90 to 0.95) in group 1 and 0.93 of an error (" in text


def test_a_finding_from_a_few_subjects_says_so():
    few = KINDS[2] | {"n_pooled": 1, "n_subjects": 2, "excludes": "qft"}
    assert "From the 1 that could be pooled: The data rule out qft." in answer_to([few])
    assert "In the pooled subjects of each, the data rule out qft." in answer_to([few, few])
