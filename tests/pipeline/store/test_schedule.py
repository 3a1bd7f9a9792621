import random
from pathlib import Path

import pytest

from fdtlearn.files import write_json, write_text
from fdtlearn.labels import label_order
from fdtlearn.pipeline.store import schedule as planning
from fdtlearn.pipeline.store.schedule import (
    Schedule,
    StoredSubject,
    split_batches,
    stage_files,
)


def entries(count, samples=1000):
    return [
        StoredSubject(f"cell{i}", "all", samples, "stimuli", f"responses{i}") for i in range(count)
    ]


def planned(out, subjects, **changes):
    provenance = {
        "code": "a",
        "name": "study",
        "inputs": {"a.csv": "1"},
        "settings": {"seed": 0},
        "presentation": {"detail": []},
    }
    plan = Schedule(out, {"study": "study", "place": "study", "provenance": provenance | changes})
    write_json(subjects, plan.folder("ingest", plan.ingest) / "index.json")
    return plan


@pytest.mark.parametrize(("count", "samples"), [(1, 10), (65, 10), (1000, 10), (40, 5_000_000)])
def test_batches_hold_each_subject_once_within_the_limits(count, samples):
    batches = list(split_batches(entries(count, samples)))
    assert sorted(entry for batch in batches for entry in batch) == sorted(entries(count, samples))
    assert max(map(len, batches)) <= min(planning.BATCH_SUBJECTS, planning.BATCH_SAMPLES // samples)


def test_a_subject_too_large_for_a_batch_gets_its_own():
    assert [len(batch) for batch in split_batches(entries(3, 10**9))] == [1, 1, 1]


def test_a_new_subject_replaces_one_batch():
    before = {tuple(batch) for batch in split_batches(entries(1))}
    for count in range(2, 200):
        after = {tuple(batch) for batch in split_batches(entries(count))}
        (replaced,) = before - after
        assert sum(map(len, after - before)) == len(replaced) + 1
        before = after


@pytest.mark.parametrize(
    ("change", "redone"),
    [
        ({}, ""),
        ({"code": "b"}, "ingest pool report"),
        ({"settings": {"seed": 1}}, "pool report"),
        ({"inputs": {"a.csv": "2"}}, "ingest report"),
        ({"presentation": {"detail": ["cell1"]}}, "report"),
    ],
)
def test_a_change_renames_only_the_jobs_that_depend_on_it(change, redone, tmp_path):
    old, new = planned(tmp_path, entries(3)), planned(tmp_path, entries(3), **change)
    stages = ("ingest", "pool", "report")
    assert [s for s in stages if getattr(old, s) != getattr(new, s)] == redone.split()
    assert (old.batches != new.batches) == ("pool" in redone)


def test_the_last_batches_share_out_idle_cores(tmp_path):
    plan = planned(tmp_path, entries(3 * planning.BATCH_SUBJECTS))
    first, *rest = plan.batches
    assert len(rest) == 3
    assert [plan.batch_threads(name, 2) for name in plan.batches] == [1, 1, 1, 1]
    assert [plan.batch_threads(name, 8) for name in plan.batches] == [2, 2, 2, 2]
    for file in stage_files(tmp_path, "estimate", first).values():
        write_text("", Path(file))
    resumed = planned(tmp_path, entries(3 * planning.BATCH_SUBJECTS))
    assert sorted(resumed.batch_threads(name, 2) for name in rest) == [1, 1, 2]


def test_labels_sort_as_people_count():
    names = ["001", "1", "2", "10", "NA", "cell2", "cell10", "cell10b"]
    shuffled = random.Random(0).sample(names, len(names))
    assert sorted(shuffled, key=lambda name: label_order("all", name)) == names


def test_other_learners_are_compared_without_any_fit_being_redone(tmp_path):
    people = [entry._replace(task="reports") for entry in entries(3)]
    old, new = planned(tmp_path, people), planned(tmp_path, people, learners=["hgf"])
    assert (old.batches, old.learners) == (new.batches, new.learners) and old.learners
    assert old.pool != new.pool and not planned(tmp_path, entries(3)).learners
