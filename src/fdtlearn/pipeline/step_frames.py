"""Each step of each subject under the fitted learners, as frames of the result tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.pipeline.frames import repeated
from fdtlearn.pipeline.step_comparison import StepComparison
from fdtlearn.traces import Subject

_EXCERPT = 300  # Steps


def step_frames(group: StepComparison) -> Iterator[pd.DataFrame]:
    """One for each subject, with every learner at that subject's shrunken parameters."""
    if not (ranking := group.ranking):
        return
    for s, (subject, session) in enumerate(zip(group.subjects, group.sessions, strict=True)):
        runs = [
            group.fitted.models[name].run(session, group.fitted.parameters(name, s))
            for name in ranking.names
        ]
        logs, estimate, error, move, answer, _ = np.hstack(runs)
        is_choice = np.isfinite(answer) & (subject.task == "choices") & (logs != 0)
        yield pd.DataFrame(
            {
                "subject": repeated([subject.name], len(logs)),
                "group": repeated([group.name], len(logs)),
                "learner": repeated(ranking.names, len(session.answers)),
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


def excerpt_frames(group: StepComparison) -> Iterator[pd.DataFrame]:
    """The start of each condition. A choice is 1 for the first option."""
    for s, (subject, session) in enumerate(zip(group.subjects, group.sessions, strict=True)):
        fitted = np.full(len(session.answers), np.nan)
        if group.ranking:
            model, parameters = group.learner_of(s)
            fitted = model.run(session, parameters).expected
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
