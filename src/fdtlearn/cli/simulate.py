"""`fdtlearn simulate`: write a study whose answer is known."""

# Typer shows list defaults in the help, and never changes them.
# ruff: noqa: B006, B008

import shlex
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from fdtlearn.cli.step_tasks import (
    TASK_OPTIONS,
    Blocks,
    Gain,
    Steps,
    TaskOption,
    WaveformOption,
    given_options,
    refuse_options,
)
from fdtlearn.errors import InputError
from fdtlearn.models.learners import NAMES

if TYPE_CHECKING:
    from fdtlearn.experiments.simulate.readouts import Readout
    from fdtlearn.experiments.simulate.step_tasks import StepTask
    from fdtlearn.experiments.simulate.stimuli import Shape as Motion
    from fdtlearn.experiments.simulate.stimuli import Target
    from fdtlearn.traces import Subject

_MOST_TABLE_ROWS = 20_000_000
_OF_LEARNERS = {"out", "learner", "nu", "seed"}
# What a plan settles.
_PROTOCOL = (
    "drive size timescale dimensions duration step repeats readout noise firing_rate modulation"
).split()


_LANGEVIN = "langevin"
_OF_THEORY = (_LANGEVIN, "finite-set", "parametric", "nested", "qft")
if TYPE_CHECKING:
    LearnerName = str
else:
    LearnerName = StrEnum("LearnerName", {name: name for name in (*_OF_THEORY, *NAMES)})


class Mechanism(StrEnum):
    ERROR = "error"
    CONTEXT = "context"


class Shape(StrEnum):
    OU = "ou"
    BROWNIAN = "brownian"
    SINE = "sine"
    RAMP = "ramp"
    STEP = "step"
    SQUARE = "square"
    SWITCHING = "switching"


class Recorded(StrEnum):
    GAUSSIAN = "gaussian"
    SPIKES = "spikes"
    CHOICES = "choices"


def _option(text: str, **more: Any) -> Any:
    return typer.Option(help=text, case_sensitive=False, **more)


