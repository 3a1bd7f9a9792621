"""Which parameter differs, and when the data are too few to say."""

import numpy as np
import pandas as pd
import pytest
from generators import effect_cases
from generators import nuisance_cases as cases
from statsmodels.formula.api import ols

import fdtlearn
from fdtlearn.pool.effect_design import Cell
from fdtlearn.pool.effects import Estimates, effects_of
from fdtlearn.report.prose.effects import effects_sentence


def clear_in(results):
    rows = results.effects.query("p_adjusted < 0.05")
    return set(zip(rows["parameter"], rows["term"], strict=True))


def test_a_gain_that_differs_by_condition_is_found_at_its_size():
    case = effect_cases.Case("delta-rule", effect_cases.retunes_in("ab", 1.4, shown=True), size=10)
    table, settings = effect_cases.table_of(case, np.random.default_rng(0))
    results = fdtlearn.analyse(table, **settings)
    assert clear_in(results) == {("gain", "condition")}
    (row,) = results.effects.query("parameter == 'gain' and term == 'condition'").itertuples()
    true = cases.expit(cases.logit(0.3) + 0.7) - cases.expit(cases.logit(0.3) - 0.7)
    assert row.levels == "volatile - stable" and row.low < true < row.high
    assert "`gain` is higher in condition volatile than in condition stable" in effects_sentence(
        results
    )


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    return [cases.slider(rng, cases.delta(cases.about(rng, 0.4))) for _ in range(6)]


def labelled(people, **labels):
    return pd.concat(
        each.assign(subject=f"s{n}", **{key: values[n] for key, values in labels.items()})
        for n, each in enumerate(people)
    )


def test_a_group_of_one_and_a_slope_over_two_animals_get_no_interval(people):
    table = labelled(people, group="aaaaab", animal="xxxyyy", age=[9, 9, 9, 30, 30, 30])
    results = fdtlearn.analyse(table, response_type="estimate", covariates=["age"])
    assert results.contrasts["low"].isna().all() and results.covariates["low"].isna().all()
    between = results.effects.query("term in ('group', 'age')")
    assert len(between) and between["low"].isna().all()


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("group + height", "no column `height`, which `effects` names"),
        ("group * condition", "more terms than the design supports"),
        ("__import__('os').system('x')", "expected names joined"),
        ("np.log(age)", "expected names joined"),
        ("group +", "expected a formula"),
    ],
)
def test_a_formula_is_refused_with_its_fault(people, formula, words):
    with pytest.raises(fdtlearn.InputError, match=words):
        fdtlearn.analyse(labelled(people), response_type="estimate", effects=formula)


@pytest.mark.parametrize("seed", range(3))
def test_the_estimates_are_those_of_the_same_formula_in_statsmodels(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"group": rng.choice(["a", "b"], 40), "condition": rng.choice(["x", "y"], 40)}
    ).assign(age=rng.normal(40, 9, 40), value=rng.normal(size=40))
    cells = [
        Cell(str(r.Index), "", r.group, r.condition, {"age": r.age}) for r in table.itertuples()
    ]
    own = Estimates("p", np.asarray, cells, table["value"].to_numpy(), *np.zeros((2, 40)))
    found = {e.term: e.measured for e in effects_of([own], "C(group) * condition + age")[0]}
    other = ols("value ~ C(group, Sum) * C(condition, Sum) + age", table).fit(cov_type="HC2")
    sizes = {"group": -2, "condition": -2, "group:condition": 4, "age": 1}
    for (term, size), value, error in zip(
        sizes.items(), other.params[1:], other.bse[1:], strict=True
    ):
        assert (found[term].value, found[term].error) == pytest.approx(
            (size * value, abs(size) * error)
        )
