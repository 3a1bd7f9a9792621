"""A habit is not a mechanism, and what the best learner misses is said."""

import numpy as np
import pandas as pd
import pytest
from generators import nuisance_cases as cases
from scipy.signal import lfilter

import fdtlearn


def analysed(kind, **keys):
    table, truth = cases.KINDS[kind](0)
    return fdtlearn.analyse(table, **truth.settings | keys), truth


@pytest.mark.parametrize("kind", ["bandit_sticky", "swaying_hand", "fatigue"])
def test_nothing_false_is_said_of_a_delta_rule_with_a_habit(kind):
    results, truth = analysed(kind)
    said = dict(cases.statements(results, truth))
    assert "delta-rule" in results.groups["best_learner"].item().split(";")
    assert "no-learner-fits" not in results.groups["cautions"].item() and said
    best = results.learners.nlargest(1, "share")["learner"].item()
    assert best == results.groups["best_learner"].item().split(";")[0]


def test_a_shape_of_memory_that_no_learner_has_is_named():
    results, _ = analysed("unlisted_window")
    (message,) = results.checks.query("check == 'no-learner-fits'")["message"]
    assert "shape of memory" in message and results.groups["explained"].item() < 0.92


@pytest.fixture(scope="module")
def plain():
    rng = np.random.default_rng(0)
    people = [cases.slider(rng, cases.delta(0.4)).assign(subject=f"s{n}") for n in range(8)]
    return pd.concat(people), fdtlearn.analyse(pd.concat(people), response_type="estimate")


def test_the_memory_view_shows_a_delta_rules_true_weights(plain):
    view = plain[1].twin_views.query("view == 'memory'")
    assert view["subjects"].to_numpy() == pytest.approx(0.4 * 0.6 ** np.arange(6), abs=0.02)
    assert plain[1].groups["explained"].item() > 0.98


def test_a_learners_parameters_do_not_depend_on_its_rivals(plain):
    alone = fdtlearn.analyse(plain[0], response_type="estimate", learners=["hgf"]).parameters
    among = plain[1].parameters.query("learner == 'hgf'").reset_index(drop=True)
    pd.testing.assert_frame_equal(alone, among)


def test_one_who_copies_the_outcome_does_not_carry_the_groups_gain(plain):
    copier = plain[0].query("subject == 's0'").assign(subject="copier")
    copier["response"] = copier.groupby("condition")["observed"].shift()
    results = fdtlearn.analyse(pd.concat([plain[0], copier]), response_type="estimate")
    means = results.parameters.query("subject == '' and learner == 'delta-rule'")
    assert means.set_index("parameter").loc["gain", "value"] == pytest.approx(0.4, abs=0.05)
    assert results.groups["gain_low"].item() < 0.42


def discounters(reaches):
    def person(reach):
        def move(x, y, scale):
            return 0.5 * (y - x) / (1 + 0.05 * np.exp(min((y - x) ** 2 / reach, 99)))

        return cases.slider(rng, lambda sd, drive: move)

    rng = np.random.default_rng(0)
    people = [person(each).assign(subject=f"s{n}") for n, each in enumerate(reaches)]
    return fdtlearn.analyse(pd.concat(people), response_type="estimate")


def test_among_people_who_discount_large_errors_only_one_who_surely_does_not_passes():
    checks = discounters([128] * 8 + [400] * 6).checks.query("check == 'ignores-large-errors'")
    doubtful, growing = checks.query("-2.5 < value < 2.5"), checks.query("value > 2.5")
    assert set(doubtful["status"]) == {"failed"} and set(growing["status"]) == {"passed"}


def reason_for(shown, reports):
    table = pd.DataFrame({"time": range(len(shown)), "stimulus": shown, "response": reports})
    return fdtlearn.analyse(table, response_type="estimate").summary["reason"].item()


def test_one_who_loses_the_target_for_a_while_is_not_said_to_answer_in_other_units():
    steps, noise = np.arange(400), np.random.default_rng(0).normal(0, 0.3, 400)
    shown = 4 * np.sin(steps / 10) + 14 * np.sin(steps / 60) ** 31 + noise
    reports = lfilter([0, 0.6], [1, -0.4], shown)
    assert reason_for(shown, np.clip(reports, -5, 5)) != "other-units"
    assert reason_for(shown, reports / 2) == "other-units"


@pytest.mark.parametrize("noise", [0, 0.02])
def test_other_units_show_where_the_target_seldom_leaves_zero(noise):
    jitter = noise * np.random.default_rng(0).normal(size=(2, 400))
    shown = np.maximum(np.arange(400) % 200 - 190, 0) + jitter[0]
    reports = 0.3 * lfilter([0, 0.9], [1, -0.1], shown) + jitter[1] / 4
    assert reason_for(shown, reports) == "other-units"


def test_people_who_discount_large_errors_get_no_class(plain):
    group = discounters([128] * 8).groups.iloc[0]
    assert (group["verdict"], group["reason"]) == ("undetermined", "ignores-large-errors")
    assert plain[1].checks.query("check == 'ignores-large-errors'")["value"].min() > 0
