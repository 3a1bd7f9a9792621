"""A value that is not data is masked and named, and a ceiling, a rest or a jump is left alone."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from generators import awkward_studies, stray_values
from support.lab_files import read, study, wander

import fdtlearn
from fdtlearn.stats import strays

COMMAND = str(Path(sys.executable).with_name("fdtlearn"))
STEP = np.arange(600)


def found(values, **how):
    exact = [*strays.far_values(values), *strays.common_values(values, **how)]
    return np.isin(values, exact) | strays.lone_values(values)


@pytest.mark.parametrize("seed", range(20))
def test_true_ceilings_rests_and_jumps_are_left_alone(seed):
    rng = np.random.default_rng(seed)
    walk, noise = wander(600, seed), rng.normal(size=600)
    honest = {
        "ceiling": np.minimum(walk + noise, np.quantile(walk, 0.8)),
        "rectified": np.maximum(noise, 0),
        "rounded": np.round(walk + noise),
        "round numbers": np.where(rng.random(600) < 0.3, np.round(walk / 2) * 2, walk),
        "jump": walk + 500 * (STEP > 300),
        "change points": rng.uniform(0, 300, 600)[np.cumsum(rng.random(600) < 0.1)],
        "counts": rng.poisson(0.2, 600) * 100.0,
        "sine": np.sin(STEP * np.pi / 20).round(6),
    }
    assert [name for name, values in honest.items() if found(values).any()] == []
    assert not list(strays.common_values(np.where(STEP // 50 % 3, 200 + walk, 0), is_brief=True))


@pytest.mark.parametrize("freedom", [1, 3])
def test_heavy_tails_seldom_lose_a_value(freedom):
    """Their largest value can be as lone as a slip."""
    noise = np.random.default_rng(0).standard_t(freedom, (200, 600))
    assert np.mean([strays.lone_values(wander(600) + each).any() for each in noise]) < 0.05


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("value", "count"), [(2500, 1), (-999, 1), (0, 25), (-32768, 200)])
def test_exactly_the_spoilt_values_are_found(seed, value, count):
    values, at = 200 + wander(600, seed), np.random.default_rng(seed).choice(600, count, False)
    values[at] = value
    assert set(np.flatnonzero(found(values))) == set(at)


@pytest.mark.parametrize("column", ["stimulus", "observed", "response", "bonus"])
@pytest.mark.parametrize("keys", [{}, {"response_type": "estimate", "time_unit": "step"}])
def test_a_stray_is_masked_and_its_place_is_named(tmp_path, column, keys):
    walk = wander(600)
    signals = {
        name: walk + wander(601, n)[1:] - wander(601, n)[:-1] for n, name in enumerate("abc")
    }
    table = pd.DataFrame({"time": STEP, "stimulus": walk, "condition": "slow"})
    table[["observed", "response", "bonus"]] = pd.DataFrame(signals)
    table.loc[77, column] = 4321
    table.to_csv(tmp_path / "a.csv", index=False)
    if column == "bonus":
        keys = {"response_type": "estimate", "regressors": {"pay": ["bonus"]}}
    (subject,) = read(study(tmp_path, table="a.csv", **keys))
    assert f"`{column}` holds 4321 at time 77 of condition slow" in str(subject.cautions)
    (trial,) = subject.conditions[0].trials
    assert np.nanmax([trial.stimulus, trial.observed, trial.response]) < 100
    assert np.isnan(trial.response[77]) == (column != "observed")


@pytest.mark.parametrize("seed", range(8))
def test_any_one_spoilt_value_is_named_or_changes_nothing(seed):
    rng, is_slider = np.random.default_rng(seed), seed % 2
    rows = stray_values.reporters(8, True) if is_slider else stray_values.gamblers(6, 100)
    table = pd.DataFrame(rows).assign(group=lambda t: np.where(t["subject"] < "s03", "a", "b"))
    keys = {"response_type": "estimate" if is_slider else "choices"}

    def answer(results):
        rows = results.groups[["verdict", "best_learner"]].to_numpy()
        return [(verdict, set(tied.split(";"))) for verdict, tied in rows]

    columns = [name for name in table if name not in ("subject", "group", "condition")]
    column, row = columns[seed // 2], rng.integers(len(table))
    spoilt = table.astype({column: float})
    value = spoilt.loc[row, column] = rng.choice([-999, 99, 250, 10 * table.loc[row, column], 0, 7])
    try:
        results = fdtlearn.analyse(spoilt, **keys)
    except fdtlearn.InputError as error:
        assert "row" in str(error) or f"{value:g}" in str(error)
        return
    is_named = results.checks["message"].str.contains(rf"(?:holds|to|from) {value:g}\b").any()
    assert is_named or answer(results) == answer(fdtlearn.analyse(table, **keys))


@pytest.mark.slow
@pytest.mark.parametrize("case", stray_values.CASES, ids=lambda case: case.__name__)
def test_stray_values_from_an_independent_generator(case):
    assert case(COMMAND)


@pytest.mark.slow
@pytest.mark.parametrize("name", awkward_studies.CASES)
def test_awkward_studies_from_an_independent_generator(name, tmp_path):
    awkward_studies.write_all({name: awkward_studies.CASES[name]}, tmp_path)
    holds, seen = awkward_studies.judge(name, tmp_path / name, COMMAND)
    assert holds, seen
