"""On studies of every task and outcome, the answer and the methods say only what the tables do."""

import re
import unicodedata
import zlib
from functools import cache

import numpy as np
import pandas as pd
import pytest
from generators import field_cases as field
from generators import learner_cases as known
from support.reports import TABLES, answer
from support.tracking import cell, targets

from fdtlearn import __version__, analyse
from fdtlearn.experiments.simulate.subjects import tidy_table
from fdtlearn.experiments.simulate.trackers import Langevin
from fdtlearn.fit.law.classes import BANDS
from fdtlearn.pipeline.results import Results
from fdtlearn.report.prose.methods import methods_paragraph
from fdtlearn.report.reading.caveats import dropped_data
from fdtlearn.report.reading.kinds import kind_of, units_of

REPORTS, CHOICES = {"response_type": "estimate"}, {"response_type": "choices"}


def several(rng, *kinds, size):
    """Named by letters, so that every digit in a sentence is a number."""
    each = (kinds[n % len(kinds)](rng) for n in range(size))
    return pd.concat(table.assign(subject=f"s{chr(97 + n)}") for n, table in enumerate(each))


def two_groups(rng, first, second, size):
    tables = {"old": several(rng, *first, size=size), "young": several(rng, *second, size=size + 1)}
    return pd.concat(table.assign(group=name) for name, table in tables.items())


def changed(kind, change):
    return lambda rng: (table := kind(rng)).assign(response=change(table["response"], rng))


def tracker(nu, **design):
    return field.tracker(field.by_error(nu), trials=1, **design)


def deaf(kind):
    return changed(kind, lambda response, rng: rng.permutation(response))


def short_records(rng):
    shown = targets(timescales=(1, 4), duration=6, repeats=1, seed=rng.integers(1000))
    names = [f"s{chr(97 + n)}" for n in range(12)]
    return tidy_table(cell(Langevin(1, response_time=0.1), shown, 0.7, name) for name in names)


ADAPTING = known.cell(lambda x, _: x - 0.45 * known.lag(x, 1.25), trials=1)
TRANSIENT = known.cell(lambda x, _: x - 0.9 * known.lag(x, 0.5), rest=8.0, gain=120.0, trials=1)
ONE_SIZE = {"design": lambda rng: field.diffusing(rng, (0.8,), (3.0,))}
FIXED, TUNED = field.person(1), field.person(2)
CHOOSER, GAMBLER = (field.chooser(1, trials=100, bandit=bandit) for bandit in (False, True))
# Each is a function of a generator, and the settings.
STUDIES = {
    "a trace": (lambda rng: several(rng, tracker(2), size=1), {}),
    "unlike traces": (lambda rng: several(rng, tracker(1), tracker(3), size=4), {}),
    "groups of traces": (
        lambda rng: two_groups(rng, [tracker(1)], [tracker(2), tracker(2), deaf(tracker(2))], 2),
        {},
    ),
    "a trace at one level": (lambda rng: several(rng, tracker(1, **ONE_SIZE), size=1), {}),
    "noise": (lambda rng: several(rng, deaf(tracker(1)), size=2), {}),
    "an adapting cell": (lambda rng: several(rng, ADAPTING, size=1), {}),
    "transient cells": (lambda rng: several(rng, TRANSIENT, size=2), {}),
    "one adapting cell of three": (
        lambda rng: several(rng, ADAPTING, deaf(ADAPTING), deaf(ADAPTING), size=3),
        {},
    ),
    "short records": (short_records, {}),
    "a few reports": (lambda rng: several(rng, field.person(2, trials=25), size=1), REPORTS),
    "groups of reports": (
        lambda rng: two_groups(
            rng, [FIXED] * 5 + [changed(FIXED, lambda r, _: 10 * r)], [TUNED] * 6 + [deaf(TUNED)], 6
        ),
        REPORTS,
    ),
    "anchored reports": (
        lambda rng: several(rng, changed(FIXED, lambda r, _: 0.85 * r), size=5),
        REPORTS,
    ),
    "reports at one level": (
        lambda rng: two_groups(rng, *[[field.person(1, drives=(1.0,))]] * 2, 4),
        REPORTS,
    ),
    "reports in other units": (
        lambda rng: several(rng, changed(FIXED, lambda r, _: 10 * r), size=1),
        REPORTS,
    ),
    "shown choices": (lambda rng: several(rng, CHOOSER, size=5), CHOICES),
    "choices at random": (lambda rng: several(rng, deaf(CHOOSER), size=1), CHOICES),
    "bandits": (lambda rng: two_groups(rng, [GAMBLER], [GAMBLER], 3), CHOICES),
}
_NUMBER = r"(?<![\w.])[<−-]?\d+(?:,\d{3})*(?:\.\d+)?(?:%|×10⁻[⁴⁵⁶])?"
_INTERVAL = rf"({_NUMBER})[a-z ]*[(,] ?(?:95% interval )?({_NUMBER}) to ({_NUMBER})"
# What the method fixes, and no study changes
_GIVEN = rf"{re.escape(__version__)}|95% interval|, 20\d\d\)|\(20\d\d\)|\(2m−1\)|\(1 − α\)|at 1\."


