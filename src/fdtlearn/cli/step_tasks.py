"""What `plan` and `simulate` share: tasks in steps, and waveforms."""

from enum import StrEnum
from typing import Annotated

import typer

from fdtlearn.errors import InputError


class TaskName(StrEnum):
    ESTIMATE = "estimate"
    CHOICES = "choices"
    BANDIT = "bandit"


TaskOption = Annotated[
    TaskName | None,
    typer.Option(
        case_sensitive=False,
        help=(
            "A task in steps: reports of an estimate, choices whose outcome is shown, or a bandit."
        ),
    ),
]
Steps = Annotated[int, typer.Option(help="Of a --task: steps in each block.")]
Blocks = Annotated[int, typer.Option(help="Of a --task: blocks, each with its own drive.")]
Gain = Annotated[
    float, typer.Option(help="Of a --task: the share of an error corrected in a step.")
]


class WaveformName(StrEnum):
    FRESH = "fresh"
    FROZEN = "frozen"


WaveformOption = Annotated[
    WaveformName | None,
    typer.Option(
        case_sensitive=False,
        help="The cell fires to a fast waveform whose spread is the stimulus: a new one in each "
        "trial, or the same.",
    ),
]
TASK_OPTIONS = {"task", "steps", "blocks", "gain"}


def given_options(context: typer.Context) -> set[str]:
    sources = {name: context.get_parameter_source(name) for name in context.params}
    return {name for name, source in sources.items() if source and source.name != "DEFAULT"}


def refuse_options(names: set[str], why: str) -> None:
    """An option that is silently ignored would leave the user with the wrong truth."""
    flags = [f"--{name.replace('_', '-')}".replace("limits", "range") for name in sorted(names)]
    if flags:
        raise InputError(f"{', '.join(flags)} {why}")
