"""`fdtlearn plan`: what to record, and the chance that it settles the class."""

import os
import shlex
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

from fdtlearn.cli import options
from fdtlearn.cli.job import ONE_THREAD
from fdtlearn.cli.options import given_options, refuse_options, refuse_outside_task
from fdtlearn.errors import InputError
from fdtlearn.experiments.simulate.kinds import TaskName
from fdtlearn.workers import map_with_progress

if TYPE_CHECKING:
    from fdtlearn.experiments.planning.power import Runner
    from fdtlearn.experiments.planning.rig import Rig

Number = float | None
_REQUIRED = {"response_time": "--response-time", "low": "--range", "frame_rate": "--frame-rate"}
_OF_ANY_PLAN = {"out", "goal", "subjects", "simulations", "cores", "seed", "tell_apart"}
_USUAL_GROUP = 8
_LEAD_IN = 10  # Response times
_USUAL_SIMULATIONS = 30  # Groups of a task, or cells that switch


def plan(
    context: typer.Context,
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for the planned study.")],
    minutes: Annotated[
        Number, Option(help="The recording time available for each subject.")
    ] = None,
    pilot: Annotated[
        Path | None,
        Option(metavar="RESULTS_DIR", help="Take what is not given from this earlier run."),
    ] = None,
    response_time: Annotated[
        Number, Option(help="The rough time constant with which the subject follows, in seconds.")
    ] = None,
    delay: Annotated[Number, Option(help="Before it starts to, in seconds.  [default: 0]")] = None,
    limits: Annotated[
        tuple[float, float] | None,
        Option("--range", metavar="LOW HIGH", help="The stimulus values allowed."),
    ] = None,
    log: Annotated[
        bool, Option("--log", help="The subject follows the stimulus's logarithm.")
    ] = False,
    frame_rate: Annotated[Number, Option(help="Of the stimulus, in Hz.")] = None,
    firing_rate: Annotated[Number, Option(help="For spikes: their mean rate, in Hz.")] = None,
    noise: Annotated[
        Number, Option(help="For a trace: its noise's sd per frame, in stimulus units.", max=1e9)
    ] = None,
    choices: Annotated[bool, Option("--choices", help="For one binary choice per frame.")] = False,
    modulation: Annotated[
        Number,
        Option(
            help="The fraction by which the firing rate or a choice's probability "
            "differs from its mean at the ends of the range.  [default: 0.5]"
        ),
    ] = None,
    pause: Annotated[float, Option(help="Between trials, in seconds.")] = 0.0,
    longest_trial: Annotated[Number, Option(help="In seconds.")] = None,
    goal: Annotated[float, Option(help="The chance of the right verdict to aim for.")] = 0.9,
    subjects: Annotated[
        int | None,
        Option(min=1, max=1000, help="In the sample sheet.  [default: what a group verdict needs]"),
    ] = None,
    simulations: Annotated[
        int, Option(min=4, max=10_000, help="Simulated subjects per class.")
    ] = 100,
    cores: options.Cores = None,
    seed: Annotated[int, Option(min=0, help="Seeds the stimuli and the simulations.")] = 0,
    fresh: Annotated[
        bool, Option("--fresh", help="A new trace for each trial, so that none can be learned.")
    ] = False,
    pilot_group: Annotated[str | None, Option(help="Take only this group from --pilot.")] = None,
    task: Annotated[
        Literal[TaskName, "cursor"] | None,
        options.option("For people: a `cursor` that follows a target, or a task in steps."),
    ] = None,
    steps: options.Steps = 100,
    blocks: options.Blocks = 4,
    gain: options.Gain = 0.4,
    waveform: options.WaveformOption = None,
    tell_apart: Annotated[
        tuple[str, str] | None,
        Option(
            metavar="A B",
            help="Of a --task, or of switching: aim to tell these learners apart.",
        ),
    ] = None,
    drive: Annotated[
        Literal["ou", "switching"], options.option("`ou` measures ν, and `switching` adaptation.")
    ] = "ou",
    adaptation: options.Adaptation = None,
    peak: Annotated[Number, Option(help="The most that the rig can play.", metavar="VALUE")] = None,
    unit: Annotated[str, Option(help="Of the stimulus, such as deg/s.")] = "",
) -> None:
    """Design an experiment, and simulate its chance of the right verdict."""
    if not 0.5 <= goal <= 0.99:
        raise InputError(f"--goal is a chance between 0.5 and 0.99, but is {goal:g}.")
    given = given_options(context)
    few = simulations if "simulations" in given else _USUAL_SIMULATIONS
    os.environ.update(ONE_THREAD)
    if task == "cursor":
        taken = _OF_ANY_PLAN - {"tell_apart"} | {"task", "minutes"}
        refuse_options(given - taken, "cannot go with --task cursor.")
        return _plan_cursor(
            out, 5 if minutes is None else minutes, goal, few, subjects, seed, cores
        )
    refuse_outside_task(given, task, _OF_ANY_PLAN)
    if task:
        from fdtlearn.experiments.planning import step_plans
        from fdtlearn.experiments.simulate.step_tasks import StepTask
        from fdtlearn.experiments.simulate.studies import require_empty

        in_steps = StepTask(task, steps, blocks, gain, StepTask.noise if noise is None else noise)
        require_empty(out)
        search = goal, few, seed, subjects, _runner(cores)
        if tell_apart:
            chances = step_plans.learner_chances(in_steps, tell_apart, *search)
        else:
            chances = step_plans.group_chances(in_steps, *search)
        _tell(out, step_plans.describe_step_plan(in_steps, chances, goal), chances=chances)
        step_plans.write_step_plan(out, in_steps, int(chances["subjects"].max()), seed)
        return typer.echo(f"\nWrote {out}. Next: fdtlearn task {shlex.quote(str(out))}")
    if drive == "switching":
        refuse_options(
            given & {"adaptation", "fresh", "choices"}, "cannot go with --drive switching."
        )
    else:
        refuse_options(given & {"tell_apart"}, "can only go with --task or --drive switching.")
    if minutes is None:
        raise InputError("Give --minutes, the recording time for each subject, or else a --task.")
    if modulation is not None and firing_rate is None and not choices:
        raise InputError("--modulation applies only with --firing-rate or --choices.")
    ends = dict(zip(("low", "high"), limits or (), strict=False))
    rig = _rig(context.params | ends, pilot, pilot_group)
    if waveform:
        order = options.H1_ORDER * (drive == "ou") if adaptation is None else adaptation
        rig = replace(rig, adaptation=order, lead_in=round(_LEAD_IN * rig.response_time, 6))
    rig = rig if peak is None else rig.within(peak)

    from fdtlearn.experiments.planning import switching
    from fdtlearn.experiments.planning.plan_folder import write_plan
    from fdtlearn.experiments.planning.planner import make_plan
    from fdtlearn.experiments.simulate.studies import require_empty
    from fdtlearn.report.plan import describe_plan, save_chances

    require_empty(out)
    run = _runner(cores)
    if drive == "switching":
        design, pair = switching.switching_design(rig, minutes), tell_apart or switching.USUAL_PAIR
        chances = switching.switching_chances(design, pair, goal, few, subjects, seed, run)
        description = switching.describe_switching(design, chances, goal)
        size = int(chances["subjects"].max())
    else:
        made = make_plan(rig, minutes, goal, simulations, seed, run)
        design, chances, description = made.design, made.chances, describe_plan(made)
        size = subjects or made.group_size or _USUAL_GROUP
        save_chances(made, out)
    _tell(out, description, design=design.table(), chances=chances)
    write_plan(out, design, size, seed)
    typer.echo(
        f"\nWrote {out}. Record as its study.yaml says, then: fdtlearn run {shlex.quote(str(out))}"
    )