def simulate(
    context: typer.Context,
    out: Annotated[Path, _option("A new folder for the study.", metavar="DIR")],
    learner: Annotated[
        list[LearnerName],
        _option("Repeat for one group of each. Most of the field's learners need a --task."),
    ] = [LearnerName(_LANGEVIN)],
    nu: Annotated[
        list[float], _option("Of `langevin`. Repeat for one group of each.", min=0.51, max=20)
    ] = [2.0],
    mechanism: Annotated[
        list[Mechanism], _option("What the gain of `langevin` follows. Repeat for both.")
    ] = [Mechanism.ERROR],
    subjects: Annotated[int, _option("In each group.", min=1, max=10_000)] = 1,
    response_time: Annotated[float, _option("In seconds, or as in the plan.")] = 0.2,
    spread: Annotated[float, _option("The sd of log response time between subjects.", max=2)] = 0.0,
    delay: Annotated[float, _option("In seconds, or as in the plan.")] = 0.0,
    plan: Annotated[
        Path | None, _option("Take the stimuli and read-out from this plan.", metavar="DIR")
    ] = None,
    drive: Annotated[
        Shape, _option("How the target moves. `switching` is a square wave at four periods.")
    ] = Shape.OU,
    size: Annotated[list[float], _option("Σ, or the amplitude. Repeat for more.", max=1e9)] = [
        0.25,
        0.5,
        1.0,
    ],
    timescale: Annotated[
        list[float] | None,
        _option(
            "τ, or the period, in seconds. Repeat for more.  "
            "[default: 10 and 40 response times; for sine and ramp, 50 and 200]"
        ),
    ] = None,
    dimensions: Annotated[
        list[int] | None,
        _option(
            "Parameters behind the target, for the nested test. Repeat for more.", min=2, max=16
        ),
    ] = None,
    duration: Annotated[
        float | None, _option("Of a trial, in seconds.  [default: 600 response times]")
    ] = None,
    step: Annotated[
        float | None,
        _option("Between samples, in seconds.  [default: a tenth of the response time]"),
    ] = None,
    repeats: Annotated[int, _option("Trials in each condition.", min=1)] = 3,
    readout: Annotated[Recorded, _option("What is recorded.")] = Recorded.GAUSSIAN,
    noise: Annotated[
        float, _option("Of `gaussian`: its sd per sample, in stimulus units.", max=1e9)
    ] = 0.15,
    firing_rate: Annotated[float, _option("Of `spikes`: the mean, in Hz.", max=1e6)] = 100.0,
    modulation: Annotated[
        float,
        _option(
            "Of `spikes` and `choices`: the fractional change at the stimulus's extreme.", max=1
        ),
    ] = 1.0,
    seed: Annotated[int, _option("Seeds the stimuli and the noise.", min=0)] = 0,
    task: TaskOption = None,
    steps: Steps = 100,
    blocks: Blocks = 4,
    gain: Gain = 0.4,
    waveform: WaveformOption = None,
) -> None:
    """Write a study from simulated learners of known class."""
    given = given_options(context)
    if task or plan:
        from fdtlearn.experiments.planning.step_plans import read_step_plan
        from fdtlearn.experiments.simulate.step_tasks import StepTask

        planned = read_step_plan(plan) if plan else None
        if planned:
            refuse_options(given - _OF_LEARNERS - {"plan"}, "cannot change a plan in steps.")
            return _simulate_task(out, *planned, _exponents(learner, nu), subjects, seed)
        if task:
            own = {"subjects", *TASK_OPTIONS, *["noise"] * (task == "estimate")}
            refuse_options(given - _OF_LEARNERS - own, f"cannot go with --task {task.value}.")
            slips = noise if "noise" in given else StepTask.noise
            made = StepTask(task.value, steps, blocks, gain, slips)
            return _simulate_task(out, made, [], _exponents(learner, nu), subjects, seed)
    refuse_options(given & TASK_OPTIONS, "can only go with --task.")
    from fdtlearn.experiments.simulate.named_learners import Cohort, require_tracker

    for name in learner:
        require_tracker(name)
    if waveform and not plan:
        if given & {"drive", "dimensions", "step"} or ("readout" in given and readout != "spikes"):
            raise InputError(
                "--waveform makes spikes to a wandering spread, so it cannot go with --drive, "
                "--dimensions, --step or another --readout."
            )
        readout = Recorded.SPIKES
    _refuse_unused(given, plan is not None, learner, readout)

    from fdtlearn.experiments.planning.design import design_for_waveform
    from fdtlearn.experiments.planning.plan_folder import read_plan, write_recording
    from fdtlearn.experiments.simulate.stimuli import in_dimensions
    from fdtlearn.experiments.simulate.studies import require_empty, write_table_study
    from fdtlearn.experiments.simulate.trackers import PERIODS

    require_empty(out)
    if plan:
        design, targets = read_plan(plan)
        if waveform:
            design = replace(design, rig=replace(design.rig, waveform=waveform.value))
        response_time = response_time if "response_time" in given else design.rig.response_time
        delay = delay if "delay" in given else design.rig.delay
    every = (
        Cohort(str(name), exponent, how.value, subjects, response_time, spread, delay)
        for name in learner
        for exponent in nu
        for how in mechanism
    )
    cohorts = list({cohort.name: cohort for cohort in every}.values())
    comment = (
        f"Simulated by `fdtlearn simulate`, with seed {seed}, a response time of "
        f"{response_time:g} s and a delay of {delay:g} s.\nEach group is named after its learner."
    )
    if plan:
        rig = design.rig
        simulated = (
            s for c in cohorts for s in c.subjects(targets, rig.rate_readout, seed, rig.reference)
        )
        write_recording(out, design, targets, simulated, comment, seed)
    else:
        times: tuple[int, ...] = (50, 200) if drive in (Shape.SINE, Shape.RAMP) else (10, 40)
        if drive == Shape.SWITCHING:
            drive, times, size = Shape.SQUARE, PERIODS, size if "size" in given else [max(size)]
        timescale = timescale or [time * response_time for time in times]
        duration = 600 * response_time if duration is None else duration
        step = response_time / 10 if step is None else step
        copies = subjects * len(cohorts) * len(dimensions or [1])
        targets = _targets(drive, size, timescale, duration, step, repeats, copies, seed)
        targets = in_dimensions(targets, dimensions) if dimensions else targets
        recorder = _readout(readout, noise, firing_rate, modulation, targets)
        simulated = (s for c in cohorts for s in c.subjects(targets, recorder, seed, None))
        if waveform:
            design = design_for_waveform(targets, waveform.value, firing_rate, modulation)
            rates = design.rig.rate_readout
            simulated = (s for c in cohorts for s in c.subjects(targets, rates, seed, None))
            write_recording(out, design, targets, simulated, comment, seed)
        else:
            write_table_study(simulated, out, comment)
    typer.echo(f"Wrote {out}. Next: fdtlearn run {shlex.quote(str(out))}")


