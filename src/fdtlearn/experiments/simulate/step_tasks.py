"""Tasks in steps: blocks that differ in drive, drawn afresh for every subject."""

from dataclasses import dataclass, replace

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.experiments.simulate.kinds import TaskName
from fdtlearn.experiments.simulate.step_twins import answered, learner_for
from fdtlearn.models.answers.model import model_of
from fdtlearn.models.answers.reports import UNIT_NOISE
from fdtlearn.models.answers.session import Setting, session_of, trials_of, with_relatives
from fdtlearn.models.kernels import gain_of, log_kappa_of
from fdtlearn.models.learners import LEARNERS, retuned
from fdtlearn.models.learners.learner_model import Answers, LearnerModel
from fdtlearn.traces import Condition, ResponseKind, Subject, Task, Trial, generator_for

GAIN_SPREAD = 0.35  # The sd of log κ between subjects
_DRIVE_RANGE = 40  # From the calmest block to the most volatile
_CHANCES, _BLOCK_LENGTHS = (0.67, 0.95), (60, 15)  # At either end of that range
MOST_STEPS = 100_000
_ANSWERS: dict[TaskName, Answers] = {"estimate": "reports", "choices": "shown", "bandit": "bandit"}
_SPREAD = 0.2  # Of other parameters between subjects, in sds of their priors
_PLAIN_ANSWERS = {"noise": UNIT_NOISE, "habit": 0.5}
_PLAIN_ANSWERS |= dict.fromkeys(("update_noise", "pull", "bias", "lapse"), 0.0)


@dataclass(frozen=True)
class StepTask:
    """`steps` are those of one block, and `gain` a typical subject's in the middle block.

    For estimates, outcomes scatter about a random walk with an sd of 1, and `noise` is the sd of
    the subject's own error in each update.
    """

    name: TaskName
    steps: int = 100
    blocks: int = 4
    gain: float = 0.4
    noise: float = 0.4

    def __post_init__(self) -> None:
        limits = {
            "steps": (20, MOST_STEPS),
            "blocks": (2, 12),
            "gain": (0.02, 0.95),
            "noise": (0, 10),
        }
        for option, (low, high) in limits.items():
            if not low <= (value := getattr(self, option)) <= high:
                raise InputError(f"--{option} must be from {low:g} to {high:g}, but is {value:g}.")

    @property
    def response_kind(self) -> ResponseKind:
        return "estimate" if self.name == "estimate" else "choices"

    @property
    def schedules(self) -> list[tuple[float, int]]:
        """For choices: each block's chance for the better option, and its steps between
        reversals."""
        edges = np.geomspace(_CHANCES[0] - 0.5, _CHANCES[1] - 0.5, self.blocks)
        lengths = np.geomspace(*_BLOCK_LENGTHS, self.blocks) * min(self.steps / 180, 1)
        return [(round(0.5 + e, 2), max(round(n), 4)) for e, n in zip(edges, lengths, strict=True)]

    @property
    def drives(self) -> list[float]:
        """Ω per step. For estimates, the typical gain is the best one in the middle."""
        if self.name != "estimate":
            return [(2 * chance - 1) ** 2 / length for chance, length in self.schedules]
        factors = _DRIVE_RANGE ** np.linspace(-0.5, 0.5, self.blocks)
        return [float(f"{each:.2g}") for each in factors * np.exp(2 * log_kappa_of(self.gain))]

    def draw(self, name: str, number: int, seed: int) -> Subject:
        """A subject's blocks with no answers yet. Their order rotates with its `number`."""
        rng, conditions = generator_for(seed, name, "stimuli"), []
        for block, drive in enumerate(self.drives):
            trial = self._trial(block, drive, rng)
            turn = number // self.blocks % 2
            order = 1 + ((-block if turn else block) + number) % self.blocks
            conditions.append(Condition(f"block{block + 1}", 1.0, (replace(trial, order=order),)))
        task: Task = "reports" if self.name == "estimate" else "choices"
        kind = self.response_kind
        return Subject(name, tuple(conditions), response_kind=kind, in_steps=True, task=task)

    def _trial(self, block: int, drive: float, rng: np.random.Generator) -> Trial:
        blank = np.full(self.steps, np.nan)
        if self.name == "estimate":
            walk = np.cumsum(rng.normal(0, drive**0.5, self.steps)).round(4)
            return Trial(walk, blank, rng.normal(walk, 1).round(4))
        chance, length = self.schedules[block]
        lengths = rng.integers(length - length // 3, length + length // 3 + 1, self.steps)
        side = (np.searchsorted(np.cumsum(lengths), np.arange(self.steps)) + rng.integers(2)) % 2
        stimulus = np.where(side, chance, round(1 - chance, 2))
        wins = (rng.random(self.steps) < stimulus).astype(float)
        shown = wins if self.name == "choices" else None
        return Trial(stimulus, blank, shown, blank if shown is None else None)

    @property
    def answers(self) -> Answers:
        return _ANSWERS[self.name]

    @property
    def settings(self) -> dict[str, Setting]:
        settings = [
            Setting(drive, 1.0, 1.0)
            if self.name == "estimate"
            else Setting(drive, chance * (1 - chance), 1 / length)
            for drive, (chance, length) in zip(self.drives, self.schedules, strict=True)
        ]
        return with_relatives({f"block{n}": each for n, each in enumerate(settings, 1)})

    def learner_named(self, name: str) -> LearnerModel:
        suited = [
            each for each in LEARNERS if self.answers in learner_for(each, self.answers).answers
        ]
        if name not in suited:
            raise InputError(
                f"`{name}` is no learner for --task {self.name}. Give one of {', '.join(suited)}."
            )
        return learner_for(name, self.answers)

    def answer(self, subject: Subject, learner: float | str, seed: int) -> Subject:
        """As one of the field's learners or, for a number, as one that retunes for this ν."""
        rng = generator_for(seed, subject.name, subject.group, "answers")
        gain = float(gain_of(log_kappa_of(self.gain) + rng.normal(0, GAIN_SPREAD)))
        given = _PLAIN_ANSWERS | {"gain": gain, "sensitivity": 3 * rng.lognormal(0, 0.3)}
        model = model_of(
            self.learner_named(learner) if isinstance(learner, str) else retuned.LEARNER,
            self.answers,
        )
        if isinstance(learner, str):
            parameters = (
                dict(
                    list(
                        model.named(
                            model.typical + rng.normal(0, _SPREAD * model.prior.sds)
                        ).items()
                    )[model.nuisances :]
                )
                | given
            )
        else:
            parameters = given | {"beta": 1 - 1 / learner, "fading": 1.0}
        session, draws = session_of(subject, self.settings), []
        for trial in trials_of(subject):
            # The first row decides what a bandit pays.
            first = rng.random(self.steps)
            if self.name == "estimate":
                slips, misses = (
                    rng.normal(0, sd, self.steps) for sd in (self.noise, self.noise / 2)
                )
                draws.append([first, misses, slips, first, first])
            else:
                draws.append([(first < trial.stimulus).astype(float), rng.random(self.steps)])
        wins, *rows = np.hstack(draws)
        if self.name == "bandit":
            session = session._replace(outcomes=np.column_stack([1 - wins, wins]))
        answers = model.run(session, parameters, np.array(rows)).answer
        return answered(subject, session, answers, self.answers)

    def cohort(self, group: str, learner: float | str, size: int, seed: int) -> list[Subject]:
        names = (f"{group}-{number + 1}" for number in range(size))
        drawn = (self.draw(name, number, seed) for number, name in enumerate(names))
        return [self.answer(replace(each, group=group), learner, seed) for each in drawn]
