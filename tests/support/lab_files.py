"""Small recordings in a lab's formats, and short ways to read them back."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from fdtlearn.errors import InputError
from fdtlearn.ingest.assemble.opening import open_study
from fdtlearn.ingest.assemble.subjects import read_subjects
from fdtlearn.ingest.study.study_file import write_study


def wander(count, seed=0):
    """A random walk with values that text holds exactly."""
    return np.random.default_rng(seed).normal(size=count).cumsum().round(3)


def study(folder, rows=None, **keys):
    write_study(folder, keys, None if rows is None else pd.DataFrame(rows))
    return folder


def read(path):
    return list(read_subjects(open_study(path)))


def only_condition(path):
    (subject,) = read(path)
    (condition,) = subject.conditions
    return condition


def only_trial(path):
    (trial,) = only_condition(path).trials
    return trial


def responses(condition):
    return np.array([trial.response for trial in condition.trials])


def refusal(path, *expected):
    """The message with which `path` is refused, which must hold each expected part."""
    with pytest.raises(InputError) as raised:
        read(path)
    message = str(raised.value)
    assert not [part for part in expected if part not in message], message
    return message


def contents(subjects):
    """Everything that an estimate depends on, in a form that `np.testing.assert_equal` compares."""
    return [
        (s.name, s.group, s.animal, c.name, c.step, t.stimulus, t.response, t.observed)
        for s in subjects
        for c in s.conditions
        for t in c.trials
    ]


def cell_array(items, shape=None):
    cells = np.empty(len(items), object)
    for number, item in enumerate(items):
        cells[number] = item
    return cells.reshape(shape or (1, -1))


def save_mat(path, variables, version="5"):
    if version == "5":
        from scipy.io import savemat

        savemat(path, variables)
    else:
        import hdf5storage

        hdf5storage.savemat(str(path), variables, store_python_metadata=False)


def save_nwb(path, series=(), units=(), trials=(), invalid=()):
    """Each of `series`, `units` and `trials` holds the keyword arguments of one item."""
    from pynwb import NWBHDF5IO, NWBFile, TimeSeries

    file = NWBFile("test", "test", datetime(2020, 1, 1, tzinfo=UTC))
    for arguments in series:
        file.add_acquisition(TimeSeries(**{"unit": "V"} | arguments))
    for arguments in units:
        file.add_unit(**arguments)
    if trials and "condition" in trials[0]:
        file.add_trial_column("condition", "The setting of the target's motion")
    for arguments in trials:
        file.add_trial(**arguments)
    for start, stop in invalid:
        file.add_invalid_time_interval(start, stop)
    with NWBHDF5IO(path, "w") as writer:
        writer.write(file)


def save_hdf5(path, table):
    import h5py

    with h5py.File(path, "w") as file:
        for name, column in table.items():
            file[name] = column.to_numpy("S" if column.dtype.kind not in "if" else None)
