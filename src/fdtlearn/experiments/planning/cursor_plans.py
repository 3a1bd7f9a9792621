"""Plan a cursor task: random walks that a hand can follow, tried on simulated hands."""

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.estimating import estimate_alone
from fdtlearn.experiments.planning.design import counterbalanced
from fdtlearn.experiments.planning.plan_folder import write_plan_file
from fdtlearn.experiments.planning.power import Runner, binomial_error
from fdtlearn.experiments.planning.verification import class_of
from fdtlearn.experiments.simulate.hands import Hand
from fdtlearn.fit.law.classes import UNDETERMINED
from fdtlearn.ingest.study.study_file import write_study
from fdtlearn.settings import Settings
from fdtlearn.task_logs import CURSOR_RATE
from fdtlearn.traces import Array, Condition, Subject, Trial, generator_for

USUAL_SUBJECTS = 12
_MOST_MINUTES = 30
_REACH = 42  # Of a square whose side is 100, so that the whole target stays in view
_TRIAL_SECONDS = 25


@dataclass(frozen=True)
class CursorTask:
    """`speeds` are how far each condition's target moves along one axis in a second, as an sd."""

    repeats: int = 3
    seconds: float = _TRIAL_SECONDS
    lead_in: float = 2
    speeds: tuple[float, ...] = (1.25, 2.5, 5, 10)

    @classmethod
    def lasting(cls, minutes: float) -> "CursorTask":
        if not 1 <= minutes <= _MOST_MINUTES:
            raise InputError(f"--minutes must be from 1 to {_MOST_MINUTES}, but is {minutes:g}.")
        each = 60 * minutes / len(cls.speeds)
        repeats = max(round(each / _TRIAL_SECONDS), 1)
        return cls(repeats, round(each / repeats, 1))

    def draw(self, name: str, number: int, seed: int) -> list[tuple[int, Array]]:
        """Each trial's condition and its target's x and y, in running order. Walks bounce."""
        rng, trials = generator_for(seed, name, "targets"), []
        for level in counterbalanced((self.repeats,) * len(self.speeds), number):
            moves = rng.normal(size=(2, round(self.seconds * CURSOR_RATE)))
            moves[:, 0] = 0
            walk = moves.cumsum(axis=1) * self.speeds[level] / CURSOR_RATE**0.5
            trials.append(
                (level, (_REACH - abs((walk + _REACH) % (4 * _REACH) - 2 * _REACH)).round(2))
            )
        return trials

    def played(self, name: str, number: int, hand: Hand, seed: int) -> Subject:
        rng = generator_for(seed, name, "hand")
        trials: list[list[Trial]] = [[] for _ in self.speeds]
        for order, (level, axes) in enumerate(self.draw(name, number, seed), 1):
            for target in axes:
                slowness = (max(self.speeds) / self.speeds[level]) ** 2
                path = hand.follow(target, 1 / CURSOR_RATE, slowness, rng)
                path[: round(self.lead_in * CURSOR_RATE)] = np.nan
                trials[level].append(Trial(target, path, order=order))
        conditions = (
            Condition(condition_name(level), 1 / CURSOR_RATE, tuple(own), kind="diffusing")
            for level, own in enumerate(trials)
        )
        return Subject(name, tuple(conditions), response_kind="estimate")


def condition_name(level: int) -> str:
    return f"speed{level + 1}"


def cursor_chances(task: CursorTask, hands: int, seed: int, run: Runner) -> pd.DataFrame:
    """Each class's share of right and of wrong verdicts, for one person."""
    rows = []
    for nu in (1, 2, 3):
        label, right = f"Simulating {hands} hands with ν = {nu}", class_of(nu)
        found = list(run(label, partial(_verdict, task, nu, seed), range(hands)))
        named = found.count(right)
        shares = {"chance": named / hands, "error": binomial_error(named, hands)}
        shares["wrong"] = 1 - (named + found.count(UNDETERMINED)) / hands
        rows.append({"subjects": 1, "nu": nu, "class": right, "simulations": hands} | shares)
    return pd.DataFrame(rows)


def _verdict(task: CursorTask, nu: int, seed: int, number: int) -> str:
    name = f"check-{nu}-{number}"
    hand = Hand.drawn(nu, generator_for(seed, name))
    return estimate_alone(task.played(name, number, hand, seed), Settings()).verdict


def describe_cursor(task: CursorTask) -> str:
    speeds = ", ".join(f"{each:g}%" for each in task.speeds)
    return (
        f"{task.repeats * len(task.speeds)} trials of {task.seconds:g} s, of which the first "
        f"{task.lead_in:g} s are not scored.\nThe target is a fresh random walk. In one second it "
        f"moves about {speeds} of the screen.\nThe chances are those of simulated hands with a "
        "late loop, inertia and tremor."
    )


def write_cursor_plan(
    folder: Path, task: CursorTask, size: int, seed: int, title: str = ""
) -> None:
    keys = {"response_type": "estimate", "kind": "diffusing", "exclude": [[0, task.lead_in]]}
    keys |= dict.fromkeys(("stimulus_unit", "response_unit"), "% of the screen")
    comment = "Put each person's file from task.html in this folder, then run the folder."
    write_study(folder, ({"title": title} if title else {}) | keys, comment=comment)
    write_plan_file(folder, seed, {"cursor": asdict(task), "subjects": size})
