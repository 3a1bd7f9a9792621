"""The options that several commands share, and the refusal of those that would be ignored."""

from pathlib import Path
from typing import Annotated, Any

import typer

from fdtlearn.errors import InputError
from fdtlearn.experiments.simulate.kinds import TaskName, WaveformKind


def option(text: str, **more: Any) -> Any:
    return typer.Option(help=text, case_sensitive=False, **more)


StudyPath = Annotated[
    Path, typer.Argument(metavar="PATH", help="A tidy table, or a folder with a study.yaml.")
]
Cores = Annotated[int | None, option("Cores to use.  [default: all]", min=1)]
ResponseTypeOption = Annotated[
    str | None,
    option(
        "`estimate` for a prediction, slider or cursor in the stimulus's units; "
        "`choices` for choices between two options.",
        metavar="TYPE",
    ),
]
LearnerFiles = Annotated[
    list[Path] | None,
    option("Also compare the StepRules in this Python file. May be repeated.", metavar="FILE.py"),
]
TaskOption = Annotated[
    TaskName | None,
    option("A task in steps: reports of an estimate, choices whose outcome is shown, or a bandit."),
]
Steps = Annotated[int, option("Of a --task: steps in each block.")]
Blocks = Annotated[int, option("Of a --task: blocks, each with its own drive.")]
Gain = Annotated[float, option("Of a --task: the share of an error corrected in a step.")]
WaveformOption = Annotated[
    WaveformKind | None,
    option(
        "The cell fires to a fast waveform whose spread is the stimulus: a new one in each "
        "trial, or the same."
    ),
]
Adaptation = Annotated[
    float | None,
    option(
        "The cell's rate adapts by this fractional order.  [default: 0.2 with --waveform, else 0]",
        metavar="ORDER",
        min=0,
        max=0.6,
    ),
]
H1_ORDER = 0.2
_TASK_OPTIONS = {"task", "steps", "blocks", "gain"}


def given_options(context: typer.Context) -> set[str]:
    sources = {name: context.get_parameter_source(name) for name in context.params}
    return {name for name, source in sources.items() if source and source.name != "DEFAULT"}


def refuse_options(names: set[str], why: str) -> None:
    """An option that is silently ignored would leave the user with the wrong truth."""
    flags = [f"--{name.replace('_', '-')}".replace("limits", "range") for name in sorted(names)]
    if flags:
        raise InputError(f"{', '.join(flags)} {why}")


def refuse_outside_task(given: set[str], task: TaskName | None, own: set[str]) -> None:
    """A task takes its options and the command's `own`, and nothing else takes a task's."""
    if task:
        taken = {*own, *_TASK_OPTIONS, *["noise"] * (task == "estimate")}
        refuse_options(given - taken, f"cannot go with --task {task}.")
    else:
        refuse_options(given & _TASK_OPTIONS, "can only go with --task.")
