"""The methods tell what the record holds, whatever else the tables may suggest."""

import pandas as pd
from support.public_studies import analyse_folder, write_public_study
from support.reports import answer, results_of

from fdtlearn.report.prose import fitted


def said(*parts, rows):
    fits = pd.DataFrame(rows).assign(group="all")
    results = results_of({"fits": fits, "groups": pd.DataFrame({"group": ["all"]})})
    return " ".join(sentence for part in parts for sentence in part(results))


PEOPLE = [
    {"subject": "001", "model": "reports", "carry_over": True},
    {"subject": "002", "model": "reports", "carry_over": True},
    {"subject": "007", "model": "reports", "carry_over": False, "left_out_for": "other-units"},
    {"subject": "", "model": "mixed-model"},
]


def test_beliefs_are_said_to_carry_over_in_those_fitted_so():
    text = said(fitted.models, rows=PEOPLE)
    assert "to the next in 2 of the 3 subjects, and began afresh in the others" in text
    text = said(fitted.models, rows=PEOPLE[2:])
    assert "afresh in each trial" in text and "carried" not in text


def test_a_subject_is_left_out_for_its_own_cause():
    text = said(fitted.pooling, rows=PEOPLE)
    assert "1 of the 3 subjects: subject 007 because the estimate is in other units" in text
    assert "follow" not in text


def test_a_cell_that_adapts_gets_its_own_model_and_the_learners_that_it_met():
    cell = {"subject": "a", "model": "adapting", "learners": "delta-rule;adapting"}
    text = said(fitted.models, fitted.learners, rows=[cell])
    assert "adapting stage" in text and "2 learners (delta-rule, adapting)" in text
    assert not any(each in text for each in ("dx/dt", "read-out", "random effect"))
    other = {"subject": "b", "model": "trace", "learners": "delta-rule"}
    assert "(delta-rule, adapting in only 1)" in said(fitted.learners, rows=[cell, other])


def test_results_with_no_record_claim_no_model():
    text = said(fitted.models, fitted.exponent, fitted.pooling, fitted.learners, rows=[])
    assert text.startswith("These results hold no record") and text.count(".") == 1


def test_the_looms_are_not_all_said_to_adapt(shared, tmp_path):
    results = analyse_folder(write_public_study("looms", shared, tmp_path))
    text = " ".join(answer(results))
    assert "The 6 subjects adapt" not in text and "takes back" not in text
