"""Results to draw: one real analysis, relabelled, multiplied or thinned out."""

from functools import cache

import numpy as np
import pandas as pd
from support.runs import cells

from fdtlearn import analyse
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.experiments.simulate.subjects import tidy_table
from fdtlearn.pipeline import tables as declared
from fdtlearn.pipeline.results import Results
from fdtlearn.report.prose.answer import classes
from fdtlearn.report.prose.learners import best_learners

TABLES = [name for name, each in declared.TABLES.items() if not each.large]
LARGE_TABLES = [name for name in declared.TABLES if name not in TABLES]


@cache
def _analysed():
    results = analyse(cells({"one": 1, "three": 3}))
    curves = {
        name: pd.concat(getattr(results, name)(subject) for subject in ("one", "three"))
        for name in LARGE_TABLES
    }
    return {name: getattr(results, name) for name in TABLES} | curves


@cache
def _analysed_steps():
    people = StepTask("estimate", 40).cohort("all", 2, 8, seed=0)
    results = analyse(tidy_table(people), response_type="estimate")
    curves = {"trajectories": results.trajectories("all-1")}
    return {name: getattr(results, name) for name in TABLES} | curves


def eight_people():
    """The tables of a group that reported its estimates, step by step."""
    return {name: table.copy() for name, table in _analysed_steps().items()}


def in_groups(tables, names):
    """The same subjects once in each group."""
    copied = {
        name: pd.concat(table.assign(group=each) for each in names) if "group" in table else table
        for name, table in tables.items()
    }
    return {name: table.reset_index(drop=True) for name, table in copied.items()}


def two_cells():
    """The tables of a mixed group: cell `one` has ν = 1, and cell `three` has ν = 3."""
    return {name: table.copy() for name, table in _analysed().items()}


def copies(names, of="one", group="all", curves=5):
    """A group of copies of one cell. The first few have curves."""
    tables = {}
    for name, table in two_cells().items():
        if "subject" in table:
            kept = pd.DataFrame({"subject": names[:curves] if name in LARGE_TABLES else names})
            own = table[table["subject"] == of].drop(columns="subject").assign(group=group)
            tables[name] = kept.merge(own, how="cross")
    size = {"n_subjects": len(names), "n_pooled": len(names)}
    pooling = "population" if len(names) > 1 else "single-subject"
    row = tables["summary"].head(1).drop(columns=["subject", "animal", "protocol"])
    return tables | {"groups": row.assign(**size, pooling=pooling)}


def joined(*studies):
    return {name: pd.concat(study[name] for study in studies) for name in studies[0]}


def with_references(tables, nearest=("delta-rule",), separates=True, agrees=True):
    readings = {"nested": 2.07, "qft": 3.21, "kalman": 1.93, "delta-rule": 1.01}
    rows = pd.DataFrame({"protocol": "P1", "learner": list(readings), "nu": readings.values()})
    drives = tables["conditions"][["condition", "drive"]].drop_duplicates("condition")
    curves = rows.merge(drives, how="cross")
    distances = rows.merge(tables["groups"][["group"]], how="cross")
    return tables | {
        "summary": tables["summary"].assign(protocol="P1"),
        "references": rows.assign(
            nu_low=rows["nu"] - 0.1,
            nu_high=rows["nu"] + 0.1,
            verdict="other",
            separates=separates,
            settings="Settings of " + rows["learner"],
        ),
        "reference_conditions": curves.assign(
            delta_rms=0.2 * np.power(curves["drive"], 0.5 / curves["nu"])
        ),
        "reference_distances": distances.assign(
            nearest=distances["learner"].isin(nearest), agrees=agrees
        ),
    }


def answer(results):
    """The sentences that the first screen draws on."""
    return [*classes(results), *best_learners(results)][:3]


def results_of(tables, **presentation):
    return Results(tables, {"name": "study", "presentation": presentation})