@cache
def analysed(name, seed=0):
    build, settings = STUDIES[name]
    table = build(np.random.default_rng([zlib.crc32(name.encode()), seed]))
    return analyse(table.reset_index(drop=True), **settings)


def methods(results):
    units = units_of(results, kind_of(results))
    return methods_paragraph(results, units, dropped_data(results.conditions))


def rounds_to(values, printed):
    text = printed.replace("−", "-").replace(",", "")
    if text == "<0.1%":
        return (np.asarray(values, float) > 0) & (np.asarray(values, float) < 0.001)
    digits, _, power = text.removesuffix("%").partition("×10⁻")
    scale = 100 if text.endswith("%") else 10 ** unicodedata.digit(power or "0")
    margin = 0.5 * 10.0 ** -len(digits.partition(".")[2])
    return np.abs(scale * np.asarray(values, float) - float(digits)) <= margin * (1 + 1e-9)


def intervals(results):
    """Rows of a value and its ends, of all that the answer may quote."""
    found = []
    own = results.parameters.merge(results.groups[["group", "n_subjects"]])
    own = own[(own["subject"] == "") | (own["n_subjects"] == 1)]
    for table in (results.groups, results.learners):
        for name in (column[:-4] for column in table if column.endswith("_low")):
            found.append(table[[name, f"{name}_low", f"{name}_high"]].to_numpy())
    rates = results.groups[["learning_rate", "learning_rate_high", "learning_rate_low"]]
    differences = results.condition_contrasts[["difference", "low", "high"]].to_numpy()
    found += [1 / rates.to_numpy(), differences, -differences[:, [0, 2, 1]]]
    return np.vstack([*found, own[["value", "low", "high"]].to_numpy()])


def counts(table, *columns):
    """Of rows and of subjects with each value, in all and in each group."""
    keys = [[*by, column] for column in columns for by in ([], ["group"])]
    parts = [table, *(rows for key in [["group"], *keys] for _, rows in table.groupby(key))]
    return [count for rows in parts for count in (len(rows), rows["subject"].nunique())]


def unfounded_in_answer(results, text):
    """An interval must be one row's, so that no number passes for lying somewhere in a table."""
    triples, strays = intervals(results), []
    for ends in re.findall(_INTERVAL, text):
        if not np.all(list(map(rounds_to, triples.T, ends)), axis=0).any():
            strays.append(ends)
    groups, summary = results.groups, results.summary
    adapts = summary["best_learner"].str.fullmatch("(;?(adapting|rescaling|fractional))+")
    founded = [
        *counts(summary.assign(adapts=adapts), "verdict", "adapts"),
        *results.subject_learners.groupby("group")["subject"].nunique(),
        *results.condition_contrasts.groupby(["group", "quantity"]).size(),
        *results.learners["nu"],
        *groups["n_pooled"],
        *groups["retuning"],
        len(groups),
    ]
    rest = re.findall(_NUMBER, re.sub(_INTERVAL, "", text))
    return strays + [each for each in rest if not rounds_to(founded, each).any()]


def unfounded_in_methods(results, text):
    fits, conditions = results.fits.query("subject != ''"), results.conditions
    tried = fits.assign(learner=fits["learners"].str.split(";")).explode("learner")
    failed = results.checks.query("subject != '' and failed == True")
    marks = fits.assign(is_out=fits["left_out_for"] != "", has_learners=fits["learners"] != "")
    columns = ("model", "carry_over", "drive", "left_out_for", "is_out", "has_learners")
    founded = [
        *counts(marks, *columns),
        *tried["learner"].value_counts(),
        tried.loc[tried["learner"] != "", "learner"].nunique(),
        *failed.groupby("check")["subject"].nunique(),
        *conditions.groupby(["subject", "group"]).size(),
        *results.contrasts["n_paired"],
        *results.condition_contrasts["n_paired"],
        *np.ravel(list(BANDS.values())),
        len(results.groups),
        results.provenance["settings"]["seed"],
        np.average(conditions["masked_fraction"], weights=conditions["n_samples"]),
    ]
    for _, rows in [("", conditions), *conditions.groupby("kind")]:
        founded += [*rows[["drive", "n_trials", "n_samples"]].agg(["min", "max"]).to_numpy().flat]
    rest = re.findall(_NUMBER, re.sub(_GIVEN, "", text))
    return [each for each in rest if not rounds_to(founded, each).any()]