def _plan_cursor(
    out: Path,
    minutes: float,
    goal: float,
    hands: int,
    size: int | None,
    seed: int,
    cores: int | None,
) -> None:
    from fdtlearn.experiments.planning import cursor_plans
    from fdtlearn.experiments.planning.power import describe_power
    from fdtlearn.experiments.simulate.studies import require_empty

    task = cursor_plans.CursorTask.lasting(minutes)
    require_empty(out)
    chances = cursor_plans.cursor_chances(task, hands, seed, _runner(cores))
    lines = [
        cursor_plans.describe_cursor(task),
        *describe_power(chances, goal, "subject", "--minutes"),
    ]
    _tell(out, "\n".join(lines), chances=chances)
    cursor_plans.write_cursor_plan(out, task, size or cursor_plans.USUAL_SUBJECTS, seed)
    typer.echo(f"\nWrote {out}. Next: fdtlearn task {shlex.quote(str(out))}")


def _tell(out: Path, description: str, **tables: Any) -> None:
    from fdtlearn.files import write_text, write_tsv

    typer.echo(description)
    write_text(f"{description}\n", out / "plan.txt")
    for name, table in tables.items():
        write_tsv(table, out / f"{name}.tsv")


def _rig(values: dict[str, Any], pilot: Path | None, group: str | None) -> "Rig":
    """From the options that are named as its fields are."""
    given = {name: value for name, value in values.items() if value is not None}
    if group and not pilot:
        raise InputError("--pilot-group goes with --pilot.")
    if not pilot and (missing := [flag for name, flag in _REQUIRED.items() if name not in given]):
        raise InputError(f"Give {', '.join(missing)}, or an earlier run's results as --pilot.")

    from fdtlearn.experiments.planning.pilot import rig_from_pilot
    from fdtlearn.experiments.planning.rig import Rig
    from fdtlearn.pipeline.results import read_results

    given = {each.name: given[each.name] for each in fields(Rig) if each.name in given}
    if not pilot:
        return Rig(**given)
    results = read_results(pilot)
    summary = results.summary
    if group is not None:
        summary = summary[summary["group"] == group]
    if summary.empty:
        groups = ", ".join(results.groups["group"])
        raise InputError(f"The pilot has no group {group!r}. Its groups are {groups}.")
    return rig_from_pilot(summary, results.conditions, results.trajectories, given)


def _runner(cores: int | None) -> "Runner":
    """Runs simulations on several cores, with a progress bar."""

    def run(label: str, work: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        if not sys.stderr.isatty():
            typer.echo(label, err=True)
        return map_with_progress(label, work, items, cores)

    return run
