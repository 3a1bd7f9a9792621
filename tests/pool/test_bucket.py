"""People who track a hidden random walk (Piray and Daw 2024), and two filters in their place."""

import numpy as np
import pandas as pd
import pytest

import fdtlearn


@pytest.fixture(scope="module")
def bucket(shared):
    return pd.read_csv(shared / "recordings/bucket/bucket.csv", dtype={"subject": str})


@pytest.mark.slow
def test_people_barely_retune_their_learning_rate(bucket):
    results = fdtlearn.analyse(bucket)
    assert list(results.groups["verdict"]) == ["fixed-rate"] * 2
    assert results.groups["nu"].between(0.9, 1.2).all()
    # An independent fit to the mean response with m = 1, and its bootstrap's margin
    theirs, ours = np.array([1.10, 1.11]), results.groups
    margin = np.hypot(0.045 / theirs**2, ours["beta_high"] - ours["beta"])
    assert (np.abs(ours["beta"] - (1 - 1 / theirs)) < margin).all()
    assert (results.groups["nu_high"] < 1.5).all()
    assert (results.summary["verdict"] == "undetermined").mean() > 0.8


def kalman_gain(diffusion, scatter):
    ratio = diffusion / scatter
    return (np.sqrt(ratio**2 + 4 * ratio) - ratio) / 2


def with_filter(bucket, gain):
    table = bucket[bucket["subject"] <= "005"].copy()
    for (_, group, condition), block in table.groupby(["subject", "group", "condition"]):
        share = gain(float(condition.removeprefix("omega")), float(group.removeprefix("noise")))
        places = [block["response"].iloc[0]]
        for bag in block["observed"].iloc[:-1]:
            places.append(places[-1] + share * (bag - places[-1]))
        table.loc[block.index, "placed"] = places
    return table.assign(response=table.pop("placed"))


@pytest.mark.parametrize(
    ("gain", "low", "high"), [(kalman_gain, 1.75, 2.1), (lambda *_: 0.6, 0.95, 1.05)]
)
def test_filters_shown_the_same_bags_read_their_own_nu(bucket, gain, low, high):
    groups = fdtlearn.analyse(with_filter(bucket, gain)).groups
    assert len(groups) == 2
    assert groups["nu"].between(low, high).all()


def test_a_kalman_filter_declared_as_an_estimate_reads_two(bucket):
    table = with_filter(bucket, kalman_gain)
    assert fdtlearn.analyse(table, response_type="estimate").groups["nu"].between(1.95, 2.05).all()
