import pandas as pd
import pytest
from support.reports import results_of

from fdtlearn.report.prose.answer import answer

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
