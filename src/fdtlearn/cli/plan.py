"""`fdtlearn plan`: what to record, and the chance that it settles the class."""

import os
import shlex
from collections.abc import Callable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from fdtlearn.cli.job import ONE_THREAD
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
from fdtlearn.workers import map_on_workers

if TYPE_CHECKING:
    from fdtlearn.experiments.planning.rig import Rig
    from fdtlearn.experiments.planning.verification import Runner
    from fdtlearn.experiments.simulate.step_tasks import StepTask

Number = float | None
_REQUIRED = {"response_time": "--response-time", "low": "--range", "frame_rate": "--frame-rate"}
_USUAL_GROUP = 8
_USUAL_GROUPS_SIMULATED = _USUAL_CELLS = 30


class DriveKind(StrEnum):
    OU = "ou"
    SWITCHING = "switching"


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
    cores: Annotated[int | None, Option(min=1, help="Cores to use.  [default: all]")] = None,
    seed: Annotated[int, Option(min=0, help="Seeds the stimuli and the simulations.")] = 0,
    fresh: Annotated[
        bool, Option("--fresh", help="A new trace for each trial, so that none can be learned.")
    ] = False,
    pilot_group: Annotated[str | None, Option(help="Take only this group from --pilot.")] = None,
    task: TaskOption = None,
    steps: Steps = 100,
    blocks: Blocks = 4,
    gain: Gain = 0.4,
    waveform: WaveformOption = None,
    tell_apart: Annotated[
        tuple[str, str] | None,
        Option(
            metavar="A B",
            help="Of a --task, or of switching: aim to tell these learners apart.",
        ),
    ] = None,
    drive: Annotated[
        DriveKind, Option(case_sensitive=False, help="`ou` measures ν, and `switching` adaptation.")
    ] = DriveKind.OU,
) -> None:
    """Design an experiment, and simulate its chance of the right verdict."""
    if not 0.5 <= goal <= 0.99:
        raise InputError(f"--goal is a chance between 0.5 and 0.99, but is {goal:g}.")
    given = given_options(context)
    if task:
        own = {
            "out",
            "goal",
            "subjects",
            "simulations",
            "cores",
            "seed",
            "tell_apart",
            *["noise"] * (task == "estimate"),
        }
        refuse_options(given - own - TASK_OPTIONS, f"cannot go with --task {task.value}.")
        os.environ.update(ONE_THREAD)

        from fdtlearn.experiments.simulate.step_tasks import StepTask

        slips = StepTask.noise if noise is None else noise
        made_task = StepTask(task.value, steps, blocks, gain, slips)
        groups = simulations if "simulations" in given else _USUAL_GROUPS_SIMULATED
        return _plan_task(out, made_task, goal, groups, subjects, cores, seed, tell_apart)
    refuse_options(given & TASK_OPTIONS, "can only go with --task.")
    if drive == DriveKind.SWITCHING:
        refuse_options(
            given & {"waveform", "fresh", "choices"}, "cannot go with --drive switching."
        )
    else:
        refuse_options(given & {"tell_apart"}, "can only go with --task or --drive switching.")
    if minutes is None:
        raise InputError("Give --minutes, the recording time for each subject, or else a --task.")
    if modulation is not None and firing_rate is None and not choices:
        raise InputError("--modulation applies only with --firing-rate or --choices.")
    options = {
        **dict(zip(("low", "high"), limits or (), strict=False)),
        "response_time": response_time,
        "delay": delay,
        "log": log,
        "frame_rate": frame_rate,
        "firing_rate": firing_rate,
        "noise": noise,
        "choices": choices,
        "modulation": modulation,
        "pause": pause,
        "fresh": fresh,
        "waveform": waveform and waveform.value,
        "longest_trial": longest_trial,
    }
    os.environ.update(ONE_THREAD)
    rig = _rig(
        {name: value for name, value in options.items() if value is not None}, pilot, pilot_group
    )

    from fdtlearn.experiments.planning.plan_folder import write_plan
    from fdtlearn.experiments.planning.planner import make_plan
    from fdtlearn.experiments.simulate.studies import require_empty
    from fdtlearn.files import write_text, write_tsv
    from fdtlearn.report.plan import describe_plan, save_chances

    require_empty(out)
    if drive == DriveKind.SWITCHING:
        from fdtlearn.experiments.planning import switching

        design, cells = (
            switching.switching_design(rig, minutes),
            simulations if "simulations" in given else _USUAL_CELLS,
        )
        pair = tell_apart or switching.USUAL_PAIR
        chances = switching.switching_chances(
            design, pair, goal, cells, subjects, seed, _runner(cores)
        )
        description, size = (
            switching.describe_switching(design, chances, goal),
            int(chances["subjects"].max()),
        )
    else:
        made = make_plan(rig, minutes, goal, simulations, seed, _runner(cores))
        design, chances, description = made.design, made.chances, describe_plan(made)
        size = subjects or made.group_size or _USUAL_GROUP
        save_chances(made, out)
    typer.echo(description)
    write_text(f"{description}\n", out / "plan.txt")
    write_tsv(design.table(), out / "design.tsv")
    write_tsv(chances, out / "chances.tsv")
    write_plan(out, design, size, seed)
    typer.echo(
        f"\nWrote {out}. Record as its study.yaml says, then: fdtlearn run {shlex.quote(str(out))}"
    )


def _plan_task(
    out: Path,
    task: "StepTask",
    goal: float,
    groups: int,
    size: int | None,
    cores: int | None,
    seed: int,
    pair: tuple[str, str] | None,
) -> None:
    from fdtlearn.experiments.planning.step_plans import (
        describe_step_plan,
        group_chances,
        learner_chances,
        write_step_plan,
    )
    from fdtlearn.experiments.simulate.studies import require_empty
    from fdtlearn.files import write_text, write_tsv

    require_empty(out)
    if pair:
        chances = learner_chances(task, pair, goal, groups, seed, size, _runner(cores))
    else:
        chances = group_chances(task, goal, groups, seed, size, _runner(cores))
    description = describe_step_plan(task, chances, goal)
    write_text(f"{description}\n", out / "plan.txt")
    write_tsv(chances, out / "chances.tsv")
    write_step_plan(out, task, int(chances["subjects"].max()), seed)
    typer.echo(f"{description}\n\nWrote {out}. Record as its study.yaml says, then run it.")


def _rig(given: dict[str, Any], pilot: Path | None, group: str | None) -> "Rig":
    if group and not pilot:
        raise InputError("--pilot-group goes with --pilot.")
    if not pilot and (missing := [flag for name, flag in _REQUIRED.items() if name not in given]):
        raise InputError(f"Give {', '.join(missing)}, or an earlier run's results as --pilot.")

    from fdtlearn.experiments.planning.pilot import rig_from_pilot
    from fdtlearn.experiments.planning.rig import Rig
    from fdtlearn.pipeline.results import read_results

    if not pilot:
        return Rig(**given)
    results = read_results(pilot)
    summary = (
        results.summary if group is None else results.summary[results.summary["group"] == group]
    )
    if summary.empty:
        groups = ", ".join(results.groups["group"])
        raise InputError(f"The pilot has no group {group!r}. Its groups are {groups}.")
    return rig_from_pilot(summary, results.conditions, results.trajectories, given)


def _runner(cores: int | None) -> "Runner":
    """Runs simulations on several cores, with a progress bar."""
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)

    def run(label: str, work: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        results = map_on_workers(work, items, cores)
        if console.is_terminal:
            return list(track(results, label, len(items), console=console, transient=True))
        typer.echo(label, err=True)
        return list(results)

    return run
