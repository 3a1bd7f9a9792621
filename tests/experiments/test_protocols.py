from dataclasses import replace

import numpy as np
from support.tracking import cell, estimate

from fdtlearn.experiments.references.protocols import assign_protocols
from fdtlearn.experiments.simulate.trackers import Langevin
from fdtlearn.fit.evidence import ConditionEstimate, Evidence, Labels, StimulusSummary
from fdtlearn.stats.measured import Measured


def rows(subject, error=0.2, drives=(1, 4, 16), kind="diffusing", n_samples=1000):
    conditions = tuple(
        ConditionEstimate(
            *("c", 0.02, None, 1, n_samples, n_samples, {}),
            StimulusSummary(kind, 2.0, *[np.nan] * 5, "diffusion", drive) if kind else None,
            log_error=Measured(np.log(2.0 * error)),
        )
        for drive in drives
    )
    return Evidence(conditions=conditions, labels=Labels(subject, "all"))


def protocols(*estimates):
    return {labels.subject: name for labels, name in assign_protocols(estimates).items()}


def test_like_subjects_share_and_unlike_ones_do_not():
    found = protocols(
        rows("a"),
        rows("b", error=0.23, drives=(17, 1.1, 4)),
        rows("no error", error=np.nan),
        rows("worse", error=0.5),
        rows("faster", drives=(2, 8, 32)),
        rows("sine", kind="sine"),
        rows("longer", n_samples=3000),
        rows("fewer", drives=(1, 4)),
    )
    assert [name for name in sorted(found) if found[name] == "P1"] == ["a", "b", "no error"]
    assert len(set(found.values())) == 6


def test_the_order_of_rows_does_not_matter():
    rng = np.random.default_rng(0)
    table = [rows(f"s{i}", error=rng.lognormal(-2, 0.5)) for i in range(40)]
    assert protocols(*table) == protocols(*(table[n] for n in rng.permutation(40)))


def test_missing_values_and_an_empty_table():
    assert protocols(rows("still", np.nan, drives=(0, np.nan), kind=None)) == {"still": "P1"}
    assert assign_protocols([]) == {}


def test_subjects_who_saw_different_noise_do_not_share_references():
    base = estimate(cell(Langevin(1))).evidence
    subjects = [
        replace(
            base,
            labels=Labels(str(n), str(noise)),
            conditions=tuple(replace(each, shown_noise=noise) for each in base.conditions),
        )
        for n, noise in enumerate((0.1, 0.11, 0.4))
    ]
    assert list(assign_protocols(subjects).values()) == ["P1", "P1", "P2"]
