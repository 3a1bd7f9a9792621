import numpy as np
from numpy.testing import assert_equal

from fdtlearn.pipeline.store.traces import load_subjects, save_subject
from fdtlearn.traces import Condition, Subject, Trial

STIMULUS = np.linspace(0, 1, 50)


def subject(name, seed=0):
    first, second = np.random.default_rng(seed).normal(size=(2, 50))
    first[3] = np.nan
    repeats = (Trial(STIMULUS, first), Trial(STIMULUS.copy(), second))
    short = (Trial(STIMULUS[:9], second[:9], observed=STIMULUS[:9] + 1),)
    conditions = (
        Condition("{fast}", 0.02, repeats, 3.0, "sine", {"tau": 2.0}, {"blink": np.int64(1)}),
        Condition("ν", 1.0, short),
    )
    return Subject(name, conditions, "drug/1", "NA", {"envelope": "A sentence."})


def plain(value):
    if isinstance(value, tuple):
        return [plain(item) for item in value]
    return {k: plain(v) for k, v in vars(value).items()} if hasattr(value, "__dict__") else value


def test_a_subject_comes_back_whole(tmp_path):
    (loaded,) = load_subjects([save_subject(subject("../001"), tmp_path)], tmp_path)
    assert_equal(plain(loaded), plain(subject("../001")))


def test_a_shared_stimulus_is_stored_and_loaded_once(tmp_path):
    entries = [save_subject(subject(f"cell{i}", i), tmp_path) for i in range(3)]
    assert len(list(tmp_path.iterdir())) == 4
    trials = [t for loaded in load_subjects(entries, tmp_path) for t in loaded.conditions[0].trials]
    assert len({id(trial.stimulus) for trial in trials}) == 1


def test_the_file_name_follows_the_content(tmp_path):
    same, again, other = (save_subject(subject("a", seed), tmp_path) for seed in (0, 0, 1))
    assert same == again
    assert same.responses != other.responses
