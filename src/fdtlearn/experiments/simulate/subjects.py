"""Simulated subjects: a learner, a delay and a read-out, shown a set of targets."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from fdtlearn.experiments.simulate.readouts import Readout
from fdtlearn.experiments.simulate.stimuli import Target
from fdtlearn.experiments.simulate.trackers import Tracker
from fdtlearn.traces import Array, Condition, Subject, Trial, generator_for


def simulate_subject(
    name: str,
    tracker: Tracker,
    targets: Sequence[Target],
    readout: Readout,
    *,
    delay: float = 0.0,
    group: str = "all",
    animal: str | None = None,
    seed: int = 0,
) -> Subject:
    """One subject's recording. `delay` is in seconds; the noise follows from the seed and names."""
    rng = generator_for(seed, name, group)
    conditions: dict[str, Condition] = {}
    for target, estimates in zip(targets, tracker(targets, rng), strict=True):
        late = _delayed(estimates, delay / target.step)
        late = np.broadcast_to(late, (target.repeats, len(target.values)))
        responses = readout.record(late, target.step, rng)
        trials = tuple(Trial(target.values, response) for response in responses)
        earlier = conditions[target.name].trials if target.name in conditions else ()
        conditions[target.name] = Condition(
            target.name, target.step, earlier + trials, target.dimensions
        )
    return Subject(name, tuple(conditions.values()), group, animal)


def slowness(name: str, spread: float, seed: int) -> float:
    """One subject's response time over the typical one; its logarithm has the sd `spread`."""
    return float(generator_for(seed, name, "response time").lognormal(0, spread))


def _delayed(estimates: Array, samples: float) -> Array:
    index = np.arange(estimates.shape[-1])
    return np.apply_along_axis(lambda row: np.interp(index - samples, index, row), -1, estimates)


def tidy_table(subjects: Iterable[Subject]) -> pd.DataFrame:
    """The subjects as one tidy table, without the optional columns that none of them uses."""
    table = pd.concat(
        (
            pd.DataFrame(
                {
                    "subject": subject.name,
                    "group": subject.group,
                    "animal": subject.animal,
                    "condition": condition.name,
                    "dimensions": condition.dimensions,
                    "trial": number,
                    "time": (condition.step * np.arange(len(trial.stimulus))).round(9),
                    "stimulus": trial.stimulus,
                    "observed": trial.observed,
                    "response": trial.response,
                    "reward": trial.reward,
                    "order": trial.order,
                }
            )
            for subject in subjects
            for condition in subject.conditions
            for number, trial in enumerate(condition.trials, start=1)
        ),
        ignore_index=True,
    )
    optional = ("animal", "dimensions", "observed", "reward", "order")
    unused = [name for name in optional if table[name].dtype == object and table[name].isna().all()]
    return table.drop(columns=unused)
