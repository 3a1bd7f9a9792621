"""The comparison of learners as rows of the result tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.fit.law.classes import nu_interval, reciprocal
from fdtlearn.pipeline.learners.findings import GroupLearners
from fdtlearn.pipeline.learners.parameters import parameters_of
from fdtlearn.pipeline.tables.frames import Row, repeated
from fdtlearn.pool.ranking import Ranking
from fdtlearn.stats.measured import Z_95
from fdtlearn.traces import Subject

_EXCERPT = 300  # Steps


def share_rows(ranking: Ranking | None) -> Iterator[Row]:
    if not ranking:
        return
    for n, name in enumerate(ranking.names):
        row: Row = {"group": ranking.group, "learner": name}
        if ranking.counted.any():
            shares = ranking.shares
            row |= {
                "share": shares.mean[n],
                "share_low": shares.low[n],
                "share_high": shares.high[n],
            }
        yield row | {"log_evidence": ranking.log_evidence[n].sum()}


def learner_rows(group: GroupLearners) -> Iterator[Row]:
    for row in share_rows(group.ranking):
        own = group.exponents[row["learner"]]
        row |= dict(zip(("nu", "nu_low", "nu_high"), nu_interval(own.long_run), strict=True))
        yield row | {"source": own.learner.source, "nu_here": reciprocal(own.here)}


def subject_learner_rows(group: GroupLearners) -> Iterator[Row]:
    if not (compared := group.compared):
        return
    for s, subject in enumerate(compared.subjects):
        for n, name in enumerate(compared.names):
            yield {
                "subject": subject,
                "group": group.name,
                "learner": name,
                "log_likelihood": compared.fits[s][name].log_likelihood,
                "log_evidence": compared.log_evidence[n, s],
                "probability": compared.shares.probabilities[n, s],
            }


def parameter_rows(group: GroupLearners) -> Iterator[Row]:
    compared = group.compared
    for learner, name in enumerate(compared.names if compared else ()):
        labels = {"group": group.name, "learner": name}
        found = parameters_of(group, learner)
        owners = [""] * (len(group.subjects) > 1) + [each.name for each in group.subjects]
        ends = [each.intervals()[-len(owners) :].tolist() for each in found]
        for place, subject in enumerate(owners):
            for each, its in zip(found, ends, strict=True):
                values = zip(("value", "low", "high"), its[place], strict=True)
                yield labels | {"subject": subject, "parameter": each.name} | dict(values)


def view_rows(group: GroupLearners) -> Iterator[Row]:
    for point in group.views:
        margin = Z_95 * point.spread
        yield {
            "group": group.name,
            "view": point.view,
            "x": point.place,
            "subjects": point.subjects,
            "twins": point.twins,
            "twins_low": point.twins - margin,
            "twins_high": point.twins + margin,
            "misses": point.misses,
        }


def step_frames(group: GroupLearners) -> Iterator[pd.DataFrame]:
    """One for each subject, with every learner at that subject's shrunken parameters."""
    if not (compared := group.compared):
        return
    for s, (subject, session) in enumerate(zip(group.subjects, group.sessions, strict=True)):
        runs = [
            model.run(session, compared.parameters(n, s)) for n, model in enumerate(compared.models)
        ]
        logs, estimate, error, move, answer, _ = np.hstack(runs)
        is_choice = np.isfinite(answer) & (subject.task == "choices") & (logs != 0)
        yield pd.DataFrame(
            {
                "subject": repeated([subject.name], len(logs)),
                "group": repeated([group.name], len(logs)),
                "learner": repeated(compared.names, len(session.answers)),
                **_places(subject, len(runs)),
                "estimate": estimate,
                "error": error,
                "gain": move / np.where(error == 0, np.nan, error),
                "probability": np.where(is_choice, np.exp(logs), np.nan),
            }
        )


def _places(subject: Subject, learners: int) -> dict[str, Any]:
    named = [
        (c.name, t.name or str(n), t) for c in subject.conditions for n, t in enumerate(c.trials, 1)
    ]
    conditions, names, trials = zip(*named * learners, strict=True)
    times = [np.arange(len(t.response)) if t.counter is None else t.counter for t in trials]
    lengths = list(map(len, times))
    return {
        "condition": repeated(conditions, lengths),
        "trial": repeated(names, lengths),
        "time": np.concatenate(times),
    }


def excerpt_frames(group: GroupLearners) -> Iterator[pd.DataFrame]:
    """The start of each condition. A choice is 1 for the first option."""
    for s, (subject, session) in enumerate(zip(group.subjects, group.sessions, strict=True)):
        fitted = np.full(len(session.answers), np.nan)
        if compared := group.compared:
            learner = group.learner_of(s)
            fitted = compared.models[learner].run(session, compared.parameters(learner, s)).expected
        parts: list[Any] = []
        firsts = np.cumsum([0, *(len(each.trials) for each in subject.conditions)])
        for condition, start in zip(subject.conditions, session.starts[firsts], strict=False):
            trial = condition.trials[0]
            count = min(len(trial.response), _EXCERPT)
            response = trial.response
            if subject.task == "choices":
                response = np.where(np.isnan(response), np.nan, response == subject.options - 1)
            stimulus = trial.stimulus if subject.has_stimulus else np.full(count, np.nan)
            traces = (np.arange(count), stimulus, response, fitted[start:])
            parts.append(
                [np.full(count, condition.name, object), *(each[:count] * 1.0 for each in traces)]
            )
        names = ("condition", "time", "stimulus", "response", "fitted")
        columns = dict(zip(names, map(np.concatenate, zip(*parts, strict=True)), strict=True))
        yield pd.DataFrame({"subject": subject.name, "group": group.name, **columns})
