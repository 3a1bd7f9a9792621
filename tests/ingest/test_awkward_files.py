"""Files as labs have them, from a generator that was written apart from this package."""

import warnings

import numpy as np
import pytest
from generators import awkward_files as awkward
from numpy.testing import assert_allclose
from support.lab_files import only_condition, only_trial, read, refusal, responses


@pytest.fixture
def written(tmp_path):
    def write(name):
        with warnings.catch_warnings(action="ignore"):
            awkward.CASES[name](tmp_path)
        return tmp_path

    return write


WHOLE = """bids_physio_gz clock_time_under_ms deeplabcut event_rows_same_stamp far_cell
labchart_export labchart_wrong_channel long_cell psychopy_instruction_rows
utf16_data_utf8_sheet""".split()
MASKED = {
    "code_in_stimulus": None,
    "decimal_comma_in_interval": (150, 250),
    "nan_rows_shift_clock": (100, 120),
    "nan_rows_tidy_rate": (100, 120),
    "nwb_empty_obs_intervals": (0, 400),
    "unit_after_interval": (20, 90),
}
REFUSED = {
    "excel_uncached_formulas": "no saved value",
    "joined_in_other_order": "second header",
    "nwb_duplicate_unit_ids": "`0`, `1`",
    "nwb_transposed": "transposed",
    "one_column_twice": "both `stimulus` and `response`",
    "thousands_separator": "decimals or thousands",
    "two_sheets": "`samples.tsv`, `samples.csv`",
    "unclosed_quote": "row 102",
}
SHAPES = {
    "abf1_sweeps_joined": (3, 1600),
    "gap_among_many_trials": (1000, 50),
    "mat_cell_then_row": (2, 400),
    "mat_char_choices": (1, 400),
    "mat_missing_event_field": (3, 400),
    "nwb_intervals_in_module": (2, 200),
    "nwb_nan_stop_time": (2, 150),
    "nwb_step_continuity": (1, 400),
    "step_in_samples": (1, 200),
}


@pytest.mark.parametrize("name", WHOLE)
def test_every_value_arrives(name, written):
    trial = only_trial(written(name))
    assert_allclose([trial.stimulus, trial.response], [awkward.S, awkward.R], atol=1e-3)


@pytest.mark.parametrize(("name", "span"), MASKED.items())
def test_gaps_stay_where_they_were(name, span, written):
    trial = only_trial(written(name))
    gaps = np.flatnonzero(np.isnan(trial.response))
    assert len(trial.response) == 400 and np.abs(trial.stimulus).max() < 100
    assert list(gaps) == list(range(*span)) if span else len(gaps) == 1


@pytest.mark.parametrize(("name", "cause"), REFUSED.items())
def test_what_is_ambiguous_is_refused_with_its_cause(name, cause, written):
    refusal(written(name), cause)


@pytest.mark.parametrize(("name", "shape"), SHAPES.items())
def test_trials_are_whole_and_apart(name, shape, written):
    assert responses(only_condition(written(name))).shape == shape


@pytest.mark.parametrize(
    "name", ["comment_lines", "nwb_event_series", "nwb_spikes_in_ms", "zero_padded_event_times"]
)
def test_eighty_events_in_four_seconds_are_twenty_a_second(name, written):
    assert only_trial(written(name)).response.mean() == pytest.approx(20, rel=0.02)


@pytest.mark.parametrize(
    ("name", "both"), [("copied_subject", ["s0", "s1"]), ("group_in_two_spellings", ["WT", "wt"])]
)
def test_a_caution_names_both(name, both, written):
    said = [
        f"{each.name} {text}" for each in read(written(name)) for text in each.cautions.values()
    ]
    assert any(all(part in text for part in both) for text in said)


def test_a_converters_floor_is_lost_signal(written):
    assert np.nanmin(only_trial(written("lost_signal_32768")).response) > -32768


def test_a_sliced_series_keeps_its_times(written):
    trial = only_trial(written("nwb_time_slice_shifts"))
    assert_allclose([trial.stimulus, trial.response], [awkward.S[20:], awkward.R[20:]], atol=1e-3)


def test_labels_split_spikes_and_trials(written):
    assert [each.name for each in read(written("kilosort_clusters"))] == ["0", "1", "2"]
    (subject,) = read(written("label_for_each_trial"))
    assert {each.name: len(each.trials) for each in subject.conditions} == {"11": 3, "17": 3}
