"""`fdtlearn simulate`: write a study whose answer is known."""

# Typer shows list defaults in the help, and never changes them.
# ruff: noqa: B006

import shlex
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import typer

from fdtlearn.cli import options
from fdtlearn.cli.options import given_options, option, refuse_options, refuse_outside_task
from fdtlearn.errors import InputError
from fdtlearn.experiments.simulate.kinds import BAYESIAN_LEARNERS, LANGEVIN, Mechanism, Shape
from fdtlearn.models.learners import NAMES

if TYPE_CHECKING:
    from fdtlearn.experiments.simulate.readouts import Readout
    from fdtlearn.experiments.simulate.step_tasks import StepTask
    from fdtlearn.experiments.simulate.stimuli import Target
    from fdtlearn.traces import Subject

_MOST_TABLE_ROWS = 20_000_000
_OF_LEARNERS = {"out", "learner", "nu", "seed"}
# What a plan settles.
_PROTOCOL = (
    "drive size timescale dimensions duration step repeats readout noise firing_rate modulation"
).split()

Recorded = Literal["gaussian", "spikes", "choices"]
if TYPE_CHECKING:
    LearnerName = str
    MechanismName = Mechanism
else:  # Typer takes a list of an enum, but not of a Literal.
    LearnerName = StrEnum("LearnerName", {n: n for n in (LANGEVIN, *BAYESIAN_LEARNERS, *NAMES)})
    MechanismName = StrEnum("MechanismName", get_args(Mechanism))


