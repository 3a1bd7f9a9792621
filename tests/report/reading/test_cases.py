import re

from support.reports import copies, joined, results_of

from fdtlearn.report.reading.cases import choose_cases, unknown_names


def test_a_large_study_shows_the_median_subject_of_each_class():
    tables = joined(copies(list("abcde")), copies(list("xyz"), "three"))
    tables["summary"]["nu"] = [1.1, 0.9, 0.95, 1.0, 1.05, 2.9, 3.5, 2.5]
    assert [case.subject for case in choose_cases(results_of(tables), [])] == ["d", "x"]


def test_a_subject_asked_for_is_shown_in_each_of_its_groups():
    results = results_of(joined(copies(list("abcd")), copies(list("abcd"), group="drug")))
    assert [case.label for case in choose_cases(results, ["c"])] == ["c in all", "c in drug"]


def test_file_names_are_safe_and_distinct_even_without_case():
    names = ["../a", "A", "a", "細胞", "神経", "x" * 300]
    stems = [case.stem for case in choose_cases(results_of(copies(names)), [])]
    assert len(set(stems)) == 6
    assert all(re.fullmatch(r"[a-z0-9_-]{1,70}", stem) for stem in stems)


def test_a_misspelt_name_gets_a_suggestion():
    results = results_of(copies(["cell 1", "mouse"]))
    assert unknown_names(results, ["mouse", "cell1"]) == {"cell1": ["cell 1"]}