def _exponents(learners: list[LearnerName], nus: list[float]) -> dict[str, float | str]:
    """Each group's name, and its ν or its learner."""
    tuned = {f"nu{nu:g}": nu for nu in nus if _LANGEVIN in learners}
    return {
        **tuned,
        **{str(each): str(each) for each in learners if each != _LANGEVIN},
    }


def _simulate_task(
    out: Path,
    task: "StepTask",
    planned: list["Subject"],
    exponents: dict[str, float | str],
    size: int,
    seed: int,
) -> None:
    from fdtlearn.experiments.simulate.studies import require_empty, write_table_study

    if len(exponents) * size * task.blocks * task.steps > _MOST_TABLE_ROWS:
        raise InputError(f"That is over {_MOST_TABLE_ROWS:,} rows. Use fewer subjects or steps.")
    for name in (each for each in exponents.values() if isinstance(each, str)):
        task.learner_named(name)
    require_empty(out)
    simulated = (
        subject
        for group, nu in exponents.items()
        for subject in [
            task.answer(replace(each, name=f"{group}-{each.name}", group=group), nu, seed)
            for each in planned
        ]
        or task.cohort(group, nu, size, seed)
    )
    write_table_study(
        simulated, out, f"Simulated with seed {seed}. Groups are named after learners."
    )
    typer.echo(f"Wrote {out}. Next: fdtlearn run {shlex.quote(str(out))}")


def _refuse_unused(
    given: set[str], planned: bool, learners: list[LearnerName], readout: Recorded
) -> None:
    """An option that is silently ignored would leave the user with the wrong truth."""
    unused: dict[str, str] = {}
    if _LANGEVIN not in learners:
        unused |= dict.fromkeys(("nu", "mechanism"), "applies only to --learner langevin")
    if readout != Recorded.GAUSSIAN:
        unused["noise"] = "applies only to --readout gaussian"
    else:
        unused["modulation"] = "applies only to --readout spikes or choices"
    if readout != Recorded.SPIKES:
        unused["firing_rate"] = "applies only to --readout spikes"
    if planned:
        unused |= dict.fromkeys(_PROTOCOL, "is set by the plan, so leave it or --plan out")
    if faults := [
        f"--{name.replace('_', '-')} {why}." for name, why in unused.items() if name in given
    ]:
        raise InputError(" ".join(faults))


def _targets(
    shape: Shape,
    sizes: list[float],
    timescales: list[float],
    duration: float,
    step: float,
    repeats: int,
    copies: int,
    seed: int,
) -> list["Target"]:
    from fdtlearn.experiments.simulate.stimuli import crossed, draw_targets
    from fdtlearn.theory.parameters import require_above

    require_above("--step", step)
    require_above("--timescale", timescales, 2 * step, why="That is two steps; lower --step.")
    drives = crossed(cast("Motion", shape.value), sizes, timescales)
    rows = copies * len(drives) * repeats * duration / step
    if rows > _MOST_TABLE_ROWS:
        raise InputError(
            f"That table would have {rows:.3g} rows, and the limit is {_MOST_TABLE_ROWS:,}. Use "
            "fewer subjects or repeats, a shorter --duration or a longer --step."
        )
    return draw_targets(drives, duration, step, repeats, seed)


def _readout(
    kind: Recorded, noise: float, firing_rate: float, modulation: float, targets: list["Target"]
) -> "Readout":
    from fdtlearn.experiments.simulate.readouts import Choices, Gaussian, Spikes
    from fdtlearn.theory.parameters import require_above

    require_above("--noise", noise, or_equal=True)
    require_above("--firing-rate", firing_rate)
    require_above("--modulation", modulation, or_equal=True)
    if kind == Recorded.GAUSSIAN:
        return Gaussian(noise)
    slope = modulation / max(abs(target.values).max() for target in targets)
    return (
        Spikes(firing_rate, firing_rate * slope) if kind == Recorded.SPIKES else Choices(slope / 2)
    )