def simulate(
    context: typer.Context,
    out: Annotated[Path, option("A new folder for the study.", metavar="DIR")],
    learner: Annotated[
        list[LearnerName],
        option("Repeat for one group of each. Most of the field's learners need a --task."),
    ] = [LANGEVIN],
    nu: Annotated[
        list[float], option("Of `langevin`. Repeat for one group of each.", min=0.51, max=20)
    ] = [2.0],
    mechanism: Annotated[
        list[MechanismName], option("What the gain of `langevin` follows. Repeat for both.")
    ] = ["error"],
    subjects: Annotated[int, option("In each group.", min=1, max=10_000)] = 1,
    response_time: Annotated[float, option("In seconds, or as in the plan.")] = 0.2,
    spread: Annotated[float, option("The sd of log response time between subjects.", max=2)] = 0.0,
    delay: Annotated[float, option("In seconds, or as in the plan.")] = 0.0,
    plan: Annotated[
        Path | None, option("Take the stimuli and read-out from this plan.", metavar="DIR")
    ] = None,
    drive: Annotated[
        Literal[Shape, "switching"],
        option("How the target moves. `switching` is a square wave at four periods."),
    ] = "ou",
    size: Annotated[list[float], option("Σ, or the amplitude. Repeat for more.", max=1e9)] = [
        0.25,
        0.5,
        1.0,
    ],
    timescale: Annotated[
        list[float] | None,
        option(
            "τ, or the period, in seconds. Repeat for more.  "
            "[default: 10 and 40 response times; for sine and ramp, 50 and 200]"
        ),
    ] = None,
    dimensions: Annotated[
        list[int] | None,
        option(
            "Parameters behind the target, for the nested test. Repeat for more.", min=2, max=16
        ),
    ] = None,
    duration: Annotated[
        float | None, option("Of a trial, in seconds.  [default: 600 response times]")
    ] = None,
    step: Annotated[
        float | None,
        option("Between samples, in seconds.  [default: a tenth of the response time]"),
    ] = None,
    repeats: Annotated[int, option("Trials in each condition.", min=1)] = 3,
    readout: Annotated[Recorded, option("What is recorded.")] = "gaussian",
    noise: Annotated[
        float, option("Of `gaussian`: its sd per sample, in stimulus units.", max=1e9)
    ] = 0.15,
    firing_rate: Annotated[float, option("Of `spikes`: the mean, in Hz.", max=1e6)] = 100.0,
    modulation: Annotated[
        float,
        option(
            "Of `spikes` and `choices`: the fractional change at the stimulus's extreme.", max=1
        ),
    ] = 1.0,
    seed: Annotated[int, option("Seeds the stimuli and the noise.", min=0)] = 0,
    task: options.TaskOption = None,
    steps: options.Steps = 100,
    blocks: options.Blocks = 4,
    gain: options.Gain = 0.4,
    waveform: options.WaveformOption = None,
    adaptation: options.Adaptation = None,
) -> None:
    """Write a study from simulated learners of known class."""
    given = given_options(context)
    if task or plan:
        from fdtlearn.experiments.planning.step_plans import read_step_plan
        from fdtlearn.experiments.simulate.step_tasks import StepTask

        if planned := plan and read_step_plan(plan):
            refuse_options(given - _OF_LEARNERS - {"plan"}, "cannot change a plan in steps.")
            return _simulate_task(out, *planned, learner, nu, subjects, seed)
    refuse_outside_task(given, task, {"subjects", *_OF_LEARNERS})
    if task:
        made = StepTask(task, steps, blocks, gain, noise if "noise" in given else StepTask.noise)
        return _simulate_task(out, made, [], learner, nu, subjects, seed)

    from fdtlearn.experiments.simulate.named_learners import Cohort, require_tracker

    for name in learner:
        require_tracker(name)
    if waveform and not plan:
        is_other = drive not in ("ou", "switching") or ("readout" in given and readout != "spikes")
        if given & {"dimensions", "step"} or is_other:
            raise InputError(
                "--waveform makes spikes to a spread that wanders or switches, so it cannot go "
                "with another --drive, --dimensions, --step or another --readout."
            )
        readout = "spikes"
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
            design = replace(design, rig=replace(design.rig, waveform=waveform))
        response_time = response_time if "response_time" in given else design.rig.response_time
        delay = delay if "delay" in given else design.rig.delay
    if adaptation is None:
        adaptation = design.rig.adaptation if plan else options.H1_ORDER * bool(waveform)
    every = (
        Cohort(str(name), exponent, how, subjects, response_time, spread, delay, adaptation)
        for name in learner
        for exponent in nu
        for how in mechanism
    )
    cohorts = list({cohort.name: cohort for cohort in every}.values())
    comment = (
        f"Simulated by `fdtlearn simulate`, with seed {seed}, a response time of "
        f"{response_time:g} s and a delay of {delay:g} s.\nEach group is named after its learner."
    )
    if not plan:
        times: tuple[int, ...] = (50, 200) if drive in ("sine", "ramp") else (10, 40)
        if drive == "switching":
            drive, times, size = "square", PERIODS, size if "size" in given else [max(size)]
        timescale = timescale or [time * response_time for time in times]
        duration = 600 * response_time if duration is None else duration
        step = response_time / 10 if step is None else step
        copies = subjects * len(cohorts) * len(dimensions or [1])
        targets = _targets(drive, size, timescale, duration, step, repeats, copies, seed)
        targets = in_dimensions(targets, dimensions) if dimensions else targets
        recorder = _readout(readout, noise, firing_rate, modulation, targets)
        if waveform:
            design = design_for_waveform(targets, waveform, firing_rate, modulation)
    recorder = design.rig.rate_readout if plan or waveform else recorder
    reference = design.rig.reference if plan else None
    simulated = (s for c in cohorts for s in c.subjects(targets, recorder, seed, reference))
    if plan or waveform:
        write_recording(out, design, targets, simulated, comment, seed)
    else:
        write_table_study(simulated, out, comment)
    typer.echo(f"Wrote {out}. Next: fdtlearn run {shlex.quote(str(out))}")


def _simulate_task(
    out: Path,
    task: "StepTask",
    planned: list["Subject"],
    learners: list[LearnerName],
    nus: list[float],
    size: int,
    seed: int,
) -> None:
    from fdtlearn.experiments.simulate.studies import require_empty, write_table_study

    # Each group's name, and its ν or its learner
    named = {str(each): str(each) for each in learners if each != LANGEVIN}
    groups = {f"nu{nu:g}": nu for nu in nus if LANGEVIN in learners} | named
    if len(groups) * size * task.blocks * task.steps > _MOST_TABLE_ROWS:
        raise InputError(f"That is over {_MOST_TABLE_ROWS:,} rows. Use fewer subjects or steps.")
    for name in named:
        task.learner_named(name)
    require_empty(out)
    simulated = (
        subject
        for group, nu in groups.items()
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
    if LANGEVIN not in learners:
        unused |= dict.fromkeys(("nu", "mechanism"), "applies only to --learner langevin")
    if readout != "gaussian":
        unused["noise"] = "applies only to --readout gaussian"
    else:
        unused["modulation"] = "applies only to --readout spikes or choices"
    if readout != "spikes":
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
    drives = crossed(shape, sizes, timescales)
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
    if kind == "gaussian":
        return Gaussian(noise)
    slope = modulation / max(abs(target.values).max() for target in targets)
    return Spikes(firing_rate, firing_rate * slope) if kind == "spikes" else Choices(slope / 2)
