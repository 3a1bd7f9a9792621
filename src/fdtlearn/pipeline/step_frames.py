"""Each step of each subject under the fitted learners, as frames of the result tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from fdtlearn.models.answers.model import Steps
from fdtlearn.pipeline.frames import joined, repeated
from fdtlearn.pipeline.step_comparison import StepComparison
from fdtlearn.pipeline.tables import TABLES
from fdtlearn.traces import Array, Subject, Trial

_EXCERPT = 300  # Steps


def step_frames(group: StepComparison) -> Iterator[pd.DataFrame]:
    """One for each subject, with every learner at that subject's shrunken parameters."""
    if not (ranking := group.ranking):
        return
    for s, (subject, session) in enumerate(zip(group.subjects, group.sessions, strict=True)):
        runs, count = [], len(session.answers)
        states: dict[str, Any] = defaultdict(partial(np.full, len(ranking.names) * count, np.nan))
        for n, name in enumerate(ranking.names):
            steps, own = _with_states(group, s, name)
            runs.append(steps)
            for state, values in own.items():
                states[state][n * count : (n + 1) * count] = values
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
                **states,
            }
        )


def _with_states(group: StepComparison, subject: int, name: str) -> tuple[Steps, dict[str, Array]]:
    """One that each option has is numbered, from the first option."""
    model, values = group.fitted.models[name], group.fitted.parameters(name, subject)
    steps, inner = model.look_inside(group.session(subject, name), values)
    found = model.learner.named_states(inner.state)
    found |= {} if model.has_one_value else {"value": inner.values}
    options, states = 1 if model.has_one_value else inner.values.shape[1], {}
    for state, own in found.items():
        state = f"own_{state}" if state in TABLES["steps"].columns else state
        if options == 1 or own.shape[1] == 1:
            states[state] = own[:, 0]
        else:
            states |= {f"{state}_{n}": own[:, options - n] for n in range(1, options + 1)}
    return steps, states


def state_names(groups: Iterable[StepComparison]) -> list[str]:
    learners = ((each, name) for each in groups if each.ranking for name in each.ranking.names)
    return list(dict.fromkeys(s for each, name in learners for s in _with_states(each, 0, name)[1]))


def learning_curves(group: StepComparison) -> Iterator[dict[str, Any]]:
    """Where all met one schedule: their mean answer at each step, and that of their twins."""
    counted = [each for each, counts in zip(group.subjects, group.counted, strict=True) if counts]
    twins = [twin for copies in group.twins.values() for twin in copies]
    for name in dict.fromkeys(c.name for each in counted for c in each.conditions) if twins else ():
        trials, own = (_trials_in(name, each) for each in (counted, twins))
        schedule = trials[0].stimulus if counted[0].has_stimulus else trials[0].shown
        shown = (t.stimulus if counted[0].has_stimulus else t.shown for t in trials)
        is_one = all(np.array_equal(each, schedule, equal_nan=True) for each in shown)
        if not (own and is_one and len(trials) > 2 and np.ptp(schedule)):
            continue
        first = counted[0].options - 1 if counted[0].task == "choices" else None
        answers, fitted = (
            pd.DataFrame([t.response for t in each]).pipe(_as_share, first)
            for each in (trials, own)
        )
        margin = answers.sem() * stdtrit(answers.count() - 1, 0.975)
        has_outcome = np.isfinite([t.shown for t in trials]).any(axis=0)
        curve = {
            "time": np.arange(len(schedule)) if trials[0].counter is None else trials[0].counter,
            "stimulus": np.where(has_outcome, schedule, np.nan),
            "response": answers.mean(),
            "response_low": answers.mean() - margin,
            "response_high": answers.mean() + margin,
            "fitted": fitted.mean(),
        }
        yield from pd.DataFrame({"group": group.name, "condition": name} | curve).to_dict("records")


def _trials_in(condition: str, subjects: Iterable[Subject]) -> list[Trial]:
    return [
        t for each in subjects for c in each.conditions if c.name == condition for t in c.trials
    ]


def _as_share(answers: pd.DataFrame, first: int | None) -> pd.DataFrame:
    return answers if first is None else (answers == first).astype(float).where(answers.notna())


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


def fitted_frames(group: StepComparison) -> Iterator[pd.DataFrame]:
    """Every answer, with what the best learner expected. A choice is 1 for the first option."""
    for s, (subject, session) in enumerate(zip(group.subjects, group.sessions, strict=True)):
        fitted = np.full(len(session.answers), np.nan)
        if group.ranking:
            told, model, parameters = group.learner_of(s)
            fitted = model.run(told, parameters).expected
        trials = [(c.name, n, t) for c in subject.conditions for n, t in enumerate(c.trials, 1)]
        lengths = [len(trial.response) for *_, trial in trials]
        stimulus, response = np.hstack([(t.stimulus, t.response) for *_, t in trials])
        if subject.task == "choices":
            response = np.where(np.isnan(response), np.nan, response == subject.options - 1)
        yield pd.DataFrame(
            {
                "subject": subject.name,
                "group": group.name,
                "condition": repeated([name for name, *_ in trials], lengths),
                "trial": repeated([str(number) for _, number, _ in trials], lengths),
                "time": np.concatenate([np.arange(each, dtype=float) for each in lengths]),
                "stimulus": stimulus if subject.has_stimulus else np.nan,
                "response": response,
                "fitted": fitted,
            }
        )


def excerpt_frames(group: StepComparison) -> Iterator[pd.DataFrame]:
    """The start of each condition."""
    for whole in joined(fitted_frames(group)):
        yield whole[(whole["trial"] == "1") & (whole["time"] < _EXCERPT)].drop(columns="trial")