def not_numbers(results, *prose):
    """The sentences, there or in any table, that hold `inf` or `nan`."""
    cells = (x for name in TABLES for x in getattr(results, name).to_numpy().flat)
    texts = {*prose, *(x for x in cells if isinstance(x, str) and " " in x)}
    return [text for text in texts if re.search(r"(?i)\b(inf|nan)\b", text)]


@pytest.fixture(
    params=[
        pytest.param((name, seed), id=f"{name}-{seed}", marks=[pytest.mark.slow] * (seed > 0))
        for seed in range(4)
        for name in STUDIES
    ]
)
def results(request):
    return analysed(*request.param)


def test_all_that_is_said_is_in_the_tables(results):
    in_short, paragraph = " ".join(answer(results)), methods(results)
    assert unfounded_in_answer(results, in_short) == [], in_short
    assert unfounded_in_methods(results, paragraph) == [], paragraph
    assert not_numbers(results, in_short, paragraph) == []

    fits = results.fits
    models = set(fits["model"])
    assert ("dx/dt" in paragraph) == bool(models & {"trace", "mean-response"})
    phrases = {"adapting": "adapting stage", "reports": "the reports of", "choices": "softmax"}
    phrases |= {"mean-response": "mean response", "mixed-model": "mixed model"}
    assert {model for model in phrases if phrases[model] in paragraph} == models & phrases.keys()
    assert ("share explained" in paragraph) == results.groups["explained"].notna().any()
    assert ("carried over" in paragraph) == fits.query("subject != ''")["carry_over"].any()
    pooled = fits.loc[(fits["subject"] == "") & (fits["model"] != "none"), "group"]
    causes = set(fits.loc[fits["group"].isin(pooled), "left_out_for"]) - {""}
    assert set(re.findall(r"because [^(]*\(([a-z-]+)\)", paragraph)) == causes
    listing = "".join(re.findall(r"learners? \(([a-z][^)]*)\)", paragraph))
    compared = results.subject_learners.dropna(subset="log_evidence")["learner"]
    assert {each.split()[0] for each in listing.split(", ") if each} == set(compared)

    for name in ("learners", "reversals"):
        ends = getattr(results, name)[["share_low", "share_high"]]
        assert not ((ends < 0) | (ends > 1)).any(axis=None)


def test_the_studies_reach_every_model_and_outcome():
    every = [analysed(name, 0) for name in STUDIES]
    models = {"trace", "adapting", "reports", "choices"}
    models |= {"summed-likelihoods", "mean-response", "mixed-model"}
    assert models <= {model for each in every for model in each.fits["model"]}
    reasons = {"clear", "imprecise", "not-tracking", "too-few-conditions", "other-units"}
    reasons |= {"heterogeneous", "adapts"}
    assert reasons <= {reason for each in every for reason in each.groups["reason"]}


def with_tables(results, **tables):
    own = {name: getattr(results, name) for name in TABLES}
    return Results(own | tables, results.provenance)


def test_a_number_that_the_tables_do_not_hold_is_caught():
    results = analysed("groups of reports", 0)
    in_short, paragraph = " ".join(answer(results)), methods(results)
    groups = results.groups.assign(nu_low=results.groups["nu_low"] - 0.011)
    assert unfounded_in_answer(with_tables(results, groups=groups), in_short)
    assert unfounded_in_answer(results, f"{in_short} So do 23 subjects.") == ["23"]
    conditions = results.conditions.assign(drive=1.05 * results.conditions["drive"])
    assert unfounded_in_methods(with_tables(results, conditions=conditions), paragraph)
    assert unfounded_in_methods(with_tables(results, fits=results.fits.iloc[2:]), paragraph)
    checks = results.checks.assign(message="ν reads inf.")
    assert not_numbers(with_tables(results, checks=checks)) == ["ν reads inf."]
