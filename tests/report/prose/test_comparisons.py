from math import inf, nan

import pandas as pd
import pytest
from support.reports import copies, results_of, two_cells, with_references

from fdtlearn.report.prose.contrasts import contrast_rows, contrast_sentence
from fdtlearn.report.prose.protocols import asymptotic_smoothness, protocols_of
from fdtlearn.report.reading.units import Units


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ({"nearest": ["qft"]}, "is the QFT learner."),
        (
            {"nearest": ["nested", "kalman"]},
            "the nested learner and the Kalman filter, about equally.",
        ),
        ({"nearest": ["qft"], "separates": False}, "is a Bayesian learner (nested or QFT)."),
        ({"agrees": False}, "is the delta rule. It does not match within the errors."),
        ({"nearest": []}, "for want of a sound ν to compare."),
    ],
)
def test_nearest_reference(options, ending):
    (protocol,) = protocols_of(results_of(with_references(copies(["a"]), **options)))
    assert protocol.nearest[0].endswith(ending)


def test_no_reference_is_nearest_to_a_mixed_group():
    (protocol,) = protocols_of(results_of(with_references(two_cells())))
    assert protocol.nearest[0].startswith("No one reference is nearest")


def test_a_skipped_protocol_is_not_said_to_confuse_the_learners():
    tables = with_references(copies(["a"]), separates=False)
    tables["references"] = tables["references"].assign(reason="not-simulated", settings="Why.")
    (protocol,) = protocols_of(results_of(tables))
    assert (protocol.references, protocol.nearest, protocol.skipped) == ([], [], "Why.")


def test_smoothness_inverts_the_papers_exponent():
    # ν = (4η − 1)/(2η − 1) is 3, 7/3 and infinite at η = 1, 2 and ½.
    row = {"verdict": "qft", "nu": 3, "nu_low": 7 / 3, "nu_high": inf}
    assert asymptotic_smoothness(row) == "1.00 (0.50 to 2.00)"
    assert asymptotic_smoothness(row | {"verdict": "undetermined"}) == ""


def contrasts(verdict, nu_interval):
    table = pd.DataFrame(
        [
            ("nu", 0.2, *nu_interval, nan, nan, nan),
            ("learning_rate", -2.5, -3, -2, 0.5, 0.45, 0.56),
            ("delay", -0.02, -0.03, -0.01, nan, nan, nan),
        ],
        columns="quantity difference low high ratio ratio_low ratio_high".split(),
    ).assign(group_a="saline", group_b="drug")
    table["p"] = table["p_adjusted"] = [0.01 if nu_interval[0] > 0 else 0.2, 1e-6, 1e-3]
    groups = pd.DataFrame({"group": ["saline", "drug"], "verdict": ["qft", verdict]})
    return contrast_rows(results_of({"contrasts": table, "groups": groups}), Units())


def test_a_drug_that_halves_the_rate_is_said_to():
    assert contrast_sentence(contrasts("qft", (-0.1, 0.5))) == (
        "In drug, compared with saline, the learning rate is 0.5 (0.45 to 0.56) times as high; "
        "the delay is lower by 0.02 (0.01 to 0.03) s; there is no clear difference in ν."
    )


@pytest.mark.parametrize("verdict", ["mixed", "undetermined"])
def test_the_answer_claims_no_change_in_an_exponent_that_it_withheld(verdict):
    rows = contrasts(verdict, (0.1, 0.3))
    assert "ν" not in contrast_sentence(rows) and "no single class" in rows[0]["reading"]
